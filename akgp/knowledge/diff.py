"""Compares snapshots by their facts. Another spelling of a node is no change."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from akgp.knowledge.fact import Fact
from akgp.knowledge.snapshot import Snapshot
from akgp.knowledge.spelling import name_keys, relation_words
from akgp.knowledge.statements import ID_MARK, column, places


@dataclass(frozen=True)
class Diff:
    added: np.ndarray  # indices of facts in the second snapshot
    removed: np.ndarray  # indices of facts in the first


def diff(before: Snapshot, after: Snapshot) -> Diff:
    """An entity that has its own id in both is matched by that and its name. Others are matched by name."""
    old, new = _names_with_ids(before), _names_with_ids(after)
    old_nodes, new_nodes = (
        pc.if_else(pc.is_in(own, other.drop_null()), own, column(snapshot.nodes, "name_key"))
        for snapshot, own, other in ((before, old, new), (after, new, old))
    )
    return Diff(_missing(after, new_nodes, before, old_nodes), _missing(before, old_nodes, after, new_nodes))


def held(snapshot: Snapshot, facts: Sequence[Fact]) -> set[Fact]:
    """Those of `facts` that the snapshot holds, by their words."""
    ends = pa.array(name_keys(fact[end] for end in (0, 2) for fact in facts), pa.string())
    heads, tails = places(ends, ends).reshape(2, -1)
    relations = _relations([fact.relation for fact in facts], snapshot)
    nodes = places(column(snapshot.nodes, "name_key"), ends)
    return {facts[i] for i in np.flatnonzero(_holds(snapshot, nodes, heads, relations, tails)).tolist()}


def _names_with_ids(snapshot: Snapshot) -> pa.Array:
    keys, ids, own_id = (column(snapshot.nodes, name) for name in ("name_key", "id", "own_id"))
    return pc.if_else(own_id, pc.binary_join_element_wise(keys, ids, ID_MARK), None)


def _missing(these: Snapshot, own_nodes: pa.Array, other: Snapshot, other_nodes: pa.Array) -> np.ndarray:
    heads, relations, tails = these.triples.T
    nodes, words = places(own_nodes, other_nodes), _relations(these.relations, other)
    first = places(other_nodes, other_nodes)
    return np.flatnonzero(~_holds(other, first, nodes[heads], words[relations], nodes[tails]))


def _holds(
    snapshot: Snapshot, nodes: np.ndarray, heads: np.ndarray, relations: np.ndarray, tails: np.ndarray
) -> np.ndarray:
    """`nodes` numbers the snapshot's nodes as `heads` and `tails` are numbered. No fact holds a -1."""
    words = _relations(snapshot.relations, snapshot)
    size = max(numbers.max(initial=0) for numbers in (nodes, heads, tails)) + 2
    shape = (size, len(words) + 1, size)
    own = snapshot.triples[(nodes[snapshot.triples[:, ::2]] >= 0).all(1)].T
    codes = np.ravel_multi_index((nodes[own[0]], words[own[1]], nodes[own[2]]), shape)
    return np.isin(np.ravel_multi_index((heads, relations, tails), shape, mode="wrap"), codes)


def _relations(names: Sequence[str], snapshot: Snapshot) -> np.ndarray:
    wanted, known = (
        pa.array([relation_words(name).lower() for name in side], pa.string())
        for side in (names, snapshot.relations)
    )
    return places(wanted, known)
