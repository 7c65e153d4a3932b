"""A table with a row for each entity: who it is, its pictures, and a relation for every other column.

With only ids and names it is a table of labels, and with only subjects and texts it is a table of passages.
"""

import html
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property

from akgp.errors import InputError
from akgp.knowledge.fact import IS_A
from akgp.knowledge.readers.entity_columns import ID_NAMES, NAME_NAMES
from akgp.knowledge.readers.graph_roles import ENTITY_ROLES, IGNORE, LINK
from akgp.knowledge.readers.key_columns import shape_of
from akgp.knowledge.readers.linked_data import is_address, short_id
from akgp.knowledge.readers.nested import NO_VALUE, value_of
from akgp.knowledge.readers.passages import passage_statements, subject_of
from akgp.knowledge.readers.picture_cells import is_picture_path, locate_picture, picture_statements
from akgp.knowledge.source_file import SourceFile
from akgp.knowledge.spelling import ID_HEADING, POINTS_TO_AN_ENTITY, relation_words
from akgp.knowledge.statements import ALIAS, CATALOGUED, ENTITY_LABEL, RELATION_LABEL, Statement, marked
from akgp.tables import MappedTable, Row

SEPARATOR = "|"
LIST_LENGTH = 600  # characters

_NOT_IN_RELATIONS = re.compile(r"(?<=[a-z])Label$|(?<=[a-zA-Z]{2})\.(?=[a-zA-Z]{2})")
_HTML_TAG = re.compile(r"</?(p|div|span|br|ul|ol|li|b|i|em|strong|a|h\d|meta|img|table|tr|td)(\s[^<>]*)?/?>")
_BETWEEN_IDS = re.compile(r"\s*;\s*|,\s+|(?<=\w),(?=[^\W\d])")
_WORDS = re.compile(r"(?=.*[a-z])[^\W\d]+([ -][^\W\d]+)*")
_LABELS_OF = {ENTITY_LABEL: "entit|node|qid", RELATION_LABEL: "relation|propert|predicate|pid"}


class EntityTable:
    """Its columns are settled, and entered in the file's account, before any row is read."""

    def __init__(self, file: SourceFile, mapped: MappedTable) -> None:
        self._file, self._mapped, self._table = file, mapped, mapped.table
        self._labels = _label_columns(mapped)
        self._names: dict[str, tuple[str, int]] = {}  # the first name and row of each id
        roles = mapped.columns.keys()
        self._is_catalogue = bool(
            self._relations() or roles & {"aliases", "type"} or roles >= {"id", "name", "pictures"}
        )
        self._enter_columns()

    def statements(self) -> Iterator[Statement]:
        kinds = self._label_kinds()
        for row in self._table.rows:
            id = short_id(self._mapped.get(row, "id"))
            name_column = next(filter(row.get, self._mapped.columns.get("name", ())), None)
            name = _without_html(row.get(name_column))
            if self._is_catalogue:
                entity = self._listed(row, id, name)
                yield entity, CATALOGUED, "", row.number
                # An id in words is a name, unless an earlier row of that id has a better one.
                if id and (name or (_WORDS.fullmatch(id) and not self._names[id][0])):
                    yield entity, ENTITY_LABEL, name or id, row.number
            elif id and name:
                entity = marked(id)
                yield from (
                    (entity if kind == ENTITY_LABEL else id, kind, name, row.number) for kind in kinds
                )
            else:
                entity = id or name
            if self._is_catalogue or ENTITY_LABEL in kinds or not name:
                yield from self._about(row, entity, name_column)

    def _enter_columns(self) -> None:
        file, roles = self._file, self._mapped.columns
        lesser = (
            "pictures" if "pictures" in roles else "labels" if roles.keys() >= {"id", "name"} else "passages"
        )
        file.read_as = "catalogue" if self._is_catalogue else lesser
        named = (role.name for role in ENTITY_ROLES if role not in (IGNORE, LINK))
        file.columns += [(role, column) for role in named for column in roles.get(role, ())]
        for column in self._relations():
            words = relation_words(self._relation(column))
            if column in roles.get("link", ()) or POINTS_TO_AN_ENTITY.search(words):
                file.links.add(words)
        if relations := [relation_words(self._relation(column)) for column in self._relations()]:
            file.note(
                f"Each other column is a relation: {textwrap.shorten('; '.join(relations), LIST_LENGTH)}."
            )
        in_words = all(map(_WORDS.fullmatch, self._table.cells_of(self._mapped.column("id"))))
        if self._is_catalogue and not in_words and "name" not in {*roles, *self._mapped.stated}:
            file.note("No column was taken for names. If one holds them, pass --column name=COLUMN.")
        self._table.leave_out(ignored := roles.get("ignore", ()))
        for column in {"label", "_labels"}.intersection(ignored):
            file.note(f"To keep the types of its nodes as facts, pass --column type={column}.")

    def _relations(self) -> list[str]:
        """Asked anew for each row, since a later row of JSON may bring a new column."""
        columns = (*self._mapped.unused, *self._mapped.columns.get("link", ()), *self._guessed_keys)
        return [column for column in columns if column not in self._labels.values()]

    @cached_property
    def _guessed_keys(self) -> list[str]:
        """A column that only its cells showed to be the id or the name is a relation too: nothing is lost."""
        mapped = self._mapped
        keys = {role: column for role in ("id", "name") if (column := mapped.column(role))}
        if len(keys) < 2 or not mapped.unused:
            return []
        guessed = (column for role, column in keys.items() if role not in mapped.stated)
        plain = (*ID_NAMES, self._table.columns[0])
        return [c for c in guessed if not (c in plain or ID_HEADING.search(c) or c.endswith(NAME_NAMES))]

    def _relation(self, column: str) -> str:
        """A heading as it is spelt, but for the dots of a path and a query's `Label`."""
        return _NOT_IN_RELATIONS.sub(" ", self._table.headings.get(column, column)).strip()

    def _label_kinds(self) -> list[str]:
        """Entities and relations are often both numbered from 0, so the file's and column's names count."""
        about = f"{self._file.path.name} {self._table.sheet} {self._mapped.column('id')}".lower()
        return [kind for kind, pattern in _LABELS_OF.items() if re.search(pattern, about)] or list(_LABELS_OF)

    def _listed(self, row: Row, id: str, name: str) -> str:
        if not id and not name:
            raise InputError(
                f"{self._file.path}, row {row.number}: it has no {self._mapped.column('id') or 'name'}. "
                "Fill that cell, or delete the row. Units belong in the headings, as in `height (cm)`."
            )
        earlier, first_row = self._names.setdefault(id or name, (name, row.number))
        if name and earlier and earlier != name:
            raise InputError(
                f"{self._file.path}, rows {first_row} and {row.number}: "
                f"the id {id} is both {earlier!r} and {name!r}. "
                "Give each entity an id of its own. If that column holds no ids, pass --column id=."
            )
        if not id and first_row != row.number:
            self._file.note("Rows of one name are one entity. To keep them apart, add a column `id`.")
        return marked(id) if id else name

    def _about(self, row: Row, entity: str, name_column: str | None) -> Iterator[Statement]:
        roles, number = self._mapped.columns, row.number
        for text in filter(None, (_without_html(row.get(column)) for column in roles.get("description", ()))):
            yield from passage_statements(entity or subject_of(text), text, number)
        for column in roles.get("aliases", ()):
            between = "," if column.endswith("altlabel") else ";"
            yield from (
                (entity, ALIAS, alias, number)
                for cell in self._values(row, column)
                for alias in cell.split(between)
            )
        for column in roles.get("pictures", ()):
            for cell in self._values(row, column):
                yield from picture_statements(self._file, entity, cell, number)
        for column in roles.get("type", ()):
            yield from ((entity, IS_A, kind, number) for kind in self._values(row, column))
        # Beside a name, a title or a label is one more thing that is known.
        other_names = [column for column in roles.get("name", ()) if column != name_column]
        for column in (*self._relations(), *other_names):
            for value in self._values(row, column):
                for each in self._listed_ids(value) or filter(None, [_without_html(value)]):
                    yield from self._fact(row, entity, column, each)

    def _listed_ids(self, value: str) -> list[str]:
        """Commas and semicolons are also prose, so they divide only a cell of this table's ids."""
        items = _BETWEEN_IDS.split(value)
        return items if len(items) > 1 and self._id_shapes.issuperset(map(shape_of, items)) else []

    @cached_property
    def _id_shapes(self) -> set[str]:
        ids = self._table.cells_of(self._mapped.column("id"))
        return {shape_of(id) for id in ids if not id.isdecimal()}

    def _fact(self, row: Row, entity: str, column: str, value: str) -> Iterator[Statement]:
        relation = self._relation(column)
        # A column of pictures may have been empty in the first rows.
        if is_picture_path(value) and locate_picture(self._file.path.parent, value):
            yield from picture_statements(self._file, entity, value, row.number)
        elif column in self._labels and is_address(value):
            yield entity, relation, marked(short_id(value)), row.number
            if (label := row.get(self._labels[column])) not in ("", short_id(value)):
                yield marked(short_id(value)), ENTITY_LABEL, label, row.number
        else:
            yield from passage_statements(entity, short_id(value), row.number, relation)

    def _values(self, row: Row, column: str) -> Iterator[str]:
        for item in row.get_list(column, SEPARATOR):
            if item and not (value := value_of(item)):
                self._file.leave_out("objects in lists that have no name or id", f"row {row.number}")
            elif item.lower() in NO_VALUE:
                self._file.leave_out("cells that say there is no value", f"{item!r} in row {row.number}")
            elif item:
                yield value


def _without_html(text: str) -> str:
    """Shops keep their descriptions as HTML."""
    return " ".join(html.unescape(_HTML_TAG.sub(" ", text)).split()) if _HTML_TAG.search(text) else text


def _label_columns(mapped: MappedTable) -> dict[str, str]:
    """A query's result pairs each entity's address with its label, as in `country` and `countryLabel`."""
    table = mapped.table
    pairs = ((column, table.find(f"{column}Label")) for column in mapped.unused)
    return {
        column: label for column, label in pairs if label and any(map(is_address, table.cells_of(column)))
    }
