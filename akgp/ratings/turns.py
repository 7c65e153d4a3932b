"""What each rater did with each system's answer."""

from dataclasses import dataclass

from sqlalchemy import Engine, and_, select
from sqlalchemy.orm import Session

from akgp.ratings.marks import Mark
from akgp.ratings.pool import FINISHED, State, inattentive
from akgp.store.rating_tables import AssignmentRow, ItemRow, RatingRow, SourceRow, StudyRow


@dataclass(frozen=True)
class Turn:
    example_id: str
    question: str
    system: int  # index of `StudyRow.systems`
    answer: str  # as shown
    credit: float  # the automatic score, 0-1
    rater: str
    attentive: bool  # else the rater is left out of the results
    mark: Mark | None  # None where the rater skipped the question
    comment: str
    right_answer: str


def turns(engine: Engine, study: StudyRow) -> list[Turn]:
    """An answer that several systems gave is here once for each. Attention checks are not."""
    its_marks = and_(
        RatingRow.study_id == AssignmentRow.study_id,
        RatingRow.item == AssignmentRow.item,
        RatingRow.rater == AssignmentRow.rater,
        RatingRow.answer == SourceRow.answer,
        AssignmentRow.state == State.RATED,
    )
    query = (
        select(ItemRow.example_id, ItemRow.text, ItemRow.answers)
        .add_columns(SourceRow.system, SourceRow.answer, SourceRow.credit)
        .add_columns(AssignmentRow.rater, AssignmentRow.comment, AssignmentRow.right_answer)
        .add_columns(RatingRow.correct, RatingRow.relevant)
        .select_from(AssignmentRow)
        .join(ItemRow)
        .join(SourceRow)
        .outerjoin(RatingRow, its_marks)
        .where(AssignmentRow.study_id == study.id, AssignmentRow.state.in_(FINISHED))
        .order_by(AssignmentRow.item, SourceRow.system, AssignmentRow.rater)
    )
    with Session(engine) as session:
        left_out = set(session.scalars(inattentive(study)))
        return [
            Turn(
                example_id=row.example_id,
                question=row.text,
                system=row.system,
                answer=row.answers[row.answer],
                credit=row.credit,
                rater=row.rater,
                attentive=row.rater not in left_out,
                mark=Mark(row.correct, row.relevant) if row.correct is not None else None,
                comment=row.comment,
                right_answer=row.right_answer,
            )
            for row in session.execute(query)
        ]
