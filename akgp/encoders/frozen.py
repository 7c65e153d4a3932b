"""What the frozen models share."""

import threading
from collections.abc import Iterable

import torch

from akgp.encoders.cache import Cache, Compute
from akgp.encoders.config import Precision
from akgp.encoders.hub import resolve
from akgp.encoders.runtime import Runtime
from akgp.hashing import hash_code


class FrozenModel:
    """A pretrained model that is loaded only when something is missing from its caches."""

    def __init__(self, name: str, precision: Precision) -> None:
        self.pretrained = resolve(name)
        self.runtime = Runtime.choose(precision)
        self.int8 = self.runtime.int8 and self.gains_from_int8()
        self.tag = f"{self.pretrained.tag} {self.runtime.tag}{'-int8' if self.int8 else ''}"
        self.lock = threading.RLock()  # a tokenizer serves one thread at a time

    def gains_from_int8(self) -> bool:
        return True

    def cache(self, kind: str, *code: str) -> Cache:
        """The cache of what these modules compute with this model. A change to them starts a new one."""
        shared = ["encoders/frozen.py", *(["encoders/int8.py", "encoders/rounding.py"] if self.int8 else [])]
        return Cache(kind, self.tag, hash_code(*shared, *code))

    def fill(self, cache: Cache, keys: Iterable[str], compute: Compute) -> None:
        """Threads take turns at the model. One whose keys are all stored does not wait."""
        if missing := cache.missing(keys):
            with self.lock:
                cache.fill(missing, compute)


def as_values(vectors: torch.Tensor) -> list[bytes]:
    """Each row as a cache value: unit length along the last axis, in half precision."""
    return rows_as_bytes(torch.nn.functional.normalize(vectors.float(), dim=-1).half())


def stacked(rows: Iterable[bytes], dtype: torch.dtype) -> torch.Tensor:
    """End to end. Stacking arrays would wait for Python's interpreter lock after each one."""
    return torch.frombuffer(bytearray().join(rows), dtype=dtype)


def rows_as_bytes(values: torch.Tensor) -> list[bytes]:
    rows = values.flatten(1).contiguous().cpu().view(torch.uint8).numpy()
    return rows.view(f"V{rows.shape[1]}")[:, 0].tolist()
