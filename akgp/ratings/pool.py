"""Which item a rater gets next. Each question wants a number of raters, and a lease holds a place."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Select, case, exists, func, select
from sqlalchemy.orm import Session, aliased

from akgp.ratings.checks import checks_to_come, due_after
from akgp.store.rating_tables import AssignmentRow, ItemRow, StudyRow

LEASE = timedelta(minutes=15)  # after this, an abandoned question goes to someone else


class State(StrEnum):
    LEASED = "leased"
    RELEASED = "released"
    RATED = "rated"
    SKIPPED = "skipped"


FINISHED = (State.RATED, State.SKIPPED)


@dataclass(frozen=True)
class Tally:
    """A rater's progress. Checks count like questions, so that the numbers give none away."""

    finished: int
    remaining: int
    last: int | None  # the item that an undo would bring back
    held: int = 0  # questions that others hold, and that come back if they leave them


def of_rater(study_id: str, rater: str) -> ColumnElement[bool]:
    return (AssignmentRow.study_id == study_id) & (AssignmentRow.rater == rater)


def is_leased() -> ColumnElement[bool]:
    return (AssignmentRow.state == State.LEASED) & (AssignmentRow.changed > datetime.now(UTC) - LEASE)


def inattentive(study: StudyRow) -> Select[str]:
    """The raters who failed most of their attention checks. Their ratings fill no place."""
    check = aliased(AssignmentRow)
    checks = select(ItemRow.position).where(ItemRow.study_id == study.id, ItemRow.is_check)
    return (
        select(check.rater)
        .where(check.study_id == study.id, check.item.in_(checks.correlate(None)), check.passed.is_not(None))
        .group_by(check.rater)
        .having(func.sum(case((check.passed.is_(True), 1), else_=-1)) < 0)
    )


def counts_in_results(session: Session, study: StudyRow) -> ColumnElement[bool]:
    """Assignments whose ratings go into the results."""
    return (AssignmentRow.state == State.RATED) & AssignmentRow.rater.not_in(
        session.scalars(inattentive(study)).all()
    )


def choose_item(session: Session, study: StudyRow, rater: str) -> int | None:
    """An item that an undo brought back, else the one held, else a check if one is due, else a question.

    Questions are stored in a random order and filled one by one, so a study that stops early
    is still a random sample with every rater that it wanted.
    """
    mine = select(AssignmentRow.item).where(of_rater(study.id, rater)).order_by(AssignmentRow.changed)
    for at_hand in (AssignmentRow.reopened, is_leased()):
        if (item := session.scalar(mine.where(at_hand))) is not None:
            return item
    questions = _with_a_place(study, rater, counts_in_results(session, study) | is_leased())
    question = session.scalar(questions.order_by(ItemRow.position).limit(1))
    if question is None or not study.checks:
        return question
    checks = _unseen_checks(session, study, rater)
    finished = _count(session, mine.where(AssignmentRow.state.in_(FINISHED)))
    due = checks and finished >= due_after(study, rater, seen=study.checks - len(checks))
    return checks[0] if due else question


def tally(session: Session, study: StudyRow, rater: str) -> Tally:
    mine = select(AssignmentRow.item, AssignmentRow.reopened).where(of_rater(study.id, rater))
    finished = session.execute(
        mine.where(AssignmentRow.state.in_(FINISHED)).order_by(AssignmentRow.changed)
    ).all()
    done = [item for item, reopened in finished if not reopened]
    rated = counts_in_results(session, study)
    unfilled = _count(session, _with_a_place(study, rater, rated))
    questions = _count(session, _with_a_place(study, rater, rated | is_leased()))
    seen = study.checks - len(_unseen_checks(session, study, rater))
    ahead = questions + checks_to_come(study, rater, len(finished), seen, questions)
    in_hand = _count(session, mine.where(is_leased()))  # it may have been filled by a late rating
    remaining = max(ahead, in_hand) + len(finished) - len(done)
    return Tally(len(done), remaining, done[-1] if done else None, unfilled - questions)


def _with_a_place(study: StudyRow, rater: str, fills_one: ColumnElement[bool]) -> Select[int]:
    """The questions that this rater has not finished, and on which others leave a place."""
    others = select(func.count()).where(_of_item(), AssignmentRow.rater != rater, fills_one)
    return _unfinished(study, rater).where(~ItemRow.is_check, others.scalar_subquery() < study.raters)


def _unseen_checks(session: Session, study: StudyRow, rater: str) -> list[int]:
    return list(session.scalars(_unfinished(study, rater).where(ItemRow.is_check).order_by(ItemRow.position)))


def _count(session: Session, query: Select[*tuple[Any, ...]]) -> int:
    return session.scalars(select(func.count()).select_from(query.subquery())).one()


def _of_item() -> ColumnElement[bool]:
    return (AssignmentRow.study_id == ItemRow.study_id) & (AssignmentRow.item == ItemRow.position)


def _unfinished(study: StudyRow, rater: str) -> Select[int]:
    finished = exists().where(_of_item(), AssignmentRow.rater == rater, AssignmentRow.state.in_(FINISHED))
    return select(ItemRow.position).where(ItemRow.study_id == study.id, ~finished)
