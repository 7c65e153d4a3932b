"""The `model` section of params.yaml."""

from pydantic import Field, PositiveInt

from akgp.schema import Schema


class ModelConfig(Schema):
    width: PositiveInt = Field(64, multiple_of=4)
    dropout: float = Field(0.2, ge=0, lt=1)
