"""Tells whether a table has a fact in each row, and in which columns."""

import re
from dataclasses import replace

from akgp.errors import InputError
from akgp.knowledge.readers import headerless
from akgp.knowledge.readers.graph_roles import (
    DESCRIPTION,
    ENDS,
    FACT_ROLES,
    HEAD,
    ID,
    NAME,
    RELATION,
    RELATION_NAMES,
    TAIL,
    bare,
    options_for,
    take_options,
)
from akgp.knowledge.readers.linked_data import is_address
from akgp.knowledge.readers.picture_cells import holds_pictures
from akgp.knowledge.source_file import SourceFile
from akgp.knowledge.spelling import NUMBER
from akgp.tables import Layout, MappedTable, Table, advice, map_columns

ID_SUFFIXES = ("_id", ".id", "_uri")
NAME_SUFFIXES = ("_name", ".name", "_label", ".label", ";label")
TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "-1": False}
HEAD_WIDTH = 2  # columns: an id and a name

KGTK = Layout("KGTK", {"head": "node1", "relation": "label", "tail": "node2"})
LAYOUTS = tuple(
    Layout("", {"head": head + suffix, "tail": tail + suffix})
    for head, tail in ENDS
    for suffix in ("", *ID_SUFFIXES, *NAME_SUFFIXES, "_node", "_entity", "_node_id", "_entity_id")
)

_ALSO_IN_CATALOGUES = frozenset({"subject", "entity", "from", "start", "s", "h"})  # a painting has a subject
_EDGE_TYPES = ("type", "label", "edge_type", "relation_type", "relationship_type", "rel_type", "interaction")
_DIRECTIONS = frozenset({"directed", "undirected", "mixed", ""})  # what Gephi's `Type` holds
_TRUTH_COLUMNS = ("label", "truth", "true", "is_true", "correct", "is_correct", "valid")
_BOOKKEEPING = re.compile(r"(.*_)?ids?|key")


def holds_facts(file: SourceFile, table: Table) -> bool:
    """An option that names the file settles it. Else the table's own columns do."""
    options = [role for role, column in options_for(file, table, (HEAD, RELATION, TAIL, ID, NAME)) if column]
    given = set(map(bare, options))
    if own := {bare(role) for role in options if ":" in role}:
        return not own & {ID.name, NAME.name}
    if headerless.is_headerless(table):
        return len(table.columns) > 2
    if {HEAD.name, TAIL.name} <= given:
        return True
    layout = next((layout for layout in LAYOUTS if layout.fits(table)), None)
    has_relation = bool(_relation_columns(table)) or RELATION.name in given
    if layout and has_relation:
        return True
    if given & {ID.name, NAME.name}:
        return False
    if _values_by_row(table) or (layout and _leads(table, layout)):
        return True
    if table.find("name", "title") or any(holds_pictures(table, column) for column in table.columns):
        return False
    if layout:
        others = set(_words_besides(table, *layout.columns.values())) - set(_EDGE_TYPES)
        return not (others and layout.columns["head"] in _ALSO_IN_CATALOGUES)
    ends = [bool(table.find(*role.other_names)) or role.name in given for role in (HEAD, TAIL)]
    # With a column `relation`, only a table of labels for relations is no table of facts.
    needs_ends = table.find("relation", "predicate") and (any(ends) or not table.find("label"))
    return bool(needs_ends or (has_relation and all(ends)))


def map_facts(file: SourceFile, table: Table) -> MappedTable:
    given = take_options(file, table, FACT_ROLES)
    stated = dict(given)
    if headerless.is_headerless(table):
        return map_columns(table, FACT_ROLES, (*given, *headerless.fact_columns(file, table, stated).items()))
    relations = _relation_columns(table) or _edge_types(table)
    roles = [replace(role, other_names=relations) if role is RELATION else role for role in FACT_ROLES]
    layouts = (*([KGTK] if relations == ("label",) else []), *LAYOUTS, *_values_by_row(table))
    mapped = map_columns(table, roles, given, layouts)
    columns = dict(mapped.columns)
    if "description" not in stated and "relation" in columns:
        columns.pop(DESCRIPTION.name, None)  # beside a relation, it is a remark on the fact
    if "holds" not in stated and (truths := _truth_column(mapped)):
        columns["holds"] = (truths,)
    mapped = replace(mapped, columns=columns)
    if "relation" not in columns and "relation" not in stated:
        used = (column for held in columns.values() for column in held)
        if others := [column for column in _words_besides(table, *used) if not _is_direction(table, column)]:
            raise InputError(
                f"{file.path} has no column named relation. If its rows only join their two ends, leave the "
                f"option's column empty. Else say which holds it: {advice(file.path, RELATION, others[0])} "
                "If each row is an entity, give name in place of relation."
            )
    return mapped


def id_and_name(table: Table, column: str) -> tuple[str, str | None]:
    """The columns of a part of a fact that has both: `head_id` and `head`, or `item` and `itemLabel`."""
    if id := table.find(*(column + suffix for suffix in ID_SUFFIXES)):
        return id, column
    base = re.sub(r"(?<=[^_.])[_.]?(id|uri)$", "", column)
    name = table.find(*(base + suffix for suffix in NAME_SUFFIXES), *([base] if base != column else []))
    cells = table.cells_of(column)
    coded = (
        any(map(is_address, cells)) or sum(bool(re.search(r"\d", cell)) for cell in cells) >= len(cells) / 2
    )
    # Beside words, a label is more often their type.
    return column, name if name and (coded or not name.endswith("label")) else None


def _values_by_row(table: Table) -> list[Layout]:
    """In `sku,attribute,value` the first column is the head, whatever it is called."""
    relations, value = _relation_columns(table), table.find("value", "value_label")
    if not relations or not value or relations[0] not in table.columns:
        return []
    if not 0 < table.columns.index(relations[0]) <= HEAD_WIDTH:
        return []
    return [Layout("", {"head": table.columns[0], "tail": value})] if table.columns[0] != value else []


def _leads(table: Table, layout: Layout) -> bool:
    """Whether a table starts with two ends, as a table of edges does even if they have names."""
    leading = [column for column in table.columns if column != "id"][:2]
    ends = list(map(table.find, layout.columns.values()))
    return leading == ends and layout.columns["head"] not in _ALSO_IN_CATALOGUES


def _relation_columns(table: Table) -> tuple[str, ...]:
    """Those with the plainest names, since `relation_id` beside `predicate` leaves no doubt."""
    for suffixes in (("",), ID_SUFFIXES, NAME_SUFFIXES):
        for names in (RELATION_NAMES[:2], RELATION_NAMES[2:]):
            if found := tuple(filter(None, (table.find(name + end) for name in names for end in suffixes))):
                return found
    return ()


def _edge_types(table: Table) -> tuple[str, ...]:
    found = filter(None, map(table.find, _EDGE_TYPES))
    return tuple(
        column for column in found if column in _words_besides(table) and not _is_direction(table, column)
    )


def _is_direction(table: Table, column: str) -> bool:
    return {row.get(column).lower() for row in table.sample} <= _DIRECTIONS


def _words_besides(table: Table, *columns: str) -> list[str]:
    """The other columns that hold words, as against weights and the ids of rows."""
    taken = set(map(table.find, columns))
    return [
        column
        for column in table.columns
        if column not in taken
        and not _BOOKKEEPING.fullmatch(column)
        and not all(re.match(NUMBER, cell) for cell in table.cells_of(column))
    ]


def _truth_column(mapped: MappedTable) -> str | None:
    """Benchmarks of triple classification mark each row as true or false."""
    for column in filter(mapped.unused.__contains__, _TRUTH_COLUMNS):
        if {row.get(column).lower() for row in mapped.table.sample} <= TRUTH.keys():
            return column
    return None
