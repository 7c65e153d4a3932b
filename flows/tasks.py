"""The coarse steps that every flow is made of. Results go to the run store and SQL, never to Prefect."""

import os
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from prefect import Task, get_run_logger
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.states import State

from akgp.errors import UnavailableError
from akgp.full_disk import full_disk_explained
from akgp.reports.leaderboard import Board, leaderboard
from akgp.reports.table import Table
from akgp.runs.run import Run, RunStore
from akgp.store.ingest import sync
from akgp.workspace.layout import Workspace
from akgp.workspace.plan import Job, is_stored
from akgp.workspace.tools import repro

P = ParamSpec("P")
R = TypeVar("R")

RETRIES = 2


def _is_passing(_task: Any, _run: Any, state: State) -> bool:
    return isinstance(state.data, UnavailableError)


def step(function: Callable[P, R]) -> Task[P, R]:
    """A task that is tried again after a passing fault, and not after bad input or a bug."""

    @wraps(function)
    def explained(*args: P.args, **kwargs: P.kwargs) -> R:
        with full_disk_explained():
            return function(*args, **kwargs)

    return Task(
        explained,
        name=function.__name__.replace("_", "-"),
        retries=RETRIES,
        retry_condition_fn=_is_passing,
        cache_policy=NO_CACHE,
        persist_result=False,
    )


def say(message: str) -> None:
    print(message, flush=True)
    get_run_logger().info(message)


@step
def reproduce(workspace: Workspace, *stages: str) -> None:
    repro(workspace.root, *stages, show=get_run_logger().info)


@step
def identify(jobs: Sequence[Job]) -> list[str]:
    """A run's id names its models' revisions, so this is the step that downloads them."""
    return [job.run_id() for job in jobs]


@step
def train(job: Job, workspace: Workspace) -> str:
    return job.execute(RunStore(workspace.runs)).record.id


def unstored(workspace: Workspace, runs: Sequence[str]) -> list[int]:
    """The places of the runs that are still to be made."""
    missing = [place for place, run in enumerate(runs) if not is_stored(workspace, run)]
    say(f"{len(runs) - len(missing)} of {len(runs)} runs are stored already.")
    return missing


def train_all(jobs: Sequence[Job], workspace: Workspace) -> list[str]:
    """Make whichever runs the store lacks, here or on the Ray cluster, and return the ids of all."""
    if address := os.environ.get("AKGP_RAY_ADDRESS"):
        from akgp.flows.cluster import train_on_cluster

        return train_on_cluster(jobs, workspace, address)
    ids = identify(jobs)
    missing = [jobs[place] for place in unstored(workspace, ids)]
    for number, job in enumerate(missing, start=1):
        say(f"[{number}/{len(missing)}] {job}")
        run = train.with_options(task_run_name=str(job))(job, workspace)
        if usage := Run(workspace.runs / run).record.usage:
            say(f"The endpoint gave {usage}.")
    return ids


@step
def score(runs: Sequence[str], workspace: Workspace) -> list[Board]:
    return leaderboard(sync(workspace), runs=runs)


def publish(key: str, tables: Sequence[Table]) -> list[Table]:
    """Show the tables as a Prefect artifact, and return them."""
    shown = [table for table in tables if table.rows]
    create_markdown_artifact("\n\n".join(table.markdown() for table in shown), key=key)
    return shown
