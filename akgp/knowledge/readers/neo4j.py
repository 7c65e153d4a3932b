"""Neo4j's files, as a table of nodes and a table of edges.

They are APOC's CSV and JSON exports, the browser's JSON export, and the CSV of `neo4j-admin database import`.
Gremlin's CSV, which Amazon Neptune loads, differs from the last only in its headings.
"""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from akgp.errors import InputError
from akgp.knowledge.readers.nested import HeadedRow, table_of_records
from akgp.knowledge.source_file import SourceFile
from akgp.tables import DELIMITED, format_of, read_table, read_tables
from akgp.tables.header import MAX_ABOVE
from akgp.tables.rows import cell_text, decoded

ID, LABELS = "_id", "_labels"
START, TYPE, END = "start_id", "relation", "end_id"

_CSV_HEADER = re.compile(
    r'(?im)(^|[,;\t|])[ "]*(_labels|_start|~id|~from|\w*:(?-i:ID|START_ID)([({].*?)?)[ "]*([,;\t|]|\r?$)'
)
_JSON_NODE = re.compile(r'"labels"\s*:\s*\[|"type"\s*:\s*"relationship"')
_JSON_SIGN = re.compile(r'"properties"\s*:\s*\{|"type"\s*:\s*"(node|relationship)"')
_FIELD = re.compile(r"(?P<name>[^:]*):(?P<type>\w+)(?P<list>\[\])?(\((?P<space>[^)]*)\))?(\{.*\})?")
_SPECIAL = {"ID": ID, "LABEL": LABELS, "START_ID": START, "END_ID": END, "TYPE": TYPE}
_APOC = {"_start": START, "_end": END, "_type": TYPE}
_GREMLIN = {"~id": ID, "~label": LABELS, "~from": START, "~to": END}


def recognises(path: Path, start: str) -> bool:
    if format_of(path) in DELIMITED:
        return bool(_CSV_HEADER.search("\n".join(start.split("\n")[: MAX_ABOVE + 1])))
    return start.startswith(("{", "[")) and bool(_JSON_NODE.search(start) and _JSON_SIGN.search(start))


def parts(file: SourceFile) -> list[SourceFile]:
    records = list(_from_csv(file) if format_of(file.path) in DELIMITED else _from_json(file.path))
    return nodes_and_edges(file, records)


def nodes_and_edges(file: SourceFile, records: list[HeadedRow]) -> list[SourceFile]:
    """Nodes that have nothing but their ids say no more than the edges do."""
    nodes = table_of_records(file.path, "nodes", (r for r in records if not r[1].get(START)), [ID])
    edges = table_of_records(file.path, "edges", (r for r in records if r[1].get(START)), [START, END])
    return file.parts(
        [table for table in (nodes, edges) if table.sample and table.columns != (ID,)] or [nodes]
    )


def _from_csv(file: SourceFile) -> Iterator[HeadedRow]:
    table = read_table(file.path, known=(ID, LABELS, *_APOC))
    if not table.sample:
        raise InputError(
            f"{file.path} is a header with no rows. Put it at the top of the file that has them."
        )
    for row in table.rows:
        cells = dict(_field(heading, row.get(column)) for column, heading in table.headings.items())
        if "~from" in table.columns and LABELS in cells:
            cells[TYPE] = cells.pop(LABELS)
        # Without a column for it, the type of the edges is given on the importer's command line.
        if cells.get(START) and TYPE not in cells:
            cells[TYPE] = file.path.name.partition(".")[0]
            file.note("It has no column :TYPE, so its edges are named after the file.")
        cells.pop("", None)
        yield row.number, cells


def _field(heading: str, cell: str) -> tuple[str, str]:
    """`born:int` is the property `born`. `:ID(Person)` is an id among people, and becomes `Person:7`."""
    field = _FIELD.fullmatch(heading)
    kind = field["type"].upper() if field else ""
    if heading.lower() == LABELS or kind == "LABEL":
        return LABELS, "|".join(filter(None, re.split("[:;]", cell)))
    if not field:
        return (_APOC | _GREMLIN).get(heading.lower(), heading), cell
    if kind in _SPECIAL:
        return _SPECIAL[kind], f"{field['space']}:{cell}" if field["space"] and cell else cell
    return "" if kind == "IGNORE" else field["name"], cell.replace(";", "|") if field["list"] else cell


def _from_json(path: Path) -> Iterator[HeadedRow]:
    """Nodes and relationships may lie at any depth, and a query's result repeats them."""
    seen = set()
    for table in read_tables(path, known=("type", "label", "id")):
        for row in table.rows:
            for cells in _elements(row.cells):
                if (key := json.dumps(cells, sort_keys=True)) not in seen:
                    seen.add(key)
                    yield row.number, cells


def _elements(value: object) -> Iterator[dict[str, str]]:
    value = decoded(value)
    if isinstance(value, dict):
        inner = decoded(value.get("properties"))
        properties = (
            {name: cell_text(item) for name, item in inner.items()} if isinstance(inner, dict) else {}
        )
        kind = value.get("label") or value.get("type")
        if value.get("start") and value.get("end") and kind:
            start, end = (decoded(value[side]) for side in ("start", "end"))
            yield {**properties, START: _id(start), TYPE: cell_text(kind), END: _id(end)}
            yield from (
                cells
                for node in (start, end)
                if isinstance(node, dict) and node.get("properties")
                for cells in _elements(node)
            )
            return
        if _id(value) and ("labels" in value or kind == "node"):
            yield {**properties, ID: _id(value), LABELS: cell_text(value.get("labels"))}
            return
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _elements(item)


def _id(node: object) -> str:
    return cell_text(node.get("identity", node.get("id")) if isinstance(node, Mapping) else node)
