"""A stored run, answering new queries."""

from collections.abc import Sequence
from functools import cached_property

from safetensors.torch import load_file
from torch import nn

from akgp.datasets.dataset import DatasetManifest
from akgp.datasets.example import Query
from akgp.datasets.pictures import open_picture
from akgp.errors import InputError
from akgp.features.backbone.answers import backbone_answers
from akgp.features.knowledge import Knowledge, Subgraphs
from akgp.features.memory import Memory
from akgp.features.perception import Perception
from akgp.features.pictures import OpenPicture
from akgp.hashing import hash_bytes
from akgp.knowledge.snapshot import Snapshot
from akgp.model.generator import Generator, as_prediction
from akgp.model.networks import build_network
from akgp.model.variants import variant_named
from akgp.runs.prediction import Prediction
from akgp.runs.run import Run
from akgp.training.answering import predict
from akgp.training.experiment import WEIGHTS
from akgp.training.generative.tuning import load_generator
from akgp.training.identity import pinned_settings
from akgp.training.inputs import Inputs


class Predictor:
    """Hold one to keep its models warm. `snapshot` may be any: facts added after training count."""

    def __init__(self, run: Run, dataset: DatasetManifest, snapshot: Snapshot | None) -> None:
        self._run, self._dataset, self._snapshot = run, dataset, snapshot
        self._variant = variant_named(run.record.variant)
        if self._variant.facts == "oracle":
            raise InputError(
                "`oracle` is handed each answer's supporting fact, so it cannot take new questions."
            )
        self._settings = pinned_settings(run.record)

    def predict(self, pictures: Sequence[Sequence[bytes]], texts: Sequence[str]) -> list[Prediction]:
        """For each text, the files of its one or two pictures."""
        files = {hash_bytes(file): file for group in pictures for file in group}
        queries = [
            Query(tuple(map(hash_bytes, group)), text) for group, text in zip(pictures, texts, strict=True)
        ]
        return self._predict(queries, lambda name: open_picture(files[name]))

    def _predict(self, queries: list[Query], picture: OpenPicture) -> list[Prediction]:
        task, labels = self._dataset.task, self._dataset.labels
        if self._variant.architecture == "backbone":
            return [
                *map(as_prediction, backbone_answers(self._settings.features, queries, picture, task, labels))
            ]
        self._inputs.perception.fill(queries, picture)
        self._inputs.fill(queries)
        predictions = predict(self._network, self._inputs, queries)
        if not self._variant.generates:
            return predictions
        return self._generator.predict(
            queries, picture, dict(zip(queries, predictions, strict=True)), task, labels
        )

    @cached_property
    def _inputs(self) -> Inputs:
        variant = self._variant
        perception = Perception(self._settings.features, self._dataset.task, self._dataset.labels)
        memory = Memory.load(self._run.folder, perception.device)
        if self._snapshot is None:
            return Inputs(variant, perception, memory, None)
        knowledge = Knowledge(self._snapshot, memory, perception)
        subgraphs = Subgraphs(knowledge, variant.facts, variant.sees_pictures, self._settings.model.pool)
        return Inputs(variant, perception, memory, subgraphs)

    @cached_property
    def _network(self) -> nn.Module:
        network = build_network(
            self._variant, self._inputs.sizes, self._settings.model, self._inputs.subgraphs
        )
        network.load_state_dict(load_file(self._run.folder / WEIGHTS))
        return network.to(self._inputs.perception.device)

    @cached_property
    def _generator(self) -> Generator:
        return load_generator(self._run.folder, self._settings)
