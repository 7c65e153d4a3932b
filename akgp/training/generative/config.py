"""The `generation` section of params.yaml."""

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from akgp.encoders.config import FeatureConfig
from akgp.schema import Schema


class GenerationConfig(Schema):
    epochs: PositiveInt = 1
    batch_size: PositiveInt = 8  # examples in a step, over all processes
    learning_rate: PositiveFloat = 5e-4
    layers: PositiveInt = 8  # the decoder's last layers, which get LoRA
    rank: PositiveInt = 16
    knowledge_tokens: NonNegativeInt = 32  # the most that facts add to a prompt
    distraction: float = Field(0.25, ge=0, le=1)  # share of training prompts given another's knowledge
    processes: PositiveInt = 1  # one for each GPU


class TuningSettings(Schema):
    """The sections of params.yaml that tuning reads."""

    features: FeatureConfig = FeatureConfig()
    generation: GenerationConfig = GenerationConfig()
