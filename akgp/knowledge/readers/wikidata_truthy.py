"""Wikidata's truthy dump: N-Triples, with one statement on each line."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyoxigraph as rdf

from akgp.errors import InputError
from akgp.knowledge.readers import wikidata
from akgp.knowledge.readers.rdf import SYNTAXES
from akgp.knowledge.readers.wikidata_values import DAY, YEAR, date_words
from akgp.knowledge.source_file import SourceFile
from akgp.knowledge.statements import ALIAS, Statement
from akgp.tables import format_of

_ENTITY = "<http://www.wikidata.org/entity/"
_PROPERTY = "http://www.wikidata.org/prop/direct/"
_LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
_ALIAS = "http://www.w3.org/2004/02/skos/core#altLabel"
_DESCRIPTION = "http://schema.org/description"

_DATE = re.compile(r"([+-]?\d+)-(\d\d)-(\d\d)")


def recognises(path: Path, start: str) -> bool:
    """Other RDF may be about Wikidata's entities too, in a vocabulary of its own."""
    about_entities = re.search(rf"^{re.escape(_ENTITY)}\w+>\s*<", start, re.MULTILINE)
    is_dump = _PROPERTY in start or "http://wikiba.se/ontology" in start
    return bool(about_entities) and (is_dump if format_of(path) == ".nt" else format_of(path) not in SYNTAXES)


def read(file: SourceFile) -> Iterator[pa.Table]:
    file.note(
        "This dump has no units, and no precision for dates: 1 January is read as a bare year. "
        "The JSON dump has both."
    )
    return wikidata.read_dump(_scan, file)


def _scan(file: SourceFile, lines: Iterable[tuple[int, str]], wanted: set[str] | None) -> Iterator[Statement]:
    language = file.config.language
    labelled = ""  # an entity's lines are together, and its last label stands
    for row, line in lines:
        entity = line[len(_ENTITY) : line.find(">")]
        if (wanted is not None and entity not in wanted) or not line.startswith(_ENTITY):
            continue
        try:
            [triple] = rdf.parse(line, rdf.RdfFormat.N_TRIPLES, lenient=True)
        except (SyntaxError, ValueError) as error:
            raise InputError(
                f"{file.path}, row {row}: not an N-Triples statement. Download the dump again."
            ) from error
        predicate, term = triple.predicate.value, triple.object
        text, tag = getattr(term, "value", ""), getattr(term, "language", None)
        if predicate.startswith(_PROPERTY):
            if tail := text if tag == language else _value(term):
                yield entity, predicate.removeprefix(_PROPERTY), tail, row
            else:
                file.leave_out(wikidata.OTHER_VALUES)
        elif predicate == _DESCRIPTION and tag == language:
            yield from wikidata.description_statements(entity, text, row)
        elif predicate == _ALIAS and tag in (language, wikidata.ANY_LANGUAGE):
            yield entity, ALIAS, text, row
        elif predicate == _LABEL and tag == language:
            labelled = entity
            yield from wikidata.label_statements(entity, text, row)
        elif predicate == _LABEL and tag == wikidata.ANY_LANGUAGE and entity != labelled:
            yield from wikidata.label_statements(entity, text, row)
        elif not tag:
            file.leave_out("triples that are not direct statements")


def _value(term: object) -> str | None:
    """An entity's id, a number or a date."""
    if isinstance(term, rdf.NamedNode):
        entity = term.value.removeprefix(_ENTITY[1:])
        return entity if wikidata.ID.fullmatch(entity) else None
    if not isinstance(term, rdf.Literal):
        return None
    if term.datatype.value.endswith("#dateTime") and (date := _DATE.match(term.value)):
        year, month, day = map(int, date.groups())
        year -= year <= 0  # RDF has a year 0
        # This dump has no precisions, and writes a bare year as its 1 January.
        return date_words(year, month, day, YEAR if month == day == 1 else DAY)
    return term.value.removeprefix("+") if term.datatype.value.endswith("#decimal") else None
