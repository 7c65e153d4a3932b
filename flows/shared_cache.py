"""One cache for a whole Ray cluster: that of the machine which started the flow.

A node looks there for whatever its own cache lacks, and sends there whatever it computes.
"""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from akgp.encoders.cache import SHARD_BYTES, Cache

KEYS_AT_ONCE = 16384


class _Keeper:
    """A Ray actor. It has a process of its own, and serves one call at a time."""

    def __init__(self, root: Path | None) -> None:
        if root:
            os.environ["AKGP_CACHE_DIR"] = str(root)
        self._caches: dict[Path, Cache] = {}
        self._computed: Counter[str] = Counter()

    def fetch(self, kind: str, parts: tuple, keys: Sequence[str]) -> tuple[dict[str, bytes], int]:
        """At most a shard's worth of values, and how many of `keys` that settles."""
        held = self._open(kind, *parts)
        absent, values, size = set(held.missing(keys)), {}, 0
        for settled, key in enumerate(keys, start=1):
            if key not in absent:
                values[key] = held[key]
                size += len(values[key])
            if size > SHARD_BYTES:
                return values, settled
        return values, len(keys)

    def keep(self, kind: str, parts: tuple, values: Mapping[str, bytes]) -> None:
        self._computed[kind] += len(values)
        held = self._open(kind, *parts)
        if new := held.missing(values):  # a node on this machine may have written them here already
            held.store({key: values[key] for key in new})

    def computed(self) -> Counter[str]:
        return self._computed

    def _open(self, kind: str, *parts: object) -> Cache:
        """Each is opened once, so that its keys are read once."""
        cache = Cache(kind, *parts)
        return self._caches.setdefault(cache.folder, cache)


class SharedCache:
    """The `Upstream` of every node's caches. It lies at `root`, or else in its own node's cache folder."""

    def __init__(self, root: Path | None) -> None:
        here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
        self._keeper: Any = ray.remote(_Keeper).options(num_cpus=0, scheduling_strategy=here).remote(root)

    def fetch(self, cache: Cache, keys: Sequence[str]) -> Iterator[dict[str, bytes]]:
        start = 0
        while asked := keys[start : start + KEYS_AT_ONCE]:
            values, settled = ray.get(self._keeper.fetch.remote(cache.kind, cache.parts, asked))
            start += settled
            if values:
                yield values

    def keep(self, cache: Cache, values: Mapping[str, bytes]) -> None:
        ray.get(self._keeper.keep.remote(cache.kind, cache.parts, values))

    def computed(self) -> Counter[str]:
        """How many entries of each kind the nodes have sent."""
        return ray.get(self._keeper.computed.remote())
