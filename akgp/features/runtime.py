"""Where, and at what precision, the frozen models run."""

from dataclasses import dataclass
from typing import Self

import torch

from akgp.features.config import Precision


@dataclass(frozen=True)
class Runtime:
    device: torch.device
    dtype: torch.dtype

    @classmethod
    def choose(cls, precision: Precision) -> Self:
        """A GPU when there is one. `auto` takes bf16 only where the hardware computes in it."""
        on_gpu = torch.cuda.is_available()
        native = torch.cuda.is_bf16_supported(False) if on_gpu else torch.cpu._is_avx512_bf16_supported()
        half = precision == "bf16" or (precision == "auto" and native)
        return cls(torch.device("cuda" if on_gpu else "cpu"), torch.bfloat16 if half else torch.float32)

    @property
    def tag(self) -> str:
        return f"{self.device.type}-{str(self.dtype).removeprefix('torch.')}"
