"""Where a run was unsure or mistaken: declined answers, confidences, and the entities that it confused."""

from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import Engine, and_, select

from akgp.evaluation.causes import Cause
from akgp.store.answer_tables import PredictionRow, RecognisedRow
from akgp.store.answers import examples_with_answers
from akgp.store.dataset_tables import ExampleRow
from akgp.store.result_tables import RunRow


class Confusion(NamedTuple):
    true_id: str | None  # None where neither the table nor a runner-up tells
    true_name: str | None
    recognised_id: str
    recognised_name: str
    example_ids: list[str]


def declined(engine: Engine, run: RunRow) -> list[tuple[ExampleRow, PredictionRow]]:
    """In the dataset's order."""
    return [(example, answer) for example, answer in examples_with_answers(engine, run) if answer.reason]


def confidences(engine: Engine, run: RunRow) -> list[tuple[float, float]]:
    """The confidence and credit of each answer that has a confidence."""
    query = select(PredictionRow.confidence, PredictionRow.credit).filter_by(run_id=run.id)
    with engine.connect() as connection:
        return [(sure, credit) for sure, credit in connection.execute(query) if sure is not None]


def confusions(engine: Engine, run: RunRow) -> list[Confusion]:
    """The pairs of entities behind the cause `wrong entity recognised`, commonest first."""
    answer, seen = PredictionRow, RecognisedRow
    query = (
        select(answer.example_id, answer.missed_id, answer.missed_name, seen.entity_id, seen.name)
        .join(seen, and_(seen.run_id == answer.run_id, seen.example_id == answer.example_id))
        .where(answer.run_id == run.id, answer.cause == Cause.WRONG_ENTITY, seen.picture == 0, seen.rank == 0)
        .order_by(answer.example_id)
    )
    examples = defaultdict(list)
    with engine.connect() as connection:
        for example_id, *pair in connection.execute(query):
            examples[tuple(pair)].append(example_id)
    found = [Confusion._make((*pair, example_ids)) for pair, example_ids in examples.items()]
    return sorted(found, key=lambda confusion: (-len(confusion.example_ids), confusion.true_id is None))
