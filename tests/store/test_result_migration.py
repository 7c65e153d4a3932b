"""A database of the first release, whose run folders are on another machine."""

from datetime import UTC, datetime

import numpy as np
import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, make_url

from akgp.reports.leaderboard import leaderboard
from akgp.store.browsing import example_page
from akgp.store.ingest import sync

NOW = datetime(2026, 1, 1, tzinfo=UTC)
EXAMPLES = [str(i) for i in range(40)]
ROWS = {
    "datasets": [
        {
            "id": "d",
            "name": "birds",
            "benchmark": "custom",
            "split": "test",
            "task": "answer",
            "test_id": "t",
            "subset": False,
            "n": 40,
        }
    ],
    "examples": [
        {
            "dataset_id": "d",
            "id": e,
            "text": "?",
            "category": "",
            "resampling_group": e,
            "position": int(e),
            "pictures": [e],
            "answers": ["owl"],
        }
        for e in EXAMPLES
    ],
    "runs": [
        {
            "id": "r",
            "system": "s",
            "board": "b",
            "variant": "baseline",
            "dataset_id": "d",
            "code": "c",
            "device": "cpu",
            "scorer": "phrase-match",
            "scorer_version": 1,
            "n": 40,
            "seed": 0,
            "parameters": 1,
            "imported": False,
            "created": NOW,
            "used": NOW,
            "seconds": 1,
            "score": 100,
            "ci_low": 100,
            "ci_high": 100,
            "settings": {},
            "models": [],
            "flags": [],
            "causes": {},
            "replicates": np.full(2000, 100, "<f4").tobytes(),
        }
    ],
    "epochs": [{"run_id": "r", "position": 0, "epoch": 1, "stage": "finetune", "loss": 1, "validation": 80}],
    "predictions": [
        {"run_id": "r", "example_id": e, "answer": "owl", "form": "owl", "credit": 1} for e in EXAMPLES
    ],
}


def write_revision_0002(address):
    url = make_url(address)
    engine = create_engine(url if url.drivername == "sqlite" else url.set(drivername="postgresql+psycopg"))
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "akgp.store:migrations")
        command.upgrade(config, "0002")
        schema = MetaData()
        schema.reflect(connection)
        for table, rows in ROWS.items():
            connection.execute(schema.tables[table].insert(), rows)
    engine.dispose()


def test_its_runs_stay_ranked_and_gain_honest_intervals(workspace):
    write_revision_0002(workspace.database_url)
    engine = sync(workspace)
    [board] = leaderboard(engine)
    [run] = board.systems[0].runs
    assert (board.dataset, board.scorer, run.trained, run.validation) == (
        "birds",
        "phrase-match v1",
        True,
        80,
    )
    assert board.systems[0].score == pytest.approx((100, 89, 100), abs=0.1)
    first = example_page(engine, run).items[0]
    assert (first.example.choices, first.answer.text, first.answer.reason) == ([], "owl", None)
