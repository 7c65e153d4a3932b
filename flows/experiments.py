"""The flows that train and score. They share one run store, so each makes only the runs that it lacks."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from prefect import flow
from pydantic import JsonValue

from akgp.errors import InputError
from akgp.flows.tasks import publish, reproduce, score, train_all
from akgp.flows.turns import turn
from akgp.reports.ablation import CONTROLS, REMOVALS, STEPS
from akgp.reports.board_tables import ablation_tables, comparison_table, graph_table, leaderboard_table
from akgp.reports.leaderboard import Board
from akgp.reports.table import Table
from akgp.workspace.layout import Workspace
from akgp.workspace.outputs import Outputs, mirror
from akgp.workspace.params import PARAMS, Params
from akgp.workspace.plan import plan
from akgp.workspace.stages.metrics import write_metrics

COMPARED = ("backbone", "prompted", "baseline", "lookup", "krisp", "gkn", "paper", "no-graph", "full")


@flow(persist_result=False)
def experiment(folder: Path) -> None:
    """The `experiment` stage of dvc.yaml: the runs that the params.yaml in `folder` names."""
    workspace, outputs = Workspace.find(), Outputs(folder)
    runs = train_all(plan(workspace, outputs), workspace)
    mirror(workspace.runs, set(runs), outputs.current("runs"))
    boards = score(runs, workspace)
    write_metrics(workspace, outputs, boards)
    publish("leaderboard", [leaderboard_table(board) for board in boards])


@flow(persist_result=False)
def evaluation(
    datasets: list[str] | None = None,
    variants: list[str] | None = None,
    graphs: list[str] | None = None,
    seeds: list[int] | None = None,
    settings: dict[str, JsonValue] | None = None,
) -> list[Table]:
    """Any runs. What is left out is as in params.yaml; `settings` is like {"training.epochs": 5}."""
    boards = _boards(datasets, variants, graphs, seeds, settings)
    return publish("evaluation", [leaderboard_table(board) for board in boards])


@flow(persist_result=False)
def comparison(datasets: list[str] | None = None, seeds: list[int] | None = None) -> list[Table]:
    """Table 1: `full` against the other methods."""
    boards = _boards(datasets, COMPARED, seeds=seeds)
    return publish("comparison", [comparison_table(boards), *map(leaderboard_table, boards)])


@flow(persist_result=False)
def ablation(datasets: list[str] | None = None, seeds: list[int] | None = None) -> list[Table]:
    """Table 2: each step's gain, `full` without each part, and the controls."""
    boards = _boards(datasets, [*(STEPS | REMOVALS), *CONTROLS], seeds=seeds)
    return publish("ablation", [table for board in boards for table in ablation_tables(board)])


@flow(persist_result=False)
def graphs(datasets: list[str] | None = None, seeds: list[int] | None = None) -> list[Table]:
    """Graph against graph: `full` and `no-graph` on every graph of params.yaml."""
    if len(Params.load(Workspace.find().root).graphs) < 2:
        raise InputError(f"Comparing graphs takes two. Add another under `graphs` in {PARAMS}.")
    boards = _boards(datasets, ["no-graph", "full"], seeds=seeds)
    return publish("graphs", [*map(leaderboard_table, boards), *map(graph_table, boards)])


def _boards(
    datasets: Sequence[str] | None,
    variants: Sequence[str] | None,
    graphs: Sequence[str] | None = None,
    seeds: Sequence[int] | None = None,
    settings: dict[str, JsonValue] | None = None,
) -> list[Board]:
    workspace = Workspace.find()
    chosen: dict[str, Any] = {
        key: list(values) for key, values in (("variants", variants), ("seeds", seeds)) if values
    }
    with turn(workspace):
        reproduce(workspace, "dataset", "snapshot")
        jobs = plan(
            workspace, Outputs(workspace.root), datasets or (), graphs or (), {**(settings or {}), **chosen}
        )
        return score(train_all(jobs, workspace), workspace)
