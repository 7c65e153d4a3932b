"""How much each entity is seen in a batch of pictures, in standard deviations above the mean concept."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from akgp.retrieval.borrowing import Borrowing
from akgp.retrieval.flat import ABSENT, Pairs, best, gather
from akgp.retrieval.products import highest
from akgp.retrieval.signals import SightSignals

BORROWING_COST = 8.0  # standard deviations of score lost, at zero similarity to the closest concept
SHARPNESS = 5.0  # of the softmax that shares a picture among the concepts
BORROWERS = 24  # of one concept, that may be among a picture's best entities
NO_SIGHT = -2.0  # of an entity of the catalogue, in a picture that shows another


@dataclass(frozen=True, eq=False)
class Overruling:
    """The pictures that were recognised within a catalogue, whose reference pictures overrule names."""

    pictures: np.ndarray  # [pictures]: whether each was
    is_catalogued: np.ndarray  # [entities]
    candidates: Pairs  # pictures and entities
    scores: np.ndarray  # [candidates]


@dataclass(frozen=True, eq=False)
class Sights:
    """An entity whose name was not encoded borrows from the closest concept. Rows are pictures."""

    encoded: Sequence[np.ndarray]  # [3, names] each: in the whole picture, its best part, and before centring
    shortlists: Sequence[Sequence[int]]  # the names that follow the concepts in `encoded`
    borrowing: Borrowing
    overruling: Overruling | None = None

    def score(self, pictures: np.ndarray, entities: np.ndarray) -> np.ndarray:
        columns, likeness = self._sources(pictures, entities)
        scores = self._means[pictures, columns] - BORROWING_COST * (1 - likeness)
        if (over := self.overruling) is not None:
            scores[over.pictures[pictures] & over.is_catalogued[entities]] = NO_SIGHT
            found = over.candidates.find(pictures, entities)
            scores[found != ABSENT] = over.scores[found[found != ABSENT]]
        return scores

    def best(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The pictures, each with its `count` highest entities."""
        concepts = self.borrowing.concepts
        pictures, columns = highest(self._means[:, : len(concepts)], count)
        borrowers, owners = self.borrowing.borrowers(columns, BORROWERS)
        known = [self._shortlisted[0], *([self.overruling.candidates] if self.overruling else [])]
        found = Pairs.union([(pictures[owners], borrowers), *((own.rows, own.ids) for own in known)])
        chosen = best(found.rows, self.score(found.rows, found.ids), count)
        return found.rows[chosen], found.ids[chosen]

    def signals(self, pictures: np.ndarray, entities: np.ndarray, highest_score: np.ndarray) -> SightSignals:
        score, (columns, likeness) = self.score(pictures, entities), self._sources(pictures, entities)
        encoded = self._table[pictures, :, columns]
        shares = np.exp((SHARPNESS * encoded - self._log_totals[pictures]) / 2) * (likeness[:, None] == 1)
        return SightSignals(score, score - highest_score, likeness, *encoded.T, *shares.T)

    def _sources(self, pictures: np.ndarray, entities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The column that each one's score comes from, and the cosine of its name with that column's."""
        shortlisted, columns = self._shortlisted
        own = gather(columns, shortlisted.find(pictures, entities), ABSENT)
        return (
            np.where(own == ABSENT, self.borrowing.lender[entities], own),
            np.where(own == ABSENT, self.borrowing.likeness[entities], 1),
        )

    @cached_property
    def _shortlisted(self) -> tuple[Pairs, np.ndarray]:
        listed = [(row, e, place) for row, own in enumerate(self.shortlists) for place, e in enumerate(own)]
        pictures, entities, places = np.array(sorted(listed), np.int64).reshape(-1, 3).T
        return Pairs.union([(pictures, entities)]), len(self.borrowing.concepts) + places

    @cached_property
    def _table(self) -> np.ndarray:
        """[pictures, 3, names]. The last column is 0, for an entity that has no concept to borrow from."""
        table = np.zeros((len(self.encoded), 3, max(own.shape[1] for own in self.encoded) + 1), np.float32)
        for row, own in zip(table, self.encoded, strict=True):
            row[:, : own.shape[1]] = own
        return table

    @cached_property
    def _means(self) -> np.ndarray:
        return self._table.mean(1)

    @cached_property
    def _log_totals(self) -> np.ndarray:
        """[pictures, 3]: the logarithm of the softmax's denominator."""
        return np.log([np.exp(SHARPNESS * own, dtype=np.float64).sum(1) for own in self.encoded])
