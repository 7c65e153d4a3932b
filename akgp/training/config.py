"""The `training` section of params.yaml."""

from pydantic import PositiveFloat, PositiveInt

from akgp.schema import Schema


class TrainingConfig(Schema):
    epochs: PositiveInt = 12
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 3e-3
