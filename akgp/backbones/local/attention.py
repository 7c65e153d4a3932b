"""Attention over a tree of tokens, so that replies share their prompt and prompts share their pictures."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

from akgp.encoders.attention import attend

ATTENTION = "akgp_tree"
TRUNK, PADDING = 0, -1  # replies are the branches 1, 2, ...


class Tree:
    """What a decoder has read so far, a row for each prompt. A token sees the trunk and its own branch."""

    def __init__(self, decoder: nn.Module) -> None:
        self._decoder = decoder
        self._layers: dict[nn.Module, tuple[Tensor, Tensor]] = {}  # keys and values
        self._branches: list[Tensor] = []  # [rows, tokens] of each `read`

    def read(self, embeddings: Tensor, branches: Tensor) -> Tensor:
        """Append `embeddings` [rows, tokens, size] to `branches` [rows, tokens]; return their last states."""
        self._branches.append(branches)
        known = torch.cat(self._branches, dim=1)[:, None]
        visible = ((known == TRUNK) | (known == branches[..., None])).tril(known.shape[2] - branches.shape[1])
        self.mask = torch.where(visible, 0, -torch.inf).to(embeddings.dtype)[:, None]
        positions = visible.sum(dim=2) - 1
        return self._decoder(inputs_embeds=embeddings, position_ids=positions, use_cache=False, tree=self)[0]

    def select(self, rows: Tensor) -> None:
        """Repeat or drop rows."""
        self._branches = [branches[rows] for branches in self._branches]
        for layer, (keys, values) in self._layers.items():
            self._layers[layer] = keys.index_select(0, rows), values.index_select(0, rows)

    def remember(self, layer: nn.Module, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        if layer in self._layers:
            old_keys, old_values = self._layers[layer]
            keys, values = torch.cat([old_keys, keys], dim=2), torch.cat([old_values, values], dim=2)
        self._layers[layer] = keys, values
        return keys, values


def _attend(
    layer: nn.Module,
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    attention_mask: None,
    scaling: float,
    tree: Tree | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """Inputs are [rows, heads, tokens, size]. The vision tower has no tree: every patch sees every other."""
    if tree:
        keys, values = tree.remember(layer, keys, values)
        # Heads that share keys are read as more tokens, which saves copying the keys. Prompts are short,
        # and of ever new shapes, so plain products beat a fused kernel.
        rows, groups, known, size = keys.shape
        scores = (queries * scaling).reshape(rows, groups, -1, size) @ keys.mT
        weights = (scores.view(*queries.shape[:3], known) + tree.mask).softmax(dim=-1)
        return (weights.view_as(scores) @ values).view(queries.shape).transpose(1, 2), None
    return attend(queries, keys, values, scaling), None


AttentionInterface.register(ATTENTION, _attend)
