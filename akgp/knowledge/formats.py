"""The graph formats, and how a file's format is told. To add one, write a reader and list it here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

import pyarrow as pa

from akgp.errors import InputError
from akgp.knowledge.readers import (
    conceptnet,
    fvqa,
    graphml,
    neo4j,
    passages,
    picture_folder,
    rdf,
    sparql,
    user_tables,
    wikidata_json,
    wikidata_truthy,
)
from akgp.knowledge.source_file import SourceFile
from akgp.tables import WORKBOOKS, format_of, open_text

BINARY = (".parquet", *WORKBOOKS)


class CellKind(Enum):
    """What a format's heads and tails are, which decides how they are linked to entities."""

    WORDS = auto()  # words of the language, each in all its senses
    MARKED = auto()  # the reader knows which are ids, and the rest are values
    NAMES = auto()  # whatever a user wrote: an id, a name, an alias or a value
    SUBJECTS = auto()  # names that were guessed from prose


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[Path, str], bool]  # from the file's name and the start of its text
    read: Callable[[SourceFile], Iterator[pa.Table]]  # batches of `STATEMENTS`, of one part
    cells: CellKind
    settings: tuple[str, ...] = ()  # those in `GraphConfig` that not every format reads
    parts: Callable[[SourceFile], list[SourceFile]] = lambda file: [file]  # one for each table in a file
    names_pictures: bool = False


def _tables(
    name: str, recognises: Callable[[Path, str], bool], parts: Callable[[SourceFile], list[SourceFile]]
) -> Format:
    return Format(name, recognises, user_tables.read, CellKind.NAMES, parts=parts, names_pictures=True)


PICTURE_FOLDER = Format("pictures", lambda path, start: path.is_dir(), picture_folder.read, CellKind.NAMES)

FORMATS = (  # the first that recognises a file reads it
    Format("ConceptNet", conceptnet.recognises, conceptnet.read, CellKind.WORDS, ("min_weight",)),
    _tables("SPARQL result", sparql.recognises, sparql.parts),
    Format("Wikidata JSON", wikidata_json.recognises, wikidata_json.read, CellKind.MARKED, ("seeds",)),
    Format("Wikidata truthy", wikidata_truthy.recognises, wikidata_truthy.read, CellKind.MARKED, ("seeds",)),
    Format("FVQA", fvqa.recognises, fvqa.read, CellKind.WORDS),
    _tables("GraphML", graphml.recognises, graphml.parts),
    Format("RDF", rdf.recognises, rdf.read, CellKind.MARKED, names_pictures=True),
    _tables("Neo4j", neo4j.recognises, neo4j.parts),
    Format("passages", passages.recognises, passages.read, CellKind.SUBJECTS),
    _tables("table", user_tables.recognises, user_tables.parts),
)


def format_of_file(path: Path) -> Format:
    """Only the start of the file is read."""
    start = ""
    if format_of(path) not in BINARY:
        with open_text(path) as file:
            start = file.read(rdf.START_LENGTH).lstrip()
        if not start:
            raise InputError(f"{path} is empty. Add facts to it, or leave it out.")
    for candidate in FORMATS:
        if candidate.recognises(path, start):
            return candidate
    raise InputError(
        f"{path} is in none of the graph formats: {', '.join(known.name for known in FORMATS)}. "
        "Save it as CSV with the columns head, relation and tail."
    )
