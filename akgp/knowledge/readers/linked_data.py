"""What RDF's triples mean for a graph, whether they come from an RDF file or from a query's result."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit
from urllib.request import url2pathname

from akgp.knowledge.fact import DESCRIBED_AS, IS_A
from akgp.knowledge.readers.blank_nodes import BLANK, RdfObject, Triple, unwrapped_triples
from akgp.knowledge.readers.passages import passage_statements
from akgp.knowledge.readers.picture_cells import is_picture_path, locate_picture, picture_statements
from akgp.knowledge.source_file import SourceFile
from akgp.knowledge.statements import ALIAS, ENTITY_LABEL, RELATION_LABEL, Statement, marked

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
FOAF = "http://xmlns.com/foaf/0.1/"
SCHEMA = "http://schema.org/"
DUBLIN_CORE = ("http://purl.org/dc/terms/", "http://purl.org/dc/elements/1.1/")

LABELS = (  # best first
    *(f"{SKOS}prefLabel", f"{RDFS}label", f"{SCHEMA}name", f"{FOAF}name"),
    *(f"{dc}title" for dc in DUBLIN_CORE),
)
OWN_LABELS = ("/name", "#name", "/label", "#label")  # the ends of such a property in any other vocabulary
ALIASES = frozenset({f"{SKOS}altLabel", f"{SKOS}hiddenLabel", f"{SCHEMA}alternateName", f"{FOAF}nick"})
DEPICTIONS = frozenset({f"{FOAF}depiction", f"{FOAF}img", f"{SCHEMA}image", f"{SCHEMA}photo", "P18"})
RELATIONS = {
    f"{RDF}type": IS_A,
    f"{RDFS}subClassOf": "subclass of",
    **dict.fromkeys((f"{RDFS}comment", f"{SKOS}definition", f"{SCHEMA}description"), DESCRIBED_AS),
    **dict.fromkeys((f"{dc}description" for dc in DUBLIN_CORE), DESCRIBED_AS),
    "http://dbpedia.org/ontology/abstract": DESCRIBED_AS,
}

_ADDRESS = re.compile(r"<?(https?://|urn:)[^\s<>]+>?")
_WIKIDATA = re.compile(r"https?://www\.wikidata\.org/(?:entity|prop/direct)/([QP]\d+)")
_SCHEMA_TERMS = (OWL, RDFS, f"{RDF}Property", f"{RDF}List", f"{SKOS}Concept")


def is_address(cell: str) -> bool:
    return bool(_ADDRESS.fullmatch(cell))


def short_id(cell: str) -> str:
    """Wikidata's addresses become the ids that its dumps give, like Q42. Anything else stays."""
    return found[1] if "wikidata.org" in cell and (found := _WIKIDATA.fullmatch(cell.strip("<>"))) else cell


def in_language(tag: str, language: str) -> bool:
    return tag.lower() in ("", "mul", language) or tag.lower().startswith(f"{language}-")


def linked_statements(file: SourceFile, triples: Iterable[Triple]) -> Iterator[Statement]:
    """Labels come last, since an entity's best one is known only when all have been seen."""
    labels: dict[str, list[tuple[bool, bool, int, str, int]]] = {}
    vocabulary: set[str] = set()  # properties and ontologies, of which all that is said is documentation
    for subject, predicate, term, row in unwrapped_triples(triples):
        subject, predicate = short_id(subject), short_id(predicate).replace("https://schema.org/", SCHEMA)
        wanted = in_language(term.language, file.config.language)
        if not term.is_node and (predicate in LABELS or predicate.endswith(OWN_LABELS)):
            place = LABELS.index(predicate) if predicate in LABELS else len(LABELS)
            rank = (not wanted, term.language != file.config.language, place)
            labels.setdefault(subject, []).append((*rank, term.text, row))
        elif not wanted:
            file.leave_out("texts in other languages", f"triple {row}")
        elif subject in vocabulary or _defines_vocabulary(predicate, term):
            if predicate == f"{RDF}type" and term.text.endswith(("Property", "#Ontology")):
                vocabulary.add(subject)
            file.leave_out("triples that only define the vocabulary", f"triple {row}")
        elif term.text.strip():
            yield from _statements(file, marked(subject), predicate, term, row)
    for subject, found in labels.items():
        (*_, label, row), *others = sorted(found)
        yield marked(subject), ENTITY_LABEL, label, row
        yield subject, RELATION_LABEL, label, row
        for foreign, *_, text, row in others:
            if foreign:
                file.leave_out("texts in other languages", f"triple {row}")
            else:
                yield marked(subject), ALIAS, text, row


def _defines_vocabulary(predicate: str, term: RdfObject) -> bool:
    if predicate == f"{RDF}type":
        return term.text.startswith(_SCHEMA_TERMS)
    if predicate == f"{RDFS}subClassOf":
        return term.text.startswith((BLANK, OWL))
    return predicate.startswith((OWL, RDFS)) and predicate not in RELATIONS


def _is_picture(file: SourceFile, predicate: str, term: RdfObject) -> bool:
    if predicate in DEPICTIONS:
        return not term.text.startswith(BLANK)
    text = term.text.strip()
    return is_picture_path(text) and (term.is_node or bool(locate_picture(file.path.parent, text)))


def _statements(
    file: SourceFile, entity: str, predicate: str, term: RdfObject, row: int
) -> Iterator[Statement]:
    text = term.text.strip()
    if predicate in ALIASES:
        yield entity, ALIAS, text, row
    elif _is_picture(file, predicate, term):
        cell = url2pathname(urlsplit(text).path) if text.startswith("file:") else text
        yield from picture_statements(file, entity, cell, row)
    elif term.is_node:
        yield entity, RELATIONS.get(predicate, predicate), marked(short_id(text)), row
    else:
        yield from passage_statements(entity, text, row, RELATIONS.get(predicate, predicate))
