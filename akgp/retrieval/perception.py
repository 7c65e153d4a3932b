"""What the frozen models make of a query, computed once and then read from the cache."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from akgp.backbones.answers import backbone_replies
from akgp.backbones.names import model_tag
from akgp.backbones.protocol import Guess
from akgp.datasets.example import Query, Task
from akgp.datasets.prediction import Usage
from akgp.encoders.config import MODEL_ROLES, FeatureConfig
from akgp.encoders.pictures import picture_encoder
from akgp.encoders.texts import text_encoder
from akgp.hashing import hash_values
from akgp.phrases import phrase_key
from akgp.pictures.opening import OpenPicture
from akgp.retrieval.reading.question import options_of

SIGLIP_SIZE = 768  # of a vector, where the model's config leaves it at the default


class Perception:
    """Call `fill` with some queries, then ask about those."""

    def __init__(self, config: FeatureConfig, task: Task, labels: Sequence[str]) -> None:
        self.config, self.task, self.labels = config, task, tuple(labels)
        self.pictures, self.texts = picture_encoder(config), text_encoder(config)
        self.device = self.texts.runtime.device
        self.imagined: dict[str, Tensor] = {}  # views that stand for pictures in pretraining, by name
        self.usage: list[Usage | None] = []  # what the backbone's reply to each query cost
        self._guesses: dict[Query, tuple[Guess, ...]] = {}

    @property
    def tag(self) -> str:
        backbone = self.config.backbone and model_tag(self.config.backbone)
        how = self.config.model_dump(exclude=set(MODEL_ROLES))
        return hash_values(self.pictures.tag, self.texts.tag, backbone, how, self.task, self.labels)

    @property
    def picture_size(self) -> int:
        return self.pictures.pretrained.config["vision_config"].get("hidden_size", SIGLIP_SIZE)

    def encode(self, queries: Sequence[Query], picture: OpenPicture) -> None:
        names = sorted({name for query in queries for name in query.pictures})
        texts = [query.text for query in queries]
        self.fill_pictures(names, picture)
        self.texts.fill_tokens(texts)
        if self.task == Task.LABEL:
            self.pictures.fill_phrases(texts)

    def fill(self, queries: Sequence[Query], picture: OpenPicture) -> None:
        """Encode them, and ask any backbone."""
        self.encode(queries, picture)
        if self.config.backbone:
            replies = backbone_replies(self.config, queries, picture, self.task, self.labels)
            self._guesses = {q: _distinct(reply.guesses) for q, reply in zip(queries, replies, strict=True)}
            self.usage = [reply.usage for reply in replies]

    def fill_pictures(self, names: Sequence[str], picture: OpenPicture) -> None:
        self.pictures.fill_pictures([n for n in names if n not in self.imagined], picture, self.config.crops)

    def picture_views(self, names: Sequence[str]) -> Tensor:
        """[pictures, views, size]"""
        if self.imagined.keys().isdisjoint(names):
            return self._tensor(self.pictures.pictures(names, self.config.crops))
        return torch.stack(
            [self.imagined[n] if n in self.imagined else self.picture_views([n])[0] for n in names]
        )

    def views(self, queries: Sequence[Query]) -> Tensor:
        """[queries, pictures, views, size], for queries with equally many pictures."""
        names = [name for query in queries for name in query.pictures]
        return self.picture_views(names).unflatten(0, (len(queries), -1))

    def sentences(self, queries: Sequence[Query]) -> Tensor:
        """[queries, size]"""
        return self._tensor(np.stack([tokens[0] for tokens in self.texts.tokens([q.text for q in queries])]))

    def tokens(self, queries: Sequence[Query]) -> Tensor:
        """[queries, tokens, size], padded with zeros. The first token is the whole sentence."""
        rows = [torch.tensor(tokens) for tokens in self.texts.tokens([query.text for query in queries])]
        return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True).to(self.device).float()

    def phrases(self, queries: Sequence[Query]) -> Tensor:
        """[queries, size]: each statement in the pictures' space. A question describes no picture."""
        return self._tensor(self.pictures.phrases([query.text for query in queries]))

    def vectors(self, texts: Sequence[str]) -> Tensor:
        """[texts, size]"""
        return self._tensor(self.texts.sentences(texts))

    def guesses(self, query: Query) -> tuple[Guess, ...]:
        """The backbone's answers, best first. There are none without a backbone."""
        return self._guesses.get(query, ())

    def options(self, query: Query) -> tuple[str, ...]:
        """The only answers that an open question allows, if it limits them."""
        return options_of(query) if self.task == Task.ANSWER else ()

    def offered(self, query: Query) -> list[tuple[str, float]]:
        """Open answers that come with a query: the backbone's, with their probabilities, then its options."""
        guesses = () if self.task == Task.LABEL else self.guesses(query)
        guessed = {phrase_key(guess.text) for guess in guesses}
        options = [(text, 0.0) for text in self.options(query) if phrase_key(text) not in guessed]
        return [*((guess.text, math.exp(guess.log_probability)) for guess in guesses), *options]

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device).float()


def _distinct(guesses: Sequence[Guess]) -> tuple[Guess, ...]:
    """`Dog.` and `dogs` are one guess, with the sum of their probabilities."""
    merged: dict[str, Guess] = {}
    for text, score in guesses:
        first = merged.get(phrase_key(text), Guess(text.removesuffix("."), -np.inf))
        merged[phrase_key(text)] = Guess(first.text, float(np.logaddexp(first.log_probability, score)))
    return tuple(merged.values())
