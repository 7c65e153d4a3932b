"""What the raters of a study found (section 4.4)."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

import numpy as np
from sqlalchemy import Engine, func, select
from sqlalchemy.orm import Session

from akgp.evaluation.statistics import Bootstrap, Interval
from akgp.ratings.agreement import krippendorff_alpha
from akgp.ratings.marks import Mark
from akgp.ratings.pool import State, counts_in_results, inattentive
from akgp.store.rating_tables import AssignmentRow, ItemRow, RatingRow, SourceRow, StudyRow

SCORED_RIGHT = 0.5  # the least credit at which the automatic score calls an answer right


@dataclass(frozen=True)
class SystemResult:
    """All in percent, on the rated questions."""

    label: str
    run_id: str
    correct: Interval
    relevant: Interval
    automatic: float  # the mean credit of the scorer
    agreement: float  # how often a rater's "correct" matched the scorer's verdict


@dataclass(frozen=True)
class SystemGap:
    """`system` minus `other`, paired by question, in points."""

    system: str
    other: str
    correct: Interval
    relevant: Interval


@dataclass(frozen=True)
class RaterSummary:
    name: str
    rated: int  # questions
    skipped: int
    checks_passed: int
    checks_seen: int
    counted: bool


@dataclass(frozen=True)
class Results:
    study: StudyRow
    questions: int  # with at least one rating
    filled: int  # places, of `study.questions * study.raters`
    systems: list[SystemResult]  # empty until people rate
    differences: list[SystemGap]
    alpha_correct: float | None
    alpha_relevant: float | None
    raters: list[RaterSummary]

    @property
    def skips(self) -> int:
        return sum(rater.skipped for rater in self.raters)


def results(engine: Engine, study: StudyRow) -> Results:
    """A question's score is the mean of its raters, and every rated question weighs the same."""
    with Session(engine) as session:
        marks = _marks(session, study)
        sources = session.execute(
            select(SourceRow.item, SourceRow.system, SourceRow.answer, SourceRow.credit).filter_by(
                study_id=study.id
            )
        ).all()
        groups = dict(
            session.execute(select(ItemRow.position, ItemRow.group).filter_by(study_id=study.id)).all()
        )
        raters = _raters(session, study)
    rated = {item: len(given) for (item, _), given in marks.items()}
    if not rated:
        return Results(study, 0, 0, [], [], None, None, raters)

    row_of = {item: row for row, item in enumerate(rated)}
    correct, relevant, credit = np.zeros((3, len(study.systems), len(rated)))
    for item, system, answer, automatic in sources:
        if item in rated:
            at, given = (system, row_of[item]), marks[item, answer]
            correct[at], relevant[at] = map(fmean, zip(*given, strict=True))
            credit[at] = automatic
    agreement = np.where(credit >= SCORED_RIGHT, correct, 1 - correct)
    bootstrap = Bootstrap([groups[item] for item in rated])
    corrects, relevants = ([bootstrap.mean(100 * row) for row in shares] for shares in (correct, relevant))
    return Results(
        study,
        questions=len(rated),
        filled=sum(min(count, study.raters) for count in rated.values()),
        systems=[
            SystemResult(
                label,
                study.runs[i],
                corrects[i].interval,
                relevants[i].interval,
                100 * float(credit[i].mean()),
                100 * float(agreement[i].mean()),
            )
            for i, label in enumerate(study.systems)
        ],
        differences=[
            SystemGap(
                study.systems[b],
                study.systems[a],
                (corrects[b] - corrects[a]).interval,
                (relevants[b] - relevants[a]).interval,
            )
            for a, b in combinations(range(len(study.systems)), 2)
        ],
        alpha_correct=krippendorff_alpha([mark.correct for mark in given] for given in marks.values()),
        alpha_relevant=krippendorff_alpha([mark.relevant for mark in given] for given in marks.values()),
        raters=raters,
    )


def _marks(session: Session, study: StudyRow) -> dict[tuple[int, int], list[Mark]]:
    """The marks that count, by item and answer. An answer that several systems gave is here once."""
    query = (
        select(RatingRow.item, RatingRow.answer, RatingRow.correct, RatingRow.relevant)
        .join(AssignmentRow)
        .where(
            RatingRow.study_id == study.id, counts_in_results(session, study), AssignmentRow.passed.is_(None)
        )
        .order_by(RatingRow.item)
    )
    marks = defaultdict(list)
    for item, answer, correct, relevant in session.execute(query):
        marks[item, answer].append(Mark(correct, relevant))
    return marks


def _raters(session: Session, study: StudyRow) -> list[RaterSummary]:
    left_out = set(session.scalars(inattentive(study)))
    query = (
        select(
            AssignmentRow.rater,
            func.count().filter(AssignmentRow.state == State.RATED, AssignmentRow.passed.is_(None)),
            func.count().filter(AssignmentRow.state == State.SKIPPED),
            func.count().filter(AssignmentRow.passed.is_(True)),
            func.count(AssignmentRow.passed),
        )
        .filter_by(study_id=study.id)
        .group_by(AssignmentRow.rater)
        .order_by(AssignmentRow.rater)
    )
    return [
        RaterSummary(name, rated, skipped, passed, seen, name not in left_out)
        for name, rated, skipped, passed, seen in session.execute(query)
        if rated or skipped or seen
    ]
