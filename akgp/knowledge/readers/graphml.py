"""GraphML, as NetworkX, Gephi, yEd, Neo4j and TinkerPop write it: a table of nodes and a table of edges."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from akgp.errors import InputError
from akgp.knowledge.readers.neo4j import END, ID, LABELS, START, TYPE, nodes_and_edges
from akgp.knowledge.readers.nested import HeadedRow
from akgp.knowledge.source_file import SourceFile
from akgp.tables import open_text

_HEADINGS = {"labels": LABELS, "labelV": LABELS, "labelE": TYPE}
_DRAWING = {"x", "y", "z", "size", "r", "g", "b"}  # where Gephi draws a node, and in what colour


def recognises(path: Path, start: str) -> bool:
    return start.startswith("<") and "<graphml" in start


def parts(file: SourceFile) -> list[SourceFile]:
    with open_text(file.path) as text:
        try:
            root = ElementTree.parse(text).getroot()
        except ElementTree.ParseError as error:
            raise InputError(f"{file.path} is not valid XML: {error}. Export it again.") from error
    return nodes_and_edges(file, list(_records(root)))


def _records(root: ElementTree.Element) -> Iterator[HeadedRow]:
    """A row is a place among the nodes, or among the edges."""
    for kind, ends in (("node", {ID: "id"}), ("edge", {START: "source", END: "target"})):
        keys = [key for key in root.iterfind("{*}key") if key.get("for", "all") in (kind, "all")]
        # yEd has a key with no name for each shape, whose only text is its label.
        names = {key.get("id"): key.get("attr.name", "label") for key in keys}
        defaults = {names[key.get("id")]: key.findtext("{*}default", "") for key in keys}
        for number, element in enumerate(root.iterfind(f".//{{*}}{kind}"), start=1):
            given = {names.get(d.get("key"), d.get("key", "")): d for d in element.iterfind("{*}data")}
            cells = defaults | {name: "".join(data.itertext()).strip() for name, data in given.items()}
            drawing = _DRAWING if {"r", "g", "b"} <= cells.keys() else ()
            own = {_HEADINGS.get(name, name): cell for name, cell in cells.items() if name not in drawing}
            yield number, own | {heading: element.get(name, "") for heading, name in ends.items()}
