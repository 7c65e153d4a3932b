"""RDF files, parsed by pyoxigraph. A row is a triple's place in the file."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyoxigraph as rdf

from akgp.errors import InputError
from akgp.knowledge.readers.blank_nodes import BLANK, RdfObject, Triple
from akgp.knowledge.readers.linked_data import SCHEMA, linked_statements
from akgp.knowledge.source_file import SourceFile
from akgp.knowledge.statements import batches
from akgp.tables import format_of, open_text
from akgp.tables.files import parse_json

SYNTAXES = {
    ".ttl": rdf.RdfFormat.TURTLE,
    ".nt": rdf.RdfFormat.N_TRIPLES,
    ".nq": rdf.RdfFormat.N_QUADS,
    ".trig": rdf.RdfFormat.TRIG,
    ".n3": rdf.RdfFormat.N3,
    ".rdf": rdf.RdfFormat.RDF_XML,
    ".jsonld": rdf.RdfFormat.JSON_LD,
}
START_LENGTH = 1 << 16

_SIGNS = (  # for other names, such as .owl, .xml and .json
    (re.compile(r"(?s)<.*?<?\w*:?RDF\s"), rdf.RdfFormat.RDF_XML),
    (re.compile(r'(?s)[\[{].*?"@(context|id|graph)"\s*:'), rdf.RdfFormat.JSON_LD),
    (re.compile(r"(#.*\n\s*)*(@prefix |@base |PREFIX |<\w+:\S+> +<\w+:\S+> )"), rdf.RdfFormat.TURTLE),
)
_IMPLIES = "http://www.w3.org/2000/10/swap/log#implies"
_SCHEMA_CONTEXT = {"@vocab": SCHEMA, "id": "@id", "type": "@type"}
_SCHEMA_ADDRESS = re.compile(r"https?://schema\.org(/(docs/jsonldcontext\.json(ld)?)?)?")


def recognises(path: Path, start: str) -> bool:
    return _syntax(path, start) is not None


def read(file: SourceFile) -> Iterator[pa.Table]:
    return batches(linked_statements(file, _triples(file)))


def _syntax(path: Path, start: str) -> rdf.RdfFormat | None:
    return SYNTAXES.get(format_of(path)) or next(
        (syntax for sign, syntax in _SIGNS if sign.match(start)), None
    )


def _triples(file: SourceFile) -> Iterator[Triple]:
    path = file.path.absolute()
    folder = f"{path.parent.as_uri()}/"
    blanks: dict[str, str] = {}

    def node(term: rdf.NamedNode | rdf.BlankNode) -> str:
        """The parser's names for blank nodes are random, and an id must not depend on the file's place."""
        if isinstance(term, rdf.BlankNode):
            return blanks.setdefault(term.value, f"{BLANK}{file.name}:{len(blanks) + 1}")
        return f"file:{term.value.removeprefix(folder)}" if term.value.startswith(folder) else term.value

    with open_text(file.path) as text:
        syntax = _syntax(path, text.read(START_LENGTH).lstrip())
    with open_text(file.path) as text:
        source = _with_local_contexts(file.path, text.read()) if syntax == rdf.RdfFormat.JSON_LD else text
        try:
            for row, quad in enumerate(rdf.parse(source, syntax, base_iri=path.as_uri()), start=1):
                subject, tail = quad.subject, quad.object
                if not isinstance(subject, rdf.NamedNode | rdf.BlankNode) or isinstance(tail, rdf.Triple):
                    file.leave_out("triples about triples", f"triple {row}")
                elif syntax == rdf.RdfFormat.N3 and _is_of_a_rule(quad):
                    file.leave_out("triples of a rule or a quotation", f"triple {row}")
                elif isinstance(tail, rdf.Literal):
                    value = RdfObject(tail.value, False, tail.language or "")
                    yield node(subject), node(quad.predicate), value, row
                else:
                    yield node(subject), node(quad.predicate), RdfObject(node(tail), True), row
        except SyntaxError as error:
            raise InputError(
                f"{file.path} is not valid {syntax}: {error.msg}. Correct it, or export it again."
            ) from error


def _is_of_a_rule(quad: rdf.Quad) -> bool:
    return quad.predicate.value == _IMPLIES or not isinstance(quad.graph_name, rdf.DefaultGraph)


def _with_local_contexts(path: Path, text: str) -> str:
    """A context may be a web address. None is fetched, and schema.org's is the only one that is known."""

    def local(context: Any) -> Any:
        if isinstance(context, list):
            return list(map(local, context))
        if isinstance(context, str) and not _SCHEMA_ADDRESS.fullmatch(context):
            raise InputError(
                f"{path} takes its @context from {context[:200]}, and AKGP fetches nothing. "
                "Put that context in the file, or export the data as Turtle."
            )
        return _SCHEMA_CONTEXT if isinstance(context, str) else context

    def inline(entries: dict[str, Any]) -> dict[str, Any]:
        return entries | {key: local(entries[key]) for key in ("@context", "@import") if key in entries}

    parse_json(path, text, 1)  # for its message on a fault
    return json.dumps(json.loads(text, object_hook=inline))
