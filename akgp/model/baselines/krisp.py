"""`krisp`: the baseline and a relational graph network answer apart, and their logits are joined."""

from torch import nn

from akgp.model.baselines.plain import Baseline
from akgp.model.batch import Batch, Output, Sizes
from akgp.model.config import ModelConfig
from akgp.model.encoder import KnowledgeEncoder
from akgp.model.layers import masked_mean, mlp


class Krisp(Baseline):
    """A node votes for the training answer that it names. Labels name no node, so they take the mean."""

    def __init__(self, sizes: Sizes, config: ModelConfig) -> None:
        super().__init__(sizes, config)
        width = config.knowledge_width
        self.open_answers = sizes.open_answers
        self.encoder = KnowledgeEncoder(sizes, config)
        self.query = nn.Linear(config.width, width)
        self.symbolic = mlp(width, width, 1 if sizes.open_answers else sizes.answers)

    def forward(self, batch: Batch) -> Output:
        assert batch.graph is not None
        m = self.fusion(batch)
        votes = self.symbolic(self.encoder(batch.graph).nodes * (1 + self.query(m)[:, None]))
        if not self.open_answers:
            return Output(self.head(m) + masked_mean(votes, batch.graph.node_mask))
        answers = batch.graph.answers
        return Output(self.head(m).scatter_add(1, answers.clamp(min=0), votes[..., 0] * (answers >= 0)))
