"""Datasets, examples, runs and all that derives from them."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.types import TypeEngine

revision = "0001"
down_revision = None


def _required(kind: type[TypeEngine], *names: str) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _part_of_run(name: str, key: list[str], *columns: sa.Column) -> None:
    op.create_table(
        name,
        *_required(sa.Text, "run_id"),
        *columns,
        sa.PrimaryKeyConstraint("run_id", *key, name=f"pk_{name}"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=f"fk_{name}_run_id", ondelete="CASCADE"),
        sqlite_with_rowid=False,
    )


def upgrade() -> None:
    op.create_table(
        "datasets",
        *_required(sa.Text, "id", "name", "benchmark", "split", "task", "test_id"),
        *_required(sa.Boolean, "subset"),
        *_required(sa.Integer, "n"),
        sa.PrimaryKeyConstraint("id", name="pk_datasets"),
    )
    op.create_table(
        "examples",
        *_required(sa.Text, "dataset_id", "id", "text", "category", "resampling_group"),
        *_required(sa.Integer, "position"),
        *_required(sa.JSON, "pictures", "answers"),
        sa.PrimaryKeyConstraint("dataset_id", "id", name="pk_examples"),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], name="fk_examples_dataset_id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "runs",
        *_required(sa.Text, "id", "system", "board", "variant", "dataset_id", "code", "device", "scorer"),
        sa.Column("graph", sa.Text),
        sa.Column("snapshot", sa.Text),
        *_required(sa.Integer, "scorer_version", "n"),
        *_required(sa.BigInteger, "seed", "parameters"),
        *_required(sa.Boolean, "imported"),
        *_required(sa.DateTime, "created", "used"),
        *_required(sa.Double, "seconds", "score", "ci_low", "ci_high"),
        sa.Column("recall", sa.Double),
        *_required(sa.JSON, "settings", "models", "flags", "causes"),
        *_required(sa.LargeBinary, "replicates"),
        sa.PrimaryKeyConstraint("id", name="pk_runs"),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], name="fk_runs_dataset_id"),
    )
    _part_of_run("metrics", ["name"], *_required(sa.Text, "name"), *_required(sa.Double, "value"))
    _part_of_run(
        "epochs",
        ["position"],
        *_required(sa.Integer, "position", "epoch"),
        *_required(sa.Text, "stage"),
        *_required(sa.Double, "loss"),
        sa.Column("validation", sa.Double),
    )
    _part_of_run(
        "predictions",
        ["example_id"],
        *_required(sa.Text, "example_id", "answer", "form"),
        *_required(sa.Double, "credit"),
        sa.Column("confidence", sa.Double),
        sa.Column("cause", sa.Text),
    )
    _part_of_run(
        "retrieved_facts",
        ["example_id", "rank", "hop"],
        *_required(sa.Text, "example_id"),
        *_required(sa.Integer, "rank", "hop"),
        *_required(sa.Text, "head", "relation", "tail"),
        *_required(sa.Double, "weight"),
    )
