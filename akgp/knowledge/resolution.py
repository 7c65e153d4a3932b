"""Resolves all the files of a graph together, since one may name the entities of another."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from akgp.errors import InputError
from akgp.knowledge.fact import IS_CALLED
from akgp.knowledge.file_graph import FileGraph
from akgp.knowledge.formats import CellKind
from akgp.knowledge.id_spaces import separate_id_spaces
from akgp.knowledge.register import Register, labels_of
from akgp.knowledge.relation_labels import RelationLabels
from akgp.knowledge.spelling import label_keys, tidy
from akgp.knowledge.statements import (
    CATALOGUED,
    ENTITY_LABEL,
    ID_MARK,
    RELATION_LABEL,
    STATEMENTS,
    are_marked,
    column,
    distinct,
    joined,
    mark_all,
    of_kind,
    places,
    unmark_all,
    with_column,
)

_CODED_RELATION = r"^(\pL+[-_:]?\d+|[/_]\S+)$"  # like P31, /film/genre or _hypernym


def resolve(files: Mapping[FileGraph, CellKind]) -> Register:
    """Ids come first, since an entity outside a catalogue is joined by name only if its id is in use."""

    def statements() -> pa.Table:
        return joined(file.statements for file, cells in files.items() if cells is not CellKind.WORDS)

    written = [file for file, cells in files.items() if cells in (CellKind.NAMES, CellKind.SUBJECTS)]
    _check_label_tables(list(files))
    _free_relation_labels([file for file in files if file.source.table], list(files))
    separate_id_spaces([file for file, cells in files.items() if cells is CellKind.NAMES])
    for file in written:
        if not are_marked(of_kind(file.statements, CATALOGUED)["head"]).all():
            file.link_head_names(Register(statements()))
            _name_rows_without_ids(file)
    register = Register(statements())
    for file in written:
        file.link_ids(register)

    linked = statements()
    register, relations = Register(linked), RelationLabels(linked)
    for file, cells in files.items():
        if cells is CellKind.WORDS:
            file.replace(_link_words(file.statements, register))
            continue
        if cells is CellKind.MARKED:
            file.statements = _with_units_in_words(file.statements, linked)
        else:
            file.link_names(register, strict=cells is CellKind.NAMES)
            file.dangling = (file.dangling | relations.dangling(file.statements)) & (cells is CellKind.NAMES)
        file.statements = relations.in_words(file.statements)
    return register


def _link_words(statements: pa.Table, register: Register) -> pa.Table:
    """Link a source of common knowledge, such as ConceptNet, whose every word has all of its senses.

    The product Lime is not the mineral, so a catalogue's row stays apart, and one fact leads to its word.
    """
    if not len(register) or not len(statements):
        return statements
    words, word_of_cell = distinct(statements["head"], statements["tail"])
    keys = label_keys(tidy(words))
    entities = register.uncatalogued_with_keys(keys)
    cells = pc.if_else(entities >= 0, register.cells.take(entities.clip(0)), words)
    heads, tails = (cells.take(end) for end in word_of_cell.reshape(2, -1))
    linked = with_column(with_column(statements, "head", heads), "tail", tails)

    rows = np.flatnonzero(register.catalogued)
    namesakes = places(register.keys.take(rows), keys)
    rows, namesakes = rows[namesakes >= 0], namesakes[namesakes >= 0]
    first_use = np.unique(word_of_cell, return_index=True)[1][namesakes] % len(statements)
    columns = [register.cells.take(rows), [IS_CALLED] * len(rows), cells.take(namesakes)]
    return pa.concat_tables([linked, pa.table([*columns, linked["row"].take(first_use)], schema=STATEMENTS)])


def _check_label_tables(files: Sequence[FileGraph]) -> None:
    """Two columns are read as ids and labels. If nothing uses the ids, they were not, or are not needed."""
    tables = [file for file in files if file.source.table and _only_labels(file.statements)]
    if not tables:
        return
    others = joined(file.statements for file in files if file not in tables)
    cells, cell_of_part = distinct(*(others[part] for part in ("head", "relation", "tail")))
    cells, uses = unmark_all(cells), np.bincount(cell_of_part, minlength=len(cells))
    for file in tables:
        by_id, by_label = (
            uses[np.asarray(pc.is_in(cells, unmark_all(column(file.statements, part))), bool)].sum()
            for part in ("head", "tail")
        )
        if by_label > by_id and (
            not by_id or pc.all(pc.utf8_is_decimal(unmark_all(file.statements["head"]))).as_py()
        ):
            file.replace(file.statements.slice(0, 0))
            file.source.note(
                "It was left out, since the facts name its entities in words and not by these ids."
            )
        elif not by_id:
            raise InputError(
                f"{file.source.path} was read as ids and their labels, and no fact uses those ids. Add the "
                "table of triples, or give this file the header head,relation,tail or title,text."
            )


def _free_relation_labels(tables: Sequence[FileGraph], files: Sequence[FileGraph]) -> None:
    """Labels with further columns read as a catalogue. A row whose id is used as a relation names it."""
    catalogues = [file for file in tables if len(of_kind(file.statements, CATALOGUED))]
    if not catalogues:
        return
    used = pc.unique(joined(file.statements for file in files if file not in catalogues)["relation"])
    ids = mark_all(used.filter(pc.match_substring_regex(used, _CODED_RELATION)))
    for file in catalogues:
        of_relations = places(column(file.statements, "head"), ids) >= 0
        labels = of_kind(file.statements.filter(of_relations), ENTITY_LABEL)
        if len(labels):
            labels = with_column(labels, "head", unmark_all(column(labels, "head")))
            labels = with_column(labels, "relation", pa.repeat(RELATION_LABEL, len(labels)))
            file.replace(joined([file.statements.filter(~of_relations), labels]))
            file.source.leave_out("other cells of the rows that name relations", count=len(labels))


def _only_labels(statements: pa.Table) -> bool:
    return set(pc.unique(statements["relation"]).to_pylist()) <= {ENTITY_LABEL, RELATION_LABEL}


def _name_rows_without_ids(file: FileGraph) -> None:
    """A catalogue's row that has no id, and is no other file's entity, takes its name's key for one."""
    heads = column(file.statements, "head")
    listed = np.asarray(pc.equal(file.statements["relation"], CATALOGUED), bool) & ~are_marked(heads)
    ids = pc.if_else(are_marked(heads), heads, mark_all(label_keys(tidy(heads))))
    statements = with_column(file.statements, "head", ids)
    labels = with_column(statements.filter(listed), "tail", heads.filter(listed))
    file.replace(joined([statements, with_column(labels, "relation", pa.repeat(ENTITY_LABEL, len(labels)))]))


def _with_units_in_words(statements: pa.Table, terms: pa.Table) -> pa.Table:
    """Wikidata gives a quantity's unit as an entity, whose marked id follows the number."""
    tails = column(statements, "tail")
    with_units = pc.match_substring(tails, f" {ID_MARK}")
    parts = pc.split_pattern(tails.filter(with_units), " ", max_splits=1)
    amounts, units = (pc.list_element(parts, place) for place in (0, 1))
    words = pc.binary_join_element_wise(amounts, pc.coalesce(labels_of(units, terms), unmark_all(units)), " ")
    return with_column(statements, "tail", pc.replace_with_mask(tails, with_units, words))
