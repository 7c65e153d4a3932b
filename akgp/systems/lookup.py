"""`lookup`: the best entity, and its best fact. Nothing is trained."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from akgp.datasets.example import Query, allowed_answers
from akgp.datasets.prediction import Evidence, Prediction
from akgp.grouping import chunked
from akgp.model.reading import Reading
from akgp.pictures.opening import OpenPicture
from akgp.retrieval.index import GraphIndex
from akgp.retrieval.memory import Memory
from akgp.retrieval.perception import Perception
from akgp.retrieval.reading.candidates import ROUTES, CandidateFinder, Cell
from akgp.retrieval.reading.facts import FactTable
from akgp.retrieval.reading.finder import FactFinder
from akgp.retrieval.reading.interpretation import Asking
from akgp.retrieval.reading.naming import spelt_values
from akgp.retrieval.reading.question import parse_question
from akgp.retrieval.reading.relations import Relation
from akgp.retrieval.retriever import Retriever
from akgp.systems.proposals import EVIDENCE, Proposal, Proposals, decided
from akgp.systems.system import System
from akgp.systems.weighing import Weighed

QUERIES_AT_ONCE = 1024


class Lookup(System):
    """It is also the built-in `Retriever`. A plug-in's takes its place where the setup has one."""

    def load(self, folder: Path) -> None:
        if self._plugged_in is None:
            self._finder.candidates.warm()

    def predict(self, queries: Sequence[Query], picture: OpenPicture) -> list[Prediction]:
        if self._plugged_in:
            found = self._plugged_in.retrieve(queries, picture)
            return [self._from_paths(*pair) for pair in zip(queries, found, strict=True)]
        weighed = self._weighed(queries, picture, ROUTES)
        return [self._answer(*pair) for pair in zip(queries, weighed, strict=True)]

    def retrieve(self, queries: Sequence[Query], picture: OpenPicture) -> list[tuple[Evidence, ...]]:
        return [prediction.evidence for prediction in self.consult(queries, picture, EVIDENCE)]

    def consult(self, queries: Sequence[Query], picture: OpenPicture, facts: int) -> list[Prediction]:
        """As `predict`, but the evidence is up to `facts` paths for each entity, the likeliest first."""
        if self._plugged_in:
            found = self._plugged_in.retrieve(queries, picture)
            pairs = zip(queries, found, strict=True)
            return [replace(self._from_paths(query, paths), evidence=paths[:facts]) for query, paths in pairs]
        weighed = self._weighed(queries, picture, max(ROUTES, 2 * facts))
        return [
            _with_facts(self._answer(query, own), own, facts)
            for query, own in zip(queries, weighed, strict=True)
        ]

    @cached_property
    def _plugged_in(self) -> Retriever | None:
        return self.setup.retriever(replace(self.setup, retriever=None)) if self.setup.retriever else None

    @cached_property
    def _finder(self) -> FactFinder:
        setup = self.setup
        assert setup.snapshot is not None
        features = setup.settings.features.model_copy(update={"backbone": None})
        perception = Perception(features, setup.task, setup.labels)
        index = GraphIndex(setup.snapshot, Memory.empty(perception), perception)
        return FactFinder(
            perception, index.recogniser, CandidateFinder(FactTable(index.graph, index.graph.triples))
        )

    def _weighed(self, queries: Sequence[Query], picture: OpenPicture, routes: int) -> Iterator[Weighed]:
        finder = self._finder
        finder.perception.fill_pictures(
            sorted({name for query in queries for name in query.pictures}), picture
        )
        for chunk in chunked(queries, QUERIES_AT_ONCE):
            yield from Weighed.all(finder.find(chunk, routes=routes), Reading(), finder.candidates.facts)

    def _allowed(self, query: Query) -> tuple[str, ...]:
        return allowed_answers(query, self.setup.task, self.setup.labels)

    def _answer(self, query: Query, weighed: Weighed) -> Prediction:
        cell = weighed.best_cell()
        return decided(weighed.proposals(), self._allowed(query), cell and weighed.found.answers[cell][0])

    def _from_paths(self, query: Query, paths: tuple[Evidence, ...]) -> Prediction:
        """Each path's last fact is read as the answer to the question."""
        question, proposals = parse_question(query.text), []
        for path in paths:
            _, name, value = path.facts[-1]
            relation = Relation(name, (value,))
            asking = Asking(question, relation, tuple(spelt_values(question, relation)), self._allowed(query))
            answers = asking.answers([[value]])
            proposals += [
                Proposal(answer, path.weight, [replace(path, weight=1.0)]) for answer in answers or ()
            ]
        return decided(Proposals(proposals, missing=float(not proposals)), self._allowed(query))


def _with_facts(prediction: Prediction, weighed: Weighed, count: int) -> Prediction:
    """The entities are those of the best fact, unless the graph likelier has none."""
    found, facts = weighed.found, weighed.facts
    if not all(sighting.entities for sighting in found.sightings):
        return prediction
    cell = (None if prediction.abstained else weighed.best_cell()) or Cell(0, 0, 0)
    entities, chances = found.entities(cell), weighed.chances.sum((0, 1)).tolist()
    evidence = []
    for entity in entities:
        routes = [
            (facts.follow(entity, route), chance) for route, chance in zip(found.routes, chances, strict=True)
        ]
        paths = [(path, chance / len(own) / len(entities)) for own, chance in routes for path in own]
        evidence += [facts.graph.evidence(*pair) for pair in paths[:count]]
    chosen = {(picture, facts.graph.ids[entity]) for picture, entity in enumerate(entities)}
    recognised = sorted(
        prediction.recognised, key=lambda seen: (seen.picture, (seen.picture, seen.id) not in chosen)
    )
    return replace(prediction, evidence=tuple(evidence), recognised=tuple(recognised))
