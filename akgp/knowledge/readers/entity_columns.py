"""Tells which columns of a table of entities say who a row is. All the others are relations."""

import re
from collections import Counter

from akgp.errors import InputError
from akgp.knowledge.readers import headerless
from akgp.knowledge.readers.graph_roles import ENTITY_ROLES, NAME, take_options
from akgp.knowledge.readers.key_columns import (
    MOSTLY,
    find_ids,
    find_ids_by_names,
    find_names,
    shape_of,
)
from akgp.knowledge.readers.linked_data import is_address
from akgp.knowledge.readers.picture_cells import holds_embedded_pictures, holds_pictures, is_picture_path
from akgp.knowledge.source_file import SourceFile
from akgp.knowledge.spelling import ID_HEADING, is_quantity
from akgp.quantities import parse_quantity
from akgp.tables import MappedTable, Table, advice, map_columns

ID_NAMES = ("id", "entity_id", "node_id", "relation_id", "qid", "pid", "identifier", "uid", "uuid", "uri")
KEY_NAMES = ("entity", "relation", "key")  # ids beside a name, and names otherwise
NAME_NAMES = ("name", "label", "title")
ALIAS_NAMES = (
    *("aliases", "alias", "synonyms", "synonym", "also_known_as", "aka", "nicknames", "alt_names"),
    *(f"{kind}_{names}" for kind in ("other", "alternative", "alternate") for names in ("names", "name")),
)
PASSAGE_NAMES = ("text", "passage")
SUBJECT_NAMES = ("title", "subject", "topic", "entity")  # of passages
IDS_TO_JUDGE = 4  # of fewer, it says nothing that they share labels

_BOOKKEEPING = re.compile(r"_labels|human_readable_id|text_unit_ids|unnamed:_\d+")  # Neo4j, GraphRAG, pandas
_HTML_BODIES = ("body_html", "body_(html)")
_HASH = re.compile(r"[0-9a-f]{32,}")
_NO_HEADING = re.compile(r"\d*\.\d+|\d{1,3}")


def map_entities(file: SourceFile, table: Table) -> MappedTable:
    """What the user says comes first, then a column's heading, and then what it holds."""
    stated = map_columns(table, ENTITY_ROLES, take_options(file, table, ENTITY_ROLES))
    settled = _SettledRoles(table, {role: stated.columns.get(role, ()) for role in stated.stated})
    settled.add("pictures", *(column for column in table.columns if holds_pictures(table, column)))
    if len(table.columns) == 2 and (headerless.is_headerless(table) or table.columns == ("key", "value")):
        _pairs(settled)
    elif table.find(*PASSAGE_NAMES) and not table.find("name", "label") and not settled.roles.get("pictures"):
        _passages(settled)
    else:
        _catalogue(settled)
    mapped = MappedTable(
        table, {role: held for role, held in settled.roles.items() if held}, "", stated.stated
    )
    if not stated.stated & {"id", "name"}:
        _refuse_if_unclear(file, mapped)
    if mapped.column("name") == "label" and "name" not in stated.stated:
        _refuse_types_as_names(file, mapped)
    return mapped


class _SettledRoles:
    """The roles that are settled so far. No column is taken twice, and `ROLE=` from the user stands."""

    def __init__(self, table: Table, stated: dict[str, tuple[str, ...]]) -> None:
        self.table, self.roles = table, stated
        self._closed = {role for role, held in stated.items() if not held or role in ("id", "name")}

    @property
    def free(self) -> list[str]:
        return [
            column for column in self.table.columns if all(column not in held for held in self.roles.values())
        ]

    def add(self, role: str, *names: str | None) -> None:
        columns = dict.fromkeys(self.table.find(name) for name in names if name)
        if role not in self._closed and (found := [c for c in columns if c is not None and c in self.free]):
            self.roles[role] = (*self.roles.get(role, ()), *found)

    def choose(self, role: str, *names: str | None) -> None:
        """Give a role the first of these columns, if it has none yet."""
        for name in names:
            if not self.roles.get(role):
                self.add(role, name)


def _pairs(settled: _SettledRoles) -> None:
    """An id and its label or description; or a name and its number, as in entity2id.txt."""
    table = settled.table
    first, second = table.columns
    numbered = [all(map(str.isdecimal, table.cells_of(column))) for column in table.columns]
    if numbered == [False, True] or settled.roles.get("pictures"):
        settled.choose("name", first)
        settled.choose("id", second)
    else:
        settled.choose("id", first)
        settled.choose(
            "description" if re.search("long|desc|passage", table.path.name.lower()) else "name", second
        )


def _passages(settled: _SettledRoles) -> None:
    """Many passages have one subject, so an id beside a title is the passage's and not an entity's."""
    settled.add("description", *PASSAGE_NAMES)
    if not settled.roles.get("id"):
        settled.choose("name", *SUBJECT_NAMES)
    if not settled.roles.get("name") and not any(map(_HASH.fullmatch, settled.table.cells_of("id"))):
        settled.choose("id", "id")
    settled.add("ignore", *settled.free)


def _catalogue(settled: _SettledRoles) -> None:
    table, first = settled.table, settled.table.columns[0]
    settled.add("ignore", *filter(_BOOKKEEPING.fullmatch, table.columns))
    descriptions = (column for column in table.columns if column.rpartition("_")[2] == "description")
    # Wikidata's query service writes `itemLabel`, `itemAltLabel` and `itemDescription` for an `item`.
    settled.add("description", *descriptions, *PASSAGE_NAMES, *_HTML_BODIES, f"{first}Description")
    settled.add("aliases", *ALIAS_NAMES, f"{first}AltLabel")
    if table.find(f"{first}Label") and all(map(is_address, table.cells_of(first))):
        settled.choose("id", first)
        settled.choose("name", f"{first}Label")
    # `find` takes `_id` for `id`, so the one that the table really has comes first.
    settled.choose("id", "_id" if first == "_id" else None, *ID_NAMES)
    if set(settled.free) == {"name", "label"}:
        settled.add("ignore", "label")  # a graph database's word for the type of a node
    settled.add("name", *NAME_NAMES)
    has_names = bool(settled.roles.get("name"))
    settled.choose(
        "id", first if has_names and first in KEY_NAMES else None, find_ids(table, settled.free, has_names)
    )
    if has_names:
        settled.choose("id", find_ids_by_names(table, settled.free, settled.roles["name"][0]))
    settled.choose("name", find_names(table, settled.free, next(iter(settled.roles.get("id", ())), None)))
    if _names_relations(settled):
        settled.add("ignore", *settled.free)
    paths = [c for c in settled.roles.get("pictures", ()) if not holds_embedded_pictures(table, c)]
    if not settled.roles.get("id") and not settled.roles.get("name"):
        settled.roles["id"] = tuple(paths[:1])  # nothing else tells the rows apart


def _names_relations(settled: _SettledRoles) -> bool:
    """Relations are no catalogue, whatever else their table says of them."""
    table, roles = settled.table, settled.roles
    about_relations = re.search("relation|predicate", (table.sheet or table.path.name).lower())
    return bool(about_relations and roles.get("id") and roles.get("name") and not roles.get("pictures"))


def _refuse_if_unclear(file: SourceFile, mapped: MappedTable) -> None:
    table, roles = mapped.table, mapped.columns.keys()
    if "description" in roles and not mapped.unused:
        return
    if len(table.columns) == 1:
        raise InputError(
            f"{file.path} has only one column. If it is a table, divide its cells by tabs or commas. "
            "If it is text, end each passage with a full stop."
        )
    by_heading = headerless.is_headerless(table) or table.find(*ID_NAMES, *NAME_NAMES, *KEY_NAMES)
    is_clear = by_heading or roles & {"description", "pictures"} or _cannot_be_facts(table)
    if not by_heading and _starts_with_data(table):
        raise InputError(
            f"{file.path} has no column named head, id or name, and its first row looks like data. "
            "Add a row of headings, such as head,relation,tail or id,name,colour."
        )
    if not (roles & {"id", "name"} and is_clear):
        headings = list(table.headings.values())
        as_facts = (
            f"If each row is a fact, pass {headerless.how_to_map(file.path.name, headings)}, "
            "with 1, 2 and 3 for the columns if the first row is a fact too. "
        )
        raise InputError(
            f"{file.path} has no column named head, id or name. Its first row holds: "
            f"{', '.join(headings)[:200]}. {as_facts if len(headings) >= 3 else ''}"
            f"If each row is an entity, {advice(file.path, NAME, headings[0])}"
        )


def _starts_with_data(table: Table) -> bool:
    """A heading is no picture's path, and no code like those below it."""
    first, heading = next(iter(table.headings.items()))
    is_code = any(map(str.isdigit, heading)) and shape_of(heading) in map(shape_of, table.cells_of(first))
    return is_code or any(map(is_picture_path, table.headings.values()))


def _cannot_be_facts(table: Table) -> bool:
    """Facts under a header in a team's own words, or under none, must not pass for a catalogue."""
    for column, heading in table.headings.items():
        is_data = heading in table.cells_of(column) or _NO_HEADING.fullmatch(column)
        if is_data or column in headerless.WORDS_FOR_RELATIONS:
            return False
    if len(table.columns) != 3:
        return True
    first, middle, last = table.columns
    if middle.endswith("name") or (ID_HEADING.search(first) and not ID_HEADING.search(last)):
        return True
    # Relations recur, so a middle column that seldom does holds none.
    if len(set(table.cells_of(middle))) >= max(headerless.ROWS_TO_JUDGE_A_HEADER, MOSTLY * len(table.sample)):
        return True
    measures = is_quantity(table.headings[last]) or all(map(parse_quantity, table.cells_of(middle)))
    return measures or last.endswith("label")


def _refuse_types_as_names(file: SourceFile, mapped: MappedTable) -> None:
    rows = {(mapped.get(row, "id"), row.get("label")) for row in mapped.table.sample if row.get("label")}
    labels = Counter(label for id, label in rows if id)
    if labels.total() >= max(IDS_TO_JUDGE, 2 * len(labels)):
        commonest = max(sorted(labels), key=labels.__getitem__)
        raise InputError(
            f"In {file.path}, many ids have one label, such as {commonest!r}. "
            f"If that is their type, give type in place of name. If not, {advice(file.path, NAME, 'label')}"
        )
