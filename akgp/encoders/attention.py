"""Attention among a picture's patches or a text's tokens, where every one sees every other."""

import math

import torch
from torch import Tensor
from torch.nn import functional

SCORES_AT_ONCE = 1 << 20  # more would leave the processor's cache
SAFE_SUMS = (2.0**-100, 2.0**100)  # well within what bf16 holds
QUESTION_TOKENS = range(7, 48)  # such texts come a few of a length, too few to repay building a bf16 kernel


def attend(queries: Tensor, keys: Tensor, values: Tensor, scale: float) -> Tensor:
    """From [rows, heads, tokens, size] to [rows, tokens, heads, size]."""
    in_bf16_on_cpu = queries.is_cpu and queries.dtype == torch.bfloat16
    if in_bf16_on_cpu and keys.shape[2] in QUESTION_TOKENS:
        return attend(queries.float(), keys.float(), values.float(), scale).to(queries.dtype)
    if not in_bf16_on_cpu:
        return functional.scaled_dot_product_attention(queries, keys, values, scale=scale).transpose(1, 2)
    # On a processor the fused kernel gains nothing from bf16, and takes three times as long as this.
    heads = max(1, SCORES_AT_ONCE // keys.shape[2] ** 2)
    parts = (each.contiguous().flatten(0, 1).split(heads) for each in (queries, keys, values))
    mixed = torch.cat([_mix(q, k, v, scale) for q, k, v in zip(*parts, strict=True)])
    return mixed.view(queries.shape).transpose(1, 2)


def _mix(queries: Tensor, keys: Tensor, values: Tensor, scale: float) -> Tensor:
    """softmax(scale · QKᵀ) V, with half of softmax's passes over the scores.

    Each row's sum divides its few results, and its largest score is subtracted only if the sums call for it.
    """
    scores = torch.baddbmm(queries.new_zeros(()), queries, keys.mT, beta=0, alpha=scale / math.log(2))
    weights = scores.exp2_()
    sums = weights.sum(dim=-1, keepdim=True)
    least, most = sums.aminmax()
    if SAFE_SUMS[0] < least.item() and most.item() < SAFE_SUMS[1]:
        return (weights @ values).div_(sums)
    return (queries * scale @ keys.mT).softmax(dim=-1) @ values
