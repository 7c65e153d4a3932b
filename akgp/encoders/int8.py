"""Linear layers in 8-bit integers, which x86 processors multiply twice as fast as their best floats."""

import threading
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from akgp.encoders.parallel import across_cores

BLOCK = 64  # inputs mixed together before rounding
ZERO = 128  # oneDNN's fast kernels take unsigned inputs only
NUMBERS_AT_ONCE = 1 << 20  # larger temporaries leave the processor's cache, and come as fresh pages each time
_WHOLE = 1.5 * 2**23  # around here, 32-bit floats are one apart
_SAME_WIDTH = {torch.bfloat16: torch.int16, torch.float32: torch.int32}


def _hadamard() -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < BLOCK:
        matrix = torch.kron(matrix, torch.tensor([[1.0, 1.0], [1.0, -1.0]]))
    return matrix


def _rotated(rows: Tensor, rotation: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    """The rotated rows, and for each the scale that brings its largest magnitude to `largest`."""
    rotated = (rows.reshape(-1, BLOCK).to(rotation.dtype) @ rotation).view(rows.shape)
    # Positive floats sort as their bits do, and torch finds the largest integer eight times as fast.
    bits = rotated.abs().view(_SAME_WIDTH[rotated.dtype]).amax(dim=1, keepdim=True)
    return rotated, bits.view(rotated.dtype).clamp_min_(1e-12) / largest


def _round_into(integers: Tensor, rows: Tensor, scales: Tensor, zero: int) -> None:
    """Writes `rows / scales + zero` as bytes, and may spoil `rows`.

    torch turns floats into bytes slowly. Adding `_WHOLE` rounds a float, and puts the byte in its low bits.
    """
    wide = rows.float()
    torch.addcdiv(wide.new_full(wide.shape[1:], _WHOLE + zero), wide, scales.float(), out=wide)
    integers.copy_(wide.view(torch.int32))


def _in_parts(rows: Tensor) -> tuple[Tensor, ...]:
    return rows.split(max(1, NUMBERS_AT_ONCE // rows.shape[1]))


class Rounding(threading.local):
    """Turns a layer's inputs into bytes. Within a thread, layers that read one tensor share the work.

    Transformers keep a few inputs far larger than the rest, which would use up the 8 bits. A Hadamard
    rotation spreads them over a block, and the weights undo it. This needs no calibration data, and a
    token's result does not depend on its batch.
    """

    def __init__(self, dtype: torch.dtype) -> None:
        self.rotation = _hadamard().to(dtype)
        self._last: tuple[Tensor, Tensor, Tensor] | None = None

    def __call__(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Bytes [tokens, size] and their scales [tokens, 1]."""
        if self._last is None or self._last[0] is not inputs:
            tokens = inputs.reshape(-1, inputs.shape[-1])
            integers = torch.empty(tokens.shape, dtype=torch.uint8)
            scales = [self._round(*pair) for pair in zip(_in_parts(tokens), _in_parts(integers), strict=True)]
            self._last = inputs, integers, torch.cat(scales)
        return self._last[1:]

    def _round(self, tokens: Tensor, integers: Tensor) -> Tensor:
        rotated, scales = _rotated(tokens, self.rotation, ZERO - 2)
        _round_into(integers, rotated, scales, ZERO)
        return scales


class Int8Linear(nn.Module):
    """A frozen linear layer, with one scale for each token and one for each output."""

    def __init__(self, weight: Tensor, bias: Tensor | None, rounding: Rounding) -> None:
        super().__init__()
        # Without VNNI, products are summed in pairs in 16 bits, which 8-bit weights would overflow.
        largest = 127 if torch.cpu._is_vnni_supported() else 63
        inverse, dtype = rounding.rotation.float() / BLOCK, rounding.rotation.dtype
        integers, scales = torch.empty(weight.shape, dtype=torch.int8), []
        for rows, target in zip(_in_parts(weight.detach()), _in_parts(integers), strict=True):
            rotated, scale = _rotated(rows, inverse, largest)
            _round_into(target, rotated, scale, zero=0)
            scales.append(scale[:, 0])
        self._weight = torch.ops.onednn.qlinear_prepack(integers, None)
        self._scales, self._offsets = torch.cat(scales), torch.zeros(len(weight), dtype=torch.long)
        self._bias = torch.zeros(len(weight), dtype=dtype) if bias is None else bias.detach().to(dtype)
        self._rounding = rounding

    def forward(self, inputs: Tensor) -> Tensor:
        integers, scales = self._rounding(inputs)
        operands = (integers, 1.0, ZERO, self._weight, self._scales, self._offsets, None)
        products = torch.ops.onednn.qlinear_pointwise(*operands, 1.0, 0, inputs.dtype, "none", [], "")
        return torch.addcmul(self._bias, products, scales, out=products).view(*inputs.shape[:-1], -1)


def use_int8(modules: Sequence[nn.Module], rounding: Rounding) -> None:
    """Replace the linear layers inside frozen `modules`. No gradient passes through them afterwards."""
    from transformers.activations import GELUTanh

    def replace(place: tuple[nn.Module, str]) -> None:
        child = getattr(*place)
        if isinstance(child, nn.Linear) and child.in_features % BLOCK == 0:
            setattr(*place, Int8Linear(child.weight, child.bias, rounding))
        elif isinstance(child, nn.Conv2d):
            # Patches then lie as tokens do, which spares every later layer a transposing copy.
            child.weight.data = child.weight.data.contiguous(memory_format=torch.channels_last)
        elif isinstance(child, GELUTanh):
            setattr(*place, nn.GELU())  # five times as fast, and nearer than one step of 8 bits

    parents = (parent for module in modules for parent in module.modules())
    places = [(parent, name) for parent in parents for name, _ in parent.named_children()]
    list(across_cores(replace, places, torch.device("cpu")))
