"""`baseline`: fusion and a task head with no knowledge, in LXMERT's role."""

from torch import nn

from akgp.model.batch import Batch, Output, Sizes
from akgp.model.config import ModelConfig
from akgp.model.fusion import Fusion
from akgp.model.head import Head


class Baseline(nn.Module):
    def __init__(self, sizes: Sizes, config: ModelConfig) -> None:
        super().__init__()
        self.fusion = Fusion(sizes, config)
        self.head = Head(sizes, config)

    def forward(self, batch: Batch) -> Output:
        return Output(self.head(self.fusion(batch)))
