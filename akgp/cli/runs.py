"""Commands on single runs: list, explain, compare, import, export and rescore them."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from akgp.columns import COLUMN_HELP, parse_columns
from akgp.errors import InputError
from akgp.workspace.layout import Workspace

if TYPE_CHECKING:
    from akgp.reports.table import Table

_FOR_ALL = "Raise --limit, or pass --csv for all"
_NAMING = "the start of an id, or VARIANT, VARIANT@GRAPH, VARIANT+BACKBONE, VARIANT:SEED, DATASET/VARIANT."
RunName = Annotated[str, Argument(help=f"A run: {_NAMING}")]
Limit = Annotated[int, Option(min=0, help="The most rows to list.")]
AsCsv = Annotated[bool, Option("--csv", help="Print only the list, whole, as CSV.")]


def runs(limit: Limit = 50, as_csv: AsCsv = False) -> None:
    """List the stored runs."""
    from akgp.reports.runs import run_table
    from akgp.store import queries
    from akgp.store.ingest import sync

    stored = queries.runs(sync(Workspace.find()))
    if as_csv:
        sys.stdout.write(run_table(stored).csv())
    else:
        print(_first_rows(run_table(stored), limit).text() if stored else queries.NO_RUNS)


def explain(
    run: Annotated[str | None, Argument(help=f"The current `full`, or {_NAMING}")] = None,
    cause: Annotated[str | None, Option(help="List only answers with this cause.")] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Show only the score for each value of this column.")
    ] = None,
    limit: Limit = 20,
    as_csv: AsCsv = False,
) -> None:
    """Show a run's metrics, how well it knows when it is right, and its wrong answers with their causes."""
    from akgp.evaluation.causes import REMEDIES
    from akgp.reports import runs as tables
    from akgp.store import queries
    from akgp.store.browsing import ExampleFilter, example_page
    from akgp.store.ingest import sync

    if cause and cause not in REMEDIES:
        raise InputError(f"There is no cause {cause!r}. Choose from: {'; '.join(REMEDIES)}.")
    if cause and by:
        raise InputError("--by breaks down all answers, so it cannot go with --cause. Leave one out.")
    engine = sync(Workspace.find())
    found = queries.find_run(engine, run)
    if not found.scored:
        print(queries.NO_SCORES, file=sys.stderr if as_csv else sys.stdout)
        return
    if by:
        breakdown = tables.breakdown_table(engine, found, by)
        sys.stdout.write(breakdown.csv() if as_csv else f"{_first_rows(breakdown, limit).text()}\n")
        return
    wanted = ExampleFilter(cause=cause, wrong=True)
    page = example_page(engine, found, where=wanted, size=found.n if as_csv else limit)
    if as_csv:
        sys.stdout.write(tables.wrong_table(page).csv())
        return
    confused = tables.confusion_table(engine, found)
    shown = (
        tables.metric_table(engine, found),
        tables.calibration_table(engine, found),
        tables.coverage_table(engine, found),
        tables.declined_table(engine, found),
        tables.remedy_table(found),
        _first_rows(confused, limit, "Raise --limit"),
        replace(tables.wrong_table(page), notes=_more(page.total, limit)),
    )
    print("\n\n".join(table.text() for table in shown if table.rows))


def compare(
    first: RunName,
    second: Annotated[str | None, Argument(help="Left out, FIRST is compared with its previous run.")] = None,
    limit: Limit = 20,
    as_csv: AsCsv = False,
) -> None:
    """Show the paired difference of two runs, the answers that flipped and the changed facts behind them."""
    from akgp.fixes import Fixes
    from akgp.reports.compare import compare
    from akgp.reports.flip_tables import flip_table
    from akgp.store.ingest import sync
    from akgp.store.queries import NO_SCORES, find_run, predecessor

    workspace = Workspace.find()
    engine = sync(workspace)
    run = find_run(engine, first)
    if not run.scored:
        raise InputError(NO_SCORES)
    before, after = (run, find_run(engine, second)) if second else (predecessor(engine, run), run)
    comparison = compare(engine, before, after, Fixes.load(workspace.root))
    flips = flip_table(workspace, engine, comparison, None if as_csv else limit)
    if as_csv:
        sys.stdout.write(flips.csv())
        return
    flips = replace(flips, notes=_more(len(comparison.flips), limit))
    print("\n\n".join(table.text() for table in (comparison.summary, flips) if table.rows))


def import_(
    name: Annotated[str, Argument(help="What to call the system.")],
    file: Annotated[
        Path, Argument(help="Its answers: an official result file, or a table of id and answer.")
    ],
    dataset: Annotated[str | None, Option(help="Its name in params.yaml, where that has several.")] = None,
    subset: Annotated[
        bool, Option("--subset", help="Keep the questions that file and dataset share.")
    ] = False,
    column: Annotated[list[str] | None, Option(help=COLUMN_HELP)] = None,
) -> None:
    """Score another system's answers, and rank it with ours."""
    from akgp.reports.board_tables import leaderboard_table
    from akgp.reports.leaderboard import leaderboard
    from akgp.store.exchange import current_dataset, import_run
    from akgp.store.ingest import sync

    workspace = Workspace.find()
    engine = sync(workspace)
    answered = current_dataset(workspace, engine, dataset)
    run = import_run(workspace, engine, name, file, answered, subset, parse_columns(column))
    for board in leaderboard(engine):
        if board.holds(run):
            print(leaderboard_table(board).text(), end="\n\n")
    if run.n < run.dataset.n:
        print(f"It answers {run.n} of {run.dataset.n} examples, so it is ranked apart. Try `akgp compare`.")
    print(f"Imported as run {run.short_id}. To share it, run `dvc repro`, then `dvc push`.")


def export(
    run: RunName,
    file: Annotated[Path, Argument(help="A .json file, or for NLVR2 a .csv file.")],
    raw: Annotated[bool, Option("--raw", help="The system's own words, not the benchmark's form.")] = False,
) -> None:
    """Write a run's answers in the benchmark's official result format."""
    from akgp.store.exchange import export_run
    from akgp.store.ingest import sync
    from akgp.store.queries import find_run

    workspace = Workspace.find()
    found = find_run(sync(workspace), run)
    if not found.scored:
        raise InputError(f"{found.label} was asked no test questions, so it has no answers to write.")
    export_run(workspace, found, file, raw)
    print(f"Wrote {found.n} answers to {file}{' (a subset of the benchmark)' if found.subset else ''}.")


def rescore(run: Annotated[str | None, Argument(help=f"Every run, or {_NAMING}")] = None) -> None:
    """Score and diagnose runs anew from their stored predictions. Nothing is trained."""
    from akgp.store import ingest, queries

    workspace = Workspace.find()
    engine = ingest.sync(workspace)
    chosen = [queries.find_run(engine, run)] if run else queries.runs(engine)
    before = {row.id: row.score for row in chosen if run or (workspace.runs / row.id).exists()}
    ingest.rescore(workspace, engine, before)
    changed = [row for row in queries.runs(engine) if before.get(row.id, row.score) != row.score]
    for row in changed:
        print(f"{row.short_id} {row.label}: {before[row.id]:.2f} -> {row.score:.2f}")
    print(f"Runs rescored: {len(before)}. Scores changed: {len(changed)}.")


def _first_rows(table: "Table", limit: int, remedy: str = _FOR_ALL) -> "Table":
    return replace(table, rows=table.rows[:limit], notes=_more(len(table.rows), limit, remedy))


def _more(total: int, limit: int, remedy: str = _FOR_ALL) -> list[str]:
    return [f"{total - limit:,} more. {remedy}."] if total > limit else []
