"""95% intervals from a seeded bootstrap over groups of examples.

Questions about one picture succeed or fail together, so whole groups are resampled. How often a group
is drawn in each resample is a Poisson(1) count that depends on the group's name alone. Every run thus
meets the same resamples, on any machine and in any overlapping split, and its *replicates* (its score
on each resample) are computed once and stored. Means over seeds and paired differences are then
arithmetic on replicates.
"""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

RESAMPLES = 2000
_STORED = np.dtype("<f4")
_GROUPS_AT_ONCE = 1024


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


@dataclass(frozen=True, eq=False)
class Estimate:
    """A score, and that score on each resample."""

    value: float
    replicates: np.ndarray  # [RESAMPLES]

    @classmethod
    def mean(cls, estimates: Sequence[Self]) -> Self:
        return cls(
            math.fsum(estimate.value for estimate in estimates) / len(estimates),
            np.array([estimate.replicates for estimate in estimates], np.float64).mean(axis=0),
        )

    @classmethod
    def unpack(cls, value: float, replicates: bytes) -> Self:
        return cls(value, np.frombuffer(replicates, _STORED))

    def pack(self) -> bytes:
        return self.replicates.astype(_STORED).tobytes()

    def __sub__(self, other: Self) -> "Estimate":
        """The paired difference. Both must be scores on the same examples."""
        return Estimate(self.value - other.value, self.replicates - other.replicates)

    @cached_property
    def interval(self) -> Interval:
        tail = RESAMPLES // 40  # 2.5%
        low, high = np.sort(self.replicates)[[tail - 1, -tail]].tolist()
        # Rounding must not turn a tie into a significant difference.
        return Interval(self.value, min(round(low, 4), self.value), max(round(high, 4), self.value))


class Bootstrap:
    """The resamples of one set of examples, given the group of each."""

    def __init__(self, groups: Sequence[str]) -> None:
        index = {group: position for position, group in enumerate(dict.fromkeys(groups))}
        self._group_of = np.array([index[group] for group in groups])
        cumulative = np.cumsum([math.exp(-1) / math.factorial(count) for count in range(10)])
        poisson = np.searchsorted(cumulative, (np.arange(2**16) + 0.5) / 2**16).astype(np.uint8)
        self._draws = np.empty((len(index), RESAMPLES), np.uint8)
        for draws, group in zip(self._draws, index, strict=True):
            noise = hashlib.shake_128(group.encode()).digest(2 * RESAMPLES)
            poisson.take(np.frombuffer(noise, "<u2"), out=draws)

    def estimate(self, statistics: np.ndarray, score: Callable[[np.ndarray], np.ndarray]) -> Estimate:
        """Resample a score that is a function of sums over examples, as accuracy and BLEU are.

        `statistics` is [examples, K], and `score` maps sums [B, K] to scores [B].
        """
        by_group = np.zeros((len(self._draws), statistics.shape[1]))
        np.add.at(by_group, self._group_of, statistics)
        sums = np.zeros((RESAMPLES, statistics.shape[1]))
        for start in range(0, len(by_group), _GROUPS_AT_ONCE):
            block = slice(start, start + _GROUPS_AT_ONCE)
            sums += self._draws[block].T.astype(np.float64) @ by_group[block]
        observed = by_group.sum(axis=0, keepdims=True)
        sums[~self._draws.any(axis=0)] = observed  # a resample of a few groups can be empty
        return Estimate(float(score(observed)[0]), score(sums))

    def mean(self, values: Sequence[float] | np.ndarray) -> Estimate:
        """Resample the mean of a value for each example."""
        statistics = np.column_stack([values, np.ones(len(values))])
        return self.estimate(statistics, lambda sums: sums[:, 0] / sums[:, 1])
