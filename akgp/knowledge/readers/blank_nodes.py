"""RDF wraps a list, a quantity or a picture in a node with no name. Here the wrapping is taken off."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from akgp.knowledge.spelling import local_name

BLANK = "_:"

_VALUES = ("value", "numeric value", "content url")
_UNITS = ("unit", "unit text", "unit code", "currency")


class RdfObject(NamedTuple):
    """The third part of a triple: a node, or a text."""

    text: str
    is_node: bool
    language: str = ""


Triple = tuple[str, str, RdfObject, int]  # the last is its row


def unwrapped_triples(triples: Iterable[Triple]) -> Iterator[Triple]:
    """Triples that hold a blank node come last, since only then is all of it known."""
    held: list[Triple] = []
    fields: dict[str, list[tuple[str, RdfObject]]] = {}
    for triple in triples:
        subject, predicate, term, _ = triple
        if subject.startswith(BLANK):
            fields.setdefault(subject, []).append((local_name(predicate).lower(), term))
        if subject.startswith(BLANK) or _is_blank(term):
            held.append(triple)
        else:
            yield triple
    tails = {term.text for _, _, term, _ in held if _is_blank(term)}
    wrappers = {node: inner for node in tails if (inner := _contents(fields.get(node, [])))}
    for subject, predicate, term, row in held:
        if subject not in wrappers:
            yield from ((subject, predicate, inner, row) for inner in _opened(term, wrappers))


def _is_blank(term: RdfObject) -> bool:
    return term.is_node and term.text.startswith(BLANK)


def _contents(fields: list[tuple[str, RdfObject]]) -> list[RdfObject]:
    """What a node wraps. It is nothing if the node says more than a wrapper does."""
    said = [(name, term) for name, term in fields if name != "type"]
    terms = dict(said)
    if len(terms) < len(said):
        return []
    if terms.keys() == {"first", "rest"}:
        return [terms["first"]] if terms["rest"].text.endswith("#nil") else [terms["first"], terms["rest"]]
    values, units = ([terms[name] for name in names if name in terms] for names in (_VALUES, _UNITS))
    if len(values) != 1 or len(values) + len(units) < len(terms):
        return []
    if not units:
        return values
    unit = local_name(units[0].text) if units[0].is_node else units[0].text
    return [RdfObject(f"{values[0].text} {unit}", False)]


def _opened(term: RdfObject, wrappers: dict[str, list[RdfObject]]) -> Iterator[RdfObject]:
    """A list may be long, or lead back to itself, so this is a loop that visits each node once."""
    waiting, seen = [term], set()
    while waiting:
        term = waiting.pop()
        if not (term.is_node and term.text in wrappers):
            yield term
        elif term.text not in seen:
            seen.add(term.text)
            waiting += reversed(wrappers[term.text])
