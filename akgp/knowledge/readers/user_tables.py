"""A user's tables. Each holds facts, or else entities: a catalogue, labels, passages or pictures."""

import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from akgp.errors import InputError
from akgp.knowledge.readers import entity_columns, fact_table
from akgp.knowledge.readers.entity_table import EntityTable
from akgp.knowledge.readers.fact_columns import holds_facts, map_facts
from akgp.knowledge.readers.graph_roles import (
    HEAD,
    LINK,
    NUMBERS,
    RELATION_NAMES,
    TAIL,
    options_of,
    take_relations,
)
from akgp.knowledge.readers.headerless import check_lists, is_headerless, table_without_header
from akgp.knowledge.readers.nested import flattened, unwrapped, with_node_places
from akgp.knowledge.source_file import SourceFile
from akgp.knowledge.statements import batches
from akgp.tables import DELIMITED, SUFFIXES, Table, column_name, format_of, read_tables
from akgp.tables.files import JSON_FORMATS

KNOWN_COLUMNS = (
    *(*HEAD.other_names, *RELATION_NAMES, *TAIL.other_names, "head_id", "relation_id", "tail_id"),
    *(*entity_columns.ID_NAMES, *entity_columns.NAME_NAMES, *entity_columns.ALIAS_NAMES),
    *(*entity_columns.PASSAGE_NAMES, *entity_columns.SUBJECT_NAMES, "description"),
)
NOTES_WIDTH = 2  # a sheet of no more columns than this, and none that is known, holds remarks

_REMARKS = re.compile(r"read_?me|about|legend|instructions|(data_)?dictionary|metadata|change_?log")


def recognises(path: Path, start: str) -> bool:
    return format_of(path) in SUFFIXES


def parts(file: SourceFile) -> list[SourceFile]:
    """Every sheet of a workbook is read, and every list of a JSON document."""
    if format_of(file.path) in DELIMITED and (table := table_without_header(file, KNOWN_COLUMNS)):
        return file.parts([table])
    tables = [inner for table in read_tables(file.path, known=KNOWN_COLUMNS) for inner in unwrapped(table)]
    if format_of(file.path) in JSON_FORMATS:
        for lists in filter(is_headerless, tables):
            check_lists(file, lists, KNOWN_COLUMNS)
    if format_of(file.path) == ".json":
        tables = with_node_places(tables)
    chosen = (
        _chosen(file, tables) or [table for table in tables if not _holds_remarks(table, tables)] or tables
    )
    chosen[0].left_out.extend(
        f"the sheet {table.sheet}" for table in tables if all(table is not c for c in chosen)
    )
    return file.parts(list(map(flattened, chosen)))


def read(file: SourceFile) -> Iterator[pa.Table]:
    """A table that cannot be understood is refused at once, and a bad row when it is reached."""
    table = file.table
    assert table is not None
    file.numbers = take_relations(file, NUMBERS)
    if holds_facts(file, table):
        file.links = take_relations(file, LINK)
        return batches(fact_table.statements(file, map_facts(file, table)))
    return batches(EntityTable(file, entity_columns.map_entities(file, table)).statements())


def _chosen(file: SourceFile, tables: list[Table]) -> list[Table]:
    """The sheets that the user names."""
    chosen = []
    for role, sheet in options_of(file, "sheet"):
        if found := [table for table in tables if column_name(table.sheet) == column_name(sheet)]:
            file.options.add((role, sheet))
        elif ":" in role:
            sheets = ", ".join(table.sheet for table in tables)
            raise InputError(f"{file.path} has no sheet {sheet!r}. Choose from: {sheets[:200]}.")
        chosen += found
    return chosen


def _holds_remarks(table: Table, tables: list[Table]) -> bool:
    """A narrow sheet holds data after all if its rows are about what another sheet names."""
    if len(table.columns) < 2 or not table.sample or _REMARKS.fullmatch(column_name(table.sheet)):
        return True
    if len(table.columns) > NOTES_WIDTH or table.find(*KNOWN_COLUMNS):
        return False
    others = (other for other in tables if other is not table)
    known = {cell for other in others for row in other.sample for cell in row.cells.values() if cell}
    return sum(row.get(table.columns[0]) in known for row in table.sample) <= len(table.sample) / 2
