"""What the frozen models and the memory made of a batch of queries, and the entities that it points to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from torch import Tensor

from akgp.retrieval.flat import Pairs
from akgp.retrieval.recall import Recall
from akgp.retrieval.sights import Sights


class Offers(NamedTuple):
    """For each query in turn: the backbone's answers, best first, then the question's own options."""

    rows: np.ndarray
    keys: Sequence[str]
    vectors: Tensor  # [offers, size]
    chances: np.ndarray  # the backbone's probabilities, and 0 for an option


@dataclass(frozen=True, eq=False)
class EncodedQueries:
    """Queries with equally many pictures. The tensors are on the CPU."""

    topic_texts: Sequence[str]  # each text without its phrasing
    sentences: Tensor  # [queries, size]
    topics: Tensor  # [queries, size]
    sights: Sights | None  # None for a variant that sees no picture
    shown: np.ndarray  # [pictures of a query, queries]: which of `sights` each one is
    recall: Recall
    offers: Offers

    def __len__(self) -> int:
        return len(self.topic_texts)


class Wording(NamedTuple):
    """The entities that share words with each text."""

    entities: Pairs
    named: np.ndarray  # how much of the entity's name is in the text
    covers: np.ndarray  # how much of the text is in its name

    @property
    def fit(self) -> np.ndarray:
        return self.named * np.sqrt(self.covers)
