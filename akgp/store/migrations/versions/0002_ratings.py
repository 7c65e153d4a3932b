"""Studies, ratings and invites."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.types import TypeEngine

revision = "0002"
down_revision = "0001"


def _required(kind: type[TypeEngine], *names: str) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _child(table: str, columns: list[str], parent: str, key: list[str]) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(columns, [f"{parent}.{name}" for name in key], name=f"fk_{table}_study_id")


def upgrade() -> None:
    op.create_table(
        "studies",
        *_required(sa.Text, "id", "name", "benchmark", "split", "task", "instructions"),
        *_required(sa.Boolean, "subset", "closed"),
        *_required(sa.JSON, "systems", "runs"),
        *_required(sa.Integer, "questions", "raters", "checks", "seed", "revision"),
        *_required(sa.DateTime, "created"),
        sa.PrimaryKeyConstraint("id", name="pk_studies"),
        sa.UniqueConstraint("name", name="uq_studies_name"),
    )
    op.create_table(
        "study_pictures",
        *_required(sa.Text, "name"),
        *_required(sa.LargeBinary, "jpeg"),
        sa.PrimaryKeyConstraint("name", name="pk_study_pictures"),
    )
    op.create_table(
        "study_items",
        *_required(sa.Text, "study_id", "example_id", "resampling_group", "text"),
        *_required(sa.Integer, "position"),
        *_required(sa.JSON, "pictures", "answers"),
        *_required(sa.Boolean, "is_check"),
        sa.PrimaryKeyConstraint("study_id", "position", name="pk_study_items"),
        _child("study_items", ["study_id"], "studies", ["id"]),
    )
    op.create_table(
        "study_sources",
        *_required(sa.Text, "study_id"),
        *_required(sa.Integer, "item", "system", "answer"),
        *_required(sa.Double, "credit"),
        sa.PrimaryKeyConstraint("study_id", "item", "system", name="pk_study_sources"),
        _child("study_sources", ["study_id", "item"], "study_items", ["study_id", "position"]),
    )
    op.create_table(
        "assignments",
        *_required(sa.Text, "study_id", "rater", "state", "comment"),
        *_required(sa.Integer, "item"),
        *_required(sa.DateTime, "changed"),
        sa.Column("passed", sa.Boolean),
        sa.PrimaryKeyConstraint("study_id", "item", "rater", name="pk_assignments"),
        _child("assignments", ["study_id", "item"], "study_items", ["study_id", "position"]),
    )
    op.create_index("ix_assignments_study_id_rater", "assignments", ["study_id", "rater"])
    op.create_table(
        "ratings",
        *_required(sa.Text, "study_id", "rater"),
        *_required(sa.Integer, "item", "answer"),
        *_required(sa.Boolean, "correct", "relevant"),
        sa.PrimaryKeyConstraint("study_id", "item", "rater", "answer", name="pk_ratings"),
        _child("ratings", ["study_id", "item", "rater"], "assignments", ["study_id", "item", "rater"]),
    )
    op.create_table(
        "invites",
        *_required(sa.Text, "rater", "token_hash"),
        sa.Column("study_id", sa.Text),
        *_required(sa.DateTime, "created"),
        *_required(sa.Boolean, "revoked"),
        sa.PrimaryKeyConstraint("rater", name="pk_invites"),
        sa.UniqueConstraint("token_hash", name="uq_invites_token_hash"),
        _child("invites", ["study_id"], "studies", ["id"]),
    )
