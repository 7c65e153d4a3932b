"""The text encoder (Eq. 2), which also gives every entity, relation and passage its first vector."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from akgp.encoders.bert import Bert, is_plain_bert
from akgp.encoders.checked import check_pooling
from akgp.encoders.config import FeatureConfig, Precision
from akgp.encoders.frozen import FrozenModel, as_values
from akgp.encoders.layers import Weights
from akgp.encoders.sentence_model import SentenceModel
from akgp.grouping import chunked

MAX_TOKENS = 256  # longer text is cut
KEPT_TOKENS = 32  # token vectors stored for the fusion, after the sentence's own
WINDOW = 16384  # texts sorted by length at a time
TOKENISED_AT_ONCE = {"cpu": 4096, "mps": 4096, "cuda": WINDOW}
BATCH_TOKENS = {"cpu": 1024, "mps": 8192, "cuda": 65536}
_CODE = tuple(f"encoders/{part}.py" for part in ("texts", "bert", "layers", "attention", "sentence_model"))


class TextModel(Protocol):
    def encode(
        self, texts: list[str], kept_tokens: int, batch_tokens: int
    ) -> Iterator[tuple[list[int], Tensor]]:
        """Batches of equally many tokens, so that no arithmetic is spent on padding.

        Each is the places of some `texts`, and their vectors [texts, 1 + kept tokens, size].
        """


class TextEncoder(FrozenModel):
    """t = f_t(T), with the model's own prompt, pooling and projection. Every vector has unit length."""

    def __init__(self, name: str, precision: Precision) -> None:
        super().__init__(name, precision)
        self._sentences = self.cache("sentences", *_CODE)
        self._tokens = self.cache("tokens", *_CODE)
        self.id = self._sentences.folder.name  # stands for all that decides a sentence's vector

    def gains_from_int8(self) -> bool:
        """Against bf16, so small a model loses more time in rounding than it gains."""
        return self.runtime.dtype == torch.float32 and is_plain_bert(self.pretrained)

    def sentences(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, size]"""
        self.fill_sentences(texts)
        return self._sentences.array(texts) if len(texts) else np.zeros((0, self.size), np.float16)

    def tokens(self, texts: Sequence[str]) -> list[np.ndarray]:
        """For each text, [1 + tokens, size]: the sentence's vector, then its tokens'."""
        self.fill_tokens(texts)
        return [np.frombuffer(self._tokens[text], np.float16).reshape(-1, self.size) for text in texts]

    def fill_sentences(self, texts: Sequence[str]) -> None:
        self.fill(self._sentences, texts, partial(self.encode, kept_tokens=0))

    def fill_tokens(self, texts: Sequence[str]) -> None:
        self.fill(self._tokens, texts, partial(self.encode, kept_tokens=KEPT_TOKENS))

    @cached_property
    def size(self) -> int:
        """Read off a stored vector, so that the model need not be loaded."""
        return self.sentences(["size"]).shape[1]

    @cached_property
    def _model(self) -> TextModel:
        check_pooling(self.pretrained)
        if is_plain_bert(self.pretrained):
            return Bert(self.pretrained, Weights(self.pretrained, self.runtime, self.int8), MAX_TOKENS)
        return SentenceModel(self.pretrained, self.runtime, MAX_TOKENS)

    def encode(self, texts: list[str], kept_tokens: int) -> Iterator[bytes]:
        """Each text's value in its cache. Hold `lock` while reading them."""
        device = self.runtime.frozen_device.type
        for window in chunked(texts, WINDOW):
            order = np.argsort(list(map(len, window)), kind="stable").tolist()
            values = [b""] * len(window)
            for places in chunked(order, TOKENISED_AT_ONCE[device]):
                alike = [window[place] for place in places]
                for rows, vectors in self._model.encode(alike, kept_tokens, BATCH_TOKENS[device]):
                    for row, value in zip(rows, as_values(vectors), strict=True):
                        values[places[row]] = value
            yield from values


_shared = cache(TextEncoder)


def text_encoder(config: FeatureConfig) -> TextEncoder:
    """The process's one encoder for these settings."""
    return _shared(config.text, config.precision)
