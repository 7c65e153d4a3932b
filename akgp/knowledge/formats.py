"""The graph formats, and how a file's format is told. To add one, write a reader and list it here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

import pyarrow as pa

from akgp.errors import InputError
from akgp.knowledge.config import GraphConfig
from akgp.knowledge.readers import conceptnet, fvqa, passages, table, wikidata_json, wikidata_truthy
from akgp.tables import format_of, open_text

START_LENGTH = 1 << 16


class Ids(Enum):
    """Whether a format's cells may be ids, which labels then replace."""

    NONE = auto()
    OPEN = auto()  # an id may lack a label, as in any slice of a dump
    CLOSED = auto()  # where there are labels, an id without one is an error


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[Path, str], bool]  # from the file's name and the start of its text
    read: Callable[[Path, GraphConfig], Iterator[pa.Table]]  # batches of `STATEMENTS`
    ids: Ids = Ids.NONE
    settings: tuple[str, ...] = ()  # those in `GraphConfig` that not every format reads


FORMATS = (  # the first that recognises a file reads it
    Format("ConceptNet", conceptnet.recognises, conceptnet.read, settings=("min_weight",)),
    Format("Wikidata JSON", wikidata_json.recognises, wikidata_json.read, Ids.OPEN, ("seeds",)),
    Format("Wikidata truthy", wikidata_truthy.recognises, wikidata_truthy.read, Ids.OPEN, ("seeds",)),
    Format("FVQA", fvqa.recognises, fvqa.read),
    Format("passages", passages.recognises, passages.read),
    Format("table", table.recognises, table.read, Ids.CLOSED),
)


def recognise(source: Path) -> dict[Path, Format]:
    """The format of a file, or of each file in a folder. Only the start of each is read."""
    if not source.exists():
        raise InputError(f"The graph source {source} does not exist. Check the path.")
    if not source.is_dir():
        return {source: _format(source)}
    skipped = (".", "readme", "license", "licence")
    files = [
        file for file in source.iterdir() if file.is_file() and not file.name.lower().startswith(skipped)
    ]
    if not files:
        raise InputError(
            f"The folder {source} holds no graph files. Name the folder that does, or the files."
        )
    return {file: _format(file) for file in sorted(files)}


def _format(path: Path) -> Format:
    start = ""
    if format_of(path) != ".parquet":
        with open_text(path) as file:
            start = file.read(START_LENGTH).lstrip()
        if not start:
            raise InputError(f"{path} is empty. Add facts to it, or leave it out.")
    for candidate in FORMATS:
        if candidate.recognises(path, start):
            return candidate
    raise InputError(
        f"{path} is in none of the graph formats: {', '.join(known.name for known in FORMATS)}. "
        "Save it as CSV with the columns head, relation and tail."
    )
