"""Models with random weights and a tokenizer made on the spot, for machines that can download nothing."""

import string
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from akgp.encoders.config import FeatureConfig

# The shapes of SmolVLM-500M's two parts, of SigLIP base and of MiniLM-L6.
VISION = {
    "hidden_size": 768,
    "intermediate_size": 3072,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "image_size": 512,
    "patch_size": 16,
}
SIGLIP = {**VISION, "image_size": 224}
MINILM = {"hidden_size": 384, "intermediate_size": 1536, "num_hidden_layers": 6, "num_attention_heads": 12}
TEXT = {
    "hidden_size": 960,
    "intermediate_size": 2560,
    "num_hidden_layers": 32,
    "num_attention_heads": 15,
    "num_key_value_heads": 5,
}

END = "<end_of_utterance>"
CHAT = (
    "<bos>{% for turn in messages %}{{ turn.role | capitalize }}: {% for part in turn.content %}"
    "{{ part.text if part.type == 'text' else '<image>' }}{% endfor %}<end_of_utterance>\n{% endfor %}"
    "{% if add_generation_prompt %}Assistant:{% endif %}"
)
PROMPT_WORDS = "User: Assistant: Give a very brief answer"


def chat_tokenizer(words: Iterable[str], **markup: str) -> Any:
    """One token for each of `words`; anything else is spelled out. `markup` names more special tokens."""
    special = ["<pad>", "<bos>", END, "<unk>", *markup.values()]
    whole = [f"▁{word}" for word in dict.fromkeys([*PROMPT_WORDS.split(), *words])]
    pieces = [*special, "▁", "\n", *string.ascii_letters, *string.digits, *string.punctuation, *whole]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
    tokenizer.decoder = decoders.Metaspace(prepend_scheme="first")
    named = dict(zip(("pad_token", "bos_token", "eos_token", "unk_token"), special, strict=False))
    return hf.PreTrainedTokenizerFast(tokenizer_object=tokenizer, extra_special_tokens=markup, **named)


def text_config(tokenizer: Any, **shape: int) -> dict[str, int]:
    ids = {f"{name}_token_id": getattr(tokenizer, f"{name}_token_id") for name in ("pad", "bos", "eos")}
    return {"vocab_size": len(tokenizer), **ids, **shape}


def save_random(folder: Path, config: Any, processor: Any) -> None:
    """The output layer is sharpened, so that the model prefers a few tokens, as a trained one does."""
    torch.manual_seed(0)
    model = hf.AutoModelForImageTextToText.from_config(config, dtype=torch.bfloat16)
    torch.nn.init.normal_(model.lm_head.weight, std=5 * config.text_config.hidden_size**-0.5)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)


def save_smolvlm(folder: Path, words: Iterable[str], vision: dict[str, int], text: dict[str, int]) -> None:
    markup = {"image_token": "<image>", "fake_image_token": "<fake_token_around_image>"}
    tokenizer = chat_tokenizer(words, global_image_token="<global-img>", **markup)
    config = hf.Idefics3Config(
        vision_config=vision,
        text_config={"model_type": "llama", **text_config(tokenizer, **text)},
        image_token_id=tokenizer.image_token_id,
        scale_factor=4,
        tie_word_embeddings=False,
    )
    config.update({"pad_token_id": tokenizer.pad_token_id})
    side = vision["image_size"]
    pictures = hf.Idefics3ImageProcessorPil(
        size={"longest_edge": 4 * side}, max_image_size={"longest_edge": side}
    )
    tokens = (side // vision["patch_size"] // config.scale_factor) ** 2
    save_random(folder, config, hf.Idefics3Processor(pictures, tokenizer, tokens, CHAT))


def save_encoders(
    folder: Path, words: Sequence[str], vision: dict[str, int], text: dict[str, int]
) -> FeatureConfig:
    """A SigLIP whose two towers have the shape `vision`, and a BERT of the shape `text`."""
    torch.manual_seed(0)
    tokenizer, siglip, bert = chat_tokenizer(words), folder / "siglip", folder / "bert"
    tower = {name: size for name, size in vision.items() if name not in ("image_size", "patch_size")}
    config = hf.SiglipConfig(text_config=text_config(tokenizer, **tower), vision_config=vision)
    hf.SiglipModel(config).save_pretrained(siglip)
    hf.SiglipImageProcessorPil(size=dict.fromkeys(("height", "width"), vision["image_size"])).save_pretrained(
        siglip
    )
    tokenizer.save_pretrained(siglip)
    # With BERT's own kind of tokenizer, AKGP runs it as it runs MiniLM.
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    hf.BertTokenizer(vocab={piece: at for at, piece in enumerate(pieces)}).save_pretrained(bert)
    hf.BertModel(hf.BertConfig.from_dict({"vocab_size": len(pieces), **text})).save_pretrained(bert)
    return FeatureConfig(vision=str(siglip), text=str(bert))
