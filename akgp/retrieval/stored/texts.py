"""Millions of texts that stay on disk: each is read by its number, or found by its checksum."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from akgp.retrieval.flat import ID_BITS, pair

TEXTS_AT_ONCE = 1 << 16  # that are made into Python objects
PLACE = (1 << ID_BITS) - 1


def key_code(key: str) -> int:
    """A phrase key as a number, so that tensors can match entities with answers."""
    return zlib.crc32(key.encode()) >> 1


def text_array(texts: Any) -> pa.Array:
    """From a list or from Arrow's own arrays, as one array that may hold over 2 GB."""
    if isinstance(texts, pa.ChunkedArray):
        return texts.cast(pa.large_string()).combine_chunks()
    return pa.array(texts, pa.large_string())


def hashed(texts: pa.Array, hash_of: Callable[[bytes], int]) -> np.ndarray:
    """[texts], of 64 bits without a sign."""
    found = np.empty(len(texts), np.uint64)
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        chunk = texts.slice(start, TEXTS_AT_ONCE).view(pa.large_binary()).to_numpy(zero_copy_only=False)
        found[start : start + len(chunk)] = np.fromiter(map(hash_of, chunk), np.uint64, len(chunk))
    return found


def directory_of(texts: pa.Array, first: int = 0) -> np.ndarray:
    """Each text's `key_code` and place in one number, sorted. The places count from `first`."""
    codes = hashed(texts, zlib.crc32).view(np.int64) >> 1
    return np.sort(pair(codes, first + np.arange(len(texts))))


class Texts(Sequence[str]):
    """Stored texts, and then any that were added in memory."""

    def __init__(self, stored: pa.Array, directory: np.ndarray | None = None) -> None:
        """Only with a `directory` can a text be found."""
        self.stored, self._directory = stored, directory
        self.added: list[str] = []

    def __len__(self) -> int:
        return len(self.stored) + len(self.added)

    def __getitem__(self, place: Any) -> Any:
        count = len(self.stored)
        return self.stored[place].as_py() if 0 <= place < count else self.added[place - count]

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self.stored), TEXTS_AT_ONCE):
            yield from self.stored.slice(start, TEXTS_AT_ONCE).to_pylist()
        yield from self.added

    def whole(self) -> pa.Array:
        return pa.concat_arrays([self.stored, text_array(self.added)]) if self.added else self.stored

    def likely_places(self, text: str) -> np.ndarray:
        """The stored texts that have its code, in order. Nearly always, they are that text."""
        assert self._directory is not None
        lowest = key_code(text) << ID_BITS
        start, stop = self._directory.searchsorted((lowest, lowest | PLACE))
        return self._directory[start:stop] & PLACE

    def find(self, text: str) -> int | None:
        """The first stored one that equals it."""
        return next((int(place) for place in self.likely_places(text) if self[place] == text), None)
