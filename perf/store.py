"""Scoring runs into the store, and the commands that read it, up to 1,000 runs and 5 million predictions."""

import io
import tempfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from sqlalchemy import Engine, insert, literal, select

from akgp.datasets.dataset import write_dataset
from akgp.datasets.example import Example, Part, Task
from akgp.datasets.prediction import Evidence, Prediction
from akgp.hashing import hash_bytes, hash_values
from akgp.knowledge.fact import Fact
from akgp.knowledge.snapshot import snapshot_from_facts
from akgp.runs.record import Lineage, RunRecord
from akgp.runs.run import RunStore
from akgp.store import queries
from akgp.store.all_tables import RESULT_TABLES
from akgp.store.ingest import sync
from akgp.training.curve import Epoch
from akgp.workspace.layout import Workspace
from akgp.workspace.outputs import Outputs, mirror, seal
from perf.commands import time_command
from perf.timing import Row, timed
from perf.workspaces import own_store

ACCURACY = {"baseline": 0.3, "no-graph": 0.35, "encoder": 0.4, "retrieval": 0.5, "full": 0.6}
SEEDS = (0, 1)
COMMANDS = ("leaderboard", "leaderboard --all", "runs", "explain", "compare no-graph full", "report")


def measure(smoke: bool) -> list[Row]:
    rows = []
    for runs, examples in [(20, 50)] if smoke else [(100, 500), (1000, 5000)]:
        size = f"{runs:,} runs, {runs * examples:,} predictions"
        with tempfile.TemporaryDirectory() as folder, own_store():
            workspace = _trained(Path(folder), examples)
            seconds, engine = timed(partial(sync, workspace))
            scored = len(ACCURACY) * len(SEEDS)
            rows.append(Row("store", f"score and store a run of {examples:,} examples", seconds / scored))
            _add_history(workspace, engine, runs)
            for command in COMMANDS[:1] if smoke else COMMANDS:
                row = time_command(f"akgp {command}", workspace.root)
                rows.append(replace(row, case="store", size=f"{row.size}, {size}"))
    return rows


def large_workspace(folder: Path, runs: int = 1000, examples: int = 5000) -> Workspace:
    """Ten made-up runs that were scored in full, and copies of their rows under earlier learning rates."""
    workspace = _trained(folder, examples)
    _add_history(workspace, sync(workspace), runs)
    return workspace


def _trained(folder: Path, size: int) -> Workspace:
    workspace = Workspace(folder)
    (folder / "params.yaml").write_text("{}\n", encoding="utf-8")
    picture = io.BytesIO()
    Image.effect_noise((320, 240), 40).save(picture, "JPEG")
    shown = (hash_bytes(picture.getvalue()),)
    facts = [Fact(f"thing {i}", "used for", f"purpose {i}") for i in range(size)]
    examples = [
        Example(str(i), Part.TEST, shown, f"What is {fact.head} for?", (fact.tail,), str(i), f"type {i % 10}")
        for i, fact in enumerate(facts)
    ]
    dataset = write_dataset(
        workspace.dataset("new"),
        examples,
        lambda _: picture.getvalue(),
        benchmark="custom",
        split="test",
        task=Task.ANSWER,
    )
    snapshot = snapshot_from_facts(facts, workspace.snapshot("new"))
    lineage = Lineage(dataset=dataset.manifest.id, snapshot=snapshot.manifest.id)
    dataset.folder.rename(workspace.dataset(dataset.manifest.id))
    snapshot.folder.rename(workspace.snapshot(snapshot.manifest.id))

    store, random = RunStore(workspace.runs), np.random.default_rng(0)
    for variant, accuracy in ACCURACY.items():
        for seed in SEEDS:
            chosen = np.where(
                random.random(size) < accuracy, np.arange(size), random.integers(size, size=size)
            )
            retrieves = variant not in ("baseline", "no-graph")
            predictions = {
                example.id: Prediction(facts[i].tail, 0.5, evidence=(Evidence((facts[i],), 1.0),) * retrieves)
                for example, i in zip(examples, chosen, strict=True)
            }
            record = RunRecord(
                id=hash_values(variant, seed),
                variant=variant,
                seed=seed,
                graph="made-up",
                settings={"training": {"learning_rate": 1.0}},
                lineage=lineage,
                curve=tuple(Epoch(stage="finetune", epoch=i, loss=1 / i, validation=i) for i in range(1, 13)),
                created=datetime.now(UTC),
            )
            store.add(record, predictions)
    mirror(workspace.runs, {run.record.id for run in store}, Outputs(folder).current("runs"))
    return workspace


def _add_history(workspace: Workspace, engine: Engine, total: int) -> None:
    current = queries.runs(engine)
    tables = [table for table in RESULT_TABLES if table.name == "runs" or "run_id" in table.c]
    with engine.begin() as connection:
        for number in range(len(current), total):
            age, run = number // len(current), current[number % len(current)]
            copy = hash_values(number)
            changed = {
                "id": copy,
                "run_id": copy,
                "system": hash_values(run.system, age),
                "settings": {"training": {"learning_rate": 1 / (1 + age)}},
                "used": run.used - timedelta(days=age),
            }
            for table in tables:
                values = [literal(changed[c.name], c.type) if c.name in changed else c for c in table.columns]
                source = select(*values).where(table.c["id" if table.name == "runs" else "run_id"] == run.id)
                connection.execute(insert(table).from_select(table.columns.keys(), source))
            (workspace.runs / copy).mkdir()
            seal(Outputs(workspace.root).archive("runs") / copy, copy)
