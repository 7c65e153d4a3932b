"""Intervals that cover the choice of test examples and the choice of seeds.

Questions about one picture succeed or fail together, so whole groups are resampled. How often a group
is drawn in each resample is a Poisson(1) count that depends on the group's name alone. Every run thus
meets the same resamples, on any machine and in any overlapping split, and its *replicates* (its score
on each resample) are computed once and stored. Means over seeds and paired differences are then
arithmetic on replicates.

A bootstrap cannot see an outcome that did not occur: 40 right answers of 40 never vary. So a few
imaginary groups with extreme outcomes are added, as Agresti and Coull do for a proportion, and Bonett
and Price for a paired difference. All scores are in points, from 0 to 100.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

RESAMPLES = 2000
CONFIDENCE = 0.95
ASSUMED_SEED_SD = 1.0  # points; stands in where none was measured, and counts as one more seed elsewhere
_STORED = np.dtype("<f4")
_GROUPS_AT_ONCE = 1024
_IMAGINARY_SCORES = (0.0, 0.0, 100.0, 100.0)
_IMAGINARY_DIFFERENCES = (-100.0, 100.0)


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


class SeedNoise(NamedTuple):
    variance: float  # that the choice of seeds adds to an estimate
    freedom: float  # degrees of freedom; the fewer, the less sure that variance is


class SeedSpread(NamedTuple):
    """What runs that differ only in seed have shown."""

    squares: float = 0.0  # the sum of their squared distances from their system's mean
    freedom: int = 0  # the runs, less one for each system

    @classmethod
    def pooled(cls, spreads: Sequence["SeedSpread"]) -> "SeedSpread":
        return cls(math.fsum(s.squares for s in spreads), sum(s.freedom for s in spreads))

    @property
    def variance(self) -> float:
        """Of one run's score."""
        return (ASSUMED_SEED_SD**2 + self.squares) / (1 + self.freedom)


ASSUMED_SPREAD = SeedSpread()


@dataclass(frozen=True, eq=False)
class Estimate:
    """A score or a paired difference, and its value on each resample."""

    value: float
    replicates: np.ndarray  # [RESAMPLES]
    groups: float  # how many groups of equal size would tell as much (Kish's effective size)
    seed_noise: tuple[SeedNoise, ...] = ()  # of each system that went into it
    is_difference: bool = False

    @classmethod
    def mean(cls, estimates: Sequence[Self]) -> Self:
        """Splits overlap, so their groups do not add up."""
        count = len(estimates)
        return cls(
            math.fsum(estimate.value for estimate in estimates) / count,
            np.array([estimate.replicates for estimate in estimates], np.float64).mean(axis=0),
            max(estimate.groups for estimate in estimates),
            tuple(SeedNoise(n.variance / count**2, n.freedom) for e in estimates for n in e.seed_noise),
        )

    @classmethod
    def over_seeds(cls, estimates: Sequence[Self], trained: bool, known: SeedSpread = ASSUMED_SPREAD) -> Self:
        """The mean of one system's seeds. One that is not trained, and never varied, has no seed noise.

        One seed shows no spread of its own, and takes what is `known` of other systems.
        """
        mean, seeds = cls.mean(estimates), len(estimates)
        if not trained and len({estimate.value for estimate in estimates}) == 1:
            return replace(mean, seed_noise=())
        squares = math.fsum((estimate.value - mean.value) ** 2 for estimate in estimates)
        spread = SeedSpread(squares, seeds - 1) if seeds > 1 else known
        freedom = 1 + spread.freedom if spread.freedom else math.inf
        return replace(mean, seed_noise=(SeedNoise(spread.variance / seeds, freedom),))

    @classmethod
    def unpack(cls, value: float, replicates: bytes, groups: float) -> Self:
        return cls(value, np.frombuffer(replicates, _STORED), groups)

    def pack(self) -> bytes:
        return self.replicates.astype(_STORED).tobytes()

    def __sub__(self, other: Self) -> "Estimate":
        """The paired difference. Both must be scores on the same examples."""
        return Estimate(
            self.value - other.value,
            self.replicates - other.replicates,
            min(self.groups, other.groups),
            self.seed_noise + other.seed_noise,
            is_difference=True,
        )

    @cached_property
    def interval(self) -> Interval:
        return self.interval_at(CONFIDENCE)

    def interval_at(self, confidence: float) -> Interval:
        imaginary = _IMAGINARY_DIFFERENCES if self.is_difference else _IMAGINARY_SCORES
        centre, between_examples = self._with_imaginary_groups(imaginary)
        variance = between_examples + sum(noise.variance for noise in self.seed_noise)
        # Welch and Satterthwaite's degrees of freedom, inverted so that no seed noise gives 0.
        # Equal terms come from one measurement of the spread, whose error they share.
        shared = Counter(self.seed_noise).items()
        unsureness = sum((uses * noise.variance) ** 2 / noise.freedom for noise, uses in shared) / variance**2
        margin = student_quantile((1 + confidence) / 2, unsureness) * math.sqrt(variance)
        low, high = max(min(imaginary), centre - margin), min(max(imaginary), centre + margin)
        return Interval(self.value, min(low, self.value), max(high, self.value))

    def _with_imaginary_groups(self, outcomes: Sequence[float]) -> tuple[float, float]:
        """The mean of the real and imaginary groups together, and the variance of that mean."""
        count = self.groups + len(outcomes)
        centre = (self.groups * self.value + sum(outcomes)) / count
        between_groups = self.groups * float(np.var(self.replicates, dtype=np.float64))
        real = self.groups * (between_groups + (self.value - centre) ** 2)
        return centre, (real + sum((outcome - centre) ** 2 for outcome in outcomes)) / count**2


def student_quantile(probability: float, inverse_freedom: float) -> float:
    """By the series of Abramowitz and Stegun 26.7.5, as importing SciPy would slow every leaderboard."""
    z = NormalDist().inv_cdf(probability)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term * inverse_freedom**power for power, term in enumerate(terms))


@cache
def _poisson_counts() -> np.ndarray:
    """A count for each 16-bit number, so that uniform numbers give counts that are Poisson(1)."""
    cumulative = np.cumsum([math.exp(-1) / math.factorial(count) for count in range(10)])
    return np.searchsorted(cumulative, (np.arange(2**16) + 0.5) / 2**16).astype(np.uint8)


class Bootstrap:
    """The resamples of one set of examples, given the group of each."""

    def __init__(self, groups: Sequence[str]) -> None:
        index = {group: position for position, group in enumerate(dict.fromkeys(groups))}
        self._group_of = np.array([index[group] for group in groups])
        self._draws = np.empty((len(index), RESAMPLES), np.uint8)
        for draws, group in zip(self._draws, index, strict=True):
            noise = hashlib.shake_128(group.encode()).digest(2 * RESAMPLES)
            _poisson_counts().take(np.frombuffer(noise, "<u2"), out=draws)

    def estimate(
        self,
        statistics: np.ndarray,
        score: Callable[[np.ndarray], np.ndarray],
        kept: np.ndarray | None = None,
    ) -> Estimate:
        """Resample a score that is a function of sums over examples, as accuracy and BLEU are.

        `statistics` is [examples, K], and `score` maps sums [B, K] to scores [B]. `kept` masks the examples.
        """
        weights = np.ones(len(statistics)) if kept is None else kept.astype(float)
        by_group = np.zeros((len(self._draws), 1 + statistics.shape[1]))  # each group's size comes first
        np.add.at(by_group, self._group_of, np.column_stack([weights, statistics * weights[:, None]]))
        sums = np.zeros((RESAMPLES, by_group.shape[1]))
        for start in range(0, len(by_group), _GROUPS_AT_ONCE):
            block = slice(start, start + _GROUPS_AT_ONCE)
            sums += self._draws[block].T.astype(np.float64) @ by_group[block]
        observed, sizes = by_group.sum(axis=0, keepdims=True), by_group[:, 0]
        sums[sums[:, 0] == 0] = observed  # a resample of a few groups can be empty
        groups = float(sizes.sum() ** 2 / (sizes**2).sum())
        return Estimate(float(score(observed[:, 1:])[0]), score(sums[:, 1:]), groups)

    def mean(self, values: Sequence[float] | np.ndarray) -> Estimate:
        """Resample the mean of a value from 0 to 100 for each example."""
        statistics = np.column_stack([values, np.ones(len(values))])
        return self.estimate(statistics, lambda sums: sums[:, 0] / sums[:, 1])
