"""The backbone tuned with Eq. 10, reading what a trained network retrieves."""

import time
from collections.abc import Sequence
from pathlib import Path

from akgp.backbones.local.pretrained import local_backbone
from akgp.datasets.example import Query
from akgp.datasets.prediction import Prediction
from akgp.pictures.opening import OpenPicture
from akgp.systems.system import Fitted, Setup, System
from akgp.systems.trained import Trained
from akgp.training.data import TrainingData
from akgp.training.generative.tuning import load_generator, tune


class Generative(System):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        local_backbone(setup.settings.features)  # refuses an endpoint before any request is paid for
        self._retriever = Trained(setup)

    def prepare(self, data: TrainingData, queries: Sequence[Query]) -> None:
        self._retriever.prepare(data, queries)

    def fit(self, data: TrainingData, folder: Path, scratch: Path) -> Fitted:
        setup, retriever = self.setup, self._retriever.fit(data, folder, scratch)
        start = time.perf_counter()
        hints = self._hints([example.query for example in data.examples], data.dataset.picture)
        curve = tune(data.dataset, hints, setup.settings, setup.seed, scratch / "generator", folder)
        self._generator = load_generator(folder, setup.settings)
        seconds = retriever.seconds + time.perf_counter() - start
        return Fitted(curve, retriever.parameters + self._generator.size, seconds)

    def load(self, folder: Path) -> None:
        self._retriever.load(folder)
        self._generator = load_generator(folder, self.setup.settings)

    def predict(self, queries: Sequence[Query], picture: OpenPicture) -> list[Prediction]:
        hints = self._hints(queries, picture)
        return self._generator.predict(queries, picture, hints, self.setup.task, self.setup.labels)

    def _hints(self, queries: Sequence[Query], picture: OpenPicture) -> dict[Query, Prediction]:
        return dict(zip(queries, self._retriever.predict(queries, picture), strict=True))
