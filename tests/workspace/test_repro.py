"""`dvc repro` as a user runs it, with real DVC, Prefect, SQL and tiny models."""

import json
import shlex
import shutil
import sqlite3
from contextlib import closing

import pytest
from PIL import Image, ImageColor

from akgp.knowledge.snapshot import Snapshot
from akgp.ratings.studies import find_study
from akgp.ratings.worklist import Worklist
from akgp.runs.seals import DamagedError
from akgp.store.database import open_store
from akgp.store.queries import NO_SCORES
from akgp.workspace.loading import load_system
from akgp.workspace.params import Params
from tests.datasets.layouts import LAYOUTS
from tests.datasets.toy import FRUITS, TOY_FACTS, square
from tests.ratings.studies import rate_all
from tests.workspace.project import DIETS, QUICK, TEST, Project, write_facts, write_table
from tests.workspace.stored import zero_part

WEIGHTS = "weights.safetensors"


def sql_runs(project):
    with closing(sqlite3.connect(project.workspace.state / "akgp.db")) as database:
        return {run for (run,) in database.execute("SELECT id FROM runs")}


def stages_run(log):
    return [line.split("'")[1] for line in log.splitlines() if line.startswith("Running stage")]


def test_the_graph_answers_what_training_never_saw(reproduced):
    scores = {row["variant"]: row["score"] for row in reproduced.leaderboard()}
    assert scores["baseline"] == 0 and scores["full"] >= 75
    assert f"({TEST} examples)" in reproduced.log and "akgp app" in reproduced.log
    assert sql_runs(reproduced) == set(reproduced.runs())

    shown = json.loads(reproduced.run("dvc", "metrics", "show", "--json"))[""]["data"]
    assert shown["outputs/metrics.json"]["data"]["custom"]["full@default"] == scores["full"]
    plots = json.loads(reproduced.run("dvc", "plots", "show", "--json"))["data"]
    assert {"outputs/plots/scores/custom.csv", "outputs/plots/curves/custom/baseline.csv"} <= set(plots)


def test_a_second_repro_computes_nothing_and_changes_nothing(project):
    log = project.run("dvc", "repro")
    assert stages_run(log) == ["inputs", "results"]
    assert f"({TEST} examples)" in log
    assert project.run("git", "status", "--porcelain") == ""


def test_stages_restored_from_the_run_cache_still_reach_sql(project):
    runs = set(project.runs())
    for lost in (".akgp", "outputs"):
        shutil.rmtree(project.root / lost)
    (project.root / "dvc.lock").unlink()
    assert stages_run(project.run("dvc", "repro")) == ["inputs", "results"]
    assert sql_runs(project) == runs


def test_a_queued_experiment_with_another_learning_rate_encodes_nothing(project):
    runs, shards = set(project.runs()), project.shards()
    project.activated = True  # DVC's queue starts `dvc` by name
    project.run("dvc", "exp", "run", "--queue", "-S", "training.learning_rate=0.0123")
    project.run("dvc", "exp", "run", "--run-all")
    new = [run for name, run in project.runs().items() if name not in runs]
    assert [run.record.settings["training"]["learning_rate"] for run in new] == [0.0123] * 3
    assert project.shards() == shards
    assert sql_runs(project) == set(project.runs())
    assert "0.0123" in project.run("dvc", "exp", "show", "--csv")
    assert {run for row in project.leaderboard() for run in row["runs"]} == runs  # as params.yaml still says


def test_a_changed_graph_encodes_no_picture_and_an_old_commit_gives_back_its_snapshot(project):
    def snapshot():
        return Snapshot(project.root / "outputs/data/snapshots/default").manifest

    old, runs, pictures = snapshot(), set(project.runs()), project.shards("pictures")
    write_facts(project.root / "raw/facts.csv", {**DIETS, "koala": "eucalyptus"})
    assert stages_run(project.run("dvc", "repro")) == ["inputs", "snapshot@default", "experiment", "results"]
    assert snapshot().facts == old.facts + 2
    assert {run.record.variant for name, run in project.runs().items() if name not in runs} == QUICK - {
        "baseline"
    }
    assert project.shards("pictures") == pictures != set()

    project.commit("Add the koala")
    project.run("git", "checkout", "HEAD~")
    project.run("dvc", "checkout")
    assert snapshot() == old
    assert {run for row in project.leaderboard() for run in row["runs"]} == runs


def test_ratings_survive_a_forced_repro_and_gc(project):
    project.run("akgp", "study", "create", "pilot", "baseline", "full", "--questions", "4")
    engine = open_store(project.workspace.database_url)
    study = find_study(engine, "pilot")
    rate_all(engine, study, "one")
    ratings = project.run("akgp", "study", "export", "pilot")
    assert len(ratings.splitlines()) == 9

    assert "4 of 4 runs are stored already" in project.run("dvc", "repro", "--force")
    project.run("dvc", "gc", "--workspace", "--force")
    assert project.run("akgp", "study", "export", "pilot") == ratings
    assert Worklist(engine, study.id, "two").next_card().pictures


@pytest.mark.parametrize(
    "benchmarks", [["nlvr2"], pytest.param(["okvqa", "fvqa", "snli-ve"], marks=pytest.mark.exhaustive)]
)
def test_official_layouts_run_through_init_and_repro(created, tmp_path, benchmarks):
    project = Project(tmp_path)
    project.root.mkdir()
    write_table(tmp_path / "facts.csv", ("head", "relation", "tail"), TOY_FACTS)
    for name in benchmarks:
        LAYOUTS[name](tmp_path / name)
    project.run("akgp", "init", ".", "--graph=../facts.csv", *(f"--benchmark={b}=../{b}" for b in benchmarks))
    project.edit({"features": Params.load(created.root).features.model_dump(), "training.epochs": 1})
    project.run("dvc", "repro")
    scored = {(row["benchmark"], row["variant"]) for row in project.leaderboard()}
    assert scored == {(name, variant) for name in benchmarks for variant in QUICK}


def test_a_catalogue_with_no_questions_can_be_asked_and_claims_no_score(created, tmp_path):
    project = Project(tmp_path)
    project.root.mkdir()
    for colour in FRUITS:
        (project.root / f"{colour}.png").write_bytes(square(colour))
    rows = [(f"{colour} box", f"{colour}.png", fruit) for colour, fruit in FRUITS.items()]
    write_table(project.root / "catalogue.csv", ("name", "image", "filling"), rows)
    assert "nothing is scored" in project.run("akgp", "init", ".", "--graph", "catalogue.csv")
    project.edit(Params.load(created.root).model_dump(mode="json", include={"features", "training"}))

    log = project.run("dvc", "repro")
    assert {run.record.variant for run in project.runs().values()} == {"lookup", "full"}
    assert NO_SCORES in log and "WARNING" not in log and project.leaderboard() == []
    assert "ERROR" not in project.run("dvc", "plots", "show", "--json")
    suggested = shlex.split(next(line for line in log.splitlines() if line.startswith("  akgp ask")))
    shown = Image.open(project.root / suggested[2]).getpixel((0, 0))
    [fruit] = [fruit for colour, fruit in FRUITS.items() if ImageColor.getrgb(colour) == shown]
    assert f'"answer": "{fruit}"' in project.run(*suggested, "--json")


def test_damaged_weights_are_restored_by_asking_and_never_reach_the_outputs(project, monkeypatch):
    [run] = [run for run in project.runs().values() if run.record.variant == "full"]
    stored, published = (
        folder / WEIGHTS for folder in (run.folder, project.root / "outputs/runs" / run.record.id)
    )
    whole = stored.read_bytes()
    project.enter(monkeypatch)
    zero_part(stored)
    load_system(project.workspace, run.record.id)
    assert stored.read_bytes() == whole

    for copy in (stored, published):
        zero_part(copy)
    with pytest.raises(DamagedError, match=WEIGHTS):
        load_system(project.workspace, run.record.id)
    project.run("dvc", "repro")  # DVC's cache has the last good copy
    assert stored.read_bytes() == published.read_bytes() == whole


def test_missing_pictures_stop_the_pipeline_before_any_training(created, tmp_path):
    project = created.copy(tmp_path)
    for name in ("1.png", "60.png"):
        (project.root / "raw/pictures" / name).unlink()
    log = project.run("dvc", "repro", fails=True)
    assert "2 pictures are missing" in log
    assert not project.runs() and "experiment" not in stages_run(log)
