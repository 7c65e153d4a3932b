"""Which relation a question means: the signals by which a relation, or two in a row, is scored."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from akgp.grouping import slices
from akgp.phrases import words
from akgp.quantities import Quantity
from akgp.retrieval.reading.question import KINDS, VAGUE_WORDS, ParsedQuestion
from akgp.retrieval.reading.relations import NAME, Relation
from akgp.units import AMBIGUOUS, unit_named

SAME_WORDING = 0.8  # the cosine from which two topics begin to count as one wording
_OUTRIGHT, _PHRASE, _VALUES, _FIRST_WORD = range(4)  # rows of `EncodedRoute.vectors`

Vectors = Mapping[str, np.ndarray]
"""The sentence encoder's unit vector of each text."""


class RelationSignals(NamedTuple):
    """What speaks for a relation. Cosines are the sentence encoder's; the rest run from 0 to 1."""

    sentence: float  # the question against one that asks for the relation outright
    topic: float  # the question's content words against the relation's
    best_word: float  # the question's closest word; of two relations, the one that is less well matched
    coverage: float  # how closely the relation or a value explains each content word, on average
    like_values: float  # the content words against the relation's values: `country` is close to `Peru`
    right_kind: float  # it and its values are more like a place than a person for `where`, and so for `who`
    named_value: float  # the question names one of its values, or its choices are its values
    right_unit: float
    only_unit: float  # the unit is all that the question says, and the relation is a plain amount of it
    wrong_unit: float
    wrong_kind: float  # a number is wanted and its values are words, or the other way round
    learnt_wording: float  # labelled questions of this wording were answered by it
    second_hop: float
    backwards: float  # it leads from a fact's tail to its head
    foreign: float  # the picture shows a catalogue's entity, and the relation is not the catalogue's
    bare_name: float  # it is the name, and the question speaks of nothing but a name


RELATION_WEIGHTS = RelationSignals(
    sentence=12.0,
    topic=3.5,
    best_word=2.6,
    coverage=0.6,
    like_values=3.5,
    right_kind=4.0,
    named_value=4.6,
    right_unit=2.8,
    only_unit=1.9,
    wrong_unit=-1.1,
    wrong_kind=-3.1,
    learnt_wording=8.0,
    second_hop=-1.5,
    backwards=-2.0,
    foreign=-5.0,
    bare_name=5.6,
)
"""Logits for a unit of each signal, before any training. Those that `relation_signals` computes for one hop
are fitted on made-up catalogues, in tests/retrieval/wordings.yaml."""

NO_RELATION = 7.9  # the logit of a question that no relation answers, from the same fit


def texts_of(hops: Sequence[Relation]) -> list[str]:
    """All that `EncodedRoute` needs vectors of."""
    own = [text for hop in hops for text in _words_of(hop)]
    return [_phrase(hops), _asked_outright(hops), *own, *hops[-1].worded_values]


def question_texts(question: ParsedQuestion) -> list[str]:
    """All that `EncodedQuestion` needs vectors of."""
    return [question.core, question.topic, *KINDS.values(), *question.words]


class EncodedRoute:
    """A relation or two in a row, with vectors: asked for outright, its phrase, its values, its words."""

    def __init__(self, hops: Sequence[Relation], vectors: Vectors) -> None:
        self.hops, self.last = hops, hops[-1]
        outright, phrase = vectors[_asked_outright(hops)], vectors[_phrase(hops)]
        self.values = {value: vectors[value] for value in self.last.worded_values}
        mean_value = np.mean(list(self.values.values()), axis=0) if self.values else np.zeros_like(phrase)
        own = [[vectors[text] for text in _words_of(hop)] for hop in hops]
        self.vectors = np.stack([outright, phrase, mean_value, *chain.from_iterable(own)])
        self.words_of_hops = slices(map(len, own))


class EncodedQuestion:
    """A question with its vectors: its core, its topic, the kind of thing that it wants, and its words."""

    def __init__(self, question: ParsedQuestion, vectors: Vectors) -> None:
        self.parsed, self.topic = question, vectors[question.topic]
        kind = sum(vectors[kind] * (1 if kind == question.wanted_kind else -1) for kind in KINDS.values())
        self.words = {word: vectors[word] for word in question.words}
        self.vectors = np.stack([vectors[question.core], self.topic, kind, *self.words.values()])
        self.unit_words = {word: unit for word in question.words if (unit := unit_named(word))}
        # As in `how many metres`.
        self.lone_units = [unit for word, unit in self.unit_words.items() if word not in {*AMBIGUOUS, "year"}]


def relation_signals(
    asked: EncodedQuestion, route: EncodedRoute, named: Sequence[str] = (), choices_named: float = 0.0
) -> RelationSignals:
    """The signals that the words decide. `named` are the last hop's values that the question spells out."""
    question, last = asked.parsed, route.last
    of_core, of_topic, of_kind, *of_words = (asked.vectors @ route.vectors.T).tolist()
    spelled = {word for value in named for word in words(value)}
    asking = [word for word in question.words if word not in spelled]
    claims = last.claims_in(question)
    units = [*(claim.amount.unit for claim in claims if claim.amount.unit), *asked.lone_units]
    fits = bool(last.unit) and any(Quantity(1, unit).value_in(last.unit) is not None for unit in units)
    # For each hop and word: the cosine with the hop's closest word, or with all of its words together.
    cosines = {word: row[_FIRST_WORD:] for word, row in zip(asked.words, of_words, strict=True)}
    matches = [[max(cosines[word][own]) for word in asking] for own in route.words_of_hops]
    explained = [
        1.0 if fits and word in asked.unit_words else max(found)
        for word, *found in zip(asking, *matches, strict=True)
    ]
    explained += [1.0] * len(spelled)
    is_bare = VAGUE_WORDS.issuperset(asking) and not question.claims and not question.wanted_kind
    needs_number = question.wants_number or question.comparison or any(claim.comparison for claim in claims)
    return RelationSignals(
        sentence=of_core[_OUTRIGHT],
        topic=of_topic[_PHRASE] * bool(question.topic),
        best_word=min(max([0.0, *found]) for found in matches),
        coverage=sum(explained) / len(explained) if question.words else 0.0,
        like_values=of_topic[_VALUES] * bool(question.topic),
        right_kind=(of_kind[_VALUES] + of_kind[_PHRASE]) * bool(question.wanted_kind and route.values),
        named_value=max(float(bool(named)), choices_named),
        right_unit=float(fits),
        only_unit=float(fits and asked.unit_words.keys() >= set(asking) and not last.is_rate),
        wrong_unit=float(bool(units) and not fits and bool(last.unit or not last.is_numeric)),
        wrong_kind=float(
            not last.is_numeric if needs_number else bool(question.wanted_kind) and last.is_numeric
        ),
        learnt_wording=0.0,
        second_hop=float(len(route.hops) > 1),
        backwards=0.0,
        foreign=0.0,
        bare_name=float(last.name == NAME and is_bare and not question.wants_number),
    )


def _words_of(relation: Relation) -> tuple[str, ...]:
    return *relation.words, " ".join(relation.words)


def _phrase(hops: Sequence[Relation]) -> str:
    return " ".join(word for hop in hops for word in hop.words)


def _asked_outright(hops: Sequence[Relation]) -> str:
    return f"What is its {' '.join(hop.name for hop in hops)}?"
