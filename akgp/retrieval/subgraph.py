"""One query's part of the graph: the entities that it links to, and the paths between them."""

from typing import NamedTuple, Self

import torch
from safetensors.numpy import load, save
from torch import Tensor

UNKNOWN = -1  # a choice or a backbone's guess that is no entity of the graph


class Subgraph(NamedTuple):
    """The answers offered with the query are the first nodes. `signals.py` names the signals."""

    entities: Tensor  # [nodes]
    codes: Tensor  # [nodes]: each one's `key_code`
    node_signals: Tensor  # [nodes, NODE_SIGNALS]
    paths: Tensor  # [paths, 3]: start, middle and end, as positions in `entities`; one hop has middle = end
    relations: Tensor  # [paths, 2]: the second is `NO_HOP` for one hop
    path_signals: Tensor  # [paths, PATH_SIGNALS]
    linked: Tensor  # the entities that the pictures or the text most likely hold

    def to_bytes(self) -> bytes:
        parts = self._asdict().items()
        return save({name: (t.half() if t.is_floating_point() else t.int()).numpy() for name, t in parts})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(**{name: torch.from_numpy(part) for name, part in load(data).items()})
