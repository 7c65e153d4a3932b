"""The second half of retrieval (Eq. 5): a learned rerank of the paths that the search found."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from akgp.model.batch import GraphBatch
from akgp.model.config import ModelConfig
from akgp.model.encoder import EncodedGraph
from akgp.model.layers import ABSENT, Standardise, WideLinear, mlp, pick
from akgp.retrieval.signals import PATH_SIGNALS


@dataclass(frozen=True)
class Retrieved:
    paths: Tensor  # [B, P, width]: each path's k
    relevance: Tensor  # [B, P]: cos(m, k) / tau
    weights: Tensor  # [B, P]: its softmax, and 0 on padding
    best: Tensor  # [B, width]: k*


class Retrieval(nn.Module):
    """k* = sum_i softmax(cos(m, k_i) / tau) k_i

    The softmax stands in for the paper's argmax, through which no gradient could reach the choice.
    """

    def __init__(self, config: ModelConfig, by_query: bool) -> None:
        super().__init__()
        width = config.knowledge_width
        self.by_query, self.temperature = by_query, config.temperature
        self.standardise = Standardise(PATH_SIGNALS)
        self.asks = WideLinear(config.width, width, config.dropout)
        self.path = mlp(6 * width + PATH_SIGNALS, 2 * width, width)
        self.query = WideLinear(config.width, width, config.dropout)
        nn.init.normal_(self.query.bias)  # start from one ranking for all queries

    def forward(self, m: Tensor, graph: GraphBatch, encoded: EncodedGraph) -> Retrieved:
        hops = encoded.relations.index_select(0, graph.relations.clamp(min=0).flatten())
        hops = hops.unflatten(0, graph.relations.shape) * (graph.relations >= 0)[..., None]
        parts = [
            pick(encoded.nodes, graph.paths).flatten(2),
            hops.flatten(2),
            hops.sum(2) * self.asks(m)[:, None],
            self.standardise(graph.path_signals, graph.path_mask),
        ]
        paths = self.path(torch.cat(parts, dim=-1))
        cosines = torch.cosine_similarity(self.query(m)[:, None], paths, dim=-1)
        relevance = (cosines / self.temperature).masked_fill(~graph.path_mask, ABSENT)
        logits = relevance if self.by_query else ABSENT * (~graph.path_mask).float()
        weights = logits.softmax(1) * graph.path_mask
        return Retrieved(paths, relevance, weights, (weights[..., None] * paths).sum(1))
