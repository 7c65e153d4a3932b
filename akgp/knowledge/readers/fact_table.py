"""A table with a fact in each row: triples, or the edges of a graph."""

import re
from collections.abc import Iterator

from akgp.errors import InputError
from akgp.knowledge.fact import DESCRIBED_AS, RELATED_TO, Fact
from akgp.knowledge.readers.blank_nodes import RdfObject, Triple
from akgp.knowledge.readers.fact_columns import ID_SUFFIXES, KGTK, TRUTH, id_and_name
from akgp.knowledge.readers.graph_roles import HEAD, RELATION_NAMES, TAIL
from akgp.knowledge.readers.linked_data import is_address, linked_statements, short_id
from akgp.knowledge.readers.passages import passage_statements
from akgp.knowledge.readers.picture_cells import is_picture_path, locate_picture
from akgp.knowledge.source_file import SourceFile
from akgp.knowledge.spelling import negated, relation_words
from akgp.knowledge.statements import ALIAS, ENTITY_LABEL, PICTURE, RELATION_LABEL, Statement, marked
from akgp.tables import MappedTable, Row

PARTS = Fact._fields

_KGTK_TERMS = {"label": ENTITY_LABEL, "alias": ALIAS, "description": DESCRIBED_AS}
_KGTK_TEXT = re.compile(r"""'(?P<tagged>.*)'@(?P<language>[\w-]+)|"(?P<plain>.*)\"""")
_BRACKETED = re.compile(r"^<([^<>]+)>$")
_END_NAMES = frozenset({*HEAD.other_names, *TAIL.other_names})


def statements(file: SourceFile, mapped: MappedTable) -> Iterator[Statement]:
    """The columns are settled, and entered in the file's account, before any row is read."""
    table = mapped.table
    pairs = {part: id_and_name(table, column) for part in PARTS if (column := mapped.column(part))}
    ids = {part: id for part, (id, _) in pairs.items()}
    names = {part: name for part, (_, name) in pairs.items() if name}
    file.read_as = " ".join(filter(None, (mapped.layout, "facts")))
    file.columns += [*ids.items(), *((f"{part} name", name) for part, name in names.items())]
    file.columns += [(role, c) for role, held in mapped.columns.items() for c in held if role not in PARTS]
    table.leave_out([column for column in mapped.unused if column not in (*ids.values(), *names.values())])
    if "relation" not in ids:
        file.note(f"No column holds a relation, so each row joins its ends by {RELATED_TO!r}.")

    rows = _true_rows(file, mapped, ids)
    if table.sample and all(is_address(row.get(ids["head"])) for row in table.sample) and "relation" in ids:
        return _linked_data(file, rows, ids, names)
    found = (statement for row in rows for statement in _of_row(file, mapped, row, ids, names))
    return _from_kgtk(file, found) if mapped.layout == KGTK.name else found


def _true_rows(file: SourceFile, mapped: MappedTable, columns: dict[str, str]) -> Iterator[Row]:
    may_be_false = mapped.column("holds") is not None
    for row in mapped.table.rows:
        if _is_header(row, columns):
            file.leave_out("rows that are the header of another file", f"row {row.number}")
        elif may_be_false and not _truth(file, mapped, row, "holds", default=True):
            file.leave_out("rows that are marked as false", f"row {row.number}")
        else:
            yield row


def _is_header(row: Row, columns: dict[str, str]) -> bool:
    return row.get(columns.get("relation")).lower() in RELATION_NAMES and all(
        row.get(columns[end]).lower() in _END_NAMES for end in ("head", "tail")
    )


def _truth(file: SourceFile, mapped: MappedTable, row: Row, role: str, default: bool) -> bool:
    cell = mapped.get(row, role)
    if cell and cell.lower() not in TRUTH:
        raise InputError(
            f"{file.path}, row {row.number}: {mapped.column(role)} is {cell!r}. Write true or false."
        )
    return TRUTH[cell.lower()] if cell else default


def _of_row(
    file: SourceFile, mapped: MappedTable, row: Row, ids: dict[str, str], names: dict[str, str]
) -> Iterator[Statement]:
    cells = {"relation": RELATED_TO} | {part: row.get(column) for part, column in ids.items()}
    for part, column in names.items():
        name = row.get(column)
        if name and cells[part] not in ("", name) and part != "relation":
            cells[part] = marked(cells[part])
            yield cells[part], ENTITY_LABEL, name, row.number
        else:
            cells[part] = name or cells[part]
    head, relation, tail = map(cells.__getitem__, PARTS)
    if _BRACKETED.fullmatch(head) and _BRACKETED.fullmatch(relation):  # as YAGO writes its names
        head, relation, tail = (_BRACKETED.sub(r"\1", cell) for cell in (head, relation, tail))
    relation = negated(relation, _truth(file, mapped, row, "negated", default=False))
    if tail and (unit := mapped.get(row, "unit")):
        tail = f"{tail} {unit}"
    if ids["tail"].endswith(ID_SUFFIXES):
        file.links.add(relation_words(relation))
    if is_picture_path(tail) and (picture := locate_picture(file.path.parent, tail)):
        yield head, PICTURE, str(picture), row.number
    else:
        yield head, relation, tail, row.number
    if text := mapped.get(row, "description"):
        yield from passage_statements(head, text, row.number)


def _linked_data(
    file: SourceFile, rows: Iterator[Row], ids: dict[str, str], names: dict[str, str]
) -> Iterator[Statement]:
    """The result of a query for RDF's triples, in which addresses stand for entities and relations."""
    labels: dict[str, Statement] = {}

    def triples() -> Iterator[Triple]:
        for row in rows:
            written = {part: row.get(ids[part]) for part in PARTS}
            cells = {part: cell.strip("<>") if is_address(cell) else cell for part, cell in written.items()}
            for part, column in names.items():
                id, name = short_id(cells[part]), row.get(column)
                # Wikidata's label service gives an id, or the address, where it has no label.
                if is_address(cells[part]) and name not in ("", id, cells[part]):
                    kind = (id, RELATION_LABEL) if part == "relation" else (marked(id), ENTITY_LABEL)
                    labels[kind[0]] = (*kind, name, row.number)
            tail = RdfObject(cells["tail"], is_address(cells["tail"]))
            yield cells["head"], cells["relation"], tail, row.number

    yield from linked_statements(file, triples())
    yield from labels.values()


def _from_kgtk(file: SourceFile, found: Iterator[Statement]) -> Iterator[Statement]:
    """KGTK quotes its text, and gives labels as edges."""
    for head, relation, tail, row in found:
        text = _KGTK_TEXT.fullmatch(tail)
        if text and (text["language"] or file.config.language) != file.config.language:
            file.leave_out("texts in other languages", f"row {row}")
            continue
        tail = re.sub(r"\\(.)", r"\1", text["tagged"] or text["plain"] or "") if text else tail
        kind = _KGTK_TERMS.get(relation, relation) if text else relation
        yield marked(head) if kind == ENTITY_LABEL and relation != kind else head, kind, tail, row
        if kind == ENTITY_LABEL:
            yield head, RELATION_LABEL, tail, row
