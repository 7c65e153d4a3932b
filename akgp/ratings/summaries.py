"""A study's results as tables, the paper's Table 3 first."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import Engine, select

from akgp.datasets.benchmarks import BENCHMARKS
from akgp.ratings.pool import FINISHED
from akgp.ratings.results import Results
from akgp.ratings.turns import turns
from akgp.reports.table import Cell, Difference, Table
from akgp.store.rating_tables import AssignmentRow, InviteRow, ItemRow, StudyRow


@dataclass(frozen=True)
class StudyTable(Table):
    """A CSV file has no notes, so there the figures of the whole study are further columns."""

    overall: dict[str, Cell] = field(default_factory=dict)

    def csv(self) -> str:
        rows = [(*row, *self.overall.values()) for row in self.rows]
        return Table(self.title, (*self.columns, *self.overall), rows).csv()


def table3(results: Results) -> Table:
    study = results.study
    rows: list[Sequence[Cell]] = [
        (system.label, system.correct, system.relevant, system.automatic, system.agreement)
        for system in results.systems
    ]
    rows += [
        (f"{d.system} minus {d.other}", Difference(*d.correct), Difference(*d.relevant), None, None)
        for d in results.differences
    ]
    return StudyTable(
        f"Table 3: human evaluation on {benchmark_of(study)}",
        ("System", "Correctness (%)", "Relevance (%)", "Automatic score (%)", "Agreement with it (%)"),
        rows,
        _notes(results) if rows else ["Nobody has rated yet."],
        {
            "Study": study.name,
            "Questions rated": results.questions,
            "Skips": results.skips,
            "Alpha for correctness": results.alpha_correct,
            "Alpha for relevance": results.alpha_relevant,
        },
    )


def file_stem(study: StudyRow) -> str:
    """Starts the names of a study's exports. The id tells apart names that differ only in signs."""
    return "-".join([*re.findall(r"\w+", study.name.lower()), study.id])


def benchmark_of(study: StudyRow) -> str:
    return f"{BENCHMARKS[study.benchmark].title}, split {study.split}{', subset' if study.subset else ''}"


def show_alpha(alpha: float | None) -> str:
    return "undefined" if alpha is None else f"{alpha:z.2f}"


def _notes(results: Results) -> list[str]:
    counted = sum(rater.counted for rater in results.raters if rater.rated)
    notes = [
        f"Questions rated: {results.questions} of {results.study.questions}. Raters: {counted}. "
        f"Skips: {results.skips}. "
        "In brackets: 95% intervals, paired for differences.",
        f"Krippendorff's alpha: {show_alpha(results.alpha_correct)} for correctness, "
        f"{show_alpha(results.alpha_relevant)} for relevance.",
    ]
    if left_out := sum(not rater.counted for rater in results.raters):
        notes.append(f"Raters left out for failing most of their attention checks: {left_out}.")
    return notes


def rater_table(results: Results) -> Table:
    rows = [
        (
            rater.name,
            rater.rated,
            rater.skipped,
            f"{rater.checks_passed} of {rater.checks_seen}" if rater.checks_seen else None,
            None if rater.counted else "left out",
        )
        for rater in results.raters
    ]
    return Table("Raters", ("Rater", "Rated", "Skipped", "Checks passed", "Notes"), rows)


def study_table(studies: Sequence[Results]) -> Table:
    rows = [
        (
            results.study.name,
            benchmark_of(results.study),
            ", ".join(results.study.systems),
            f"{results.filled} of {results.study.questions * results.study.raters}",
            "closed" if results.study.closed else "open",
        )
        for results in studies
    ]
    return Table("Studies", ("Name", "Benchmark", "Systems", "Ratings", "State"), rows)


def invite_table(invites: Sequence[InviteRow], studies: Sequence[StudyRow]) -> Table:
    names: dict[str | None, str] = {study.id: study.name for study in studies}
    rows = [
        (i.rater, names.get(i.study_id, "all"), i.created, "revoked" if i.revoked else "active")
        for i in invites
    ]
    return Table("Invites", ("Rater", "Studies", "Made", "State"), rows)


def comment_table(engine: Engine, study: StudyRow) -> Table:
    row = AssignmentRow
    query = (
        select(row.rater, ItemRow.text, row.state, row.comment, row.right_answer)
        .join(ItemRow)
        .where(
            row.study_id == study.id, row.state.in_(FINISHED), (row.comment != "") | (row.right_answer != "")
        )
        .order_by(row.changed.desc())
    )
    with engine.connect() as connection:
        rows = connection.execute(query).all()
    return Table("Comments", ("Rater", "Question", "State", "Comment", "Right answer"), rows)


def rating_table(engine: Engine, study: StudyRow) -> Table:
    """Every rating and skip, for analysis elsewhere. Each system that gave an answer has its row."""
    rows = [
        (
            *(turn.example_id, turn.question, study.systems[turn.system], turn.answer, turn.credit),
            *(turn.rater, *(map(int, turn.mark) if turn.mark else (None, None))),
            int(turn.attentive and turn.mark is not None),
            *(turn.comment, int(turn.mark is None), turn.right_answer),
        )
        for turn in turns(engine, study)
    ]
    about = ("Example", "Question", "System", "Answer", "Automatic")
    judged = ("Rater", "Correct", "Relevant", "Counted", "Comment", "Skipped", "Right answer")
    return Table(study.name, (*about, *judged), rows)
