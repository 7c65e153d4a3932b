"""One table, written for a terminal, Markdown, LaTeX or a spreadsheet. Users' text stays text in each."""

import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from tabulate import tabulate

from akgp.evaluation.statistics import Interval


class Difference(Interval):
    """An interval that is shown with signs."""


class Proportion(float):
    """A number from 0 to 1, which needs more decimals than a percentage."""

    @classmethod
    def of(cls, value: float | None) -> "Proportion | None":
        return None if value is None else cls(value)


Cell = str | int | float | Interval | datetime | None

_LATEX = {
    **{special: f"\\{special}" for special in "&%$#_{}"},
    **{special: f"{{{special}}}" for special in "[]*"},  # else the `\\` before them reads an option
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def show(cell: Cell) -> str:
    """A cell on one line, with no control characters."""
    if isinstance(cell, Interval):
        sign = "+" if isinstance(cell, Difference) else ""
        return "{:{form}} ({:{form}} to {:{form}})".format(*cell, form=f"{sign}z.1f")
    if isinstance(cell, float):
        return f"{cell:.3f}" if isinstance(cell, Proportion) else f"{cell:z.1f}"
    if isinstance(cell, datetime):
        return f"{cell.astimezone():%Y-%m-%d %H:%M}"
    return "" if cell is None else re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", str(cell))


def _doubt(cell: Cell) -> str:
    return "within noise: " if isinstance(cell, Difference) and not cell.excludes_zero else ""


def _in_csv(cell: Cell) -> Cell:
    if isinstance(cell, float):
        return round(cell, 4)
    return show(cell) if isinstance(cell, datetime) else cell


def escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|~$&#])", r"\\\1", text)


def _escape_latex(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()

    def text(self) -> str:
        (header, *body), numeric = self._grid(str)
        alignment = ["right" if right else "left" for right in numeric] if body else None
        lines = tabulate(body, header, colalign=alignment, disable_numparse=True).splitlines()
        return "\n".join([show(self.title), *lines, *map(show, self.notes)])

    def markdown(self) -> str:
        grid, numeric = self._grid(escape_markdown)
        grid.insert(1, ["--:" if right else "---" for right in numeric])
        title, *notes = (escape_markdown(show(text)) for text in (self.title, *self.notes))
        return "\n\n".join([f"### {title}", "\n".join(f"| {' | '.join(row)} |" for row in grid), *notes])

    def latex(self) -> str:
        """A `table` float. It needs the package booktabs."""
        grid, numeric = self._grid(_escape_latex)
        header, *body = (" & ".join(row) + r" \\" for row in grid)
        caption = _escape_latex(show(" ".join([f"{self.title}.", *self.notes])))
        alignment = "".join("r" if right else "l" for right in numeric)
        opening = [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{caption}}}",
            rf"\begin{{tabular}}{{{alignment}}}",
        ]
        closing = [r"\bottomrule", r"\end{tabular}", r"\end{table}"]
        return "\n".join([*opening, r"\toprule", header, r"\midrule", *body, *closing])

    def csv(self) -> str:
        """Numbers stay numbers: an interval takes three columns. The title, with its marks, is the first."""
        from akgp.tables import write_csv  # imports pyarrow

        header: list[str] = ["Table"]
        rows: list[list[Cell]] = [[self.title] for _ in self.rows]
        for i, name in enumerate(self.columns):
            width = 3 if any(isinstance(row[i], Interval) for row in self.rows) else 1
            header += [name, f"{name} low", f"{name} high"][:width]
            for row, cell in zip(rows, (source[i] for source in self.rows), strict=True):
                parts = cell if isinstance(cell, Interval) else (cell, None, None)[:width]
                row += map(_in_csv, parts)
        file = io.StringIO(newline="")
        write_csv(file, header, rows)
        return file.getvalue()

    def _grid(self, escape: Callable[[str], str]) -> tuple[list[list[str]], list[bool]]:
        """The header and rows as text, without empty columns, and whether each column holds numbers."""
        columns = [[row[i] for row in self.rows] for i in range(len(self.columns))]
        kept = [i for i, cells in enumerate(columns) if not cells or any(map(show, cells))]
        grid = [[escape(_doubt(row[i]) + show(row[i])) for i in kept] for row in (self.columns, *self.rows)]
        return grid, [not any(isinstance(cell, str | datetime) for cell in columns[i]) for i in kept]
