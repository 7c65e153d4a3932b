"""The edges that a search for paths chooses among, with the scores of their ends."""

from typing import NamedTuple, Self

import numpy as np

from akgp.retrieval.flat import ABSENT
from akgp.retrieval.scores import Joins, Scores

MOST_READ = 64  # edges of one entity that are scored although their other end is no leader
UNRANKED = 1 << 20  # the rank of an entity that is no leader


class Hops(NamedTuple):
    """One value for each edge."""

    row: np.ndarray
    source: np.ndarray
    relation: np.ndarray
    target: np.ndarray
    source_score: np.ndarray
    target_score: np.ndarray
    source_rank: np.ndarray
    target_rank: np.ndarray

    def only(self, chosen: np.ndarray) -> Self:
        """By positions, or by a mask."""
        positions = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return type(self)(*(column[positions] for column in self))

    def along_with(self, others: Self) -> Self:
        return type(self)(*map(np.concatenate, zip(self, others, strict=True)))

    def reversed(self) -> Self:
        ends = self.target, self.relation ^ 1, self.source
        scores, ranks = (self.target_score, self.source_score), (self.target_rank, self.source_rank)
        return type(self)(self.row, *ends, *scores, *ranks)


def joining(joins: Joins, start: Scores, end: Scores) -> Hops:
    """All edges from a leader of `start` to a leader of `end`."""
    source, relation, target = joins.between(start.leaders, end.leaders)
    ends = start.leaders.ids[source], relation, end.leaders.ids[target]
    scores, ranks = (start.values[source], end.values[target]), (start.ranks[source], end.ranks[target])
    return Hops(start.leaders.rows[source], *ends, *scores, *ranks)


def leaving(joins: Joins, start: Scores, end: Scores, sources: int) -> Hops:
    """The other edges of the best `sources` of `start`: those of a hub that go to the best-known entities."""
    edges, chosen = joins.edges, np.flatnonzero(start.ranks < sources)
    found, owners = edges.read(start.leaders.ids[chosen], MOST_READ)
    source, target = chosen[owners], edges.target[found].astype(np.int64)
    kept = np.flatnonzero(end.leaders.find(start.leaders.rows[source], target) == ABSENT)
    source, target = source[kept], target[kept]
    rows = start.leaders.rows[source]
    ends = start.leaders.ids[source], edges.relation[found[kept]], target
    scores = start.values[source], end.score(rows, target)
    return Hops(rows, *ends, *scores, start.ranks[source], np.full(len(rows), UNRANKED))
