"""Lists of unequal length, one for each query of a batch, kept end to end in flat arrays.

A *row* is a query's place in its batch. Ties always go to the earlier item, so what is chosen for one
row does not depend on the others.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

ABSENT = -1
ID_BITS = 32  # a pair is one number: its row, then these bits for its id
SCORE_STEP = 2.0**-14  # closer scores than this are a tie
SCORE_LEVELS = 1 << 20  # of that step, so scores are told apart between -32 and 32
SLOTS = 16  # in a filter, for each pair that it holds
SCATTER = 40_503  # odd, so that one id falls in a different slot for each row


def spans(starts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions in all these spans, and for each position the number of its span."""
    owners = np.repeat(np.arange(len(sizes)), sizes)
    shifts = starts - (np.cumsum(sizes) - sizes)
    return np.arange(len(owners)) + shifts[owners], owners


def row_starts(rows: np.ndarray, count: int) -> np.ndarray:
    """[count + 1]: where each row begins among these sorted ones."""
    return np.searchsorted(rows, np.arange(count + 1))


def stable_order(keys: np.ndarray) -> np.ndarray:
    """A stable argsort. Sorting each key with its position attached is several times quicker."""
    bits = len(keys).bit_length()
    if len(keys) and int(keys.max()).bit_length() + bits >= np.iinfo(np.int64).bits:
        return np.argsort(keys, kind="stable")
    return np.sort(keys.astype(np.int64) << bits | np.arange(len(keys))) & ((1 << bits) - 1)


def best_first(groups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The items' positions, sorted by group and then by falling score."""
    levels = np.clip(SCORE_LEVELS // 2 - scores / SCORE_STEP, 0, SCORE_LEVELS - 1).astype(np.int64)
    return stable_order(groups * SCORE_LEVELS + levels)


def best(groups: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """The positions of each group's `count` highest scores, in the order of `best_first`."""
    order = best_first(groups, scores)
    return order[places(groups[order]) < count]


def places(groups: np.ndarray) -> np.ndarray:
    """For each item, how many earlier ones are in its group. Each group's items must be adjacent."""
    positions = np.arange(len(groups))
    return positions - np.maximum.accumulate(positions * _begins(groups))


def rank_within(groups: np.ndarray) -> np.ndarray:
    """`places`, for groups whose items lie anywhere."""
    order = stable_order(groups)
    ranks = np.empty_like(order)
    ranks[order] = places(groups[order])
    return ranks


def firsts(keys: np.ndarray) -> np.ndarray:
    """The position of each distinct key's first item, in the order of the keys."""
    order = stable_order(keys)
    return order[_begins(keys[order])]


def distinct(values: np.ndarray) -> np.ndarray:
    """In ascending order. NumPy's own `unique` hashes them first, which takes several times as long."""
    values = np.sort(values)
    return values[_begins(values)]


def reduced(how: np.ufunc, groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """[count]: the sum or the maximum of each group's values and 0."""
    found = np.zeros(count, np.float32)
    how.at(found, groups, values.astype(np.float32, copy=False))
    return found


def gather(values: np.ndarray, positions: np.ndarray, default: float = 0) -> np.ndarray:
    """`values[positions]`, with `default` where a position is `ABSENT`."""
    return np.append(values, values.dtype.type(default))[positions]


def pair(rows: np.ndarray, ids: np.ndarray) -> np.ndarray:
    return rows.astype(np.int64, copy=False) << ID_BITS | ids


class Pairs:
    """For each row, a set of ids, such as entities. The pairs are sorted by row and then by id."""

    def __init__(self, keys: np.ndarray) -> None:
        """`keys` come from `pair`, and are sorted and distinct."""
        self._keys = keys
        self.rows, self.ids = keys >> ID_BITS, keys & ((1 << ID_BITS) - 1)

    @classmethod
    def union(cls, parts: Sequence[tuple[np.ndarray, np.ndarray]]) -> Self:
        """Each part is some rows and their ids."""
        return cls(distinct(np.concatenate([pair(rows, ids) for rows, ids in parts])))

    def __len__(self) -> int:
        return len(self._keys)

    def find(self, rows: np.ndarray, ids: np.ndarray) -> np.ndarray:
        """Each pair's position in this set, or `ABSENT`."""
        found = np.full(len(rows), ABSENT)
        likely = np.flatnonzero(self._filter[self._slots(rows, ids)])
        keys = pair(rows[likely], ids[likely])
        at = np.minimum(np.searchsorted(self._keys, keys), len(self) - 1)
        found[likely] = np.where(self._keys[at] == keys, at, ABSENT)
        return found

    def _slots(self, rows: np.ndarray, ids: np.ndarray) -> np.ndarray:
        return (rows * SCATTER + ids) & (self._slot_count - 1)

    @property
    def _slot_count(self) -> int:
        return 1 << (SLOTS * len(self)).bit_length()

    @cached_property
    def _filter(self) -> np.ndarray:
        """Most pairs that are looked up are absent, and one read of this rules out nearly all of those."""
        taken = np.zeros(self._slot_count, bool)
        taken[self._slots(self.rows, self.ids)] = True
        return taken


def _begins(groups: np.ndarray) -> np.ndarray:
    """Whether each item differs from the one before it."""
    begins = np.ones(len(groups), bool)
    np.not_equal(groups[1:], groups[:-1], out=begins[1:])
    return begins
