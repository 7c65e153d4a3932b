"""A run's inputs. Runs that follow each other in one process share whatever they can."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from akgp.datasets.dataset import Dataset
from akgp.datasets.example import Example, Part
from akgp.datasets.splits import folds, with_validation
from akgp.evaluation.scorers import Scorer, scorer_of
from akgp.features.config import FeatureConfig
from akgp.features.knowledge import Knowledge, Subgraphs
from akgp.features.memory import Memory
from akgp.features.perception import Perception
from akgp.knowledge.snapshot import Snapshot
from akgp.model.variants import variant_named
from akgp.training.identity import settings_read
from akgp.training.inputs import Inputs
from akgp.training.remember import remember
from akgp.training.spec import RunSpec, Settings


@dataclass(frozen=True, eq=False)
class Parts:
    """The examples of one run: a dataset's own parts, or one fold of its training data."""

    dataset: Dataset
    scorer: Scorer
    train: Sequence[Example]
    validation: Sequence[Example]
    test: Sequence[Example]

    @property
    def examples(self) -> list[Example]:
        return [*self.train, *self.validation, *self.test]


@lru_cache(maxsize=1)
def parts_of(folder: Path, dataset_id: str, fold: tuple[int, int] | None = None) -> Parts:
    """With `fold` = (i, k), the i-th of k folds takes the place of the test examples, which are not read."""
    dataset = Dataset(folder)
    train, validation = dataset.examples(Part.TRAIN), dataset.examples(Part.VALIDATION)
    if fold is None:
        return Parts(dataset, scorer_of(dataset), train, validation, dataset.examples(Part.TEST))
    kept, held = folds([*train, *validation], fold[1])[fold[0]]
    cut = with_validation([replace(example, part=Part.TRAIN) for example in kept])
    train, validation = ([e for e in cut if e.part == part] for part in (Part.TRAIN, Part.VALIDATION))
    return Parts(dataset, scorer_of(dataset), train, validation, held)


def prepare(spec: RunSpec, parts: Parts) -> Inputs:
    """Compute whatever the caches lack for this run's queries."""
    variant, settings = variant_named(spec.variant), Settings(**settings_read(spec))
    perception, memory = _perceived(parts, settings.features)
    subgraphs = None
    if spec.snapshot:
        knowledge = _knowledge(parts, settings.features, spec.snapshot, variant.facts == "oracle")
        subgraphs = Subgraphs(knowledge, variant.facts, variant.sees_pictures, settings.model.pool)
    inputs = Inputs(variant, perception, memory, subgraphs)
    inputs.fill([example.query for example in parts.examples])
    return inputs


@lru_cache(maxsize=3)
def _perceived(parts: Parts, features: FeatureConfig) -> tuple[Perception, Memory]:
    manifest = parts.dataset.manifest
    perception = Perception(features, manifest.task, manifest.labels)
    perception.fill([example.query for example in parts.examples], parts.dataset.picture)
    return perception, remember([*parts.train, *parts.validation], perception, parts.scorer)


@lru_cache(maxsize=2)
def _knowledge(parts: Parts, features: FeatureConfig, snapshot: Path, oracle: bool) -> Knowledge:
    perception, memory = _perceived(parts, features)
    handed = {example.query: example.support for example in parts.examples} if oracle else {}
    return Knowledge(Snapshot(snapshot), memory, perception, handed)
