"""A report's table on a page, with its intervals drawn beside the numbers."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime

from markupsafe import Markup

from akgp.app import url
from akgp.app.display import html, tag
from akgp.app.paging import Paging
from akgp.evaluation.statistics import Interval
from akgp.reports.table import Cell, Difference, Table, show
from akgp.store.result_tables import SHORT_ID

ROWS = 50  # on a page
_NARROW = 4  # columns; on a phone, a wider table shows each row as a block


def show_table(table: Table, plotted: Sequence[str] = (), title: bool = True, size: int = ROWS) -> None:
    """Draw the intervals of the columns named in `plotted`. Empty columns are left out."""
    paging = Paging(len(table.rows), size, "-".join(re.findall("[a-z]+", table.title.lower())[:3]))
    rows, header = table.rows[paging.shown], []
    body: list[list[Markup]] = [[] for _ in rows]
    for i, name in enumerate(table.columns):
        cells = [row[i] for row in rows]
        if not any(map(show, cells)):
            continue
        kind = "text" if any(isinstance(cell, str | datetime) for cell in cells) else "number"
        draw = _plotter(cells) if name in plotted else None
        header += [tag("th", name, kind=kind), tag("th") if draw else Markup()]
        for drawn, cell in zip(body, cells, strict=True):
            content = run_link(str(cell)) if name == "Run" and cell else _cell(cell)
            drawn.append(tag("td", content, kind=kind, data_column=name))
            drawn += [tag("td", draw(cell), kind="plot")] if draw else []
    grid = tag("table", tag("thead", tag("tr", *header)), tag("tbody", *(tag("tr", *row) for row in body)))
    html(
        tag("h3", table.title) if title else "",
        tag("div", grid, kind="grid wide" if sum(map(bool, header)) > _NARROW else "grid"),
        paging.links("rows") if paging.last > 1 else "",
        *(tag("p", note, kind="note") for note in table.notes),
    )


def split_interval(interval: Interval) -> tuple[str, str]:
    """The value, and its bounds in brackets. A difference within noise is grey, and says so."""
    value, _, bounds = show(interval).partition(" ")
    if isinstance(interval, Difference) and not interval.excludes_zero:
        return tag("span", value, kind="noise"), bounds + " " + tag("em", "within noise")
    return value, bounds


def _cell(cell: Cell) -> Markup | str:
    if not isinstance(cell, Interval):
        return cell if isinstance(cell, Markup) else show(cell)
    value, bounds = split_interval(cell)
    return tag("b", value) + " " + tag("small", bounds)


def run_link(run_id: str) -> Markup:
    return tag("a", run_id[:SHORT_ID], href=url.to("run", run=run_id), kind="id")


def _plotter(cells: Sequence[Cell]) -> Callable[[Cell], Markup]:
    """Scores share one scale, and differences another, around zero."""
    ends: dict[bool, list[float]] = {False: [], True: [0.0]}
    for cell in cells:
        if isinstance(cell, Interval):
            ends[isinstance(cell, Difference)] += cell
    scales = {
        signed: (min(values), max(values) - min(values) or 1) for signed, values in ends.items() if values
    }

    def draw(cell: Cell) -> Markup:
        if not isinstance(cell, Interval):
            return Markup()
        signed = isinstance(cell, Difference)
        start, span = scales[signed]
        value, low, high, zero = (f"{(point - start) / span:.1%}" for point in (*cell, 0))
        return tag(
            "div",
            tag("u", style=f"left:{zero}") if signed else "",
            tag("i", style=f"left:{low};width:calc({high} - {low})"),
            tag("b", style=f"left:{value}"),
            kind=f"interval {_tone(cell)}",
        )

    return draw


def _tone(interval: Interval) -> str:
    if not isinstance(interval, Difference):
        return "score"
    if not interval.excludes_zero:
        return "noise"
    return "gain" if interval.value > 0 else "loss"
