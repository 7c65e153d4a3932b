"""Everything that decides a run's result."""

from dataclasses import dataclass
from pathlib import Path

from akgp.features.config import FeatureConfig
from akgp.model.config import ModelConfig
from akgp.schema import Schema
from akgp.training.config import TrainingConfig
from akgp.training.generative.config import GenerationConfig


class Settings(Schema):
    features: FeatureConfig = FeatureConfig()
    model: ModelConfig = ModelConfig()
    training: TrainingConfig = TrainingConfig()
    generation: GenerationConfig = GenerationConfig()


@dataclass(frozen=True)
class RunSpec:
    dataset: Path
    snapshot: Path | None  # None unless the variant reads a graph
    graph: str | None  # the snapshot's label
    variant: str
    seed: int
    settings: Settings
