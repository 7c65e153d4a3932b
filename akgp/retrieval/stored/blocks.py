"""A large graph's names are encoded in blocks, so that a kill loses little and machines can share the work.

The blocks stay out of the encoder's own cache, whose keys are all read before a question is encoded.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from tqdm import tqdm

from akgp.encoders.cache import Cache
from akgp.encoders.texts import TextEncoder
from akgp.hashing import hash_values

BLOCK = 16384  # texts
VECTORS = "vectors"


def blocks_of(texts: pa.Array) -> Iterator[list[str]]:
    return (texts.slice(start, BLOCK).to_pylist() for start in range(0, len(texts), BLOCK))


def block_cache(encoder: TextEncoder, block: Sequence[str]) -> Cache:
    """It holds one value, under `VECTORS`, until an index has taken that in."""
    return Cache("entity-block", encoder.tag, hash_values(encoder.id, list(block)))


def fill_block(encoder: TextEncoder, block: Sequence[str]) -> np.ndarray:
    """[texts, size], encoded unless they are cached."""

    def encoded(_: list[str]) -> list[bytes]:
        with encoder.lock:
            return [b"".join(encoder.encode(list(block), kept_tokens=0))]

    cache = block_cache(encoder, block)
    cache.fill([VECTORS], encoded)
    return cache.array([VECTORS]).reshape(len(block), -1)


class Blocks:
    """The vectors of some texts, a block at a time."""

    def __init__(self, encoder: TextEncoder, texts: pa.Array) -> None:
        self._encoder, self._texts = encoder, texts
        self._caches: list[Cache] = []

    def __iter__(self) -> Iterator[np.ndarray]:
        encoder = self._encoder
        with tqdm(desc="Encoding entities", total=len(self._texts), delay=1, smoothing=0) as progress:
            for block in blocks_of(self._texts):
                cache = block_cache(encoder, block)
                self._caches.append(cache)
                # A few are cached text by text, so that the graph's next version finds them.
                are_few = len(self._texts) <= BLOCK and cache.missing([VECTORS])
                yield encoder.sentences(block) if are_few else fill_block(encoder, block)
                progress.update(len(block))

    def discard(self) -> None:
        """Call this once the vectors are safely stored elsewhere."""
        for cache in self._caches:
            cache.release()
