"""Cross-modal fusion (Eq. 3)."""

import torch
from torch import Tensor, nn

from akgp.model.batch import Batch, Sizes
from akgp.model.config import ModelConfig
from akgp.model.layers import Projection, masked_mean

HEADS = 4
MATCH_SCALE = 25.0  # SigLIP's cosines differ by about 0.04


class Fusion(nn.Module):
    """m = g(v, t): text tokens attend to picture views, and views attend to tokens."""

    def __init__(self, sizes: Sizes, config: ModelConfig) -> None:
        super().__init__()
        width = config.width
        self.picture = Projection(sizes.picture, width)
        self.text = Projection(sizes.text, width)
        self.side = nn.Parameter(torch.randn(2, 1, width) / 4)  # left or right picture
        self.text_to_picture = nn.MultiheadAttention(width, HEADS, batch_first=True)
        self.picture_to_text = nn.MultiheadAttention(width, HEADS, batch_first=True)
        self.match = nn.Linear(2 * 4 + 1, width)
        self.dropout = nn.Dropout(config.dropout)
        self.mix = nn.Linear(4 * width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, batch: Batch, knowledge: Tensor | None = None) -> Tensor:
        """[B, width]. `knowledge` [B, width] joins the pictures as one more view."""
        sides = self.picture(batch.views) + self.side[: batch.views.shape[1]]
        views, tokens = sides.flatten(1, 2), self.text(batch.tokens)
        if knowledge is not None:
            views = torch.cat([views, knowledge[:, None]], dim=1)
        seen = self.text_to_picture(tokens, views, views, need_weights=False)[0]
        read = self.picture_to_text(views, tokens, tokens, ~batch.token_mask, need_weights=False)[0]
        v, t = self.dropout(sides[:, :, 0].mean(1)), self.dropout(tokens[:, 0])
        crossed = [masked_mean(seen * tokens, batch.token_mask), (read * views).mean(1)]
        match = self.match(self._matches(batch))
        mixed = self.mix(self.dropout(torch.cat([v * t, *crossed, match * t], dim=1)))
        return self.norm(v + t + match + mixed)

    @staticmethod
    def _matches(batch: Batch) -> Tensor:
        """[B, 9]: how well a statement fits each picture and its parts, and how alike the two are."""
        wholes = batch.views[:, :, 0]
        alike = torch.cosine_similarity(wholes[:, 0], wholes[:, -1])[:, None] * (wholes.shape[1] - 1)
        fits = wholes.new_zeros(len(wholes), 2, 4)
        if batch.matches is not None:
            scores = MATCH_SCALE * batch.matches
            fits[:, : wholes.shape[1]] = torch.stack(
                [scores[..., 0], *scores.aminmax(dim=-1), scores.mean(-1)], -1
            )
        return torch.cat([fits.flatten(1), alike], dim=1)
