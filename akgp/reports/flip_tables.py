"""The answers that flipped between two runs, and the changes to the graph behind them."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import Engine

from akgp.errors import InputError
from akgp.evaluation.flips import missing_from
from akgp.fixes import Fixes
from akgp.knowledge.fact import Fact
from akgp.knowledge.snapshot import Snapshot
from akgp.reports.compare import Flip, RunComparison, compare
from akgp.reports.run_names import run_names
from akgp.reports.table import Cell, Table
from akgp.store import queries
from akgp.store.browsing import evidence_of
from akgp.store.result_tables import RunRow
from akgp.workspace.layout import Workspace

_FACTS_LISTED = 2


class ChangedFacts(NamedTuple):
    """A flip with neither came from training or retrieval, and not straight from the graph."""

    added: tuple[Fact, ...]  # cited after, and not in the graph before; best first
    removed: tuple[Fact, ...]  # cited before, and not in the graph after


def changed_facts(
    open_snapshot: Callable[[str], Snapshot], engine: Engine, comparison: RunComparison, flips: Sequence[Flip]
) -> list[ChangedFacts]:
    """The changes to the graph behind each of these flips."""

    def only_in(run: RunRow, example_ids: list[str], other: RunRow) -> list[tuple[Fact, ...]]:
        cited = evidence_of(engine, run.id, example_ids)
        snapshot = open_snapshot(other.snapshot) if other.snapshot else None
        return missing_from(snapshot, [cited[example_id] for example_id in example_ids])

    added = only_in(comparison.after, [flip.example.id for flip in flips], comparison.before)
    removed = only_in(comparison.before, [flip.earlier_id for flip in flips], comparison.after)
    return list(map(ChangedFacts, added, removed))


def flip_table(
    workspace: Workspace, engine: Engine, comparison: RunComparison, limit: int | None = None
) -> Table:
    """The mended answers first."""
    flips = sorted(comparison.flips, key=lambda flip: -flip.gain)[:limit]
    changed = changed_facts(lambda name: Snapshot(workspace.snapshot(name)), engine, comparison, flips)
    rows = [
        (
            ("better" if flip.gain > 0 else "worse") + ", prompted a fix" * flip.set_apart,
            flip.example.id,
            flip.example.text,
            flip.before,
            flip.after,
            _listed(facts.added),
            _listed(facts.removed),
        )
        for flip, facts in zip(flips, changed, strict=True)
    ]
    columns = ("Flip", "Example", "Question", "Before", "After", "Facts added", "Facts removed")
    return Table("Answers that flipped", columns, rows)


def flipped_table(workspace: Workspace, engine: Engine, run_ids: Collection[str]) -> Table:
    """A row for each of these runs whose graph or data changed since the run before it."""
    stored, fixes = queries.runs(engine), Fixes.load(workspace.root)
    runs = [run for run in stored if run.id in run_ids]
    names = run_names(runs)
    rows: list[Sequence[Cell]] = []
    for run in runs:
        earlier = queries.earlier_run(run, stored)
        if earlier and (earlier.snapshot, earlier.dataset_id) != (run.snapshot, run.dataset_id):
            with suppress(InputError):  # they share no example
                flips = compare(engine, earlier, run, fixes).flips
                counted = _better_and_worse([flip for flip in flips if not flip.set_apart])
                apart = _better_and_worse([flip for flip in flips if flip.set_apart])
                rows.append(
                    (names[run.id], run.short_id, *counted, *(apart if run.set_apart else (None, None)))
                )
    return Table(
        "Answers that flipped since the graph or the data changed",
        ("System", "Run", "Better", "Worse", "Prompted a fix: better", "Prompted a fix: worse"),
        rows,
        ["List them with: akgp compare RUN"],
    )


def _better_and_worse(flips: Sequence[Flip]) -> tuple[int, int]:
    return sum(flip.gain > 0 for flip in flips), sum(flip.gain < 0 for flip in flips)


def _listed(facts: Sequence[Fact]) -> str:
    more = f" and {len(facts) - _FACTS_LISTED} more" if len(facts) > _FACTS_LISTED else ""
    return "; ".join(map(str, facts[:_FACTS_LISTED])) + more
