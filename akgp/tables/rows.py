"""A table and its rows, whatever file they came from. Every cell is text: `NA`, `007`."""

import ast
import base64
import json
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from akgp.errors import InputError
from akgp.tables.files import JSON

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ESCAPE = re.compile(r"""\\([\\'"])""")
_PRINTED_LIST = re.compile(rf"\[((?:{_QUOTED}),?\s*)+\]")  # how pandas saves a list in CSV


class Row(NamedTuple):
    number: int  # as a spreadsheet or an editor shows it
    cells: dict[str, str]  # by column; stripped text, a list or an object as JSON, and bytes as base64

    def get(self, column: str | None) -> str:
        """A cell's text, which is empty where the row or the table lacks the column.

        A column may be a path into the JSON that a cell holds: `result.text`, `turns.0.text`.
        `votes.answer` is the list of the `answer` of each of the `votes`.
        """
        if not column or column in self.cells or "." not in column:
            return self.cells.get(column or "", "")
        top, *steps = column.split(".")
        return cell_text(_descend(self.cells.get(top), steps))

    def get_list(self, column: str | None, separator: str | None = None) -> list[str]:
        """The items of a cell that holds a list, or that `separator` divides. Else the cell alone."""
        text = self.get(column)
        if isinstance(items := decoded(text), list):
            return [cell_text(item) for item in items]
        if isinstance(items, dict):
            return [text]
        if _PRINTED_LIST.fullmatch(text):
            return [_ESCAPE.sub(r"\1", item[1:-1]).strip() for item in re.findall(_QUOTED, text)]
        return [item.strip() for item in text.split(separator)] if separator else [text]


@dataclass(frozen=True)
class Table:
    """Rows are read as they are iterated, once. Blank rows are left out."""

    path: Path
    headings: Mapping[str, str]  # each column's name, and how the file spells it
    rows: Iterator[Row]
    sample: Sequence[Row]  # the first rows, which can be looked at without using them up
    left_out: list[str]  # what the file holds besides; it is complete once the rows have been read
    sheet: str = ""  # its name, where the file holds several tables

    @property
    def columns(self) -> tuple[str, ...]:
        """Lower-case, with `_` between words."""
        return tuple(self.headings)

    def find(self, *names: str) -> str | None:
        """The first of `names` that is a column, or a path into one, however its words are joined."""
        for name in map(column_name, names):
            if name in self.headings:
                return name
            if alike := [column for column in self.headings if loose_name(column) == loose_name(name)]:
                return alike[0]
            if "." in name and any(row.get(name) for row in self.sample):
                return name
        return None

    def require(self, *names: str) -> str:
        if column := self.find(*names):
            return column
        raise InputError(
            f"{self.path} has no column named {' or '.join(names)}. Its header holds: "
            f"{', '.join(self.columns)[:200]}. Name a column {names[0]}."
        )

    def spelt(self, column: str) -> str:
        """A column, or a path into one, under the file's own heading."""
        top, dot, rest = column.partition(".")
        return self.headings.get(column) or f"{self.headings.get(top, top)}{dot}{rest}"

    def leave_out(self, columns: Sequence[str]) -> None:
        if columns:
            self.left_out.append(
                f"the column{'s' * (len(columns) > 1)} {', '.join(map(self.spelt, columns))}"
            )

    def cells_of(self, column: str | None) -> list[str]:
        """The filled ones among a column's cells in the sample."""
        return [cell for row in self.sample if (cell := row.get(column))]

    @property
    def all_paths(self) -> list[str]:
        return [path for column in self.columns for path in self.paths(column)]

    def paths(self, column: str) -> list[str]:
        """The paths to the text inside a column of objects, as its first cell shows them. Else the column."""
        cell = next(filter(None, (row.get(column) for row in self.sample)), "")
        return list(_paths(cell, column)) or [column]


@lru_cache(maxsize=4096)
def column_name(name: str) -> str:
    return "_".join(unicodedata.normalize("NFKC", name).lower().replace("-", " ").split())


def loose_name(name: str) -> str:
    """The same for `questionId`, `Question ID` and `question_id`."""
    return column_name(name).replace("_", "")


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list):
        return json.dumps([cell_text(item) for item in value], ensure_ascii=False)
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, default=cell_text)
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, float):  # how data frames and spreadsheets hold whole numbers too
        return "" if math.isnan(value) else repr(value).removesuffix(".0")
    if isinstance(value, datetime) and value.time() == time():  # how they hold a day
        return str(value.date())
    return "" if value is None else str(value)


def decoded(value: object) -> object:
    """The list or object that a cell holds as JSON, or as Python prints it. Anything else stays as it is."""
    if isinstance(value, str) and value.startswith(("{'", "[{'", "[('")):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError):
            return JSON.decode(json.dumps(ast.literal_eval(value)))
    if isinstance(value, str) and value.startswith(("[", "{")):
        with suppress(json.JSONDecodeError, RecursionError):
            return JSON.decode(value)
    return value


def _descend(value: object, steps: Sequence[str]) -> object:
    if not steps:
        return value
    value, step = decoded(value), steps[0]
    if isinstance(value, dict):
        found = next((item for key, item in value.items() if loose_name(key) == loose_name(step)), None)
        return _descend(found, steps[1:])
    if isinstance(value, list) and step.isdecimal():
        return _descend(value[int(step)], steps[1:]) if int(step) < len(value) else None
    if isinstance(value, list):
        return [found for item in value if (found := _descend(item, steps)) is not None] or None
    return None


def _paths(value: object, path: str) -> Iterator[str]:
    value = decoded(value)
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _paths(item, f"{path}.{column_name(key)}")
    elif isinstance(value, list) and value and isinstance(decoded(value[0]), dict):
        yield from _paths(value[0], path)
    else:
        yield path
