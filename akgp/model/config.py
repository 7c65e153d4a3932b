"""The `model` section of params.yaml."""

from pydantic import Field, PositiveFloat, PositiveInt

from akgp.schema import Schema


class ModelConfig(Schema):
    width: PositiveInt = Field(128, multiple_of=4)  # of m, the fused representation
    knowledge_width: PositiveInt = 32  # of k, a node's or a path's representation
    graph_layers: PositiveInt = 1
    pool: int = Field(96, ge=4)  # paths that the search hands to the learned rerank
    dropout: float = Field(0.3, ge=0, lt=1)
    temperature: PositiveFloat = 0.1  # tau in Eq. 7
