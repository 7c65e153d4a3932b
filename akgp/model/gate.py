"""The gate through which knowledge enters the representation (Eq. 6)."""

import torch
from torch import Tensor, nn

from akgp.model.config import ModelConfig


class Gate(nn.Module):
    """m' = m + sigmoid(W_g [m; k*]) * W k*

    As printed, m' is the sigmoid itself, which squashes m. Here it scales what is added, so
    useless knowledge leaves the model as good as it was.
    """

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.opening = nn.Linear(config.width + config.knowledge_width, config.width)
        self.knowledge = nn.Linear(config.knowledge_width, config.width, bias=False)

    def forward(self, m: Tensor, k: Tensor) -> Tensor:
        return m + self.opening(torch.cat([m, k], dim=1)).sigmoid() * self.knowledge(k)
