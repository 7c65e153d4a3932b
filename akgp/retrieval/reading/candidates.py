"""Every way of reading a query: an entity for each picture, a relation, and the answer that follows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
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


class CandidateFinder:
    def __init__(self, facts: FactTable, wordings: Mapping[str, str] | None = None) -> None:
        """`wordings` gives the route, by its name, that answered labelled questions of each topic."""
        self.facts, self._graph = facts, facts.graph
        self._wordings: dict[str, np.ndarray] = {}
        for route in set((wordings or {}).values()):
            topics = [topic for topic, name in (wordings or {}).items() if name == route]
            self._wordings[route] = self._graph.encoder.sentences(topics).astype(np.float32)
        self._relation_vectors = self._graph.relation_vectors.cpu().numpy()

    def find(
        self, queries: Sequence[Query], sightings: Sequence[Sequence[Sighting]], kept: int = ROUTES
    ) -> list[Candidates]:
        questions = [parse_question(query.text) for query in queries]
        vectors = self._vectors([text for question in questions for text in question_texts(question)])
        routes = [self._routes(vectors[q.core], seen) for q, seen in zip(questions, sightings, strict=True)]
        distinct = dict.fromkeys(route for own in routes for route in own)
        vectors |= self._vectors([text for route in distinct for text in texts_of(self.facts.hops(route))])
        return [
            self._candidates(question, query.choices, seen, own, vectors, kept)
            for question, query, seen, own in zip(questions, queries, sightings, routes, strict=True)
        ]

    def warm(self) -> None:
        """Encode what most queries will need."""
        routes = [(), *((relation,) for relation in sorted(self.facts.of_catalogue)[:OWN_ROUTES])]
        self._vectors([text for route in routes for text in texts_of(self.facts.hops(route))])

    def _vectors(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        distinct = list(dict.fromkeys(texts))
        return dict(zip(distinct, self._graph.encoder.sentences(distinct).astype(np.float32), strict=True))

    def _routes(self, sentence: np.ndarray, sightings: Sequence[Sighting]) -> list[Route]:
        """Relations that these entities lack are among them, or `no such fact` could not be told."""
        facts, cosines = self.facts, self._relation_vectors @ sentence
        in_catalogue = any(sighting.in_catalogue for sighting in sightings)
        own: set[Route] = {(relation,) for relation in facts.of_catalogue} if in_catalogue else set()
        likeliest = (entity for sighting in sightings for entity in sighting.entities[:ROUTE_SOURCES])
        others = {route for entity in likeliest for route in facts.routes_of(entity)} - own
        single = {route for route in others if len(route) == 1} | set[Route]((r,) for r in facts.stated) - own

        def best(routes: set[Route], count: int) -> list[Route]:
            return sorted(routes, key=lambda route: (-min(cosines[r // 2] for r in route), route))[:count]

        return [(), *best(own, OWN_ROUTES), *best(single, OTHER_ROUTES), *best(others - single, OTHER_ROUTES)]

    def _candidates(
        self,
        question: ParsedQuestion,
        choices: tuple[str, ...],
        sightings: Sequence[Sighting],
        routes: list[Route],
        vectors: Vectors,
        kept: int,
    ) -> Candidates:
        spoken_of = named_entities(question, self._graph)
        named = [self._named(question, route, spoken_of, vectors) for route in routes]
        claims = question.form != Form.VALUE or " or " in question.text or len(sightings) > 1
        askings = [
            Asking(question, self.facts.hops(route)[-1], own * claims, choices)
            for route, own in zip(routes, named, strict=True)
        ]
        in_catalogue = any(sighting.in_catalogue for sighting in sightings)
        signals = torch.tensor(
            [self._signals(*pair, in_catalogue, vectors) for pair in zip(askings, routes, strict=True)]
        ).float()
        logits = signals @ torch.tensor(RELATION_WEIGHTS)
        best = top(logits, kept).tolist()
        pictures, sightings = (
            len(sightings),
            self._compared(askings[best[0]], routes[best[0]], sightings, spoken_of),
        )
        fit = float(logits.logsumexp(0)) - NO_RELATION
        names_value = bool(named[best[0]]) and not claims
        found = Candidates(
            question, pictures, sightings, [routes[r] for r in best], signals[best], fit, names_value, {}
        )
        counts = [*(len(sighting.entities) for sighting in sightings), 1][:2]
        guesses = [Guesses(askings[route]) for route in best]
        for cell in map(Cell._make, product(*map(range, counts), range(len(best)))):
            entities = found.entities(cell)
            values = [self.facts.values(entity, found.routes[cell.route]) for entity in entities]
            answers = askings[best[cell.route]].answers(values, [self._graph.names[e] for e in entities])
            if answers is not None:
                found.answers[cell] = answers
                if answers and guesses[cell.route].include(values):
                    found.guessed.add(cell)
        return found

    def _named(
        self, question: ParsedQuestion, route: Route, spoken_of: list[int], vectors: Vectors
    ) -> tuple[str, ...]:
        """The values of the route that the question names, apart from the relation's own words."""
        relation = self.facts.hops(route)[-1]
        compares = question.comparison and not question.claims
        is_rival = compares or (question.sameness and not route)  # what it is compared with
        if relation.is_numeric or relation.is_flag or is_rival:
            return ()
        found = [entity for entity in spoken_of if self._is_value(entity, route)]
        names = [self._graph.names[entity] for entity in found] or spelt_values(question, relation)
        names = [name for name in names if not set(words(name)) <= set(relation.words)]
        return tuple(names or loosely_named(question, relation, vectors))

    def _is_value(self, entity: int, route: Route) -> bool:
        return (
            route[-1] ^ 1 in self.facts.relations_of(entity)
            if route
            else bool(self._graph.is_subject[entity])
        )

    def _signals(self, asking: Asking, route: Route, in_catalogue: bool, vectors: Vectors) -> RelationSignals:
        question, facts = asking.question, self.facts
        are_values = [any(self._is_value(e, route) for e in self._graph.named(c)) for c in asking.choices]
        share = float(np.mean(are_values)) if asking.choices and not asking.is_verdict else 0.0
        learnt = self._wordings.get(facts.name_of(route)) if question.topic else None
        likeness = 0.0 if learnt is None else float((learnt @ vectors[question.topic]).max())
        return relation_signals(question, facts.hops(route), vectors, asking.named, share)._replace(
            learnt_wording=max(0.0, (likeness - SAME_WORDING) / (1 - SAME_WORDING)),
            backwards=float(bool(route) and route[0] % 2),
            foreign=float(in_catalogue and bool(route) and route[0] not in facts.of_catalogue),
        )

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
