"""What the frozen models computed, keyed by content and shared by a user's workspaces."""

import glob
import json
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Protocol

import numpy as np
import pyarrow as pa
from platformdirs import user_cache_path
from tqdm import tqdm

from akgp.atomic import atomic_file, discard
from akgp.encoders.shards import SUFFIX, Shard, write_shard
from akgp.errors import UnavailableError
from akgp.hashing import hash_values

ABOUT = "about.json"
SHARD_SECONDS = 20  # the most work that a kill can lose
SHARD_BYTES = 128 << 20
MAPPED_READS = 2048  # then the shards are unmapped, or all that was ever read would stay resident

Compute = Callable[[list[str]], Iterable[bytes]]
"""Takes the missing keys and yields their values in the same order, as they are ready."""


_TRANSIENT: ContextVar[dict[Path, dict[str, bytes]] | None] = ContextVar("transient", default=None)


@contextmanager
def transient() -> Iterator[None]:
    """Inside this, the thread's new entries stay in memory and are then forgotten. Stored ones are read."""
    token = _TRANSIENT.set({})
    try:
        yield
    finally:
        _TRANSIENT.reset(token)


class Upstream(Protocol):
    """A second cache, which several machines share."""

    def fetch(self, cache: "Cache", keys: Sequence[str]) -> Iterable[Mapping[str, bytes]]:
        """Those of these entries that it has, some at a time."""

    def keep(self, cache: "Cache", values: Mapping[str, bytes]) -> None: ...


_UPSTREAM: ContextVar[Upstream | None] = ContextVar("upstream", default=None)


@contextmanager
def shared_through(upstream: Upstream) -> Iterator[None]:
    """Inside this, the thread's caches take what they lack from `upstream`, and give it what they store."""
    token = _UPSTREAM.set(upstream)
    try:
        yield
    finally:
        _UPSTREAM.reset(token)


def cache_root() -> Path:
    return Path(os.environ.get("AKGP_CACHE_DIR") or user_cache_path("akgp"))


def check_room(kind: str, needed: int) -> None:
    """Fail before the work starts if so many bytes will not fit."""
    root = cache_root()
    root.mkdir(parents=True, exist_ok=True)
    free = shutil.disk_usage(root).free
    if needed > free:
        raise UnavailableError(
            f"Encoding {kind} needs {needed / 1e9:.1f} GB; {root} has {free / 1e9:.1f} GB "
            "free. Run `akgp cache prune`, or set AKGP_CACHE_DIR to a larger disk."
        )


class Cache:
    """A map from text keys to bytes, in append-only shards that are mapped, not loaded.

    `kind` says what is stored. `parts` is all else that decides a value: the model's revision, the
    precision and the code. Several processes and threads may fill one cache at once. A shard is verified
    before it is used, and the keys of a damaged one are missing again.
    """

    def __init__(self, kind: str, *parts: object) -> None:
        self.kind = kind
        self.folder = cache_root() / f"{kind}-{hash_values(parts)}"
        self.parts = parts
        self._lock = threading.RLock()
        self._shards: dict[str, Shard] = {}
        self._damaged: set[str] = set()  # remembered, since a read-only cache cannot delete them
        self._places: dict[str, tuple[Shard, int]] = {}
        self._mapped: dict[Shard, pa.Array] = {}
        self._reads = 0

    def __getitem__(self, key: str) -> bytes:
        """Fill the key first."""
        if (held := self._in_memory()) and key in held:
            return held[key]
        with self._lock:
            self._reads += 1
            if self._reads % MAPPED_READS == 0:
                self._mapped.clear()
            if key not in self._places or self._places[key][0] not in self._mapped:
                if self.missing([key]):
                    raise UnavailableError(
                        f"Part of {self.folder} was damaged or deleted while in use. "
                        "Run the command again, and it will be rebuilt."
                    )
                shard = self._places[key][0]
                self._mapped[shard] = shard.values()
            shard, row = self._places[key]
            return self._mapped[shard][row].as_py()

    def array(self, keys: Sequence[str], dtype: type[np.generic] = np.float16) -> np.ndarray:
        """[keys, size]: values of equal size, as numbers."""
        values = np.frombuffer(bytearray().join(self[key] for key in keys), dtype)
        return values.reshape(len(keys), -1 if keys else 0)

    def missing(self, keys: Iterable[str]) -> list[str]:
        """The distinct keys that no whole shard holds, in order."""
        absent = self._absent(keys)
        if not absent or not (upstream := _UPSTREAM.get()):
            return absent
        for values in upstream.fetch(self, absent):
            self._write(values)
        return self._absent(absent)

    def _absent(self, keys: Iterable[str]) -> list[str]:
        held = self._in_memory() or {}
        wanted = [key for key in dict.fromkeys(keys) if key not in held]
        with self._lock:
            while True:
                if any(key not in self._places for key in wanted):
                    self._read_new_shards()
                needed = {self._places[key][0] for key in wanted if key in self._places}
                lost = [shard for shard in needed if not shard.is_whole()]
                if not lost:
                    return [key for key in wanted if key not in self._places]
                for shard in lost:
                    self._discard(shard)
                self._shards, self._places, self._mapped = {}, {}, {}  # another shard may have their keys

    def fill(self, keys: Iterable[str], compute: Compute) -> None:
        """Compute and store whichever of `keys` are missing, with a progress bar."""
        missing = self.missing(keys)
        if not missing:
            return
        if self._in_memory() is not None:
            self.store(dict(zip(missing, compute(missing), strict=True)))
            return
        pending: dict[str, bytes] = {}
        size, due = 0, time.monotonic() + SHARD_SECONDS
        values = tqdm(
            compute(missing), f"Encoding {self.kind}", len(missing), delay=1, mininterval=1, smoothing=0
        )
        for done, (key, value) in enumerate(zip(missing, values, strict=True), start=1):
            if done == 1:
                check_room(self.kind, len(value) * len(missing))
            pending[key] = value
            size += len(value)
            if done == len(missing) or size > SHARD_BYTES or time.monotonic() > due:
                self.store(pending)
                pending, size, due = {}, 0, time.monotonic() + SHARD_SECONDS
        with self._lock:
            self._read_new_shards()

    def store(self, values: Mapping[str, bytes]) -> None:
        """Keep these now, which outside `transient` writes a shard."""
        self._write(values)
        if self._in_memory() is None and (upstream := _UPSTREAM.get()):
            upstream.keep(self, values)

    def _write(self, values: Mapping[str, bytes]) -> None:
        if (held := self._in_memory()) is not None:
            held.update(values)
            return
        if not (self.folder / ABOUT).exists():
            with atomic_file(self.folder / ABOUT) as path:
                path.write_text(json.dumps(self.parts), encoding="utf-8")
        write_shard(self.folder, values)

    def release(self) -> None:
        """Delete what this machine no longer needs, unless other machines may still read it."""
        if not _UPSTREAM.get():
            discard(self.folder)

    def _in_memory(self) -> dict[str, bytes] | None:
        """This cache's transient entries, or None outside `transient`."""
        caches = _TRANSIENT.get()
        return None if caches is None else caches.setdefault(self.folder, {})

    def _read_new_shards(self) -> None:
        """Where two processes stored one key, the older shard stands."""
        names = set(glob.glob(f"*{SUFFIX}", root_dir=self.folder))  # noqa: PTH207 - names are far cheaper
        for name in sorted(names - self._shards.keys() - self._damaged):
            shard = Shard(self.folder / name)
            if (keys := shard.keys()) is None:
                self._discard(shard)
                continue
            for row, key in enumerate(keys):
                self._places.setdefault(key, (shard, row))
            self._shards[name] = shard
        if names:
            with suppress(OSError):
                os.utime(self.folder)  # marks the last use, for `prune`

    def _discard(self, shard: Shard) -> None:
        self._damaged.add(shard.path.name)
        if shard.path.exists():  # or else it was pruned
            print(f"warning: {shard.path} is damaged. What it held is computed again.", file=sys.stderr)
            with suppress(OSError):
                shard.path.unlink()


@dataclass(frozen=True)
class CacheInfo:
    folder: Path
    about: str
    size: int  # bytes
    used: datetime


def list_caches() -> Iterator[CacheInfo]:
    for about in sorted(cache_root().glob(f"*/{ABOUT}")):
        yield CacheInfo(
            about.parent,
            " ".join(map(str, json.loads(about.read_bytes()))),
            sum(file.stat().st_size for file in about.parent.rglob("*")),
            datetime.fromtimestamp(about.parent.stat().st_mtime, UTC),
        )


def prune(unused_for: timedelta) -> list[CacheInfo]:
    """Delete the caches that nothing has used for so long, and return them."""
    stale = [info for info in list_caches() if datetime.now(UTC) - info.used >= unused_for]
    for info in stale:
        shutil.rmtree(info.folder)
    return stale
