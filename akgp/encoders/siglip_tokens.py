"""The tokens of SigLIP's text tower, padded to its full length."""

from collections.abc import Callable
from functools import partial

from akgp.encoders.checked import load_part, load_tokenizer, with_vocabulary
from akgp.encoders.hub import Pretrained

Tokenize = Callable[[list[str]], list[list[int]]]

# With these settings, as SigLIP 2 has them, tokenizer.json says all. transformers would read it twice.
_PLAIN = {"tokenizer_class": "GemmaTokenizer", "padding_side": "right", "pad_token": "<pad>"}


def padding_tokenizer(pretrained: Pretrained, length: int) -> Tokenize:
    settings = pretrained.settings("tokenizer_config.json")
    if settings.items() >= _PLAIN.items() and (pretrained.folder / "tokenizer.json").exists():
        own = load_tokenizer(pretrained)
        own.enable_truncation(length)
        own.enable_padding(pad_id=own.token_to_id(settings["pad_token"]), length=length)
        return lambda texts: [encoding.ids for encoding in own.encode_batch_fast(texts)]
    general = with_vocabulary(pretrained, load_part(pretrained, "AutoTokenizer"))
    padded = partial(general, padding="max_length", truncation=True, max_length=length)
    return lambda texts: padded(texts).input_ids
