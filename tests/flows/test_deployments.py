"""A Prefect server, a worker and PostgreSQL, started as infra/compose.yaml starts them.

The tests share these servers and one workspace, and leave both fit for the next.
"""

import json
import os
import secrets
import shutil
import subprocess
from urllib.parse import urlsplit

import psycopg
import pytest

from tests.flows.compose import COMPOSE, Compose, wait_for
from tests.store.servers import running_postgres
from tests.workspace.project import DIETS, QUICK, TEST, write_facts

NEVER = "0 0 29 2 *"
SECRETS = ("POSTGRES_PASSWORD", "PREFECT_PASSWORD", "STORAGE_PASSWORD")


class Team:
    def __init__(self, compose, passwords, origin):
        import httpx

        self.compose, self.passwords, self.origin = compose, passwords, origin
        self.project = compose.inside("worker")
        self.api = httpx.Client(
            base_url=self.project.env["PREFECT_API_URL"],
            auth=("akgp", passwords["PREFECT_PASSWORD"]),
            timeout=60,
        )

    def read(self, kind, **body):
        return self.api.post(f"/{kind}/filter", json=body).raise_for_status().json()

    def deploy(self, nightly=NEVER, *options):
        self.project.run("akgp", "deploy", "--nightly", nightly, "--weekly", NEVER, *options)

    def start(self, flow, **parameters):
        deployment = self.api.get(f"/deployments/name/{flow}/workspace").raise_for_status().json()
        created = self.api.post(
            f"/deployments/{deployment['id']}/create_flow_run", json={"parameters": parameters}
        )
        return created.raise_for_status().json()["id"]

    def state(self, run):
        return self.api.get(f"/flow_runs/{run}").raise_for_status().json()["state"]

    def finish(self, run, expected="COMPLETED"):
        wait_for(lambda: self.state(run)["type"] in ("COMPLETED", "FAILED", "CRASHED"), "the flow run")
        assert self.state(run)["type"] == expected, self.compose.log("worker").read_text()
        return self.state(run)

    def subflows(self, run):
        return self.read("flow_runs", flow_runs={"parent_flow_run_id": {"any_": [run]}})

    def artifacts(self, run):
        found = self.read("artifacts", flow_runs={"id": {"any_": [run]}})
        return "".join(artifact["data"] for artifact in found if artifact["type"] == "markdown")

    def sql(self, query):
        with psycopg.connect(self.project.env["AKGP_DATABASE_URL"]) as connection:
            return connection.execute(query).fetchall()


@pytest.fixture(scope="module")
def team(reproduced, tmp_path_factory):
    project = reproduced.copy(tmp_path_factory.mktemp("team"))
    origin = project.share(project.folder / "remote")
    project.env = {"PREFECT_WORKER_QUERY_SECONDS": "1", "PREFECT_TASKS_DEFAULT_RETRY_DELAY_SECONDS": "0"}
    with running_postgres() as url:
        passwords = {name: secrets.token_hex(8) for name in (*SECRETS, "AKGP_SERVE_KEY")} | {
            SECRETS[0]: urlsplit(url).password
        }
        with Compose(project, {**passwords, "AKGP_DATA": "raw"}, urlsplit(url).port) as compose:
            with psycopg.connect(url, autocommit=True) as connection:
                connection.execute("CREATE DATABASE akgp")  # as the postgres image does for its user
                connection.execute(compose.file["configs"]["databases"]["content"])
            compose.wait_until_healthy("prefect", compose.up("prefect"))
            team = Team(compose, passwords, origin)
            team.worker = compose.up("worker")
            team.deploy()
            compose.wait_until_healthy("worker", team.worker)
            with team.api:
                yield team


def test_a_scheduled_nightly_trains_into_postgresql_and_the_next_trains_nothing(team, tmp_path):
    teammate = team.origin.clone(tmp_path)
    teammate.edit({"seeds": [0, 1]})
    teammate.commit("Add a seed")
    teammate.run("git", "push")

    team.deploy("* * * * * */5", "--promote")
    started = {"start_time": {"is_null_": False}, "deployment_id": {"is_null_": False}}
    first = wait_for(lambda: team.read("flow_runs", flow_runs=started), "the schedule")[0]
    team.deploy()
    for late in team.read("flow_runs", flow_runs={"state": {"name": {"any_": ["Scheduled", "Late"]}}}):
        team.api.delete(f"/flow_runs/{late['id']}")
    assert first["auto_scheduled"] and first["parameters"]["promote"]
    assert team.api.get("/deployments/name/nightly/workspace").json()["parameters"] == {"promote": False}
    team.finish(first["id"])
    assert team.sql("SELECT count(DISTINCT run_id), count(*) FROM predictions") == [
        (7, 7 * TEST)
    ]  # `lookup` has one seed
    assert len(team.subflows(first["id"])) == 1
    assert "full" in team.artifacts(first["id"])

    second = team.start("nightly")
    team.finish(second)
    assert team.subflows(second) == [] and len(team.project.runs()) == 7

    teammate.run("git", "pull")
    teammate.run("dvc", "pull")
    assert {row["seeds"] for row in teammate.leaderboard() if row["variant"] != "lookup"} == {2}
    seen = [team.read(kind) for kind in ("logs", "flow_runs", "deployments", "artifacts", "work_pools")]
    seen += [team.compose.log(name).read_text() for name in ("prefect", "worker")]
    assert not [password for password in team.passwords.values() if password in str(seen)]


@pytest.mark.exhaustive
def test_a_significant_drop_fails_the_nightly_and_bad_input_is_not_retried(team):
    facts = team.project.root / "raw/facts.csv"
    write_facts(facts, dict(list(DIETS.items())[:-TEST]))
    run = team.start("nightly")
    assert "dropped" in team.finish(run, "FAILED")["message"] and "drop" in team.artifacts(run)

    facts.write_text("head,relation,tail\n")
    run = team.start("nightly")
    assert "facts.csv" in team.finish(run, "FAILED")["message"]
    logs = team.read("logs", logs={"flow_run_id": {"any_": [run]}})
    assert [log["message"] for log in logs].count("Running stage 'inputs':") == 1

    write_facts(facts)
    team.finish(team.start("nightly"))


@pytest.mark.exhaustive
def test_overlapping_runs_queue_and_a_killed_worker_blocks_nothing(team):
    killed = team.start("evaluation", variants=["baseline"], seeds=[7], settings={"training.epochs": 10**6})
    wait_for(team.project.workspace.lock("flow-run").exists, "the first run's turn")
    queued = team.start("evaluation", variants=["baseline"], seeds=[8])
    wait_for(lambda: team.state(queued)["name"] == "Late", "the queue")
    assert team.state(queued)["type"] == "SCHEDULED"

    team.compose.kill(team.worker)
    team.worker = team.compose.up("worker")
    team.finish(queued)
    assert team.state(killed)["type"] == "CRASHED"
    assert team.sql("SELECT seed FROM runs WHERE seed IN (7, 8)") == [(8,)]


@pytest.mark.exhaustive
def test_the_weekly_ablation_reaches_a_second_clone(team, tmp_path):
    run = team.start("weekly")
    team.finish(run)
    assert any("+ knowledge retrieval" in team.artifacts(subflow["id"]) for subflow in team.subflows(run))
    teammate = team.origin.clone(tmp_path)
    teammate.run("dvc", "pull")
    assert {"retrieval", "shuffled-graph"} <= {row["variant"] for row in teammate.leaderboard()}


@pytest.mark.parametrize("name", ["app", "service"])
def test_the_app_and_the_service_start(team, name):
    process = team.compose.up(name)
    team.compose.wait_until_healthy(name, process)
    team.compose.kill(process)


@pytest.mark.skipif(not shutil.which("rclone"), reason="rclone is not installed")
def test_the_storage_takes_a_push_and_only_with_its_password(team, project):
    team.compose.wait_until_healthy("storage", team.compose.up("storage"))
    project.run("dvc", "remote", "add", "--default", "storage", "s3://akgp")
    project.env = {**team.project.env, "AWS_SECRET_ACCESS_KEY": "wrong"}
    project.run("dvc", "push", fails=True)
    project.env = team.project.env
    project.run("dvc", "push")
    for lost in (".dvc/cache", "outputs"):
        shutil.rmtree(project.root / lost)
    project.run("dvc", "pull")
    assert set(project.predictions()) == QUICK


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not installed")
def test_the_compose_file_is_valid_and_closed_by_default():
    def config(**variables):
        command = ["docker-compose", "--file", COMPOSE, "--env-file", COMPOSE.with_name("env.example")]
        environment = {"PATH": os.environ["PATH"], "AKGP_DATA": "./raw", **variables}
        arguments = ["--profile", "gpu", "--profile", "serve", "config", "--format", "json"]
        return subprocess.run([*command, *arguments], env=environment, capture_output=True, text=True)

    for unset in SECRETS:
        assert f"{unset} is missing" in config(**{name: "x" for name in SECRETS if name != unset}).stderr
    services = json.loads(config(**dict.fromkeys(SECRETS, "x")).stdout)["services"]
    assert set(services) == {"postgres", "storage", "prefect", "worker", "worker-gpu", "app", "service"}
    assert all("healthcheck" in service for service in services.values())
    assert [name for name, service in services.items() if "build" in service] == ["prefect"]
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", ())} == {
        "127.0.0.1"
    }
