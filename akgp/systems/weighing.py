"""Recognise, then read: from a batch of queries to the answers that the graph's facts give."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from akgp.datasets.prediction import Evidence, Recognised
from akgp.model.reading import Reading, ReadingBatch
from akgp.phrases import phrase_key
from akgp.retrieval.reading.candidates import Candidates, Cell
from akgp.retrieval.reading.facts import FactTable
from akgp.systems.proposals import LEAST_WEIGHT, Deferred, Proposal, Proposals

RECOGNISED = 5  # entities reported for each picture
WRONG_CHOICES = 0.1  # an entity whose value is none of the choices is likely not the one shown, but may be
GUESS = (
    0.4  # what an answer that goes beyond the facts counts for: too little to be given unless others agree
)
NEGLIGIBLE = 1e-3  # of the likeliest cell's weight: lighter ones count, but are not cited


@dataclass(frozen=True)
class Weighed:
    """A query's candidates, with the probability of each cell."""

    found: Candidates
    chances: Tensor  # [entities, entities, routes]
    facts: FactTable

    @classmethod
    @torch.no_grad()
    def all(cls, found: Sequence[Candidates], reading: Reading, facts: FactTable) -> list["Weighed"]:
        """One at a time, so that an answer does not depend on its batch."""
        return [cls(own, reading(ReadingBatch.of([own]))[0], facts) for own in found]

    def best_cell(self) -> Cell | None:
        """The likeliest entity and fact that give an answer."""
        chances = self.chances.numpy()
        answering = [cell for cell, answers in self.found.answers.items() if answers]
        return max(answering, key=lambda cell: chances[cell], default=None)

    def proposals(self) -> Proposals:
        found, chances = self.found, self.chances.numpy()
        weights = {
            cell: float(chances[cell]) * (GUESS if cell in found.guessed else 1) for cell in found.answers
        }
        fits = float(torch.tensor(found.fit).sigmoid())
        answered = fits * sum(weight for cell, weight in weights.items() if found.answers[cell])
        ruled_out = fits * sum(weights.values()) - answered
        lacking = max(1 - answered - (1 - WRONG_CHOICES) * ruled_out, 0.0)
        # People mostly ask what can be answered, and seldom hit on the one fact of a look-alike.
        # Squaring both sides leans towards whichever is likelier.
        missing = lacking**2 / (lacking**2 + answered**2) if answered else 1.0
        familiar = math.prod(sighting.familiarity for sighting in found.sightings)
        scale = familiar * (1 - missing) * fits / answered if answered else 0.0
        cited = NEGLIGIBLE * max((w for cell, w in weights.items() if found.answers[cell]), default=0)
        answers = [
            Proposal(answer, scale * weight, Deferred(self.evidence, cell, answer) if weight >= cited else ())
            for cell, weight in weights.items()
            for answer in dict.fromkeys(found.answers[cell])
        ]
        recognised = tuple(self.recognised())
        names = tuple(dict.fromkeys(entity.name for entity in recognised))
        return Proposals(answers, names, recognised, 1 - familiar, familiar * missing)

    def evidence(self, cell: Cell, answer: str = "") -> Iterator[Evidence]:
        """The paths that end in the answer or, where it is no value, all that were compared."""
        graph, route = self.facts.graph, self.found.routes[cell.route]
        paths = [path for entity in self.found.entities(cell) for path in self.facts.follow(entity, route)]
        key = phrase_key(answer)
        paths = [path for path in paths if graph.keys[path[-1][2]] == key] or paths
        return (graph.evidence(path, 1 / len(paths)) for path in paths)

    def recognised(self) -> Iterator[Recognised]:
        graph = self.facts.graph
        for picture, sighting in enumerate(self.found.sightings[: self.found.pictures]):
            chances = self.chances.sum((1 - picture, 2))[: len(sighting.entities)] * sighting.familiarity
            ranked = sorted(zip(chances.tolist(), sighting.entities, strict=True), reverse=True)
            for rank, (chance, entity) in enumerate(ranked[:RECOGNISED]):
                if rank == 0 or chance >= LEAST_WEIGHT:
                    yield Recognised(graph.ids[entity], graph.names[entity], chance, picture)
