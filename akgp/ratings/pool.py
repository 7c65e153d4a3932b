"""Which item a rater gets next. Each question wants a number of raters, and a lease holds a place."""

import random
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from sqlalchemy import ColumnElement, Select, case, exists, func, select
from sqlalchemy.orm import Session, aliased

from akgp.store.rating_tables import AssignmentRow, ItemRow, StudyRow

LEASE = timedelta(minutes=15)  # after this, an abandoned question goes to someone else
CHECK_EVERY = 10  # items


class State(StrEnum):
    LEASED = "leased"
    RELEASED = "released"
    RATED = "rated"
    SKIPPED = "skipped"


FINISHED = (State.RATED, State.SKIPPED)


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


def counted(session: Session, study: StudyRow) -> ColumnElement[bool]:
    """Assignments whose ratings go into the results."""
    return (AssignmentRow.state == State.RATED) & AssignmentRow.rater.not_in(
        session.scalars(inattentive(study)).all()
    )


def open_questions(session: Session, study: StudyRow, rater: str) -> Select[int]:
    """The questions that this rater has not finished, and on which others leave a place."""
    others = select(func.count()).where(
        _of_item(), AssignmentRow.rater != rater, counted(session, study) | is_leased()
    )
    return _unfinished(study, rater).where(~ItemRow.is_check, others.scalar_subquery() < study.raters)


def choose_item(session: Session, study: StudyRow, rater: str) -> int | None:
    """The item that the rater holds, else a check if one is due, else the first open question.

    Questions are stored in a random order and filled one by one, so a study that stops early
    is still a random sample with every rater that it wanted.
    """
    mine = (AssignmentRow.study_id == study.id) & (AssignmentRow.rater == rater)
    held = session.scalar(select(AssignmentRow.item).where(mine, is_leased()))
    if held is not None:
        return held
    question = session.scalar(open_questions(session, study, rater).order_by(ItemRow.position).limit(1))
    if question is None or not study.checks:
        return question
    checks = session.scalars(
        _unfinished(study, rater).where(ItemRow.is_check).order_by(ItemRow.position)
    ).all()
    finished = session.scalars(select(func.count()).where(mine, AssignmentRow.state.in_(FINISHED))).one()
    seen = study.checks - len(checks)
    due = seen * CHECK_EVERY + random.Random(f"{study.id} {rater} {seen}").randrange(1, CHECK_EVERY // 2)
    return checks[0] if checks and finished >= due else question


def _of_item() -> ColumnElement[bool]:
    return (AssignmentRow.study_id == ItemRow.study_id) & (AssignmentRow.item == ItemRow.position)


def _unfinished(study: StudyRow, rater: str) -> Select[int]:
    finished = exists().where(_of_item(), AssignmentRow.rater == rater, AssignmentRow.state.in_(FINISHED))
    return select(ItemRow.position).where(ItemRow.study_id == study.id, ~finished)
