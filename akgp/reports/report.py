"""All the tables together: as Markdown, or as a folder with LaTeX, CSV and plots too."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Engine

from akgp.reports import board_tables
from akgp.reports.ablation import Ablation, ablations
from akgp.reports.leaderboard import Board, leaderboard
from akgp.reports.table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def markdown(engine: Engine, runs: Collection[str] | None = None) -> str:
    """Every table of the current boards, or of the runs with these ids."""
    return "\n\n".join(table.markdown() for table in named_tables(leaderboard(engine, runs=runs)).values())


def named_tables(boards: Sequence[Board]) -> dict[str, Table]:
    """Every table that has rows, under a name that is fit for a file."""
    found = {"table1": board_tables.comparison_table(boards)}
    for stem, board in _stems(boards).items():
        found[f"{stem}-leaderboard"] = board_tables.leaderboard_table(board)
        found.update(zip(_named_ablations(stem, board), board_tables.ablation_tables(board), strict=True))
        found[f"{stem}-graphs"] = board_tables.graph_table(board)
        found[f"{stem}-causes"] = board_tables.cause_table(board)
        found[f"{stem}-confidence"] = board_tables.reliability_table(board)
    found |= {f"{board.benchmark}-published": board_tables.published_table(board) for board in boards}
    return {name: table for name, table in found.items() if table.rows}


def write_report(boards: Sequence[Board], folder: Path) -> None:
    """Write `report.md`, and beside it each table as Markdown, LaTeX and CSV, and the plots."""
    folder.mkdir(parents=True, exist_ok=True)
    figures = dict(_figures(boards))
    sections = ["# AKGP report"]
    for name, table in named_tables(boards).items():
        for suffix, text in {
            "md": table.markdown() + "\n",
            "tex": table.latex() + "\n",
            "csv": table.csv(),
        }.items():
            (folder / f"{name}.{suffix}").write_text(text, encoding="utf-8", newline="")
        sections.append(table.markdown())
        if name in figures:
            figures[name].savefig(folder / f"{name}.png")
            sections.append(f"![A plot of the table above]({name}.png)")
    (folder / "report.md").write_text("\n\n".join(sections) + "\n", encoding="utf-8")


def _figures(boards: Sequence[Board]) -> Iterator[tuple[str, "Figure"]]:
    from akgp.reports import plots

    for stem, board in _stems(boards).items():
        yield f"{stem}-leaderboard", plots.leaderboard_plot(board)
        for name, ablation in _named_ablations(stem, board).items():
            yield name, plots.ablation_plot(board, ablation)
        if board_tables.causes_of(board):
            yield f"{stem}-causes", plots.cause_plot(board)
        if plots.with_confidence(board):
            yield f"{stem}-confidence", plots.coverage_plot(board)


def _stems(boards: Sequence[Board]) -> dict[str, Board]:
    stems = {}
    for board in boards:
        stem = file_name(board.dataset)
        stems[f"{stem}-{board.id[:8]}" if stem in stems else stem] = board
    return stems


def _named_ablations(stem: str, board: Board) -> dict[str, Ablation]:
    """A graph's first keeps the plain name. One with other settings adds the id of its `full` run."""
    named: dict[str, Ablation] = {}
    for ablation in ablations(board):
        name = file_name(f"{stem}-table2-{ablation.graph}")
        named[f"{name}-{ablation.steps[-1].system.runs[0].id[:8]}" if name in named else name] = ablation
    return named


def file_name(name: str) -> str:
    return re.sub(r"[^\w.@+-]", "_", name)
