"""A network on the frozen encoders: `full`, its ablations and controls, and the baselines."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from akgp.datasets.example import Query, Task
from akgp.datasets.prediction import Prediction
from akgp.evaluation.scorers import Scorer
from akgp.model.networks import build_network
from akgp.pictures.opening import OpenPicture
from akgp.retrieval.index import GraphIndex
from akgp.retrieval.memory import Memory
from akgp.retrieval.perception import Perception
from akgp.retrieval.recognition import Sighting
from akgp.retrieval.subgraphs import Subgraphs
from akgp.systems.answerer import Answerer, Weights
from akgp.systems.reranking import Reranker
from akgp.systems.system import Fitted, Setup, System
from akgp.training.curve import Epoch
from akgp.training.data import TrainingData
from akgp.training.generation import ExampleMaker
from akgp.training.inputs import Inputs
from akgp.training.lessons import Lessons
from akgp.training.preparation import remembered, shared_index, without_rows
from akgp.training.pretraining import pretrained
from akgp.training.remember import forgotten
from akgp.training.trainer import Trainer

WEIGHTS = "weights.safetensors"
FINE_TUNING_ONLY = {"epochs", "classifier_rate", "backbone_saw_rows"}
PRETRAINING_WORTH = 100  # all of the pretraining examples count as this many labelled ones, for reading


class Trained(System):
    _reranker: Reranker | None = None

    def prepare(self, data: TrainingData, queries: Sequence[Query]) -> None:
        if self.setup.settings.blends:
            setup, rows = self.setup, {example.query for example in data.examples}
            Trained(_without_backbone(setup)).prepare(data, queries)
            new = [query for query in queries if query not in rows]
            perception = self._perception()
            perception.fill(new, data.dataset.picture)
            if self._reranks:
                Reranker.fit(perception, data).rerank(new, data.dataset.picture)
        else:
            self._prepared(data, queries)

    def fit(self, data: TrainingData, folder: Path, scratch: Path) -> Fitted:
        if not self.setup.settings.blends:
            return self._fit(data, folder, scratch)
        fitted = Trained(_without_backbone(self.setup)).fit(data, folder, scratch)
        if self._reranks:
            Reranker.fit(self._perception(), data).save(folder)
        self.load(folder)
        return fitted

    def _fit(self, data: TrainingData, folder: Path, scratch: Path) -> Fitted:
        setup, inputs = self.setup, self._prepared(data, [example.query for example in data.examples])
        torch.manual_seed(setup.seed)
        answerer = self._answerer = self._build(inputs)
        start = time.perf_counter()
        on_graph = setup.design.pretrains_on_graph and setup.task == Task.ANSWER
        curve = self._pretrained() if on_graph else ()
        if data.train:
            trainer = Trainer(
                answerer.weights.network, answerer.inputs, data.scorer, setup.settings.training, setup.seed
            )
            aligns_first = setup.design.has_alignment and setup.design.pretrains and not on_graph
            curve += trainer.fit(
                data.train, data.validation, scratch / "checkpoint.safetensors", aligns_first
            )
        if data.validation:
            answerer.calibrate(data.validation, data.scorer)
        else:
            answerer.weights.calibration.doubt()
        if data.train and answerer.reads:
            answerer.fine_tune_reading(data.examples, data.scorer)
        save_file(answerer.weights.state_dict(), folder / WEIGHTS)
        inputs.memory.save(folder)
        answerer.lessons.save(folder)
        size = sum(parameter.numel() for parameter in answerer.weights.parameters())
        return Fitted(curve, size, time.perf_counter() - start)

    def load(self, folder: Path) -> None:
        perception = self._perception()
        self._reranker = Reranker.load(perception, folder) if self._reranks else None
        answerer = self._answerer = self._build(
            self._inputs(perception, Memory.load(folder, perception.device))
        )
        answerer.weights.load_state_dict(load_file(folder / WEIGHTS))
        if answerer.inputs.subgraphs:
            answerer.inputs.subgraphs.warm(self.setup.design.links)
        if answerer.reads:
            answerer.learn(Lessons.load(folder))
            answerer.finder.candidates.warm()

    def predict(self, queries: Sequence[Query], picture: OpenPicture) -> list[Prediction]:
        self._answerer.inputs.perception.fill(queries, picture)
        self._answerer.inputs.fill(queries)
        costs = self._answerer.inputs.perception.usage or [None] * len(queries)
        reranked = self._reranker.rerank(queries, picture) if self._reranker else {}
        predictions = self._answerer.predict(queries, reranked)
        return [replace(own, usage=cost) for own, cost in zip(predictions, costs, strict=True)]

    @property
    def _reranks(self) -> bool:
        return self.setup.settings.features.reranker is not None and self.setup.task == Task.ANSWER

    def _perception(self) -> Perception:
        return Perception(self.setup.settings.features, self.setup.task, self.setup.labels)

    def _prepared(self, data: TrainingData, queries: Sequence[Query]) -> Inputs:
        setup = self.setup
        perception, memory = remembered(data, setup.settings.features, setup.task, setup.labels)
        perception.fill(queries, data.dataset.picture)
        inputs = self._inputs(perception, memory if setup.design.remembers else forgotten(memory))
        inputs.fill(queries)
        return inputs

    def _build(self, inputs: Inputs) -> Answerer:
        network = build_network(self.setup.design, inputs.sizes, self.setup.settings.model, inputs.subgraphs)
        # With no row at all, the network has never met a backbone's guess either.
        blends = self.setup.settings.blends or not inputs.memory.had_rows
        return Answerer(Weights(network.to(inputs.perception.device)), inputs, self.setup.seed, blends)

    def _inputs(self, perception: Perception, memory: Memory) -> Inputs:
        setup, design = self.setup, self.setup.design
        if setup.snapshot is None:
            return Inputs(design, perception, memory, None)
        index = (
            GraphIndex(setup.snapshot, memory, perception, setup.supporting_facts)
            if setup.supporting_facts
            else shared_index(setup.snapshot, memory, perception)
        )
        subgraphs = Subgraphs(
            index, design.facts, design.sees_pictures, setup.settings.model.pool, setup.seed
        )
        return Inputs(design, perception, memory, subgraphs)

    def _pretrained(self) -> tuple[Epoch, ...]:
        """It meets neither the memory nor the backbone, so the snapshot and the settings decide it."""
        setup, config = self.setup, self.setup.settings.training
        if not config.pretrain_epochs or not config.pretrain_examples:
            return ()
        assert setup.snapshot is not None
        features = _without_backbone(setup).settings.features
        perception, memory = without_rows(features, setup.task, setup.labels)
        settings = setup.settings.model.model_dump(), config.model_dump(exclude=FINE_TUNING_ONLY)
        design = replace(setup.design, remembers=True, asks_backbone=True, reads=True)
        key = setup.snapshot.manifest.id, perception.tag, settings, repr(design), setup.seed
        return pretrained(self._answerer.weights, partial(self._pretrain, perception, memory), *key)

    def _pretrain(self, perception: Perception, memory: Memory) -> tuple[Epoch, ...]:
        setup, config = self.setup, self.setup.settings.training
        answerer = Answerer(self._answerer.weights, self._inputs(perception, memory), setup.seed)
        assert answerer.inputs.subgraphs is not None
        index = answerer.inputs.subgraphs.index
        maker = ExampleMaker(index, answerer.facts, setup.seed)
        if not (examples := maker.make(config.pretrain_examples)):
            return ()
        queries = [example.query for example in examples]
        perception.texts.fill_tokens([query.text for query in queries])
        answerer.inputs.fill(queries)
        curve = Trainer(answerer.weights.network, answerer.inputs, Scorer(), config, setup.seed).pretrain(
            examples
        )

        # Recognition can only be learnt from a picture of an entity that has other pictures too.
        real = [
            name for name, entity in maker.shown.items() if len(index.snapshot.pictures.get(entity, ())) > 1
        ]
        seen = {name: Sighting.certain(entity, index.graph) for name, entity in maker.shown.items()}
        seen |= answerer.finder.sightings(real, held_out=True)
        found = answerer.finder.candidates.find(
            queries, [[seen[name] for name in q.pictures] for q in queries]
        )
        answerer.pretrain_reading(examples, found, min(1.0, PRETRAINING_WORTH / len(examples)))
        perception.imagined.clear()
        return curve


def _without_backbone(setup: Setup) -> Setup:
    features = setup.settings.features.model_copy(update={"backbone": None, "reranker": None})
    return replace(setup, settings=setup.settings.model_copy(update={"features": features}))
