"""Pages of examples that pass a filter, each with one or two runs' answers and their evidence."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby

from sqlalchemy import ColumnElement, Engine, and_, func, or_, select
from sqlalchemy.orm import Session, aliased

from akgp.datasets.prediction import Evidence, Recognised
from akgp.knowledge.fact import Fact
from akgp.store.answer_tables import PredictionRow, RecognisedRow, RetrievedFactRow
from akgp.store.answers import answered_by, value_in
from akgp.store.dataset_tables import ExampleRow
from akgp.store.result_tables import RunRow

_IDS_AT_ONCE = 5000  # well below the databases' limits on parameters


@dataclass(frozen=True)
class ExampleFilter:
    """`cause`, `wrong`, `declined`, `reason` and `entity` are about the first run."""

    cause: str | None = None
    category: str | None = None
    wrong: bool = False
    disagree: bool = False  # the two answers differ in more than form and case
    text: str = ""  # part of the question, in any case
    example_id: str | None = None
    declined: bool = False
    reason: str | None = None  # declined for this reason
    column: tuple[str, str] | None = None  # a name and a value, as `columns_of` gives them
    entity: str | None = None  # an id or name: cited in the evidence, or recognised first


@dataclass(frozen=True)
class Answer:
    text: str
    credit: float
    cause: str | None
    confidence: float | None
    evidence: tuple[Evidence, ...]
    reason: str | None  # why it declined, where it did
    recognised: tuple[Recognised, ...]


@dataclass(frozen=True)
class ExampleView:
    example: ExampleRow
    answer: Answer
    other: Answer | None


@dataclass(frozen=True)
class ExamplePage:
    total: int  # on all pages
    items: list[ExampleView]


def example_page(
    engine: Engine,
    run: RunRow,
    other: RunRow | None = None,
    where: ExampleFilter = ExampleFilter(),
    page: int = 0,
    size: int = 20,
) -> ExamplePage:
    """One page of the examples that both runs answered, with the answers side by side."""
    second = aliased(PredictionRow)
    column, value = where.column or ("", "")
    conditions = [
        (where.cause, PredictionRow.cause == where.cause),
        (where.category, ExampleRow.category == where.category),
        (where.wrong, PredictionRow.credit < 1),
        (where.disagree, func.lower(PredictionRow.form) != func.lower(second.form)),
        (where.text, ExampleRow.text.icontains(where.text, autoescape=True)),
        (where.example_id, ExampleRow.id == where.example_id),
        (where.declined, PredictionRow.reason.is_not(None)),
        (where.reason, PredictionRow.reason == where.reason),
        (where.column, value_in(column) == value),
        (where.entity, _involves(run, where.entity or "")),
    ]
    query = (
        select(ExampleRow, PredictionRow, second)
        .join(PredictionRow, answered_by(run))
        .join(second, and_(second.run_id == (other or run).id, second.example_id == ExampleRow.id))
        .where(*(condition for wanted, condition in conditions if wanted))
    )
    with Session(engine) as session:
        total = session.scalars(query.with_only_columns(func.count(ExampleRow.id))).one()
        rows = session.execute(query.order_by(ExampleRow.position).offset(page * size).limit(size)).all()
        ours = _answers(session, run.id, [row[1] for row in rows])
        theirs = _answers(session, other.id, [row[2] for row in rows]) if other else {}
    return ExamplePage(total, [ExampleView(e, ours[e.id], theirs.get(e.id)) for e, _, _ in rows])


def _involves(run: RunRow, entity: str) -> ColumnElement[bool]:
    """Facts without ids are matched by their words."""
    fact = RetrievedFactRow
    ends = func.coalesce(fact.head_id, fact.head), func.coalesce(fact.tail_id, fact.tail)
    cited = select(fact.example_id).where(fact.run_id == run.id, or_(*(end == entity for end in ends)))
    seen = select(RecognisedRow.example_id).filter_by(run_id=run.id, rank=0, entity_id=entity)
    return or_(ExampleRow.id.in_(cited), ExampleRow.id.in_(seen))


def evidence_of(engine: Engine, run_id: str, example_ids: Collection[str]) -> dict[str, tuple[Evidence, ...]]:
    """The paths behind each of these answers, best first."""
    with Session(engine) as session:
        return _evidence(session, run_id, example_ids)


def _evidence(session: Session, run_id: str, example_ids: Collection[str]) -> dict[str, tuple[Evidence, ...]]:
    row = RetrievedFactRow
    query = select(row).filter_by(run_id=run_id).order_by(row.example_id, row.rank, row.hop)
    if len(example_ids) <= _IDS_AT_ONCE:
        query = query.where(row.example_id.in_(example_ids))
    paths = defaultdict(list)
    for (example_id, _), group in groupby(session.scalars(query), lambda hop: (hop.example_id, hop.rank)):
        hops = list(group)
        ids = tuple((hop.head_id, hop.tail_id) for hop in hops if hop.head_id and hop.tail_id)
        paths[example_id].append(
            Evidence(tuple(Fact(h.head, h.relation, h.tail) for h in hops), hops[0].weight, ids)
        )
    return {example_id: tuple(paths[example_id]) for example_id in example_ids}


def _answers(session: Session, run_id: str, predictions: list[PredictionRow]) -> dict[str, Answer]:
    example_ids = [row.example_id for row in predictions]
    paths, recognised = _evidence(session, run_id, example_ids), defaultdict(list)
    query = select(RecognisedRow).filter_by(run_id=run_id).order_by(RecognisedRow.picture, RecognisedRow.rank)
    if len(example_ids) <= _IDS_AT_ONCE:
        query = query.where(RecognisedRow.example_id.in_(example_ids))
    for seen in session.scalars(query):
        recognised[seen.example_id].append(
            Recognised(seen.entity_id, seen.name, seen.probability, seen.picture)
        )
    return {
        row.example_id: Answer(
            row.answer,
            row.credit,
            row.cause,
            row.confidence,
            paths[row.example_id],
            row.reason,
            tuple(recognised[row.example_id]),
        )
        for row in predictions
    }
