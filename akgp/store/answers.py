"""All of a run's answers, and the columns of its examples that they can be broken down by."""

from collections import defaultdict

from sqlalchemy import ColumnElement, Engine, and_, func, select
from sqlalchemy.orm import Session

from akgp.store.answer_tables import PredictionRow
from akgp.store.dataset_tables import ExampleRow, FieldRow
from akgp.store.result_tables import RunRow

_OWN_COLUMNS = {"category": ExampleRow.category, "entity": ExampleRow.entity}


def examples_with_answers(engine: Engine, run: RunRow) -> list[tuple[ExampleRow, PredictionRow]]:
    """The examples that `run` answered, in the dataset's order, each with its answer."""
    with Session(engine) as session:
        query = select(ExampleRow, PredictionRow).join(PredictionRow, answered_by(run))
        return [(example, answer) for example, answer in session.execute(query.order_by(ExampleRow.position))]


def answers_of(engine: Engine, run_id: str) -> dict[str, PredictionRow]:
    """By example id."""
    with Session(engine) as session:
        return {
            row.example_id: row for row in session.scalars(select(PredictionRow).filter_by(run_id=run_id))
        }


def columns_of(engine: Engine, run: RunRow) -> dict[str, list[str]]:
    """The columns that the run's scores can be broken down by, each with its values."""
    found = defaultdict[str, set[str]](set)
    with engine.connect() as connection:
        for name, column in _OWN_COLUMNS.items():
            found[name] |= set(
                connection.scalars(select(column).filter_by(dataset_id=run.dataset_id).distinct())
            )
        fields = select(FieldRow.name, FieldRow.value).filter_by(dataset_id=run.dataset_id).distinct()
        for name, value in connection.execute(fields.order_by(FieldRow.name)):
            found[name].add(value)
    return {name: sorted(filter(None, values)) for name, values in found.items() if any(values)}


def column_values(engine: Engine, run: RunRow, name: str) -> dict[str, str]:
    """Each example's value in one of `columns_of`, by its id."""
    with engine.connect() as connection:
        query = select(ExampleRow.id, value_in(name)).where(ExampleRow.dataset_id == run.dataset_id)
        return dict(connection.execute(query).all())


def value_in(name: str) -> ColumnElement[str]:
    field = select(FieldRow.value).where(
        FieldRow.dataset_id == ExampleRow.dataset_id,
        FieldRow.name == name,
        FieldRow.example_id == ExampleRow.id,
    )
    return func.coalesce(field.correlate(ExampleRow).scalar_subquery(), _OWN_COLUMNS.get(name, ""))


def answered_by(run: RunRow) -> ColumnElement[bool]:
    return and_(
        ExampleRow.dataset_id == run.dataset_id,
        PredictionRow.run_id == run.id,
        PredictionRow.example_id == ExampleRow.id,
    )
