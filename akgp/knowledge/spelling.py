"""When two spellings name the same node or relation."""

import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from akgp.knowledge.fact import Fact

SENSE = "\x1f"
"""What follows this mark in a name is never shown. It keeps apart entities that share a label."""

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def tidy(names: pa.Array) -> pa.Array:
    """The form that people see: as it was written, with single spaces for underscores and blanks."""
    spaced = pc.replace_substring(pc.utf8_normalize(names, "NFC"), "_", " ")
    return pc.utf8_trim(pc.replace_substring_regex(spaced, r"[\0-\x1e\p{Z}]+", " "), " ")


def without_article(labels: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(labels, r"^(?i:an?|the) ", "", max_replacements=1)


def node_keys(labels: pa.Array) -> pa.Array:
    """Tidy labels with equal keys are one node."""
    return pc.replace_substring(pc.utf8_lower(without_article(labels)), "’", "'")


def keys_of(names: Iterable[str]) -> list[str]:
    return node_keys(tidy(pa.array(names, pa.string()))).to_pylist()


def relation_words(name: str) -> str:
    """`/r/NotCapableOf`, `not_capable_of` and `Not capable of` all give `not capable of`."""
    name = name.strip()
    if name.startswith("/r/"):
        name = name.rstrip("/").rpartition("/")[2]
    if " " not in name:
        name = _CAMEL_HUMP.sub(" ", name)
    return " ".join(name.replace("_", " ").lower().split())


def negated(relation: str, denied: bool) -> str:
    """Negation is part of the relation, so that a fact and its denial never merge."""
    if not denied or not relation or relation_words(relation).startswith("not "):
        return relation
    return f"not {relation_words(relation)}"


def fact_keys(facts: Iterable[Fact]) -> list[Fact]:
    """Each fact in a spelling that is the same in every snapshot."""
    facts = list(facts)
    heads, tails = keys_of(fact.head for fact in facts), keys_of(fact.tail for fact in facts)
    return list(map(Fact, heads, (relation_words(fact.relation) for fact in facts), tails))
