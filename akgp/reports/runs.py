"""Tables about single runs: the list of them, and what one got wrong."""

from collections.abc import Sequence
from statistics import fmean

from sqlalchemy import Engine

from akgp.errors import InputError
from akgp.evaluation import extraction
from akgp.evaluation.causes import REMEDIES
from akgp.evaluation.flags import FACTS_USED, MEANINGS
from akgp.evaluation.reliability import (
    ACCURACY_ANSWERED,
    CALIBRATION_ERROR,
    DECLINED,
    confidence_bins,
    coverage_curve,
)
from akgp.grouping import grouped
from akgp.reports.board_tables import NO_RESULT
from akgp.reports.leaderboard import board_of
from akgp.reports.run_names import distinctions
from akgp.reports.seeds import SeedSpreads
from akgp.reports.systems import ScoredSystem
from akgp.reports.table import Cell, Proportion, Table
from akgp.store import mistakes, queries
from akgp.store.answers import column_values, columns_of, examples_with_answers
from akgp.store.browsing import ExamplePage
from akgp.store.labels import labels_of
from akgp.store.recounting import Rescored
from akgp.store.result_tables import RunRow

_METRIC_MEANINGS = {
    "score": "with its 95% interval; a declined answer counts by its best guess",
    ACCURACY_ANSWERED: "the score on the questions that were not declined",
    CALIBRATION_ERROR: "how far confidence is from accuracy, from 0 (best) to 1",
    DECLINED: "% of the questions",
    FACTS_USED: "% of the answers that rest on a fact",
    "recall": "% where the retrieved facts hold the right answer",
    "recognition": "% of the pictures that were recognised rightly",
    "support_recall": "% where every supporting fact was retrieved",
    "top3": "% where one of the three best answers is right",
}
_COVERAGES = (10, 25, 50, 75, 90, 100)


def run_table(runs: Sequence[RunRow]) -> Table:
    labels, differences = labels_of(runs), distinctions(runs)
    on_a_board = grouped(runs, lambda run: (run.board, run.dataset_id))
    boards = {key: board_of(same[:1]).name for key, same in on_a_board.items() if same[0].scored}
    rows = [
        (
            run.short_id,
            boards[run.board, run.dataset_id] if run.scored else "no questions",
            labels[run.id],
            None if run.imported else run.seed,
            run.score if run.scored else None,
            run.validation,
            run.n,
            run.created,
            ", ".join([*_marks(run), *run.flags, *differences[run.id]]),
        )
        for run in runs
    ]
    columns = ("Run", "Benchmark", "System", "Seed", "Score", "Validation", "Examples", "Made", "Notes")
    return Table("Runs, the current and newest first", columns, rows)


def _marks(run: RunRow) -> list[str]:
    return ["imported"] * run.imported + [NO_RESULT] * (not ScoredSystem((run,)).is_result)


def metric_table(engine: Engine, run: RunRow) -> Table:
    if not run.scored:
        return Table(f"{run.label}, run {run.short_id}", ("Metric", "Value"), [], [queries.NO_SCORES])
    rows: list[tuple[str, Cell]] = [("score", SeedSpreads(queries.runs(engine)).alone(run).score)]
    for name, value in queries.run_details(engine, run.id).metrics.items():
        rows.append((name, Proportion(value) if name == CALIBRATION_ERROR else value))
    if run.counted_score is not None:
        rows.append(
            (f"score on the {run.n - run.repeats - run.set_apart:,} that count in gains", run.counted_score)
        )
    if run.set_apart:
        rows.append((f"score on the {run.set_apart:,} that prompted fixes", run.set_apart_score))
    notes = [
        *(f"Flagged: {flag}, as {MEANINGS[flag]}." for flag in run.flags),
        *([f"The endpoint gave {run.usage}."] if run.usage else []),
        f"Scored by {run.scorer} v{run.scorer_version}, after {extraction.NAME} v{run.extraction_version}.",
    ]
    title = f"{run.label}, run {run.short_id}, on {board_of([run]).title}"
    explained = [(name, value, _METRIC_MEANINGS.get(name)) for name, value in rows]
    return Table(title, ("Metric", "Value", "Meaning"), explained, notes)


def breakdown_table(engine: Engine, run: RunRow, column: str) -> Table:
    """The score for each value of a column of the test table, the lowest first."""
    from akgp.tables.rows import loose_name  # imports pyarrow

    known = columns_of(engine, run)
    name = (
        column if column in known else next((n for n in known if loose_name(n) == loose_name(column)), None)
    )
    if name is None:
        remedy = f"Choose from: {', '.join(known)}" if known else "Add one to the table of questions"
        raise InputError(f"The test examples have no column {column!r}. {remedy}.")
    values = column_values(engine, run, name)
    by_value = grouped(examples_with_answers(engine, run), lambda pair: values[pair[0].id])
    rows = [
        (
            value or "(empty)",
            len(answered),
            Rescored(run, answered).estimate.interval,
            100 * fmean(bool(answer.reason) for _, answer in answered),
        )
        for value, answered in by_value.items()
    ]
    rows.sort(key=lambda row: (row[2].value, row[0]))
    return Table(f"Score by {name}", ("Value", "Examples", "Score (95% interval)", "Declined (%)"), rows)


def declined_table(engine: Engine, run: RunRow) -> Table:
    """Empty where the run declined nothing."""
    by_reason = grouped(
        (answer for _, answer in mistakes.declined(engine, run)), lambda answer: answer.reason
    )
    rows = [
        (reason, len(answers), 100 * len(answers) / run.n, 100 * fmean(answer.credit for answer in answers))
        for reason, answers in sorted(by_reason.items(), key=lambda item: -len(item[1]))
    ]
    return Table("Declined", ("Reason", "Answers", "% of all", "Score of the best guess"), rows)


def calibration_table(engine: Engine, run: RunRow) -> Table:
    """Empty where the run gives no confidence."""
    bins = confidence_bins(mistakes.confidences(engine, run)) if run.reliability else []
    rows = [(100 * each.confidence, 100 * each.accuracy, each.answers) for each in bins]
    return Table("Calibration", ("Confidence (%)", "Right (%)", "Answers"), rows)


def coverage_table(engine: Engine, run: RunRow) -> Table:
    """Empty where the run gives no confidence."""
    curve = coverage_curve(mistakes.confidences(engine, run), _COVERAGES) if run.reliability else []
    rows = [(point.coverage, point.accuracy, 100 * point.confidence) for point in curve]
    return Table(
        "Accuracy against coverage", ("Surest answers (%)", "Right (%)", "Least confidence (%)"), rows
    )


def confusion_table(engine: Engine, run: RunRow) -> Table:
    """Empty where no answer was wrong for a wrongly recognised entity."""
    rows = [
        (
            _entity(c.true_name, c.true_id) if c.true_id else "(not known)",
            _entity(c.recognised_name, c.recognised_id),
            len(c.example_ids),
            c.example_ids[0],
        )
        for c in mistakes.confusions(engine, run)
    ]
    return Table("Confused entities", ("Pictured", "Recognised as", "Wrong answers", "For example"), rows)


def _entity(name: str | None, entity_id: str) -> str:
    return f"{name} ({entity_id})" if name and name.casefold() != entity_id.casefold() else name or entity_id


def remedy_table(run: RunRow) -> Table:
    """Empty where the run retrieved no facts."""
    counts = sorted(run.causes.items(), key=lambda item: -item[1])
    rows = [(cause, count, 100 * count / run.n, REMEDIES[cause]) for cause, count in counts]
    return Table("Why answers are wrong", ("Cause", "Answers", "% of all", "What helps"), rows)


def wrong_table(page: ExamplePage) -> Table:
    rows = [
        (
            item.example.id,
            item.example.text,
            item.answer.text,
            " | ".join(dict.fromkeys(item.example.answers)),
            item.answer.cause,
            item.answer.reason,
            "; ".join(str(fact) for path in item.answer.evidence[:1] for fact in path.facts),
        )
        for item in page.items
    ]
    columns = ("Example", "Question", "Answer", "References", "Cause", "Declined", "Best retrieved")
    return Table(f"Wrong answers ({len(rows):,} of {page.total:,})", columns, rows)
