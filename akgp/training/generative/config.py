"""The `generation` section of params.yaml."""

from pydantic import PositiveInt

from akgp.schema import Schema


class GenerationConfig(Schema):
    epochs: PositiveInt = 1
