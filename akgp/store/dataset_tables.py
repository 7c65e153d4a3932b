"""The tables of datasets and their test examples."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from akgp.datasets.example import Example, Part
from akgp.store.table_base import CLUSTERED, Base


class DatasetRow(Base):
    __tablename__ = "datasets"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]  # in params.yaml; `benchmark-split` until that names it
    benchmark: Mapped[str]
    split: Mapped[str]
    task: Mapped[str]
    subset: Mapped[bool]  # some of the benchmark's pictures were missing
    test_id: Mapped[str]  # hash of the test examples alone
    n: Mapped[int]  # test examples
    named: Mapped[bool] = mapped_column(default=False)  # params.yaml has given it its name

    def precedes(self, other: "DatasetRow") -> bool:
        """Whether this is the other, or may be an earlier version of it."""
        if self.named and other.named:
            return self.name == other.name
        return (self.benchmark, self.split) == (other.benchmark, other.split)


class ExampleRow(Base):
    """A test example."""

    __tablename__ = "examples"
    __table_args__ = CLUSTERED

    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int]
    text: Mapped[str]
    pictures: Mapped[list[str]]
    answers: Mapped[list[str]]
    category: Mapped[str]
    group: Mapped[str] = mapped_column("resampling_group")
    choices: Mapped[list[str]] = mapped_column(default_factory=list)
    entity: Mapped[str] = mapped_column(default="")  # the id or name of what it shows, where the table says

    @property
    def example(self) -> Example:
        """All that a scorer reads."""
        return Example(
            self.id,
            Part.TEST,
            tuple(self.pictures),
            self.text,
            tuple(self.answers),
            self.group,
            self.category,
            choices=tuple(self.choices),
        )


class FieldRow(Base):
    """A test example's value in one more column of its table."""

    __tablename__ = "example_fields"
    __table_args__ = CLUSTERED

    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    example_id: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
