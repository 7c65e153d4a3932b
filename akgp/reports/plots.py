"""The report's plots. They use no pyplot state, so any thread may draw them."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from akgp.evaluation.reliability import AT_COVERAGE, CALIBRATION_ERROR, COVERAGES
from akgp.evaluation.statistics import Interval
from akgp.reports.ablation import Ablation
from akgp.reports.board_tables import causes_of, diagnosed
from akgp.reports.leaderboard import Board
from akgp.reports.systems import ScoredSystem
from akgp.reports.table import show

_STRONG, _FAINT = "#1f5fa8", "#8a949e"


def leaderboard_plot(board: Board) -> Figure:
    systems = board.current
    figure, axes = _rows(
        board.title,
        [s.label + " (no result)" * (not s.is_result) for s in systems],
        "Score, with its 95% interval",
    )
    _intervals(axes, [s.score for s in systems], [s.variant == "full" for s in systems])
    return figure


def ablation_plot(board: Board, ablation: Ablation) -> Figure:
    gains = {step.label: step.gain for step in ablation.steps if step.gain}
    gains |= {
        f"full over {gain.control.variant}": gain.difference
        for gain in (*ablation.removals, *ablation.controls)
    }
    title = f"{board.title}, graph {ablation.graph}"
    figure, axes = _rows(title, list(gains), "Gain in points, with its paired 95% interval")
    axes.axvline(0, color="black", linewidth=0.8)
    _intervals(axes, list(gains.values()), [gain.excludes_zero for gain in gains.values()])
    return figure


def cause_plot(board: Board) -> Figure:
    systems = diagnosed(board)
    figure, axes = _rows(board.title, [system.label for system in systems], "Wrong answers, % of examples")
    left = np.zeros(len(systems))
    for cause in causes_of(board):
        shares = [system.share(cause) for system in systems]
        axes.barh(range(len(systems)), shares, left=left, height=0.6, label=cause)
        left += shares
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def with_confidence(board: Board) -> list[ScoredSystem]:
    return [system for system in board.current if system.reliability(CALIBRATION_ERROR) is not None]


def coverage_plot(board: Board) -> Figure:
    figure = Figure(figsize=(7.5, 4), dpi=150, layout="constrained")
    figure.suptitle(show(board.title), parse_math=False, wrap=False)
    axes = figure.add_subplot(xlabel="Answers kept, the most confident first (%)", ylabel="Score on those")
    for system in with_confidence(board):
        scores = [system.reliability(f"{AT_COVERAGE}/{coverage}") for coverage in COVERAGES]
        axes.plot(
            [*COVERAGES, 100], np.array([*scores, system.score.value], float), "o-", label=show(system.label)
        )
    for text in figure.legend(loc="outside right center", frameon=False).get_texts():
        text.set_parse_math(False)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def _rows(title: str, labels: Sequence[str], measure: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(7.5, 1.6 + 0.32 * len(labels)), dpi=150, layout="constrained")
    figure.suptitle(show(title), parse_math=False, wrap=False)
    axes = figure.add_subplot(xlabel=measure, ylim=(len(labels) - 0.4, -0.6), axisbelow=True)
    axes.set_yticks(range(len(labels)), [show(label) for label in labels], parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="x", color="#e3e6e9")
    return figure, axes


def _intervals(axes: Axes, intervals: Sequence[Interval], strong: Sequence[bool]) -> None:
    values, lows, highs = zip(*intervals, strict=True)
    colours = [_STRONG if is_strong else _FAINT for is_strong in strong]
    axes.hlines(range(len(values)), lows, highs, colors=colours, linewidth=2)
    axes.scatter(values, range(len(values)), c=colours, zorder=3)
