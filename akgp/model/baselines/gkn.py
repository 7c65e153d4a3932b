"""`gkn`: a graph network over the linked subgraph, pooled into the fusion."""

from torch import nn

from akgp.model.baselines.plain import Baseline
from akgp.model.batch import Batch, Output, Sizes
from akgp.model.config import ModelConfig
from akgp.model.encoder import KnowledgeEncoder
from akgp.model.layers import ABSENT


class Gkn(Baseline):
    def __init__(self, sizes: Sizes, config: ModelConfig) -> None:
        super().__init__(sizes, config)
        self.encoder = KnowledgeEncoder(sizes, config)
        self.attention = nn.Linear(config.knowledge_width, 1)
        self.project = nn.Linear(config.knowledge_width, config.width)

    def forward(self, batch: Batch) -> Output:
        assert batch.graph is not None
        nodes = self.encoder(batch.graph).nodes
        weights = self.attention(nodes).masked_fill(~batch.graph.node_mask[..., None], ABSENT).softmax(1)
        return Output(self.head(self.fusion(batch, self.project((weights * nodes).sum(1)))))
