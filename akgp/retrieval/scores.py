"""How much each entity is seen, or asked about, without a score for every entity."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from akgp.retrieval.edges import Edges
from akgp.retrieval.flat import ABSENT, Pairs, best_first, places

MOST_UPWARD = 128  # edges read of one entity in a join; only a dense core of hubs has more

Scoring = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Takes sorted rows and an entity for each, and gives each entity a score for the query of its row."""


@dataclass(frozen=True, eq=False)
class Scores:
    """Each query's best few entities, its *leaders*, and a way to score any other."""

    leaders: Pairs
    values: np.ndarray  # [leaders]
    score: Scoring

    @cached_property
    def ranks(self) -> np.ndarray:
        """[leaders]: 0 for the best of each row."""
        ranks = np.empty(len(self.values), np.int64)
        ranks[self._order] = places(self.leaders.rows)
        return ranks

    def top(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows and entities of each row's `count` best, the best first."""
        chosen = self._order[self.ranks[self._order] < count]
        return self.leaders.rows[chosen], self.leaders.ids[chosen]

    @cached_property
    def _order(self) -> np.ndarray:
        return best_first(self.leaders.rows, self.values)


@dataclass(frozen=True, eq=False)
class Asked(Scores):
    """The scores against a text, with the parts that they are made of."""

    closeness: np.ndarray  # [leaders]: the cosine with the text's topic
    wording: np.ndarray  # [leaders]: how well the words of its name fit the text's
    closeness_of: Scoring


class Joined(NamedTuple):
    """Edges from one set of entities to another, with their ends as positions in those sets."""

    source: np.ndarray
    relation: np.ndarray
    target: np.ndarray


class Joins:
    """Finds the facts between two sets of entities, each from its end of lower rank.

    So the cost depends on the sizes of the sets, and not on how many facts their hubs have.
    """

    def __init__(self, edges: Edges) -> None:
        self.edges = edges
        self._read: dict[Pairs, tuple[np.ndarray, ...]] = {}  # a set takes part in several joins

    def between(self, sources: Pairs, targets: Pairs) -> Joined:
        up, down = self._upward(sources, targets), self._upward(targets, sources)
        return Joined(
            np.concatenate([up.source, down.target]),
            np.concatenate([up.relation, down.relation ^ 1]),
            np.concatenate([up.target, down.source]),
        )

    def _upward(self, sources: Pairs, targets: Pairs) -> Joined:
        if sources not in self._read:
            found, owners = self.edges.read_upward(sources.ids, MOST_UPWARD)
            self._read[sources] = found, owners, sources.rows[owners], self.edges.target[found]
        found, owners, rows, neighbours = self._read[sources]
        ends = targets.find(rows, neighbours)
        kept = np.flatnonzero(ends != ABSENT)
        return Joined(owners[kept], self.edges.relation[found[kept]], ends[kept])
