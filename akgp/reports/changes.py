"""The nightly alarm: whether today's systems score less than a lasting reference, or than the promoted run.

The reference moves only when a system is significantly better, so many small falls add up to an alarm.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Engine

from akgp.evaluation.statistics import CONFIDENCE, Estimate, Interval
from akgp.fixes import NO_FIXES, Fixes
from akgp.reports.leaderboard import leaderboard
from akgp.reports.pairing import pairs
from akgp.reports.seeds import seed_notes
from akgp.reports.systems import ScoredSystem
from akgp.reports.table import Difference, Table
from akgp.store.answers import answers_of
from akgp.store.recounting import Rescored
from akgp.store.result_tables import RunRow

REFERENCE, PROMOTED = "reference", "promoted run"
FURTHER_SEEDS = 2
_LEAST_SHARED = 0.5  # of today's examples; a reference that has fewer of them is renewed


@dataclass(frozen=True)
class Change:
    board: str  # its title
    against: str  # `REFERENCE` or `PROMOTED`
    before: ScoredSystem
    after: ScoredSystem
    shared: int  # examples
    scores: tuple[float, float]
    difference: Interval  # wide enough for all of a night's comparisons together

    @property
    def is_drop(self) -> bool:
        return self.difference.high < 0

    @property
    def is_gain(self) -> bool:
        return self.difference.low > 0


@dataclass(frozen=True)
class Review:
    changes: list[Change]  # of the systems that differ from what they are compared with
    reference: set[str]  # the runs to compare with next time
    unchecked: list[str]  # the systems that share no example, or no scorer, with what they are compared with

    @property
    def drops(self) -> list[Change]:
        return [change for change in self.changes if change.is_drop]

    @property
    def unmeasured(self) -> set[str]:
        """The runs whose drop or gain may be only the seed's doing, as no stored runs show how much that is.

        Train each again with `FURTHER_SEEDS` other seeds, and review anew.
        """
        moved = (change.after for change in self.changes if change.difference.excludes_zero)
        return {s.runs[0].id for s in moved if s.runs[0].trained and not s.seed_spread.freedom}

    @property
    def successor(self) -> RunRow | None:
        """Of a system that is significantly better than the promoted run, the seed best on validation."""
        better = [run for c in self.changes if c.against == PROMOTED and c.is_gain for run in c.after.runs]
        return max(better, key=lambda run: run.validation or 0, default=None)


def joint_intervals(differences: Sequence[Estimate]) -> list[Interval]:
    """Intervals that all hold together on 95% of nights (Bonferroni)."""
    return [difference.interval_at(1 - (1 - CONFIDENCE) / len(differences)) for difference in differences]


def review(
    engine: Engine,
    reference: Collection[str],
    today: Collection[str],
    promoted: str | None = None,
    fixes: Fixes = NO_FIXES,
) -> Review:
    """Set each of today's systems against the one of its dataset and slot. Runs are given by their ids."""
    earlier = {
        REFERENCE: [system for _, system in _systems(engine, reference)],
        PROMOTED: [system for _, system in _systems(engine, [promoted] if promoted else [])],
    }
    current, compared, unchecked = _systems(engine, today), [], []
    for title, system in current:
        for against, candidates in earlier.items():
            before = next((old for old in candidates if _precedes(old, system)), None)
            if before and before.runs[0].system != system.runs[0].system:
                if found := _on_shared_examples(engine, before, system, fixes):
                    shared, old, new = found
                    change = partial(Change, title, against, before, system, shared, (old.value, new.value))
                    compared.append((change, new - old))
                else:
                    unchecked.append(f"{system.label} on {title}, against the {against}")
    intervals = joint_intervals([difference for _, difference in compared])
    changes = [change(interval) for (change, _), interval in zip(compared, intervals, strict=True)]
    lasting = {c.after: c.before for c in changes if c.against == REFERENCE and _keeps_reference(c)}
    kept = [lasting.get(system, system) for _, system in current]
    kept += [old for old in earlier[REFERENCE] if not any(_precedes(old, system) for _, system in current)]
    return Review(changes, {run.id for system in kept for run in system.runs}, unchecked)


def _keeps_reference(change: Change) -> bool:
    is_outgrown = change.shared < _LEAST_SHARED * change.after.runs[0].n
    return change.is_drop or not (change.is_gain or is_outgrown)


def _systems(engine: Engine, run_ids: Collection[str]) -> list[tuple[str, ScoredSystem]]:
    """With the title of each one's board. A mean of splits adds nothing to its splits."""
    boards = [board for board in leaderboard(engine, runs=run_ids) if len(board.systems[0].splits) == 1]
    return [(board.title, system) for board in boards for system in board.current]


def _precedes(old: ScoredSystem, new: ScoredSystem) -> bool:
    return old.slot == new.slot and old.runs[0].dataset.precedes(new.runs[0].dataset)


def _on_shared_examples(
    engine: Engine, before: ScoredSystem, after: ScoredSystem, fixes: Fixes
) -> tuple[int, Estimate, Estimate] | None:
    """How many examples the two share, and each one's score on those of them that count in a gain."""
    old, new = before.runs[0], after.runs[0]
    if old.board == new.board:
        return (new.n, before.counted, after.counted) if before.counted and after.counted else None
    shared = pairs(engine, old, new) if old.scoring == new.scoring else []
    if not shared:
        return None

    def score(system: ScoredSystem, example_ids: list[str]) -> Estimate | None:
        seeds: list[Estimate] = []
        for run in system.runs:
            answers = answers_of(engine, run.id)
            answered = [(pair.example, answers[name]) for pair, name in zip(shared, example_ids, strict=True)]
            seeds += filter(None, [Rescored(run, answered).counted(fixes).estimate])
        return system.over_seeds(seeds) if seeds else None

    was = score(before, [pair.before.example_id for pair in shared])
    now = score(after, [pair.after.example_id for pair in shared])
    return (len(shared), was, now) if was and now else None


def change_table(found: Review) -> Table:
    rows = [
        (
            change.board,
            change.after.label,
            change.against,
            change.shared,
            *change.scores,
            Difference(*change.difference),
            "drop" if change.is_drop else "gain" if change.is_gain else "within noise",
            ", ".join(change.after.differences_from([change.before])),
        )
        for change in found.changes
    ]
    return Table(
        "Changes in score",
        (
            "Benchmark",
            "System",
            "Against",
            "Shared examples",
            "Before",
            "After",
            "Change",
            "Verdict",
            "What changed",
        ),
        rows,
        [
            "The intervals hold all together on 95% of nights.",
            *seed_notes(system for change in found.changes for system in (change.before, change.after)),
            *(f"Nothing to compare for {system}." for system in found.unchecked),
        ],
    )
