"""`paper`: Eq. 1-11 as printed, faults included."""

from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from akgp.model.baselines.plain import Baseline
from akgp.model.batch import Batch, Output, Sizes
from akgp.model.config import ModelConfig
from akgp.model.encoder import RelationalConv, RelationEncoder
from akgp.model.layers import Projection
from akgp.retrieval.edges import Edges
from akgp.retrieval.graph import Graph

NEGATIVES = 64  # N in Eq. 7


class Paper(Baseline):
    """The argmax searches all nodes as they were when the epoch began. Its choices are encoded afresh."""

    def __init__(self, sizes: Sizes, config: ModelConfig, graph: Graph, edges: Edges) -> None:
        super().__init__(sizes, config)
        width = config.knowledge_width
        self.graph, self.edges, self.temperature = graph, edges, config.temperature
        self.text = Projection(sizes.text, width)
        self.relations = RelationEncoder(sizes.text, width)
        self.conv = RelationalConv(width)
        self.shared_space = nn.Linear(config.width, width)
        self.gate = nn.Linear(config.width + width, config.width)
        # The paper leaves f_task open. Eq. 7 leaves all m much alike, and this brings out what still differs.
        self.spread = nn.BatchNorm1d(config.width + width)
        self.task = nn.Sequential(nn.Linear(config.width + width, config.width), nn.LayerNorm(config.width))
        self._index: Tensor | None = None

    def train(self, mode: bool = True) -> Self:
        self._index = None
        return super().train(mode)

    def forward(self, batch: Batch) -> Output:
        m = self.fusion(batch)  # Eq. 3
        query = normalize(self.shared_space(m))
        nearest = (query.detach() @ self._all_nodes().T).argmax(1)  # Eq. 5
        negatives = torch.randint(len(self.graph), (NEGATIVES if self.training else 0,), device=m.device)
        best, others = self._encode(torch.cat([nearest, negatives])).split([len(m), len(negatives)])
        gated = self.gate(torch.cat([m, best], dim=1)).sigmoid()  # Eq. 6
        cosines = torch.column_stack([(query * normalize(best)).sum(1), query @ normalize(others).T])  # Eq. 7
        self.spread.train(self.training and len(m) > 1)
        h = self.task(self.spread(torch.cat([gated, best], dim=1)))  # Eq. 8
        return Output(self.head(h), False, cosines / self.temperature, nearest)

    @torch.no_grad()
    def _all_nodes(self) -> Tensor:
        if self._index is None:
            self._index = normalize(self._encode(torch.arange(len(self.graph), device=self.graph.device)))
        return self._index

    def _encode(self, entities: Tensor) -> Tensor:
        """Eq. 4 for these entities, from all their neighbours."""
        distinct = entities.unique().cpu().numpy()
        found, owners = self.edges.read(distinct)
        edges = np.stack([self.edges.target[found], distinct[owners], self.edges.relation[found] ^ 1])
        neighbours, own, relations = torch.from_numpy(edges).to(entities.device)
        needed, local = torch.cat([entities, neighbours, own]).unique(return_inverse=True)
        x = torch.cat([self.text(self.graph.vectors[chunk].float()) for chunk in needed.split(8192)])
        gains = self.relations(self.graph.relation_vectors)
        k = self.conv(x, local[len(entities) :].view(2, -1), relations, gains)
        return k.index_select(0, local[: len(entities)])
