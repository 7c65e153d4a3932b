"""The one interface of everything that answers queries. Whoever holds a system never asks its kind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from akgp.datasets.example import Query, Task
from akgp.datasets.prediction import Prediction
from akgp.knowledge.fact import Fact
from akgp.knowledge.snapshot import Snapshot
from akgp.model.design import Design
from akgp.pictures.opening import OpenPicture
from akgp.retrieval.retriever import Retriever
from akgp.systems.settings import Settings
from akgp.training.curve import Epoch
from akgp.training.data import TrainingData


@dataclass(frozen=True)
class Setup:
    """What a system is built from. It holds no example."""

    settings: Settings
    task: Task
    labels: tuple[str, ...] = ()  # the closed set, where the task has one
    snapshot: Snapshot | None = None  # may be newer than the one that the system was fitted with
    seed: int = 0
    design: Design = field(default_factory=Design)
    supporting_facts: Mapping[Query, tuple[Fact, ...]] = field(default_factory=dict)  # for `oracle` only
    retriever: "Callable[[Setup], Retriever] | None" = None  # a plug-in's, in place of the built-in one


@dataclass(frozen=True)
class Fitted:
    curve: tuple[Epoch, ...] = ()
    parameters: int = 0  # those that were trained
    seconds: float = 0.0  # of training, without the frozen models


class System(ABC):
    """Call `fit` or `load` once, then `predict` any number of times."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    def prepare(self, data: TrainingData, queries: Sequence[Query]) -> None:  # noqa: B027 - most need nothing
        """Fill the caches that `fit` and `predict` will read for these queries. Machines share this work."""

    def fit(self, data: TrainingData, folder: Path, scratch: Path) -> Fitted:
        """Learn from `data`, and write all that `load` needs into `folder`.

        `scratch` outlives a kill, so a checkpoint there lets the same call resume.
        """
        return Fitted()

    def load(self, folder: Path) -> None:  # noqa: B027 - a system that learns nothing has nothing to load
        """Take up what `fit` wrote."""

    @abstractmethod
    def predict(self, queries: Sequence[Query], picture: OpenPicture) -> list[Prediction]:
        """One prediction for each query, in order. `picture` opens a picture by its name."""
