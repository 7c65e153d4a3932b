"""A workspace that release f6bfbee wrote, with database revision 0002 and format 1 of all else, opens whole.

`expected.json` is what that release read from it. See make.py.
"""

import csv
import json
import shutil
import tarfile
from dataclasses import asdict
from pathlib import Path

import pytest
from typer.testing import CliRunner

from akgp.cli import cli
from akgp.datasets.dataset import Dataset
from akgp.errors import InputError
from akgp.hashing import hash_bytes
from akgp.knowledge.snapshot import Snapshot
from akgp.runs.run import RunStore
from akgp.workspace.loading import load_system
from akgp.workspace.outputs import Outputs
from akgp.workspace.params import Params
from akgp.workspace.plan import plan
from tests.encoders.tiny import tiny_features
from tests.workspace.project import Project
from tests.workspace.stored import zero_part


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = Project(tmp_path)
    with tarfile.open(Path(__file__).with_name("workspace.tar.xz")) as archive:
        archive.extractall(project.root, filter="data")
    project.enter(monkeypatch)
    return project


@pytest.fixture
def expected(project):
    return json.loads((project.root / "expected.json").read_bytes())


def akgp(*arguments):
    return CliRunner().invoke(cli, arguments, catch_exceptions=False).stdout


def like(found, old):
    """`found` as JSON, without the fields that were added since `old` was written."""
    if isinstance(old, dict):
        return {key: like(found[key], value) for key, value in old.items()}
    if isinstance(old, list):
        return [like(*pair) for pair in zip(found, old, strict=True)]
    return found


def ranking(rows):
    return sorted((row["variant"], row["graph"], row["score"], row["n"], row["runs"]) for row in rows)


def check_answers(project, expected):
    runs = project.runs()
    assert len(expected["runs"]) == 6
    for run, old in expected["runs"].items():
        predictions = {example: asdict(found) for example, found in runs[run].predictions().items()}
        assert predictions.keys() == old.keys() and like(predictions, old) == old


def check_ratings(expected):
    old, now = (
        list(csv.DictReader(t.splitlines())) for t in (expected["ratings"], akgp("study", "export", "pilot"))
    )
    assert len(old) == 24 and like(now, old) == old


def test_datasets_keep_their_examples_and_pictures(project, expected):
    [(dataset_id, old)] = expected["datasets"].items()
    dataset = Dataset(project.workspace.dataset(dataset_id))
    assert like(list(map(asdict, dataset.examples())), old) == old
    raw = {hash_bytes(file.read_bytes()): file.read_bytes() for file in project.root.glob("raw/pictures/*")}
    assert {name: dataset.picture_bytes(name) for name in dataset.picture_names} == raw


def test_snapshots_keep_their_facts_and_origins(project, expected):
    assert len(expected["snapshots"]) == 2
    for snapshot_id, old in expected["snapshots"].items():
        snapshot = Snapshot(project.workspace.snapshot(snapshot_id))
        facts = range(snapshot.manifest.facts)
        assert [[list(snapshot.fact(i)), list(map(str, snapshot.origins(i)))] for i in facts] == old


def test_runs_keep_their_answers_and_evidence(project, expected):
    assert any(found["evidence"] for run in expected["runs"].values() for found in run.values())
    check_answers(project, expected)


@pytest.mark.parametrize("database", ["migrated", "lost"])
def test_the_leaderboard_keeps_its_systems_and_scores(project, expected, database):
    if database == "lost":
        (project.workspace.state / "akgp.db").unlink()
    assert ranking(json.loads(akgp("leaderboard", "--json"))) == ranking(expected["leaderboard"])


def test_a_clone_that_pulled_the_outputs_has_all_that_was_versioned(project, expected):
    shutil.rmtree(project.workspace.state)
    versioned = [row for row in expected["leaderboard"] if row["variant"] != "unarchived"]
    assert ranking(json.loads(akgp("leaderboard", "--json"))) == ranking(versioned)
    assert len(project.runs()) == 5


def test_ratings_are_kept(project, expected):
    akgp("leaderboard")
    check_ratings(expected)
    assert "full@default" in akgp("study", "results", "pilot")


def test_its_params_plan_the_same_variants(project):
    assert Params.load(project.root).model.width == 8
    jobs = plan(project.workspace, Outputs(project.root))
    assert [job.spec.variant for job in jobs] == ["baseline", "no-graph", "full"]


def test_asking_a_network_that_has_left_the_code_names_the_command_that_retrains_it(project):
    for run in RunStore(project.workspace.runs):
        if not run.record.imported:
            command = f"`dvc repro`, or with `akgp experiment evaluation --variant {run.record.variant}"
            with pytest.raises(InputError, match=command):
                load_system(project.workspace, run.record.id)


def test_its_own_dvc_yaml_retrains_and_loses_nothing_not_even_a_damaged_run(project, expected):
    """The models' folders are relative to the workspace, and the question is asked from another folder."""
    old = {row["variant"]: row["runs"][0] for row in expected["leaderboard"]}
    weights = project.workspace.runs / old["full"] / "weights.safetensors"
    whole = weights.read_bytes()
    zero_part(weights)
    tiny_features(project.root / "models")
    project.run("git", "init")
    project.run("dvc", "repro")

    archived = Outputs(project.root).archive("runs") / old["full"] / weights.name
    assert weights.read_bytes() == archived.read_bytes() == whole
    check_answers(project, expected)
    check_ratings(expected)
    now = {row["variant"]: row["runs"][0] for row in json.loads(akgp("leaderboard", "--json"))}
    assert now.keys() == old.keys() and now["theirs"] == old["theirs"] and now["full"] != old["full"]
    project.name += "/raw"
    answer = project.run("akgp", "ask", "pictures/50.png", "What does the kopabu eat?", "--json")
    assert now["full"] in answer
