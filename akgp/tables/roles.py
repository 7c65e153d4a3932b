"""Decides what each column of a table holds, for questions, graphs and predictions alike.

In order of rank: what the user says, a known layout, a column that has the role's own name, and the only
column that has one of its other names. Anything less certain is refused, with the option that settles it.
"""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from akgp.columns import Columns, for_file
from akgp.errors import InputError
from akgp.tables.account import Account
from akgp.tables.reading import is_all_sampled, read_tables
from akgp.tables.rows import Row, Table, column_name


@dataclass(frozen=True)
class Role:
    """Something that a column can hold."""

    name: str
    other_names: tuple[str, ...] = ()  # of columns that are taken for it unasked
    required: bool = False
    several: bool = False  # it may take many columns, and takes `answer1`, `answer2` unasked
    shared: bool = False  # another file of the same command may have it, so advice names the file
    last_names: tuple[str, ...] = ()  # vaguer ones, which count only where no column has another of its names


@dataclass(frozen=True)
class Layout:
    """The columns that a known tool writes. A table that has them all, and the `signs`, is in the layout."""

    name: str
    columns: Mapping[str, str]  # by role; an empty one says that no column holds the role
    signs: tuple[str, ...] = ()

    def fits(self, table: Table) -> bool:
        return all(table.find(column) for column in (*self.signs, *self.columns.values()) if column)


SHEET = Role("sheet", shared=True)  # given like a column, it chooses among a file's tables


@dataclass(frozen=True)
class MappedTable:
    table: Table
    columns: Mapping[str, tuple[str, ...]]  # by role; a role that no column holds is absent
    layout: str = ""
    stated: frozenset[str] = field(default_factory=frozenset)  # the roles that the user settled

    def column(self, role: str) -> str | None:
        return self.columns[role][0] if role in self.columns else None

    def get(self, row: Row, role: str) -> str:
        return row.get(self.column(role))

    def get_list(self, row: Row, role: str, separator: str | None = None) -> list[str]:
        """The non-empty items of all the role's columns."""
        cells = (row.get_list(column, separator) for column in self.columns.get(role, ()))
        return [item for items in cells for item in items if item]

    @property
    def unused(self) -> list[str]:
        """The columns that hold no role, whole or in part."""
        used = {column for columns in self.columns.values() for column in columns}
        used |= {column.partition(".")[0] for column in used if column not in self.table.headings}
        return [column for column in self.table.columns if column not in used]

    def account(
        self,
        summary: str,
        examples: Sequence[str] = (),
        left_out: Sequence[str] = (),
        notes: Sequence[str] = (),
        used: Sequence[str] = (),
    ) -> Account:
        """Call it after the rows are read. `used` are columns that were read although they hold no role."""
        table = replace(self.table, left_out=list(self.table.left_out))
        table.leave_out([column for column in self.unused if column not in used])
        roles = {role: tuple(map(table.spelt, columns)) for role, columns in self.columns.items()}
        return Account(
            str(table.path), summary, self.layout, roles, examples, [*table.left_out, *left_out], notes
        )


def read_mapped(
    path: Path,
    roles: Sequence[Role],
    given: Columns = (),
    layouts: Sequence[Layout] = (),
    other_names: Sequence[str] = (),
    complete: Callable[[MappedTable], MappedTable] = lambda mapped: mapped,
) -> MappedTable:
    """Read a file and map its columns. Of several sheets, take the only one that has the required roles.

    `complete` may give further roles by content, or refuse a sheet. `other_names` are those that it seeks.
    """
    given = for_file(given, path)
    known = [
        *other_names,
        *(name for role in roles for name in (role.name, *role.other_names, *role.last_names)),
        *(column for layout in layouts for column in layout.columns.values() if column),
        *(column for _, column in given if column),
    ]
    tables = read_tables(path, known=known)
    sheet = dict(given).get(SHEET.name)
    mapped, faults = [], []
    for table in sorted(tables, key=lambda table: -len(table.columns)):
        if sheet is None or column_name(sheet) == column_name(table.sheet):
            try:
                mapped.append(complete(map_columns(table, roles, given, layouts)))
            except InputError as error:
                faults.append(error)
    if faults and not mapped:
        raise faults[0]
    if len(mapped) != 1:
        names = [each.table.sheet for each in mapped] or [table.sheet for table in tables]
        raise InputError(
            f"{path} holds the tables {', '.join(names)[:200]}. Say which to read: "
            f"{advice(path, SHEET, names[0])}"
        )
    chosen = mapped[0].table
    chosen.left_out.extend(f"the sheet {table.sheet}" for table in tables if table is not chosen)
    return mapped[0]


def map_columns(
    table: Table, roles: Sequence[Role], given: Columns = (), layouts: Sequence[Layout] = ()
) -> MappedTable:
    """The first layout that fits is used. No column is taken for two roles unless the user says so."""
    columns = _stated(table, roles, for_file(given, table.path))
    stated = frozenset(columns)
    layout = next((layout for layout in layouts if layout.fits(table)), Layout("", {}))
    for name, column in layout.columns.items():
        found = table.find(column) if column else None
        if not any(found in columns[role] for role in stated):
            columns.setdefault(name, (found,) if found else ())
    for by_own_name in (True, False):
        for role in roles:
            taken = {column for chosen in columns.values() for column in chosen}
            if role.name not in columns and (named := _named(table, role, taken, by_own_name)):
                columns[role.name] = named
    held = {role.name: columns[role.name] for role in roles if columns.get(role.name)}
    mapped = MappedTable(table, held, layout.name, stated)
    for role in roles:
        if role.required and role.name not in held:
            raise missing_role(mapped, role)
    return mapped


def advice(path: Path, role: Role, column: str) -> str:
    """The end of a message: the option that gives a column its role."""
    key = f"{path.name}:{role.name}" if role.shared else role.name
    return f"pass --column {shlex.quote(f'{key}={column}')}, or add that under `columns` in params.yaml."


def missing_role(mapped: MappedTable, role: Role) -> InputError:
    table = mapped.table
    return InputError(
        f"{table.path} has no column named {role.name}. It has: {', '.join(table.all_paths)[:300]}. "
        f"Say which holds the {role.name}: {advice(table.path, role, 'COLUMN')}"
    )


def _stated(table: Table, roles: Sequence[Role], given: Columns) -> dict[str, tuple[str, ...]]:
    by_name = {name: role for role in roles for name in role.other_names} | {r.name: r for r in roles}
    columns: dict[str, tuple[str, ...]] = {}
    for name, column in given:
        if name == SHEET.name:
            continue
        role = by_name.get(column_name(name))
        if role is None:
            choices = ", ".join(role.name for role in roles)
            raise InputError(f"No column of {table.path} can have the role {name!r}. Choose from: {choices}.")
        found = table.find(column) if column else None
        if column and not found:
            paths = ", ".join(table.all_paths)
            raise InputError(f"{table.path} has no column {column!r} for {name}. Choose from: {paths[:300]}.")
        columns[role.name] = tuple(dict.fromkeys(filter(None, (*columns.get(role.name, ()), found))))
        if len(columns[role.name]) > 1 and not role.several:
            raise InputError(f"Several columns of {table.path} are given for {role.name}. Give one.")
    return columns


def _named(table: Table, role: Role, taken: set[str], by_own_name: bool) -> tuple[str, ...]:
    if by_own_name:
        numbered = re.compile(rf"{re.escape(role.name.removesuffix('s'))}s?(_?\d+)?")
        own = filter(numbered.fullmatch, table.columns) if role.several else [table.find(role.name)]
        return tuple(column for column in own if column and column not in taken)
    names = role.other_names if table.find(*role.other_names) else role.last_names
    found = dict.fromkeys(map(table.find, names))
    candidates = tuple(column for column in found if column and column not in taken)
    # Columns that say the same in every row leave nothing to choose.
    differ = len(candidates) > 1 and any(len({*map(row.get, candidates)}) > 1 for row in table.sample)
    if differ or (len(candidates) > 1 and not is_all_sampled(table)):
        raise InputError(
            f"In {table.path}, the {role.name} may be in {' or in '.join(candidates)}. "
            f"Say which: {advice(table.path, role, candidates[0])}"
        )
    return candidates[:1]
