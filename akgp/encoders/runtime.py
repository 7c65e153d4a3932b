"""Where, and at what precision, the frozen models run."""

import os
from dataclasses import dataclass
from typing import Self

import torch

from akgp.encoders.config import Precision
from akgp.encoders.memory import keep_freed_memory


@dataclass(frozen=True)
class Runtime:
    device: torch.device  # of the graph and of whatever is trained
    frozen_device: torch.device  # of the pretrained models, which alone may use Apple's GPU
    dtype: torch.dtype
    int8: bool  # whether linear layers may work in 8 bits

    @classmethod
    def choose(cls, precision: Precision) -> Self:
        """A GPU when there is one. `auto` takes bf16 and int8 only where the hardware computes in them."""
        keep_freed_memory()
        on_gpu = torch.cuda.is_available()
        native = torch.cuda.is_bf16_supported(False) if on_gpu else torch.cpu._is_avx512_bf16_supported()
        half = precision == "bf16" or (precision == "auto" and native)
        if on_gpu:  # or sums over a graph's edges would differ from run to run
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            torch.set_deterministic_debug_mode("error")  # its other name imports the compiler
            torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
        device = torch.device("cuda" if on_gpu else "cpu")
        # Apple's GPU has no float64, and its sums over a graph's edges are not repeatable.
        frozen_device = torch.device("mps") if not on_gpu and torch.backends.mps.is_available() else device
        x86 = frozen_device.type == "cpu" and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
        dtype = torch.bfloat16 if half else torch.float32
        return cls(device, frozen_device, dtype, int8=precision == "auto" and x86)

    @property
    def tag(self) -> str:
        return f"{self.frozen_device.type}-{str(self.dtype).removeprefix('torch.')}"
