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


class Candidates(NamedTuple):
    """What the head is told about each node of the subgraph."""

    nodes: Tensor  # [B, N, width]
    support: Tensor  # [B, N]: its share of the retrieved paths


def unadapted(graph: GraphBatch, encoded: EncodedGraph, retrieved: Retrieved) -> Candidates:
    """Without Eq. 8, a path supports its start, its middle and its end alike."""
    return Candidates(
        encoded.nodes, _onto_nodes(graph, retrieved.weights[..., None].expand(-1, -1, ROLES) / ROLES)
    )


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
        return Candidates(encoded.nodes, _onto_nodes(graph, retrieved.weights[..., None] * roles))


def _onto_nodes(graph: GraphBatch, shares: Tensor) -> Tensor:
    """[B, P, ROLES] -> [B, N]"""
    return torch.zeros_like(graph.node_signals[..., 0]).scatter_add(
        1, graph.paths.flatten(1), shares.flatten(1)
    )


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
