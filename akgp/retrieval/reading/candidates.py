"""Every way of reading a query: an entity for each picture, a relation, and the answer that follows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from akgp.datasets.example import Query
from akgp.phrases import words
from akgp.retrieval.products import top
from akgp.retrieval.reading.clauses import Form
from akgp.retrieval.reading.facts import FactTable, Route
from akgp.retrieval.reading.guesses import Guesses
from akgp.retrieval.reading.interpretation import Asking
from akgp.retrieval.reading.naming import loosely_named, named_entities, spelt_values
from akgp.retrieval.reading.question import ParsedQuestion, parse_question
from akgp.retrieval.reading.relation_scores import (
    NO_RELATION,
    RELATION_WEIGHTS,
    SAME_WORDING,
    EncodedQuestion,
    EncodedRoute,
    RelationSignals,
    Vectors,
    question_texts,
    relation_signals,
    texts_of,
)
from akgp.retrieval.recognition import Sighting

ROUTES = 5  # whose answers are worked out
OWN_ROUTES, OTHER_ROUTES = 48, 10  # that are scored: a catalogue's columns, and all else
ROUTE_SOURCES = 3  # the likeliest entities of a picture, whose routes are considered
PAIRED_ENTITIES = 6  # for each of two pictures, since every pair is tried
ENCODED_ROUTES = 1024  # that are kept from batch to batch, each with the vectors of its values
_WEIGHTS = torch.tensor(RELATION_WEIGHTS)


class Cell(NamedTuple):
    """Positions among the first picture's entities, the second's, and the routes."""

    first: int
    second: int
    route: int


@dataclass(frozen=True)
class Candidates:
    question: ParsedQuestion
    pictures: int
    sightings: tuple[Sighting, ...]  # of each picture, or of one picture and an entity that the text names
    routes: list[Route]  # the likeliest first
    signals: Tensor  # [routes, RelationSignals]
    fit: float  # the log-odds that the question means one of the routes at all
    names_value: bool  # an open question spells out a value of the best route, so it wants something else
    answers: dict[Cell, tuple[str, ...]]  # a cell is absent where the facts do not tell
    guessed: set[Cell] = field(default_factory=set)  # those whose answer goes beyond the facts

    def entities(self, cell: Cell) -> list[int]:
        return [sighting.entities[place] for sighting, place in zip(self.sightings, cell, strict=False)]


class _Setting(NamedTuple):
    """All of a query, beyond its text, that decides a route's signals."""

    choices: tuple[str, ...]
    claims: bool  # the values that it names are claimed of the entity
    in_catalogue: bool


class _Scored(NamedTuple):
    signals: RelationSignals
    guesses: Guesses
    names_value: bool


class _Read(NamedTuple):
    """What follows from a question's words."""

    encoded: EncodedQuestion
    entities: list[int]  # that it names
    cosines: list[float]  # with each relation's name
    routes: dict[_Setting, dict[Route, _Scored]]  # those that were scored so far


class CandidateFinder:
    def __init__(self, facts: FactTable, wordings: Mapping[str, str] | None = None) -> None:
        """`wordings` gives the route, by its name, that answered labelled questions of each topic."""
        self.facts, self._graph = facts, facts.graph
        self._wordings: dict[str, np.ndarray] = {}
        for route in set((wordings or {}).values()):
            topics = [topic for topic, name in (wordings or {}).items() if name == route]
            self._wordings[route] = self._graph.encoder.sentences(topics).astype(np.float32)
        self._relation_vectors = self._graph.relation_vectors.cpu().numpy()
        self._encoded: dict[Route, EncodedRoute] = {}

    def find(
        self, queries: Sequence[Query], sightings: Sequence[Sequence[Sighting]], kept: int = ROUTES
    ) -> list[Candidates]:
        """What the words alone decide is worked out once, however many pictures a question is asked of."""
        parsed = {text: parse_question(text) for text in {query.text for query in queries}}
        vectors = self._vectors([text for query in queries for text in question_texts(parsed[query.text])])
        read = {text: self._read(question, vectors) for text, question in parsed.items()}
        routes = [self._routes(read[q.text], seen) for q, seen in zip(queries, sightings, strict=True)]
        self._encode([route for own in routes for route in own])
        return [
            self._candidates(read[query.text], query.choices, seen, own, kept)
            for query, seen, own in zip(queries, sightings, routes, strict=True)
        ]

    def warm(self) -> None:
        """Encode what most queries will need."""
        self._encode([(), *((relation,) for relation in sorted(self.facts.of_catalogue)[:OWN_ROUTES])])

    def _vectors(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        distinct = list(dict.fromkeys(texts))
        return dict(zip(distinct, self._graph.encoder.sentences(distinct).astype(np.float32), strict=True))

    def _encode(self, routes: Sequence[Route]) -> None:
        if len(self._encoded) > ENCODED_ROUTES:
            self._encoded.clear()
        new = {route: self.facts.hops(route) for route in dict.fromkeys(routes) if route not in self._encoded}
        vectors = self._vectors([text for hops in new.values() for text in texts_of(hops)])
        self._encoded |= {route: EncodedRoute(hops, vectors) for route, hops in new.items()}

    def _read(self, question: ParsedQuestion, vectors: Vectors) -> _Read:
        cosines = (self._relation_vectors @ vectors[question.core]).tolist()
        return _Read(EncodedQuestion(question, vectors), named_entities(question, self._graph), cosines, {})

    def _routes(self, read: _Read, sightings: Sequence[Sighting]) -> list[Route]:
        """Relations that these entities lack are among them, or `no such fact` could not be told."""
        facts, cosines = self.facts, read.cosines
        in_catalogue = any(sighting.in_catalogue for sighting in sightings)
        own: set[Route] = {(relation,) for relation in facts.of_catalogue} if in_catalogue else set()
        likeliest = (entity for sighting in sightings for entity in sighting.entities[:ROUTE_SOURCES])
        others = set[Route]().union(*map(facts.routes_of, likeliest)) - own
        single = {route for route in others if len(route) == 1} | set[Route]((r,) for r in facts.stated) - own

        def best(routes: set[Route], count: int) -> list[Route]:
            ranked = sorted([(-min(cosines[r[0] // 2], cosines[r[-1] // 2]), r) for r in routes])
            return [route for _, route in ranked[:count]]

        return [(), *best(own, OWN_ROUTES), *best(single, OTHER_ROUTES), *best(others - single, OTHER_ROUTES)]

    def _candidates(
        self,
        read: _Read,
        choices: tuple[str, ...],
        sightings: Sequence[Sighting],
        routes: list[Route],
        kept: int,
    ) -> Candidates:
        question, pictures = read.encoded.parsed, len(sightings)
        claims = question.form != Form.VALUE or " or " in question.text or pictures > 1
        setting = _Setting(choices, claims, any(sighting.in_catalogue for sighting in sightings))
        known = read.routes.setdefault(setting, {})
        known |= {route: self._scored(read, setting, route) for route in routes if route not in known}
        signals = torch.from_numpy(np.array([known[route].signals for route in routes], np.float32))
        logits = signals @ _WEIGHTS
        best = top(logits, kept)
        routes = [routes[place] for place in best.tolist()]
        likeliest = known[routes[0]]
        sightings = self._compared(likeliest.guesses.asking, routes[0], sightings, read.entities)
        fit = float(logits.logsumexp(0)) - NO_RELATION
        names_value = likeliest.names_value and not claims
        found = Candidates(question, pictures, sightings, routes, signals[best], fit, names_value, {})
        for places in product(*(range(len(sighting.entities)) for sighting in sightings)):
            first, second = (*places, 0)[:2]
            entities = found.entities(Cell(first, second, 0))
            names = [self.facts.values(entity, ())[0] for entity in entities]
            for place, route in enumerate(routes):
                values, guesses = [self.facts.values(e, route) for e in entities], known[route].guesses
                if (answers := guesses.asking.answers(values, names)) is not None:
                    found.answers[cell := Cell(first, second, place)] = answers
                    if answers and guesses.include(values):
                        found.guessed.add(cell)
        return found

    def _scored(self, read: _Read, setting: _Setting, route: Route) -> _Scored:
        question, encoded, facts = read.encoded.parsed, self._encoded[route], self.facts
        named = self._named(read, route)
        asking = Asking(question, encoded.last, named * setting.claims, setting.choices)
        share = 0.0
        if asking.choices and not asking.is_verdict:
            share = fmean(any(self._is_value(e, route) for e in self._graph.named(c)) for c in asking.choices)
        learnt = self._wordings.get(facts.name_of(route)) if self._wordings and question.topic else None
        likeness = 0.0 if learnt is None else float((learnt @ read.encoded.topic).max())
        signals = relation_signals(read.encoded, encoded, asking.named, share)._replace(
            learnt_wording=max(0.0, (likeness - SAME_WORDING) / (1 - SAME_WORDING)),
            backwards=float(bool(route) and route[0] % 2),
            foreign=float(setting.in_catalogue and bool(route) and route[0] not in facts.of_catalogue),
        )
        return _Scored(signals, Guesses(asking), bool(named))

    def _named(self, read: _Read, route: Route) -> tuple[str, ...]:
        """The values of the route that the question names, apart from the relation's own words."""
        question, encoded = read.encoded.parsed, self._encoded[route]
        relation = encoded.last
        compares = question.comparison and not question.claims
        is_rival = compares or (question.sameness and not route)  # what it is compared with
        if relation.is_numeric or relation.is_flag or is_rival:
            return ()
        found = [entity for entity in read.entities if self._is_value(entity, route)]
        names = [self._graph.names[entity] for entity in found] or spelt_values(question, relation)
        names = [name for name in names if not set(words(name)) <= set(relation.words)]
        return tuple(names or loosely_named(read.encoded, encoded))

    def _is_value(self, entity: int, route: Route) -> bool:
        return bool(self.facts.targets(entity, route[-1] ^ 1) if route else self._graph.is_subject[entity])

    def _compared(
        self, asking: Asking, route: Route, sightings: Sequence[Sighting], spoken_of: list[int]
    ) -> tuple[Sighting, ...]:
        """`Is it taller than the Shard?` is about two entities, of which the text names one."""
        question = asking.question
        if len(sightings) > 1:
            cut = slice(PAIRED_ENTITIES)
            return tuple(replace(s, entities=s.entities[cut], signals=s.signals[cut]) for s in sightings)
        compares = question.sameness or (question.comparison and not asking.claims)
        others = [entity for entity in spoken_of if compares and self.facts.follow(entity, route)]
        return (*sightings, *(Sighting.certain(entity, self._graph) for entity in others[-1:]))
