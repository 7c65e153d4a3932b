"""What a run remembers of its training examples. `recall.py` asks it about new queries."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from akgp.datasets.example import Task
from akgp.hashing import hash_values
from akgp.phrases import phrase_key, words
from akgp.retrieval.perception import Perception
from akgp.retrieval.reading.question import FILLER
from akgp.retrieval.recall import Recaller
from akgp.schema import Schema

COMMON = 0.04  # a word in more of the training texts than this is part of their phrasing, not their topic


class Vocabulary(Schema):
    answers: tuple[str, ...]  # the task head's classes, most frequent first
    common_words: tuple[str, ...]
    pictured: tuple[str, ...]  # keys that the labels of several training pictures name, commonest first
    pictures: tuple[str, ...]  # of the remembered examples


@dataclass(frozen=True, eq=False)
class Memory:
    vocabulary: Vocabulary
    mean_picture: Tensor  # [size]
    mean_text: Tensor  # [size]
    texts: Tensor  # [examples, size]
    pictures: Tensor  # [examples, size]: zeros for an example that came without its picture
    links: Tensor  # [2, links]: an example, and an answer that earns it credit
    credits: Tensor  # [links]

    @classmethod
    def empty(cls, perception: Perception) -> Self:
        """Of no examples."""
        labels = perception.labels if perception.task == Task.LABEL else ()
        pictures = torch.zeros(0, perception.picture_size, device=perception.device)
        texts = torch.zeros(0, perception.texts.size, device=perception.device)
        vocabulary = Vocabulary(answers=labels, common_words=(), pictured=(), pictures=())
        links, credits = texts.new_zeros(2, 0).long(), texts.new_zeros(0)
        return cls(vocabulary, pictures.sum(0), texts.sum(0), texts, pictures, links, credits)

    @property
    def had_rows(self) -> bool:
        """Whether the run met any labelled row, which the means show even where none is kept."""
        return bool(self.mean_text.any())

    @classmethod
    def load(cls, folder: Path, device: torch.device) -> Self:
        vocabulary = Vocabulary.model_validate_json((folder / "vocabulary.json").read_bytes())
        return cls(vocabulary, **load_file(folder / "memory.safetensors", str(device)))

    def save(self, folder: Path) -> None:
        (folder / "vocabulary.json").write_text(self.vocabulary.model_dump_json(), encoding="utf-8")
        names = ("mean_picture", "mean_text", "texts", "pictures", "links", "credits")
        save_file({name: getattr(self, name).contiguous() for name in names}, folder / "memory.safetensors")

    @cached_property
    def id(self) -> str:
        tensors = (self.mean_picture, self.mean_text, self.links, self.credits)
        return hash_values(self.vocabulary.model_dump(), [tensor.tolist() for tensor in tensors])

    @cached_property
    def answer_keys(self) -> list[str]:
        return [phrase_key(answer) for answer in self.vocabulary.answers]

    @cached_property
    def recaller(self) -> Recaller:
        return Recaller(self)

    def topic(self, text: str) -> str:
        """`long neck`, from `Which animal in this image has a long neck?`"""
        return " ".join(word for word in words(text) if word not in self._phrasing) or text

    @cached_property
    def _phrasing(self) -> frozenset[str]:
        return FILLER.union(self.vocabulary.common_words)


def common_words(texts: Sequence[str]) -> tuple[str, ...]:
    counts = Counter(word for text in texts for word in set(words(text)))
    return tuple(sorted(word for word, count in counts.items() if count > max(COMMON * len(texts), 2)))
