"""One run: how it went, what made it, and whether it is in service."""

import shlex

import streamlit as st
import yaml

from akgp.app import resources, url
from akgp.app.access import Visitor
from akgp.app.charts import training_charts
from akgp.app.choose import choose_board, choose_run, linked_run, runs_of, stop_without_boards
from akgp.app.display import fields, heading, html, notice, tag
from akgp.app.service_panel import show_service
from akgp.app.views.run_scores import show_figures, show_scores
from akgp.reports.leaderboard import Board
from akgp.reports.table import show as shown
from akgp.runs.run import RunStore
from akgp.serving.candidates import why_not_askable
from akgp.store.queries import NO_SCORES, run_details
from akgp.store.result_tables import RunRow


def show(visitor: Visitor) -> None:
    heading("Run")
    if started := len(list(RunStore(resources.workspace().runs).scratch("").glob("*/"))):
        notice(f"Unfinished runs: {started}. One that was stopped is resumed by the command that started it.")
    run, board = _choose()
    show_figures(run)
    show_service(run, visitor)
    if board:
        show_scores(run)
    else:
        notice(NO_SCORES)
    training_charts(run_details(resources.engine(), run.id).curve)
    left, right = st.columns(2, gap="large")
    with left:
        html(tag("h3", "Lineage"), fields(_lineage(run, board)))
    with right:
        if run.imported:
            notice("These predictions were imported, so AKGP does not know how they were made.")
        else:
            html(
                tag("h3", "Reproduce it"),
                tag("pre", shlex.join(["akgp", "reproduce", run.id]), kind="command"),
            )
            html(tag("h3", "Settings"), tag("pre", yaml.safe_dump(run.settings, sort_keys=False)))


def _choose() -> tuple[RunRow, Board | None]:
    """Runs that had no questions to answer are on no board."""
    boards = resources.boards(earlier=True)
    if not boards or (url.get("run") and not any(linked_run(runs_of(board)) for board in boards)):
        unscored = [run for run in resources.runs() if not run.scored]
        if linked_run(unscored) or (unscored and not boards):
            return choose_run(sorted(unscored, key=lambda run: run.variant != "full")), None
    if not boards:
        stop_without_boards()
    with st.container(horizontal=True):
        board = choose_board(boards)
        return choose_run(runs_of(board)), board


def _state(run: RunRow, board: Board | None) -> str:
    if run.imported:
        return "imported"
    if run.id in resources.named_runs():
        return "finished, and named by params.yaml"
    systems = board.systems if board else []
    differences = next(
        (system.differences for system in systems if any(r.id == run.id for r in system.runs)), ()
    )
    return "finished, and not named by params.yaml" + (
        f": it has {', '.join(differences)}" if differences else ""
    )


def _lineage(run: RunRow, board: Board | None) -> list[tuple[str, str]]:
    snapshot = tag(
        "a", f"{run.snapshot} ({run.graph})", href=url.to("knowledge", snapshot=run.snapshot, run=run.id)
    )
    can_answer = not why_not_askable(resources.workspace(), run.id)
    lineage = [
        ("State", _state(run, board)),
        ("Id", run.id + (" " + tag("a", "Ask it", href=url.to("ask", run=run.id)) if can_answer else "")),
        ("Made", shown(run.created)),
        ("Dataset", f"{run.dataset_id} ({board.name})" if board else ""),
        ("Snapshot", snapshot if run.snapshot else ""),
        ("Code", run.code),
        ("Models", "\n".join(run.models)),
        ("Endpoint", run.usage),
        ("Device", run.device),
        ("Scorer", board.scorer if board else ""),
    ]
    return [(name, value) for name, value in lineage if value]
