"""The knowledge encoder (Eq. 4): a relational graph network over text-initialised nodes."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing

from akgp.model.batch import GraphBatch, Sizes
from akgp.model.config import ModelConfig
from akgp.model.layers import Projection, Standardise, WideLinear, mlp
from akgp.retrieval.signals import NODE_SIGNALS

TEXT_SCALE = 5.0  # of a unit vector: well below unit variance, so that the signals lead


class RelationalConv(MessagePassing):
    """x'_i = W_0 x_i + mean over edges (j, r, i) of g_r * (W x_j)

    This is R-GCN with W_r = diag(g_r) W. One product serves all relations, and g_r comes from the
    relation's name, so a relation that training never saw needs no weights of its own.
    """

    def __init__(self, width: int, aggr: str = "mean") -> None:
        super().__init__(aggr=aggr)
        self.own = nn.Linear(width, width)
        self.sent = nn.Linear(width, width, bias=False)

    def forward(self, x: Tensor, edge_index: Tensor, edge_type: Tensor, gains: Tensor) -> Tensor:
        """x [nodes, width], edge_index [2, edges], edge_type [edges] into gains [relations, width]"""
        return self.own(x) + self.propagate(edge_index, x=self.sent(x), gain=gains.index_select(0, edge_type))

    def propagate(self, edge_index: Tensor, size: Any = None, **inputs: Any) -> Tensor:
        """Defined here so that PyG generates none, which would leave a file in the temporary folder."""
        return super().propagate(edge_index, size, **inputs)

    def message(self, x_j: Tensor, gain: Tensor) -> Tensor:
        return x_j * gain


class RelationEncoder(nn.Module):
    """Each relation's vector, with the fact (even rows) and against it (odd rows)."""

    def __init__(self, text: int, width: int) -> None:
        super().__init__()
        self.both_ways = Projection(text, 2 * width)

    def forward(self, relation_vectors: Tensor) -> Tensor:
        return self.both_ways(relation_vectors).reshape(2 * len(relation_vectors), -1)


@dataclass(frozen=True)
class EncodedGraph:
    nodes: Tensor  # [B, N, width]
    signals: Tensor  # [B, N, NODE_SIGNALS], standardised
    relations: Tensor  # [2 * relations, width]


class KnowledgeEncoder(nn.Module):
    """k = GNN(A, X) on each query's subgraph. X is a node's text and its signals for that query."""

    def __init__(self, sizes: Sizes, config: ModelConfig, passes_messages: bool = True) -> None:
        super().__init__()
        width, self.passes_messages = config.knowledge_width, passes_messages
        self.text = WideLinear(sizes.text, width, dropout=0)
        self.standardise = Standardise(NODE_SIGNALS)
        self.signals = mlp(NODE_SIGNALS, 2 * width, width)
        self.relations = RelationEncoder(sizes.text, width)
        self.convs = nn.ModuleList(RelationalConv(width) for _ in range(config.graph_layers))

    def forward(self, graph: GraphBatch) -> EncodedGraph:
        signals = self.standardise(graph.node_signals, graph.node_mask)
        texts = self.text(graph.vectors * TEXT_SCALE).index_select(0, graph.nodes.flatten())
        x = texts + self.signals(signals).flatten(0, 1)
        relations = self.relations(graph.relation_vectors)
        edge_index, edge_type = edges_of(graph)
        if not self.passes_messages:
            edge_index, edge_type = edge_index[:, :0], edge_type[:0]
        for conv in self.convs:
            x = x + nn.functional.gelu(conv(x, edge_index, edge_type, relations))
        return EncodedGraph(x.unflatten(0, graph.nodes.shape), signals, relations)


def edges_of(graph: GraphBatch) -> tuple[Tensor, Tensor]:
    """Every hop of every path, in both directions, over the batch's nodes laid end to end."""
    stops, real = graph.stops, (graph.path_mask[..., None] & (graph.relations >= 0)).nonzero(as_tuple=True)
    hops, kinds = torch.stack([stops[..., :2][real], stops[..., 1:][real]]), graph.relations[real]
    return torch.cat([hops, hops.flip(0)], dim=1), torch.cat([kinds, kinds ^ 1])
