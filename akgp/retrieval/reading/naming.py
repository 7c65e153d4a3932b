"""Which values and entities a question names."""

import re

from akgp.phrases import phrase_key, words
from akgp.quantities import parse_quantity
from akgp.retrieval.graph import Graph
from akgp.retrieval.reading.question import FILLER, ParsedQuestion
from akgp.retrieval.reading.relation_scores import EncodedQuestion, EncodedRoute
from akgp.retrieval.reading.relations import Relation

LONGEST_VALUE = 8  # words
STEM = 3  # letters that an adjective shares with its noun: `Peruvian`, `Peru`
ADJECTIVE_LIKENESS = 0.65  # and the least cosine of the two
_ADJECTIVE = re.compile(r"\w+(?:an|ish|ese|ch|i|ic|en|ine|k|ss)")


def named_entities(question: ParsedQuestion, graph: Graph) -> list[int]:
    """Those whose name or alias stands in the text. A name within a longer one does not count."""
    said = words(question.text)
    spans = {
        (start, stop): found
        for start in range(len(said))
        for stop in range(start + 1, min(start + LONGEST_VALUE, len(said)) + 1)
        if not FILLER.issuperset(said[start:stop])
        and (found := graph.named(phrase := " ".join(said[start:stop])))
        and parse_quantity(phrase) is None
    }

    def is_inside_another(start: int, stop: int) -> bool:
        return any(a <= start and stop <= b and spans[a, b] != spans[start, stop] for a, b in spans)

    outermost = (entities for span, entities in spans.items() if not is_inside_another(*span))
    return list(dict.fromkeys(entity for entities in outermost for entity in entities))


def is_spelt(value: str, question: ParsedQuestion, key: str = "") -> bool:
    """Whether the question spells it out. One that is also a mere word, as `May` is, needs its capital."""
    key = key or phrase_key(value)
    if not FILLER.issuperset(key.split()):
        return f" {key} " in question.key
    return not value.islower() and bool(re.search(rf" {re.escape(value)}(?![\w'’])", question.text))


def spelt_values(question: ParsedQuestion, relation: Relation) -> list[str]:
    """A value within a longer one does not count."""
    likely = {value: relation.value_keys[value] for value in relation.sharing_words(question.spoken)}
    keys = {value: key for value, key in likely.items() if is_spelt(value, question, key)}
    return [
        v for v, key in keys.items() if not any(f" {key} " in f" {k} " for k in keys.values() if k != key)
    ]


def loosely_named(asked: EncodedQuestion, route: EncodedRoute) -> list[str]:
    """Values that it names in part, as `Tate` names `Tate Modern`, or by their adjective."""
    proper = asked.parsed.proper_words
    adjectives = list(filter(_ADJECTIVE.fullmatch, asked.words))
    if not proper and not adjectives:
        return []
    stems = tuple(word[:STEM] for word in adjectives)

    def has_adjective(value: str) -> bool:
        own = (word for word in adjectives if value.lower().startswith(word[:STEM]))
        return any(asked.words[word] @ route.values[value] > ADJECTIVE_LIKENESS for word in own)

    return [
        value
        for value, key in route.last.value_keys.items()
        if (proper and set(key.split()).issuperset(proper))
        or (value.lower().startswith(stems) and has_adjective(value))
    ]
