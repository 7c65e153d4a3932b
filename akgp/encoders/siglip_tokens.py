"""The tokens of SigLIP's text tower, padded to its full length."""

from collections.abc import Callable
from functools import partial

from sentencepiece import SentencePieceProcessor

from akgp.encoders.checked import load_errors_explained, load_part, with_vocabulary
from akgp.encoders.hub import Pretrained

Tokenize = Callable[[list[str]], list[list[int]]]

# With these settings, as SigLIP 2 has them, SentencePiece's own file says all, and loads at once.
_PLAIN = {
    "tokenizer_class": "GemmaTokenizer",
    "padding_side": "right",
    "add_bos_token": False,
    "add_eos_token": True,
}


def padding_tokenizer(pretrained: Pretrained, length: int) -> Tokenize:
    settings, file = pretrained.settings("tokenizer_config.json"), pretrained.folder / "tokenizer.model"
    if settings.items() >= _PLAIN.items() and file.exists():
        with load_errors_explained(pretrained):
            pieces = SentencePieceProcessor(str(file))
        ending = [pieces.eos_id(), *[pieces.pad_id()] * length]
        return lambda texts: [[*ids[: length - 1], *ending][:length] for ids in pieces.encode(texts)]
    general = with_vocabulary(pretrained, load_part(pretrained, "AutoTokenizer"))
    padded = partial(general, padding="max_length", truncation=True, max_length=length)
    return lambda texts: padded(texts).input_ids
