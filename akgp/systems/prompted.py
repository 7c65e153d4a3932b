"""The backbone as it is, untuned: alone, and with retrieved facts in its prompt."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from akgp.backbones.answers import backbone_replies, open_backbone, prompt_for
from akgp.backbones.template import filled, fitting
from akgp.datasets.example import Query
from akgp.datasets.prediction import Prediction
from akgp.pictures.opening import OpenPicture
from akgp.systems.lookup import Lookup
from akgp.systems.system import Fitted, Setup, System
from akgp.training.data import TrainingData


class Untuned(System):
    def prepare(self, data: TrainingData, queries: Sequence[Query]) -> None:
        self.predict(queries, data.dataset.picture)

    def predict(self, queries: Sequence[Query], picture: OpenPicture) -> list[Prediction]:
        setup = self.setup
        replies = backbone_replies(setup.settings.features, queries, picture, setup.task, setup.labels)
        return [reply.as_prediction() for reply in replies]


class Prompted(System):
    """`Untuned` is its control: the two prompts differ only in what the template adds."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._lookup = Lookup(setup)

    def prepare(self, data: TrainingData, queries: Sequence[Query]) -> None:
        self.predict(queries, data.dataset.picture)

    def fit(self, data: TrainingData, folder: Path, scratch: Path) -> Fitted:
        return self._lookup.fit(data, folder, scratch)

    def load(self, folder: Path) -> None:
        self._lookup.load(folder)

    def predict(self, queries: Sequence[Query], picture: OpenPicture) -> list[Prediction]:
        setup, config = self.setup, self.setup.settings.prompting
        backbone = open_backbone(setup.settings.features)  # first, so that a wrong name shows at once
        shown = [
            replace(found, evidence=fitting(found.evidence) if "{facts}" in config.template else ())
            for found in self._lookup.consult(queries, picture, config.facts)
        ]
        prompts = [
            filled(
                config.template, prompt_for(setup.settings.features, query, setup.task, setup.labels), found
            )
            for query, found in zip(queries, shown, strict=True)
        ]
        replies = backbone.answer(prompts, picture, setup.task, setup.labels)
        return [reply.informed_by(found) for reply, found in zip(replies, shown, strict=True)]
