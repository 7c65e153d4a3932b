"""The vectors of a large graph. Later versions of the graph share them.

A row belongs to a text and not to an entity, since an added fact may renumber every entity.
"""

from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import xxhash

from akgp.encoders.cache import cache_root, check_room
from akgp.encoders.texts import TextEncoder
from akgp.hashing import hash_bytes, hash_code, hash_values
from akgp.retrieval.flat import ABSENT, places
from akgp.retrieval.stored import files
from akgp.retrieval.stored.blocks import BLOCK, Blocks
from akgp.retrieval.stored.texts import hashed

FORMAT = 1  # not the code's hash, as a segment may have taken hours to encode
SAMPLE = 4096  # texts that are looked up in each stored segment, to choose among them


def fingerprints(texts: pa.Array) -> np.ndarray:
    return hashed(texts, xxhash.xxh3_64_intdigest)


class Segment:
    def __init__(self, folder: Path) -> None:
        self.folder, self._columns = folder, files.read_columns(folder)
        self.vectors = files.read_vectors(folder)

    @classmethod
    def closest(cls, encoder: TextEncoder, prints: np.ndarray) -> Self | None:
        """The stored one that has the most of these texts, or else the fewest others."""
        folders = sorted(cache_root().glob(f"{_prefix(encoder)}*")) if len(prints) > BLOCK else []
        sample = prints[:: 1 + len(prints) // SAMPLE]
        return max(
            (cls(folder) for folder in folders if files.is_whole(folder)),
            key=lambda own: (np.count_nonzero(own.rows_of(sample) != ABSENT), -len(own.vectors)),
            default=None,
        )

    @classmethod
    def build(
        cls, encoder: TextEncoder, texts: pa.Array, keys: pa.Array, prints: np.ndarray, earlier: Self | None
    ) -> Self:
        """Row i is text i. Only the texts that `earlier` lacks are encoded."""
        rows = earlier.rows_of(prints) if earlier else np.full(len(texts), ABSENT)
        new, known = np.flatnonzero(rows == ABSENT), np.flatnonzero(rows != ABSENT)
        blocks = Blocks(encoder, texts.take(new))

        def write(folder: Path) -> None:
            shape = len(texts), encoder.size
            # A mapped file that outgrows its disk would crash the process. Blocks double the need.
            check_room("entities", (len(texts) + len(new)) * encoder.size * np.dtype(np.float16).itemsize)
            vectors = np.lib.format.open_memmap(folder / files.VECTORS, "w+", np.float16, shape)
            for number, block in enumerate(blocks):
                vectors[new[number * BLOCK :][:BLOCK]] = block
            for start in range(0, len(known), BLOCK):
                assert earlier is not None
                vectors[known[start : start + BLOCK]] = earlier.vectors[rows[known[start : start + BLOCK]]]
            vectors.flush()
            order = prints.argsort()
            files.write_columns(folder, {"prints": prints[order], "rows": order, _keys_name(): keys})

        folder = cache_root() / f"{_prefix(encoder)}{hash_bytes(prints.tobytes())}"
        files.ensure(folder, files.is_whole, write, f"{encoder.tag}, {len(texts):,} entities")
        blocks.discard()
        return cls(folder)

    def rows_of(self, prints: np.ndarray) -> np.ndarray:
        """Each text's row, or `ABSENT`. No row is given twice, though entities may share a text."""
        order, stored = prints.argsort(), self._columns["prints"]
        wanted = prints[order]
        at = stored.searchsorted(wanted) + places(wanted)
        is_stored = (at < len(stored)) & (stored.take(at, mode="clip") == wanted)
        rows = np.full(len(prints), ABSENT)
        rows[order[is_stored]] = self._columns["rows"][at[is_stored]]
        return rows

    @property
    def keys(self) -> pa.Array | None:
        """Each row's phrase key, unless the rule for keys has changed since."""
        return self._columns.get(_keys_name())


def _prefix(encoder: TextEncoder) -> str:
    return f"entities-{hash_values(FORMAT, encoder.id)[:8]}"


def _keys_name() -> str:
    return f"keys-{hash_code('phrases.py')}"
