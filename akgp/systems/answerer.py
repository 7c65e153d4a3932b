"""A network and reading, side by side, and the gate that shares an answer between them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import torch
from torch import Tensor, nn

from akgp.backbones.protocol import Guess
from akgp.datasets.example import Example, Query, Task, allowed_answers
from akgp.datasets.prediction import Prediction
from akgp.evaluation.scorers import Scorer
from akgp.grouping import chunked
from akgp.model.calibration import Calibration
from akgp.model.reading import Reading, gate_signals
from akgp.retrieval.index import GraphIndex
from akgp.retrieval.reading.candidates import OWN_ROUTES, Candidates
from akgp.retrieval.reading.facts import FactTable
from akgp.retrieval.reading.finder import FactFinder
from akgp.systems.blending import blended
from akgp.systems.decoding import propose
from akgp.systems.proposals import Proposals, decided, mixed
from akgp.systems.weighing import Weighed
from akgp.training.few_weights import fit_calibration, fit_gate, fit_reading, under_altered_values
from akgp.training.inputs import Inputs
from akgp.training.lessons import Lessons, LessonWords, infer, stated_entities
from akgp.training.remember import spread_over

QUERIES_AT_ONCE = 1024
READING_ROWS = 3000  # labelled rows that fit reading's two dozen weights; more would only cost time
ROWS_AT_ONCE = 500


class Weights(nn.Module):
    """All that is trained. The network may be on a GPU; the rest is small, and stays on the CPU."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network, self.reading, self.calibration = network, Reading(), Calibration()


class Answerer:
    def __init__(self, weights: Weights, inputs: Inputs, seed: int, blends: bool = False) -> None:
        """With `blends`, the network was trained without the backbone, whose guesses join its answers."""
        self.weights, self.inputs, self._seed, self._blends = weights, inputs, seed, blends
        memory = inputs.memory
        blank = (
            torch.zeros(0, len(memory.mean_picture)),
            torch.zeros(0, len(memory.mean_text)),
            torch.zeros(0),
        )
        self.lessons = Lessons(LessonWords(entities={}, wordings={}), *blank)

    @property
    def reads(self) -> bool:
        return self.inputs.design.reads_facts and self.inputs.perception.task != Task.CAPTION

    @cached_property
    def facts(self) -> FactTable:
        return FactTable(self._index.graph, self._index.triples(self.inputs.design.facts, self._seed))

    @cached_property
    def finder(self) -> FactFinder:
        return self.lessons.finder(self._index, self.facts)

    def learn(self, lessons: Lessons) -> None:
        self.lessons = lessons
        self.finder = lessons.finder(self._index, self.facts)

    def predict(
        self, queries: Sequence[Query], reranked: Mapping[Query, Sequence[Guess]]
    ) -> list[Prediction]:
        """`reranked` guesses replace the backbone's own in the blend."""
        chunks = chunked(queries, QUERIES_AT_ONCE)
        return [found for chunk in chunks for found in self._predict(chunk, reranked)]

    def calibrate(self, validation: Sequence[Example], scorer: Scorer) -> None:
        answered = [own.answers[0] for own in self._network([example.query for example in validation])]
        credits = [
            scorer.credit(scorer.form(p.answer), e.answers) for p, e in zip(answered, validation, strict=True)
        ]
        chances = torch.tensor([proposal.chance for proposal in answered])
        fit_calibration(self.weights.calibration, chances, torch.tensor(credits))

    def fine_tune_reading(self, labelled: Sequence[Example], scorer: Scorer) -> None:
        """A training picture whose entity is known becomes one more reference picture of it."""
        examples = spread_over(labelled, READING_ROWS)
        single = sorted((e for e in examples if len(e.pictures) == 1), key=lambda example: example.pictures)
        entities: dict[str, str] = {}
        wordings: dict[str, str] = {}
        for chunk in chunked(single, ROWS_AT_ONCE):
            found = self.finder.find([example.query for example in chunk], held_out=True, routes=OWN_ROUTES)
            plain = [row for row, own in enumerate(found) if len(own.sightings) == 1]
            if plain:
                rows = [chunk[row] for row in plain], [found[row] for row in plain]
                inferred = infer(*rows, self.weights.reading, self.facts, scorer)
                entities, wordings = entities | inferred.entities, wordings | inferred.wordings
        words = LessonWords(entities=entities | stated_entities(labelled, self._index), wordings=wordings)
        self.learn(replace(self.lessons, words=words, pictures=self._index.appearances(list(words.entities))))

        queries = [example.query for example in examples]
        found = self.finder.find(queries, held_out=True)
        by_reading, by_network = self._fit_reading(examples, found, scorer, worth=1.0)
        sentences = self.inputs.perception.sentences(queries).cpu()
        self.lessons = replace(self.lessons, questions=sentences, advantages=by_network - by_reading)
        numbers = {query.pictures: row for row, query in enumerate(queries)}
        shown = torch.tensor([numbers[query.pictures] for query in queries])
        signals = [
            self._gate_signals(own, sentences[row], shown != shown[row]) for row, own in enumerate(found)
        ]
        fit_gate(self.weights.reading, torch.stack(signals), by_reading, by_network, worth=1.0)

    def pretrain_reading(
        self, examples: Sequence[Example], found: Sequence[Candidates], worth: float
    ) -> None:
        """Each example counts as `worth` of a labelled one."""
        chances = self._fit_reading(examples, found, Scorer(), worth)
        fit_gate(
            self.weights.reading, torch.tensor([gate_signals(own, 0.0) for own in found]), *chances, worth
        )

    def _fit_reading(
        self, examples: Sequence[Example], found: Sequence[Candidates], scorer: Scorer, worth: float
    ) -> tuple[Tensor, Tensor]:
        """Returns the chance that reading then gives each label, and the chance that the network does."""
        by_reading = fit_reading(self.weights.reading, examples, found, scorer, worth)
        earned = [
            min(
                1.0,
                sum(p.chance * scorer.credit(scorer.form(p.answer), example.answers) for p in own.answers),
            )
            for example, own in zip(examples, self._network([e.query for e in examples]), strict=True)
        ]
        labels = 0 if self.inputs.sizes.open_answers else self.inputs.sizes.answers
        return by_reading, under_altered_values(by_reading, torch.tensor(earned), labels)

    @property
    def _index(self) -> GraphIndex:
        assert self.inputs.subgraphs is not None
        return self.inputs.subgraphs.index

    def _network(self, queries: Sequence[Query], cites: bool = False) -> list[Proposals]:
        return propose(self.weights.network, self.weights.calibration, self.inputs, queries, cites)

    def _gate_signals(self, found: Candidates, sentence: Tensor, allowed: Tensor | bool = True) -> Tensor:
        return torch.tensor(gate_signals(found, self.lessons.network_did_better(sentence, allowed)))

    @torch.no_grad()
    def _predict(
        self, queries: Sequence[Query], reranked: Mapping[Query, Sequence[Guess]]
    ) -> list[Prediction]:
        perception, reading = self.inputs.perception, self.weights.reading
        # A classifier that met no labelled row knows nothing, so reading then answers alone.
        has_network = self.inputs.sizes.open_answers or self.inputs.memory.had_rows
        proposals = self._network(queries, cites=True) if has_network else [Proposals(())] * len(queries)
        if self._blends and self.inputs.sizes.open_answers:  # a classifier's head blends labels itself
            guesses = (reranked.get(query, perception.guesses(query)) for query in queries)
            proposals = list(map(blended, proposals, guesses))
        if self.reads:
            weighed = Weighed.all(self.finder.find(queries), reading, self.facts)
            for row, (own, sentence) in enumerate(
                zip(weighed, perception.sentences(queries).cpu(), strict=True)
            ):
                trust = float(reading.trust(self._gate_signals(own.found, sentence))) if has_network else 1.0
                proposals[row] = mixed(own.proposals(), proposals[row], trust)
        allowed = [allowed_answers(query, perception.task, perception.labels) for query in queries]
        return list(map(decided, proposals, allowed))
