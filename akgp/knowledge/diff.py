"""Compares snapshots by the words of their facts. Another spelling of a node is no change."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from akgp.knowledge.fact import Fact
from akgp.knowledge.snapshot import Snapshot
from akgp.knowledge.spelling import fact_keys


@dataclass(frozen=True)
class Diff:
    added: np.ndarray  # indices of facts in the second snapshot
    removed: np.ndarray  # indices of facts in the first


def diff(before: Snapshot, after: Snapshot) -> Diff:
    return Diff(added=_missing(after, before), removed=_missing(before, after))


def held(snapshot: Snapshot, facts: Sequence[Fact]) -> set[Fact]:
    """Those of `facts` that the snapshot holds."""
    keys = fact_keys(facts)
    heads, relations, tails = (pa.array([key[part] for key in keys], pa.string()) for part in range(3))
    found = _holds(
        snapshot, _nodes(snapshot, heads), _relations(snapshot, relations), _nodes(snapshot, tails)
    )
    return {facts[index] for index in np.flatnonzero(found).tolist()}


def _missing(these: Snapshot, other: Snapshot) -> np.ndarray:
    heads, relations, tails = these.triples.T
    nodes, words = _nodes(other, these.nodes["key"]), _relations(other, pa.array(these.relations))
    return np.flatnonzero(~_holds(other, nodes[heads], words[relations], nodes[tails]))


def _holds(snapshot: Snapshot, heads: np.ndarray, relations: np.ndarray, tails: np.ndarray) -> np.ndarray:
    same_words = _nodes(snapshot, snapshot.nodes["key"])
    shape = (len(same_words) + 1, len(snapshot.relations) + 1, len(same_words) + 1)
    own = snapshot.triples.T
    codes = np.ravel_multi_index((same_words[own[0]], own[1], same_words[own[2]]), shape)
    return np.isin(np.ravel_multi_index((heads, relations, tails), shape), codes)


def _nodes(snapshot: Snapshot, keys: pa.Array) -> np.ndarray:
    return _places(keys, snapshot.nodes["key"].combine_chunks())


def _relations(snapshot: Snapshot, words: pa.Array) -> np.ndarray:
    return _places(words, pa.array(snapshot.relations))


def _places(values: pa.Array, known: pa.Array) -> np.ndarray:
    """The first place of each value in `known`, or the place past its end."""
    return pc.index_in(values, known).fill_null(len(known)).to_numpy()
