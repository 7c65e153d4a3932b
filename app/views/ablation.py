"""What each step of the method gains, what it costs, and the controls."""

import streamlit as st

from akgp.app.choose import choose_board, require_boards
from akgp.app.display import exports, heading, html, notice, tag
from akgp.app.grid import show_table
from akgp.reports.ablation import STEPS, Ablation, ablations
from akgp.reports.board_tables import PAIRED, ablation_tables, cause_table, remarks
from akgp.reports.systems import Gain
from akgp.reports.table import Difference, Table
from akgp.systems.variants import VARIANTS


def show() -> None:
    heading("Ablation", "What each step of the method adds, and what each control takes away.")
    board = choose_board(require_boards(earlier=True))
    found = ablations(board)
    if not any(len(ablation.steps) == len(STEPS) and ablation.controls for ablation in found):
        notice("For every step and control, run `akgp experiment ablation`.")
    for i, (ablation, table) in enumerate(zip(found, ablation_tables(board), strict=True)):
        with st.container(border=True):
            with st.container(horizontal=True, vertical_alignment="center"):
                html(tag("h2", f"With the graph {ablation.graph}"))
                exports(table, f"table2-{board.dataset}-{ablation.graph}", key=str(i))
            if len(ablation.steps) > 1:
                show_table(_steps(ablation), plotted=["Gain of the step"])
            for title, gains, note in (
                (
                    "One part removed",
                    ablation.removals,
                    "Each is retrained. The gain is what that part earns.",
                ),
                (
                    "Controls",
                    ablation.controls,
                    "Each is retrained. The gain over no-graph is the graph's worth.",
                ),
            ):
                if gains:
                    show_table(_against_full(title, gains, note), plotted=["Gain of full"])
    if (causes := cause_table(board)).rows:
        with st.container(border=True):
            show_table(causes)


def _steps(ablation: Ablation) -> Table:
    systems = [step.system for step in ablation.steps]
    rows = [
        (
            step.label,
            step.system.score,
            step.gain and Difference(*step.gain),
            step.system.seconds,
            step.gain and step.system.seconds - before.seconds,
            step.system.seeds,
            remarks(step.system),
        )
        for step, before in zip(ablation.steps, [systems[0], *systems], strict=False)
    ]
    columns = ("Step", "Score", "Gain of the step", "Seconds", "Seconds added", "Seeds", "Notes")
    return Table("Steps", columns, rows, [f"{PAIRED} Seconds are for one run, without the frozen models."])


def _against_full(title: str, gains: list[Gain], note: str) -> Table:
    rows = [
        (
            gain.control.variant,
            VARIANTS[gain.control.variant].summary.replace("`", ""),
            gain.control.score,
            Difference(*gain.difference),
            gain.control.seconds,
            remarks(gain.control),
        )
        for gain in gains
    ]
    columns = ("Variant", "Meaning", "Score", "Gain of full", "Seconds", "Notes")
    return Table(title, columns, rows, [note])
