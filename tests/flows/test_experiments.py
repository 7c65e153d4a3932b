"""`akgp experiment`, in this process, on one temporary Prefect server."""

import errno
import fcntl
import os
import secrets
import threading
from collections import Counter

import pytest
from safetensors import SafetensorError
from typer.testing import CliRunner

from akgp.cli import cli
from akgp.errors import InputError, UnavailableError
from akgp.flows.launch import check_server
from akgp.flows.server import temporary_server
from tests.store.servers import free_port
from tests.workspace.project import DIETS, QUICK, write_facts
from tests.workspace.warm import prefect_server


@pytest.fixture(scope="module")
def client():
    from prefect import get_client
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with temporary_settings({PREFECT_API_URL: prefect_server()}), get_client(sync_client=True) as client:
        yield client
        APILogWorker.drain_all()
        EventsWorker.drain_all()


@pytest.fixture
def experiment(project, client, monkeypatch):
    project.enter(monkeypatch)
    monkeypatch.setenv("PREFECT_TASKS_DEFAULT_RETRY_DELAY_SECONDS", "0")
    monkeypatch.setenv("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    return lambda *arguments: (
        CliRunner().invoke(cli, ["experiment", *arguments], catch_exceptions=False).stdout
    )


def variants(project):
    return Counter(run.record.variant for run in project.runs().values())


def test_the_ablation_and_the_comparison_share_their_runs_and_publish_their_tables(
    project, experiment, client
):
    table = experiment("ablation")
    assert "2 of 17 runs are stored already" in table and "skipping oracle" in table
    assert all(step in table for step in ("+ knowledge encoder", "+ contrastive alignment", "shuffled-graph"))
    assert "+ knowledge retrieval" in {a.key: a.data for a in client.read_artifacts()}["ablation"]

    table = experiment("comparison")
    assert "4 of 7 runs are stored already" in table and "skipping backbone" in table
    assert set(variants(project).values()) == {1} and {"krisp", "gkn", "paper"} <= set(variants(project))


def test_graph_against_graph(project, experiment):
    with pytest.raises(InputError, match="takes two"):
        experiment("graphs")
    write_facts(project.root / "raw/few.csv", dict(list(DIETS.items())[:8]))
    project.edit({"graphs.few": {"sources": ["raw/few.csv"]}})
    experiment("graphs")
    scores = {row["graph"]: row["score"] for row in project.leaderboard() if row["variant"] == "full"}
    assert scores["default"] >= 75 and scores["few"] == 0


def test_the_search_stores_no_run_and_repeats_no_trial(project, experiment, monkeypatch):
    arguments = ("search", "--try", "training.epochs=1,2", "--folds", "2")
    table = experiment(*arguments)
    assert "override: {training: {epochs: " in table and len(project.runs()) == len(QUICK)
    monkeypatch.delattr("akgp.workspace.grid.cross_validate")
    assert experiment(*arguments) == table
    with pytest.raises(InputError, match=r"training\.epochs: Input should be greater than 0"):
        experiment("search", "--try", "training.epochs=3,0")


def test_an_evaluation_waits_for_its_turn(project, experiment):
    lock = project.workspace.lock("flow").open("w")
    fcntl.flock(lock, fcntl.LOCK_EX)
    seen = []
    threading.Timer(3, lambda: (seen.extend(project.runs()), lock.close())).start()
    output = experiment("evaluation", "--variant", "baseline", "--seed", "5", "--set", "training.epochs=1")
    assert "Waiting for another flow" in output and len(seen) == len(QUICK)
    (record,) = (run.record for name, run in project.runs().items() if name not in seen)
    assert (record.variant, record.seed, record.settings["training"]["epochs"]) == ("baseline", 5, 1)


@pytest.mark.parametrize(
    ("fault", "raised", "message", "attempts"),
    [
        (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), UnavailableError, "disk is full", 3),
        (SafetensorError("I/O error: No space left on device (os error 28)"), UnavailableError, "is full", 3),
        (InputError("a bad picture"), InputError, "a bad picture", 1),
    ],
)
def test_only_a_passing_fault_is_retried_and_finished_runs_are_kept(
    project, experiment, monkeypatch, fault, raised, message, attempts
):
    from akgp.workspace import plan

    execute, seeds = plan.execute, []

    def failing(spec, store):
        seeds.append(spec.seed)
        if spec.seed == 2:
            raise fault
        return execute(spec, store)

    monkeypatch.setattr(plan, "execute", failing)
    with pytest.raises(raised, match=message):
        experiment("evaluation", "--variant", "baseline", "--seed", "1", "--seed", "2")
    assert seeds == [1] + [2] * attempts
    assert variants(project)["baseline"] == 2


def test_an_unreachable_database_loses_no_run_and_shows_no_password(project, experiment, client, monkeypatch):
    password = secrets.token_hex(8)
    with monkeypatch.context() as patch, pytest.raises(UnavailableError) as failure:
        patch.setenv("AKGP_DATABASE_URL", f"postgresql://akgp:{password}@127.0.0.1:{free_port()}/akgp")
        experiment("evaluation", "--variant", "baseline", "--seed", "1")
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all()
    recorded = str([client.read_logs(), client.read_flow_runs()])
    assert "127.0.0.1" in str(failure.value) and "UnavailableError" in recorded
    assert password not in f"{failure.value} {recorded}"
    assert {row["variant"]: row["seeds"] for row in project.leaderboard()}["baseline"] == 2


def test_a_server_that_wants_a_password_says_so(monkeypatch):
    from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

    password = f"akgp:{secrets.token_hex(8)}"
    monkeypatch.setenv("PREFECT_SERVER_API_AUTH_STRING", password)
    with temporary_server() as address, temporary_settings({PREFECT_API_URL: address}):
        with pytest.raises(InputError, match="PREFECT_API_AUTH_STRING"):
            check_server()
        with temporary_settings({PREFECT_API_AUTH_STRING: password}):
            check_server()


def test_a_model_that_cannot_be_downloaded_is_one_message_and_a_passing_fault(project, tmp_path):
    project.edit({"features.text": "sentence-transformers/all-MiniLM-L6-v2"})
    project.env = {
        "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}",
        "HF_HOME": str(tmp_path / "hub"),
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "PREFECT_TASKS_DEFAULT_RETRY_DELAY_SECONDS": "0",
    }
    log = project.cold.run("dvc", "repro", fails=True)  # the hub's client reads these as it is imported
    assert log.count("Could not download the model") == 1 and f"exited with {os.EX_TEMPFAIL}" in log
    assert len(project.runs()) == len(QUICK)
