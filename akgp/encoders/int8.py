"""Linear layers in 8-bit integers, which x86 processors multiply twice as fast as their best floats."""

import threading
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from akgp.encoders.parallel import across_cores

BLOCK = 64  # inputs that the rotation mixes. It lengthens a row by the square root of this.
ZERO = 128  # oneDNN's fast kernels take unsigned inputs only
LARGEST = 127
_BITS = {torch.bfloat16: torch.uint16, torch.float32: torch.uint32}


def _rounded(rows: Tensor, largest: int, zero: int) -> tuple[Tensor, Tensor]:
    """Bytes [rows, size] and their scales [rows]."""
    from akgp.encoders.rounding import round_rows

    rows = (rows if rows.dtype in _BITS else rows.float()).detach().contiguous()
    integers, scales = torch.empty(rows.shape, dtype=torch.uint8), torch.empty(len(rows), dtype=torch.float32)
    round_rows(rows.view(_BITS[rows.dtype]).numpy(), integers.numpy(), scales.numpy(), largest, zero)
    return integers, scales


class Rounding(threading.local):
    """Turns a layer's inputs into bytes. Within a thread, layers that read one tensor share the work."""

    def __init__(self, dtype: torch.dtype) -> None:
        self.dtype = dtype
        self._last: tuple[Tensor, Tensor, Tensor] | None = None

    def __call__(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Bytes [tokens, size] and their scales [tokens, 1]."""
        if self._last is None or self._last[0] is not inputs:
            integers, scales = _rounded(inputs.reshape(-1, inputs.shape[-1]), LARGEST, ZERO)
            self._last = inputs, integers, scales[:, None].to(self.dtype)
        return self._last[1:]


class Int8Linear(nn.Module):
    """A frozen linear layer, with one scale for each token and one for each output."""

    def __init__(self, weight: Tensor, bias: Tensor | None, rounding: Rounding) -> None:
        super().__init__()
        # Without VNNI, products are summed in pairs in 16 bits, which 8-bit weights would overflow.
        integers, scales = _rounded(weight, LARGEST if torch.cpu._is_vnni_supported() else LARGEST // 2, 0)
        self._weight = torch.ops.onednn.qlinear_prepack(integers.view(torch.int8), None)
        self._scales, self._offsets = scales / BLOCK, torch.zeros(len(weight), dtype=torch.long)
        self._bias = (torch.zeros(len(weight)) if bias is None else bias.detach()).to(rounding.dtype)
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
