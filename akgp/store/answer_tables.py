"""The tables of what a run answered: its predictions, the entities that it recognised, and its facts."""

from sqlalchemy.orm import Mapped, mapped_column

from akgp.store.result_tables import of_run
from akgp.store.table_base import CLUSTERED, Base


class PredictionRow(Base):
    __tablename__ = "predictions"
    __table_args__ = CLUSTERED

    run_id: Mapped[str] = mapped_column(of_run(), primary_key=True)
    example_id: Mapped[str] = mapped_column(primary_key=True)
    answer: Mapped[str]  # in the system's own words
    form: Mapped[str]  # as it was scored
    confidence: Mapped[float | None]
    credit: Mapped[float]  # 0-1
    cause: Mapped[str | None]
    reason: Mapped[str | None]  # why the system declined, where it did
    missed_id: Mapped[str | None]  # of the entity that it should have recognised, where that is known
    missed_name: Mapped[str | None]


class RecognisedRow(Base):
    """An entity that a run took a picture to show. Rank 0 is the likeliest."""

    __tablename__ = "recognised_entities"
    __table_args__ = CLUSTERED

    run_id: Mapped[str] = mapped_column(of_run(), primary_key=True)
    example_id: Mapped[str] = mapped_column(primary_key=True)
    picture: Mapped[int] = mapped_column(primary_key=True)
    rank: Mapped[int] = mapped_column(primary_key=True)
    entity_id: Mapped[str]
    name: Mapped[str]
    probability: Mapped[float]


class RetrievedFactRow(Base):
    """One hop of one retrieved path."""

    __tablename__ = "retrieved_facts"
    __table_args__ = CLUSTERED

    run_id: Mapped[str] = mapped_column(of_run(), primary_key=True)
    example_id: Mapped[str] = mapped_column(primary_key=True)
    rank: Mapped[int] = mapped_column(primary_key=True)
    hop: Mapped[int] = mapped_column(primary_key=True)
    head: Mapped[str]
    relation: Mapped[str]
    tail: Mapped[str]
    weight: Mapped[float]
    head_id: Mapped[str | None]  # null in runs of format 1
    tail_id: Mapped[str | None]
