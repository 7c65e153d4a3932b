"""What runs that follow each other in one process can share."""

from functools import lru_cache

from akgp.datasets.example import Task
from akgp.encoders.config import FeatureConfig
from akgp.retrieval.index import GraphIndex
from akgp.retrieval.memory import Memory
from akgp.retrieval.perception import Perception
from akgp.training.data import TrainingData
from akgp.training.remember import remember

shared_index = lru_cache(maxsize=2)(GraphIndex)


@lru_cache(maxsize=1)
def without_rows(features: FeatureConfig, task: Task, labels: tuple[str, ...]) -> tuple[Perception, Memory]:
    perception = Perception(features, task, labels)
    return perception, Memory.empty(perception)


@lru_cache(maxsize=3)
def remembered(
    data: TrainingData, features: FeatureConfig, task: Task, labels: tuple[str, ...]
) -> tuple[Perception, Memory]:
    if not data.examples:
        return without_rows(features, task, labels)
    perception = Perception(features, task, labels)
    perception.encode([example.query for example in data.examples], data.dataset.picture)
    return perception, remember(data.examples, perception, data.scorer, data.dataset.unpictured)
