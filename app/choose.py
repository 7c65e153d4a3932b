"""Choosing a board and its runs. The choice is in the URL, where a run may be the start of its id."""

from collections.abc import Collection, Iterable, Sequence
from typing import NoReturn

import streamlit as st

from akgp.app import resources, url
from akgp.app.display import notice
from akgp.reports.leaderboard import Board
from akgp.reports.run_names import distinctions, run_names
from akgp.reports.systems import ScoredSystem, differences_between
from akgp.reports.table import show
from akgp.store.queries import NO_RUNS, NO_SCORES
from akgp.store.result_tables import RunRow

_OF_A_BOARD = ("run", "other", "example", "cause", "category", "column", "value", "by")


def require_boards(earlier: bool = False) -> list[Board]:
    """The boards, or else the page ends by saying how to get some."""
    boards = resources.boards(earlier)
    if not boards:
        stop_without_boards()
    return boards


def stop_without_boards() -> NoReturn:
    notice(NO_SCORES if resources.runs() else NO_RUNS)
    st.stop()


def choose_board(boards: Sequence[Board]) -> Board:
    """The board that the URL names, or else the one that holds its run."""
    holding = [board.id for board in boards if linked_run(runs_of(board))]
    named, first = url.get("board"), min(boards, key=lambda board: board.earlier)
    chosen = holding[0] if holding and named not in holding else named or first.id
    url.dropdown("Benchmark", "board", {b.id: b.title for b in boards}, chosen, clears=_OF_A_BOARD)
    return next(board for board in boards if board.id == chosen)


def runs_of(board: Board) -> list[RunRow]:
    """Those of `full` first, and then by score."""
    systems = sorted(board.systems, key=lambda system: (system.earlier, system.variant != "full"))
    return [run for system in systems for run in system.runs]


def run_titles(runs: Sequence[RunRow]) -> dict[str, str]:
    """What a list calls each run, by id. One that is not its variant's last used says when it was made."""
    names, differences, titles = run_names(runs), distinctions(runs), {}
    for run in runs:
        title = names[run.id]
        if run.short_id not in title:
            made = f", made {show(run.created)}" if differences[run.id] else ""
            title = f"{title}{made} ({run.short_id})"
        titles[run.id] = f"{run.score:.1f} · {title}" if run.scored else title
    return titles


def linked_run(runs: Iterable[RunRow], name: str = "run") -> RunRow | None:
    """The one run whose id starts as the URL's parameter `name` does."""
    start = url.get(name)
    found = [run for run in runs if start and run.id.startswith(start)]
    return found[0] if len(found) == 1 else None


def choose_run(
    runs: Sequence[RunRow],
    label: str = "Run",
    name: str = "run",
    default: RunRow | None = None,
    clears: Collection[str] = (),
) -> RunRow:
    options, by_value = run_options(runs, name)
    return by_value[url.select(label, name, options, (default or runs[0]).id, clears=clears)]


def run_options(runs: Sequence[RunRow], name: str) -> tuple[dict[str, str], dict[str, RunRow]]:
    """The titles and the runs, by what the parameter `name` holds for each."""
    linked, titles = linked_run(runs, name), run_titles(runs)
    by_value = {(url.get(name) if run is linked else None) or run.id: run for run in runs}
    return {value: titles[run.id] for value, run in by_value.items()}, by_value


def rival_of(run: RunRow, runs: Sequence[RunRow]) -> RunRow:
    """The run that tells the most when set beside this one: its control, made alike."""
    preferred = [ScoredSystem((run,)).control_variant, "no-graph", "baseline"]
    return min(
        runs,
        key=lambda rival: (
            rival.system == run.system,
            [*preferred, rival.variant].index(rival.variant),
            rival.graph != run.graph,
            len(differences_between(run, rival)),
            rival.seed != run.seed,
        ),
    )
