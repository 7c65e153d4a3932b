"""Two runs compared: the paired difference, and the answers that flipped."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Engine

from akgp.errors import InputError
from akgp.evaluation.statistics import Estimate, Interval
from akgp.fixes import NO_FIXES, Fixes
from akgp.reports.leaderboard import board_of
from akgp.reports.pairing import pairs
from akgp.reports.seeds import SeedSpreads
from akgp.reports.systems import ScoredSystem, differences_between
from akgp.reports.table import Cell, Difference, Table
from akgp.store import queries
from akgp.store.dataset_tables import ExampleRow
from akgp.store.labels import labels_of
from akgp.store.recounting import Answered, Rescored
from akgp.store.result_tables import RunRow


class Flip(NamedTuple):
    """An example on which the credit changed."""

    example: ExampleRow
    before: str
    after: str
    gain: float  # in credit: above 0 for an answer that was mended, and below for one that broke
    set_apart: bool  # it prompted a fix
    earlier_id: str  # the example's id in the earlier run's dataset


@dataclass(frozen=True)
class RunComparison:
    before: RunRow
    after: RunRow
    n: int  # the examples that both answered, on which all else here is measured
    scores: tuple[Interval, Interval]
    difference: Interval  # after less before, on the examples that count in a gain
    flips: list[Flip]  # in the dataset's order

    @property
    def summary(self) -> Table:
        mark = ", shared examples only" if self.n < self.after.dataset.n else ""
        labels = labels_of([self.before, self.after])
        rows = [
            ("before", labels[self.before.id], *_side(self.before, self.scores[0], self.after)),
            ("after", labels[self.after.id], *_side(self.after, self.scores[1], self.before)),
            ("change", None, None, None, Difference(*self.difference), None),
        ]
        mended = sum(flip.gain > 0 for flip in self.flips)
        verdict = "Significant at 95%" if self.difference.excludes_zero else "Within noise"
        notes = [f"{verdict}. Answers that got better: {mended}. Worse: {len(self.flips) - mended}."]
        if set_apart := sum(flip.set_apart for flip in self.flips):
            notes.append(f"Among them, those that prompted a fix and so gain by construction: {set_apart}.")
        if not math.isclose(self.difference.value, self.scores[1].value - self.scores[0].value, abs_tol=1e-6):
            notes.append("The change leaves out repeated questions, and those that prompted fixes.")
        return Table(
            f"{board_of([self.after]).name}{mark} ({self.n:,} examples)",
            ("Side", "System", "Seed", "Run", "Score (95% interval)", "Differs in"),
            rows,
            notes,
        )


def compare(engine: Engine, before: RunRow, after: RunRow, fixes: Fixes = NO_FIXES) -> RunComparison:
    """On the examples that both answered."""
    shared = pairs(engine, before, after)
    if not shared:
        raise InputError(
            f"{before.label} and {after.label} answered different test examples, so their scores cannot "
            "be compared. Choose two runs from one table of `akgp leaderboard --all`."
        )
    if before.scoring != after.scoring:
        raise InputError(
            f"{before.label} and {after.label} were scored by different rules. "
            "Fetch both with `dvc pull`, then run `akgp rescore`."
        )
    spreads, is_same_board = SeedSpreads(queries.runs(engine)), before.board == after.board
    old, old_counted = _scores(
        spreads.alone(before), [(p.example, p.before) for p in shared], is_same_board, fixes
    )
    new, new_counted = _scores(
        spreads.alone(after), [(p.example, p.after) for p in shared], is_same_board, fixes
    )
    difference = new_counted - old_counted if old_counted and new_counted else new - old
    flips = [
        Flip(
            e,
            was.answer,
            now.answer,
            now.credit - was.credit,
            fixes.gains_by_construction(e.pictures, e.text),
            was.example_id,
        )
        for e, was, now in shared
        if now.credit != was.credit
    ]
    return RunComparison(before, after, len(shared), (old.interval, new.interval), difference.interval, flips)


def _scores(
    system: ScoredSystem, answered: Answered, is_whole: bool, fixes: Fixes
) -> tuple[Estimate, Estimate | None]:
    """On the answered examples, and on those of them that count in a gain."""
    if is_whole:
        return system.estimate, system.counted
    rescored = Rescored(system.runs[0], answered)
    counted = rescored.counted(fixes).estimate
    return system.over_seeds([rescored.estimate]), counted and system.over_seeds([counted])


def _side(run: RunRow, score: Interval, other: RunRow) -> tuple[Cell, ...]:
    return None if run.imported else run.seed, run.short_id, score, ", ".join(differences_between(run, other))
