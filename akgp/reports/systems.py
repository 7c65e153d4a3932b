"""A system is the runs that differ only in seed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from akgp.evaluation.statistics import ASSUMED_SPREAD, Estimate, Interval, SeedSpread
from akgp.grouping import grouped
from akgp.store.result_tables import SHORT_ID, RunRow
from akgp.systems.variants import VARIANTS, Need

TRAINING_DATA = "training data"


class Slot(NamedTuple):
    """A place on a board, which one system holds at a time."""

    variant: str
    graph: str | None
    backbone: str | None


@dataclass(frozen=True, eq=False)
class ScoredSystem:
    runs: tuple[RunRow, ...]  # one for each seed; on a mean of splits, for each seed and split
    differences: tuple[str, ...] = ()  # from the board's current settings, as `name=value`
    earlier: bool = False  # another system holds its slot
    backbone_mark: str = ""  # `+BACKBONE`, where the board has its variant on several
    seed_spread: SeedSpread = ASSUMED_SPREAD  # of other systems; stands in where this has one seed

    @property
    def variant(self) -> str:
        return self.runs[0].variant

    @property
    def graph(self) -> str | None:
        return self.runs[0].graph

    @property
    def label(self) -> str:
        return self.runs[0].label + self.backbone_mark

    @property
    def name(self) -> str:
        """The label without the graph."""
        return self.variant + self.backbone_mark

    @property
    def control_variant(self) -> str | None:
        """The variant that is this one without the facts."""
        return VARIANTS[self.variant].control if self._is_built_in else None

    @property
    def is_result(self) -> bool:
        """False for a system that is handed the fact that holds each answer."""
        return not (self._is_built_in and Need.SUPPORTING_FACTS in VARIANTS[self.variant].needs)

    @property
    def _is_built_in(self) -> bool:
        return self.variant in VARIANTS and not self.imported

    @property
    def imported(self) -> bool:
        return self.runs[0].imported

    @property
    def slot(self) -> Slot:
        return Slot(self.variant, self.graph, self.runs[0].backbone)

    @cached_property
    def used(self) -> datetime:
        return max(run.used for run in self.runs)

    @cached_property
    def splits(self) -> list[list[RunRow]]:
        return list(grouped(self.runs, lambda run: run.board).values())

    @property
    def seeds(self) -> int:
        return min(map(len, self.splits))

    @cached_property
    def estimate(self) -> Estimate:
        return self._mean([[run.estimate for run in runs] for runs in self.splits])

    @cached_property
    def counted(self) -> Estimate | None:
        """On the examples that count in a gain. None where all of them prompted fixes."""
        by_split = [[counted for run in runs if (counted := run.counted)] for runs in self.splits]
        return self._mean(by_split) if all(by_split) else None

    @property
    def counted_score(self) -> float | None:
        return self.counted.value if self.counted else None

    def _mean(self, by_split: list[list[Estimate]]) -> Estimate:
        return Estimate.mean([self.over_seeds(seeds) for seeds in by_split])

    def over_seeds(self, estimates: list[Estimate]) -> Estimate:
        """The mean of its seeds' scores on any examples, with their noise."""
        return Estimate.over_seeds(estimates, self.runs[0].trained, self.seed_spread)

    @property
    def score(self) -> Interval:
        return self.estimate.interval

    @property
    def spread(self) -> float | None:
        """The standard deviation of the score between seeds."""
        if self.seeds < 2:
            return None
        return float(np.mean([np.std([run.score for run in runs], ddof=1) for runs in self.splits]))

    @property
    def seconds(self) -> float:
        """The mean time of one run, without the frozen models."""
        return sum(run.seconds for run in self.runs) / len(self.runs)

    @property
    def flags(self) -> list[str]:
        return sorted({flag for run in self.runs for flag in run.flags})

    @property
    def recall(self) -> float | None:
        return _mean_of(run.recall for run in self.runs)

    @property
    def set_apart_score(self) -> float | None:
        return _mean_of(run.set_apart_score for run in self.runs)

    def reliability(self, metric: str) -> float | None:
        return _mean_of(run.reliability.get(metric) for run in self.runs)

    def share(self, cause: str) -> float:
        """The percentage of all examples that are wrong for this cause."""
        return 100 * sum(run.causes.get(cause, 0) for run in self.runs) / sum(run.n for run in self.runs)

    @cached_property
    def facets(self) -> dict[str, str]:
        """All that decided the result, by name, apart from the variant and the seed."""
        run = self.runs[0]
        if run.imported:
            return {}
        return {
            **dict(_flat(run.settings)),
            **({f"snapshot of {run.graph}": run.snapshot[:SHORT_ID]} if run.snapshot else {}),
            **{
                name: revision[:SHORT_ID]
                for name, _, revision in (model.rpartition("@") for model in run.models)
            },
            TRAINING_DATA: run.dataset_id[:SHORT_ID],
            "code": run.code[:SHORT_ID],
            "device": run.device,
        }

    def differences_from(self, others: Iterable["ScoredSystem"]) -> tuple[str, ...]:
        """The facets that `others` have too, but never with this system's value."""
        return self.facets_outside(facet_values(others))

    def facets_outside(self, values: Mapping[str, set[str]]) -> tuple[str, ...]:
        return tuple(f"{k}={v}" for k, v in self.facets.items() if k in values and v not in values[k])

    def matches(self, other: "ScoredSystem") -> bool:
        """Whether the two differ in their variants alone, so that a gain is the variant's.

        Variants that params.yaml names together may be tuned apart, unless one is the other's control.
        """
        ours, theirs = self.runs[0], other.runs[0]
        if other.imported or theirs.snapshot not in (None, ours.snapshot):
            return False
        if {run.dataset_id for run in self.runs} != {run.dataset_id for run in other.runs}:
            return False
        both_current = not (self.differences or other.differences or self.earlier or other.earlier)
        may_differ = both_current and other.variant != self.control_variant
        return may_differ or not self.differences_from([other])


@dataclass(frozen=True)
class Gain:
    system: ScoredSystem
    control: ScoredSystem

    @cached_property
    def difference(self) -> Interval:
        """Repeats count once, and questions that prompted a fix only where there is no other."""
        ours, theirs = self.system.counted, self.control.counted
        return (ours - theirs if ours and theirs else self.system.estimate - self.control.estimate).interval


def differences_between(run: RunRow, other: RunRow) -> tuple[str, ...]:
    """What `run` was made with and `other` was not, as `name=value`."""
    return ScoredSystem((run,)).differences_from([ScoredSystem((other,))])


def _mean_of(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None


def facet_values(systems: Iterable[ScoredSystem]) -> dict[str, set[str]]:
    values = defaultdict(set)
    for system in systems:
        for name, value in system.facets.items():
            values[name].add(value)
    return values


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", str(value)
