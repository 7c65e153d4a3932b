"""The tables of runs, with their scores and training curves."""

from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from akgp.evaluation.statistics import Estimate
from akgp.store.dataset_tables import DatasetRow
from akgp.store.table_base import CLUSTERED, Base

SHORT_ID = 8  # characters of an id that people are shown


def of_run() -> ForeignKey:
    return ForeignKey("runs.id", ondelete="CASCADE")


class RunRow(Base):
    """A run, with all that a leaderboard needs of it, so that none reads predictions."""

    __tablename__ = "runs"

    id: Mapped[str] = mapped_column(primary_key=True)
    system: Mapped[str]  # shared by runs that differ only in seed
    board: Mapped[str]  # shared by runs with the same examples and the same scorer
    variant: Mapped[str]
    graph: Mapped[str | None]
    seed: Mapped[int] = mapped_column(BigInteger)
    imported: Mapped[bool]
    settings: Mapped[dict[str, Any]]
    seconds: Mapped[float]
    parameters: Mapped[int] = mapped_column(BigInteger)
    trained: Mapped[bool]  # so another seed would give another score
    validation: Mapped[float | None]  # 0-100, of the best epoch
    usage: Mapped[str]  # what an endpoint's replies cost, in words
    created: Mapped[datetime]
    used: Mapped[datetime]  # when params.yaml last named it; else when it was made

    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"))
    snapshot: Mapped[str | None]
    code: Mapped[str]
    models: Mapped[list[str]]
    device: Mapped[str]

    scorer: Mapped[str]
    scorer_version: Mapped[int]
    extraction_version: Mapped[int]
    n: Mapped[int] = mapped_column(default=0)  # 0 without questions; the figures below then mean nothing
    score: Mapped[float] = mapped_column(default=0.0)  # 0-100
    ci_low: Mapped[float] = mapped_column(default=0.0)
    ci_high: Mapped[float] = mapped_column(default=0.0)
    replicates: Mapped[bytes] = mapped_column(repr=False, default=b"")  # the score on each resample
    effective_groups: Mapped[float] = mapped_column(default=0.0)
    flags: Mapped[list[str]] = mapped_column(default_factory=list)
    causes: Mapped[dict[str, int]] = mapped_column(default_factory=dict)  # wrong answers by cause
    recall: Mapped[float | None] = mapped_column(default=None)  # 0-100
    reliability: Mapped[dict[str, float]] = mapped_column(default_factory=dict)  # those of its metrics

    # See `evaluation.counting`. The last three are null unless some examples count and some do not.
    fixes: Mapped[str] = mapped_column(default="")  # the fingerprint of those that set examples apart
    repeats: Mapped[int] = mapped_column(default=0)
    set_apart: Mapped[int] = mapped_column(default=0)
    set_apart_score: Mapped[float | None] = mapped_column(default=None)
    counted_score: Mapped[float | None] = mapped_column(default=None)
    counted_replicates: Mapped[bytes | None] = mapped_column(repr=False, default=None)
    counted_groups: Mapped[float | None] = mapped_column(default=None)

    dataset: Mapped[DatasetRow] = relationship(lazy="selectin", init=False, repr=False)

    @property
    def short_id(self) -> str:
        return self.id[:SHORT_ID]

    @property
    def label(self) -> str:
        return f"{self.variant}@{self.graph}" if self.graph else self.variant

    @property
    def backbone(self) -> str | None:
        return self.settings.get("features", {}).get("backbone")

    @property
    def scored(self) -> bool:
        return self.n > 0

    @property
    def scoring(self) -> tuple[str, int, int]:
        """Scores can be compared only where this is equal."""
        return self.scorer, self.scorer_version, self.extraction_version

    @property
    def estimate(self) -> Estimate:
        alone = Estimate.unpack(self.score, self.replicates, self.effective_groups)
        return Estimate.over_seeds([alone], self.trained)

    @property
    def counted(self) -> Estimate | None:
        """The score on the examples that count in a gain. None where none does."""
        if self.counted_score is not None and self.counted_replicates and self.counted_groups:
            return Estimate.unpack(self.counted_score, self.counted_replicates, self.counted_groups)
        return None if self.set_apart else self.estimate

    @property
    def subset(self) -> bool:
        return self.dataset.subset or self.n < self.dataset.n


class MetricRow(Base):
    __tablename__ = "metrics"
    __table_args__ = CLUSTERED

    run_id: Mapped[str] = mapped_column(of_run(), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[float]


class EpochRow(Base):
    """One point of a training curve."""

    __tablename__ = "epochs"
    __table_args__ = CLUSTERED

    run_id: Mapped[str] = mapped_column(of_run(), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    stage: Mapped[str]
    epoch: Mapped[int]
    loss: Mapped[float]
    validation: Mapped[float | None]
