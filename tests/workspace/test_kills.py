"""`kill -9` at seeded points of `dvc repro`, each followed by another."""

import os
import random
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import psutil
import pytest

from akgp.workspace.tools import repro
from tests.workspace.project import QUICK, TEST

POINTS = 20
IN_EVERY_TEST_RUN = (9,)


def written(project):
    """The files that the pipeline has made so far. Their count measures progress, whatever the load."""
    folders = [
        project.folder / "cache",
        *(project.root / name for name in (".akgp", "outputs", ".dvc/cache")),
    ]
    return sum(len(files) for folder in folders for _, _, files in os.walk(folder))


def kill_at(project, files, delay):
    """Kill DVC's whole process group, since a stage outlives DVC alone."""
    with project.start("dvc", "repro", stdout=subprocess.DEVNULL, start_new_session=True) as process:
        while written(project) < files and process.poll() is None:
            time.sleep(0.02)
        time.sleep(delay)
        family = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == -signal.SIGKILL
    return family


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    "point",
    [pytest.param(i, marks=() if i in IN_EVERY_TEST_RUN else pytest.mark.exhaustive) for i in range(POINTS)],
)
def test_a_killed_pipeline_ends_as_an_undisturbed_one(created, reproduced, tmp_path, point):
    rng = random.Random(point)
    project = created.copy(tmp_path)
    share = 0.95 * (point + rng.random()) / POINTS
    family = kill_at(project.cold, max(1, share * written(reproduced)), delay=rng.uniform(0, 0.1))
    finished = project.shards()
    if (busy := project.root / ".dvc/tmp/rwlock").exists() and not busy.read_bytes():
        busy.unlink()  # DVC's own fault, and the one manual step that docs/operations.md asks for

    project.run("dvc", "repro")
    assert project.predictions() == reproduced.predictions()
    assert set(project.runs()) == set(reproduced.runs())
    assert finished <= project.shards()
    with closing(sqlite3.connect(project.workspace.state / "akgp.db")) as database:
        counts = [
            database.execute(f"SELECT count(*) FROM {t}").fetchone()[0] for t in ("runs", "predictions")
        ]
    assert counts == [len(QUICK), len(QUICK) * TEST]
    assert not any(map(alive, family))  # the temporary Prefect server included


def test_the_flows_get_past_the_lock_file_that_a_kill_left_empty(project, monkeypatch):
    project.enter(monkeypatch)
    (project.root / ".dvc/tmp/rwlock").write_bytes(b"")
    assert "Unable to read RWLock-file" in project.run("dvc", "repro", fails=True)
    lines = []
    repro(project.root, show=lines.append)
    assert "Running stage 'results':" in lines
