"""The tables of human evaluation. Nothing can refill them, so they refer to no table of results."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, ForeignKeyConstraint, Index, false
from sqlalchemy.orm import Mapped, mapped_column

from akgp.store.table_base import Base


def _of_item() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["study_id", "item"], ["study_items.study_id", "study_items.position"])


class StudyRow(Base):
    __tablename__ = "studies"

    id: Mapped[str] = mapped_column(primary_key=True)  # random: raters see it, and never the name
    name: Mapped[str] = mapped_column(unique=True)
    benchmark: Mapped[str]
    split: Mapped[str]
    task: Mapped[str]
    subset: Mapped[bool]
    systems: Mapped[list[str]]
    runs: Mapped[list[str]]  # the id of each system's run
    questions: Mapped[int]
    raters: Mapped[int]  # wanted on each question
    checks: Mapped[int]
    seed: Mapped[int]
    instructions: Mapped[str]
    created: Mapped[datetime]
    closed: Mapped[bool] = mapped_column(default=False)
    revision: Mapped[int] = mapped_column(default=0)  # differs whenever the ratings change


class PictureRow(Base):
    """A picture as raters see it."""

    __tablename__ = "study_pictures"

    name: Mapped[str] = mapped_column(primary_key=True)
    jpeg: Mapped[bytes] = mapped_column(repr=False)


class ItemRow(Base):
    """One screen of rating: a sampled question or an attention check."""

    __tablename__ = "study_items"

    study_id: Mapped[str] = mapped_column(ForeignKey("studies.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    example_id: Mapped[str]
    group: Mapped[str] = mapped_column("resampling_group")
    text: Mapped[str]
    pictures: Mapped[list[str]]
    answers: Mapped[list[str]]  # distinct, as shown; in an attention check, a reference and then a decoy
    is_check: Mapped[bool]
    choices: Mapped[list[str]] = mapped_column(default_factory=list, server_default="[]")
    # Each is an `akgp.ratings.catalogue.CatalogueEntry`.
    entries: Mapped[list[dict[str, Any]]] = mapped_column(JSON, default_factory=list, server_default="[]")


class SourceRow(Base):
    """Which of an item's answers a system gave."""

    __tablename__ = "study_sources"
    __table_args__ = (_of_item(),)

    study_id: Mapped[str] = mapped_column(primary_key=True)
    item: Mapped[int] = mapped_column(primary_key=True)
    system: Mapped[int] = mapped_column(primary_key=True)  # index of `StudyRow.systems`
    answer: Mapped[int]  # index of `ItemRow.answers`
    credit: Mapped[float]  # the automatic score, 0-1


class AssignmentRow(Base):
    """One rater's turn at one item."""

    __tablename__ = "assignments"
    __table_args__ = (_of_item(), Index(None, "study_id", "rater"))

    study_id: Mapped[str] = mapped_column(primary_key=True)
    item: Mapped[int] = mapped_column(primary_key=True)
    rater: Mapped[str] = mapped_column(primary_key=True)
    state: Mapped[str]  # an `akgp.ratings.pool.State`
    changed: Mapped[datetime]  # when it was leased, or first finished
    comment: Mapped[str] = mapped_column(default="")
    passed: Mapped[bool | None] = mapped_column(default=None)  # only for a rated attention check
    right_answer: Mapped[str] = mapped_column(default="", server_default="")  # in the rater's own words
    reopened: Mapped[bool] = mapped_column(default=False, server_default=false())  # brought back by an undo


class RatingRow(Base):
    """One rater's marks on one answer. They count while their assignment is rated."""

    __tablename__ = "ratings"
    __table_args__ = (
        ForeignKeyConstraint(
            ["study_id", "item", "rater"], ["assignments.study_id", "assignments.item", "assignments.rater"]
        ),
    )

    study_id: Mapped[str] = mapped_column(primary_key=True)
    item: Mapped[int] = mapped_column(primary_key=True)
    rater: Mapped[str] = mapped_column(primary_key=True)
    answer: Mapped[int] = mapped_column(primary_key=True)
    correct: Mapped[bool]
    relevant: Mapped[bool]


class InviteRow(Base):
    __tablename__ = "invites"

    rater: Mapped[str] = mapped_column(primary_key=True)
    token_hash: Mapped[str] = mapped_column(unique=True, repr=False)
    study_id: Mapped[str | None] = mapped_column(ForeignKey("studies.id"))  # None: every open study
    created: Mapped[datetime]
    revoked: Mapped[bool] = mapped_column(default=False)


class SignOutRow(Base):
    """A sign-in that has ended. Its cookie, and tabs that were open under it, admit nobody."""

    __tablename__ = "sign_outs"

    sign_in: Mapped[str] = mapped_column(primary_key=True)  # a hash of the provider's claims
