"""The dynamic knowledge adaptor (Eq. 8)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from akgp.model.batch import GraphBatch
from akgp.model.config import ModelConfig
from akgp.model.encoder import EncodedGraph
from akgp.model.layers import WideLinear, mlp
from akgp.model.retrieval import Retrieved

ROLES = 3  # a node is a path's start, its middle or its end
FAINT_SUPPORT = 0.02  # below this share of the paths, a node's k* fades to zero


class Candidates(NamedTuple):
    """What the retrieved paths say for each node of the subgraph."""

    support: Tensor  # [B, N, 1]: its share of them
    knowledge: Tensor  # [B, N, width]: a k* of its own, from the paths that support it


def unadapted(graph: GraphBatch, encoded: EncodedGraph, retrieved: Retrieved) -> Candidates:
    """Without Eq. 8, a path supports its start, its middle and its end alike, and says no more."""
    shares = retrieved.weights[..., None, None].expand(-1, -1, ROLES, 1) / ROLES
    return Candidates(_onto_nodes(graph, shares), torch.zeros_like(encoded.nodes))


class AnswerAdaptor(nn.Module):
    """h = f(m', k*) for each candidate answer. It learns which end of a path is asked for."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.roles = nn.Linear(config.knowledge_width, ROLES)
        self.wanted = WideLinear(config.width, ROLES, config.dropout)

    def forward(
        self, m: Tensor, graph: GraphBatch, encoded: EncodedGraph, retrieved: Retrieved
    ) -> Candidates:
        roles = (self.roles(retrieved.paths) + self.wanted(m)[:, None]).softmax(-1)
        shares = (retrieved.weights[..., None] * roles)[..., None]  # [B, P, ROLES, 1]
        support = _onto_nodes(graph, shares)
        summed = _onto_nodes(graph, shares * retrieved.paths[:, :, None])
        return Candidates(support, summed / (support + FAINT_SUPPORT))


def _onto_nodes(graph: GraphBatch, values: Tensor) -> Tensor:
    """[B, P, ROLES, size] -> [B, N, size]: the sum over the paths that each node lies on."""
    sums = values.new_zeros(graph.nodes.numel(), values.shape[-1])
    return sums.index_add(0, graph.stops.flatten(), values.flatten(0, 2)).unflatten(0, graph.nodes.shape)


class LabelAdaptor(nn.Module):
    """h = f(m', k*) for a closed set of labels. It also weighs the strongest path and node of each kind."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.adapt = mlp(3 * config.knowledge_width, config.width, config.width)

    def forward(self, m: Tensor, graph: GraphBatch, encoded: EncodedGraph, retrieved: Retrieved) -> Tensor:
        """[B, width]"""
        strongest = [
            (retrieved.paths.relu() * graph.path_mask[..., None]).amax(1),
            (encoded.nodes.relu() * graph.node_mask[..., None]).amax(1),
        ]
        return m + self.adapt(torch.cat([retrieved.best, *strongest], dim=1))
