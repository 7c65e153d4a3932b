"""The first half of retrieval (Eq. 5): a pool of paths from what is seen to what is asked about.

A fact's score is gathered from its two ends and its relation. No fact needs a vector of its own, so a
fact added after training is found like any other.
"""

from typing import NamedTuple

import numpy as np

from akgp.retrieval.flat import (
    ABSENT,
    Pairs,
    best,
    best_first,
    firsts,
    pair,
    places,
    rank_within,
    stable_order,
)
from akgp.retrieval.hops import Hops, joining, leaving
from akgp.retrieval.scores import Joins, Scores

NO_HOP = -1
CROWDING = 0.15  # what a path loses, by the log of its rank among those that share its entity
BRIDGES = 8  # entities that two-hop paths start from, end in, or are followed through
HUB_COST = 0.05  # by the log of a middle entity's facts: a hub joins everything, so it says little
MIDDLE_WEIGHT = 0.5  # of a middle entity's closeness to the text, beside that of the path's end
OVERSAMPLING = 16  # two-hop paths that are ranked for each one kept, so that crowding has some to choose from


class Paths(NamedTuple):
    """Sorted by row."""

    rows: np.ndarray
    stops: np.ndarray  # [paths, 3]: entities; one hop has middle = end
    relations: np.ndarray  # [paths, 2]: the second is `NO_HOP` for one hop


def search(joins: Joins, seen: Scores, asked: Scores, relation: np.ndarray, count: int) -> Paths:
    """Up to `count` paths for each query. `relation` is [queries, relations], in both directions.

    Half of the pool starts from the picture, a quarter from the text, and a quarter has two hops.
    """
    joined = joining(joins, seen, asked)
    from_seen = leaving(joins, seen, asked, max(count // 4, 1))
    from_asked = leaving(joins, asked, seen, max(count // 8, BRIDGES)).reversed()

    outward = joined.along_with(from_seen)
    chosen = best_hops(outward, outward.source_rank, relation, count // 2)
    is_left = np.ones(len(outward.row), bool)
    is_left[chosen] = False
    inward = joined.only(is_left[: len(joined.row)]).along_with(from_asked)
    inward = inward.only(inward.target_rank < max(count // 8, 1))
    single = outward.only(chosen).along_with(
        inward.only(best_hops(inward, inward.target_rank, relation, count // 4))
    )

    bridges = outward.only(chosen[places(outward.row[chosen]) < BRIDGES])
    last = _last_hops(joins, bridges, joined.along_with(from_asked), asked)
    first, second = _two_hops(joins, outward.only(outward.source_rank < BRIDGES), last, relation, count // 4)
    rows = np.concatenate([single.row, first.row])
    stops = [[single.source, single.target, single.target], [first.source, first.target, second.target]]
    relations = [[single.relation, np.full(len(single.row), NO_HOP)], [first.relation, second.relation]]
    order = stable_order(rows)
    return Paths(rows[order], np.hstack(stops).T[order], np.hstack(relations).T[order])


def best_hops(hops: Hops, ranks: np.ndarray, relation: np.ndarray, count: int) -> np.ndarray:
    """The positions of each row's `count` best hops, by the scores of their ends and relations.

    A hub such as `person` has a fact for any question, so later hops of one entity count for less.
    `ranks` tells those entities apart.
    """
    scores = hops.source_score + relation[hops.row, hops.relation] + hops.target_score
    groups = hops.row * (ranks.max(initial=0) + 1) + ranks
    order = best_first(groups, scores)
    spread = scores[order] - CROWDING * np.log1p(places(groups[order]), dtype=np.float32)
    return order[best(hops.row[order], spread, count)]


def _last_hops(joins: Joins, bridges: Hops, inward: Hops, asked: Scores) -> Hops:
    """Those that go on from the targets of `bridges`, and those that end in what is most asked about."""
    middles = Pairs.union([(bridges.row, bridges.target)])
    start = Scores(middles, np.zeros(len(middles), np.float32), asked.score)
    onward = joining(joins, start, asked).along_with(leaving(joins, start, asked, BRIDGES))
    is_new = (inward.target_rank < BRIDGES) & (middles.find(inward.row, inward.source) == ABSENT)
    return onward.along_with(inward.only(is_new))


def _two_hops(joins: Joins, first: Hops, last: Hops, relation: np.ndarray, count: int) -> tuple[Hops, Hops]:
    """The best pairs of a `first` hop and a `last` one that meet."""
    reach = (
        first.source_score
        + relation[first.row, first.relation]
        + MIDDLE_WEIGHT * first.target_score.clip(0, 1)
        - HUB_COST * np.log(joins.edges.degrees(first.target), dtype=np.float32)
    )
    order, keys = best_first(first.row, reach), pair(first.row, first.target)
    ways_in = order[firsts(keys[order])]  # the best way into each middle
    middles = Pairs(keys[ways_in]).find(last.row, last.source)
    met = np.flatnonzero(middles != ABSENT)
    met = met[last.target[met] != first.source[ways_in[middles[met]]]]  # going back says nothing
    last, entry = last.only(met), ways_in[middles[met]]

    scores = reach[entry] + relation[last.row, last.relation] + last.target_score
    order = best(last.row, scores, OVERSAMPLING * count)
    crowd = rank_within(entry[order]) + rank_within(pair(last.row[order], last.target[order]))
    chosen = order[best(last.row[order], scores[order] - CROWDING * np.log1p(crowd), count)]
    return first.only(entry[chosen]), last.only(chosen)
