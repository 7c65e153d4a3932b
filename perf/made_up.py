"""A graph of any size, with hubs and with names that share words, and clustered vectors for its names."""

import os
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from akgp.errors import InputError
from akgp.knowledge.collect import collect
from akgp.knowledge.config import GraphConfig
from akgp.knowledge.snapshot import Snapshot

if TYPE_CHECKING:
    from akgp.encoders.texts import TextEncoder

SYLLABLES = ["".join(letters) for letters in product("bdfgklmnprtvz", "aiou")]
VERBS = ("made", "used", "found", "kept", "sold", "grown", "built", "seen")
RELATIONS = [" ".join(words) for words in product(VERBS, ("in", "for", "by", "with"))]
NAMES_FOR_EACH_WORD = 10
THREE_WORDS = 0.3  # the share of the longer names that have a third word
SKEW = 4  # among a million, the commonest is drawn 3% of the time
TOPICS, DIRECTIONS = 2048, 1 << 15
LAST_WORD = 2.0  # the weight of a name's last word, which says what kind of thing it is


@contextmanager
def kept_folder(case: str, smoke: bool) -> Iterator[Path]:
    """For a case's inputs and cache. Under AKGP_PERF_FOLDER they stay, and a later call starts from them."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch if smoke else os.environ.get("AKGP_PERF_FOLDER", scratch), case).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        with patch.dict(os.environ, AKGP_CACHE_DIR=str(folder / "cache")):
            yield folder


def made_up_names(count: int) -> pa.Array:
    """Different names of one to three words. Some words are in many names."""
    rng, vocabulary = np.random.default_rng(0), max(count // NAMES_FOR_EACH_WORD, 100)
    spelling = np.unravel_index(rng.choice(len(SYLLABLES) ** 4, vocabulary, False), (len(SYLLABLES),) * 4)
    words = pc.binary_join_element_wise(*(pa.array(SYLLABLES).take(part) for part in spelling), "")
    drawn = 2 * count
    first = pa.array(_skewed(rng, vocabulary, drawn), mask=rng.random(drawn) > THREE_WORDS)
    parts = (
        words.take(first),
        words.take(_skewed(rng, vocabulary, drawn)),
        words.take(rng.integers(vocabulary, size=drawn)),
    )
    longer = pc.binary_join_element_wise(*parts, " ", null_handling="skip")
    return pa.concat_arrays([words, longer.unique()])[:count]


def write_made_up_facts(path: Path, entities: int, facts: int) -> None:
    """As Parquet. Every entity is the head of a fact, and a few are the tails of very many."""
    rng, names = np.random.default_rng(1), made_up_names(entities)
    heads = np.concatenate([np.arange(entities), rng.integers(entities, size=facts - entities)])
    relations = pa.array(RELATIONS).take(rng.integers(len(RELATIONS), size=facts))
    table = {
        "head": names.take(heads),
        "relation": relations,
        "tail": names.take(_skewed(rng, entities, facts)),
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(table), path)


def made_up_vectors(texts: Sequence[str], size: int) -> np.ndarray:
    """[texts, size], of unit length. Words fall into topics, and a text is the sum of its last three."""
    words, noise = _directions(size)
    vectors = noise[[zlib.crc32(text.encode()) % DIRECTIONS for text in texts]]
    said = [text.split()[::-1] for text in texts]
    for place, weight in enumerate((LAST_WORD, 1.0, 1.0)):
        rows = [row for row, own in enumerate(said) if len(own) > place]
        vectors[rows] += weight * words[[zlib.crc32(said[row][place].encode()) % DIRECTIONS for row in rows]]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def keep_made_up_vectors(snapshot: Snapshot, encoder: "TextEncoder") -> None:
    """Cache them as if `encoder` had made them, so that building the index encodes nothing."""
    from akgp.retrieval.stored.blocks import VECTORS, block_cache
    from akgp.retrieval.stored.building import unencoded

    if "AKGP_CACHE_DIR" not in os.environ:
        raise InputError("Made-up vectors would spoil your own cache. Set AKGP_CACHE_DIR to another folder.")
    for block in unencoded(snapshot, encoder):
        if (blocks := block_cache(encoder, block)).missing([VECTORS]):
            blocks.store({VECTORS: made_up_vectors(block, encoder.size).astype(np.float16).tobytes()})


def made_up_graph(folder: Path, entities: int, facts: int, encoder: "TextEncoder") -> Snapshot:
    """What an earlier call left in `folder` and in the cache is used again."""
    out, source = folder / f"snapshot-{entities}-{facts}", folder / "facts.parquet"
    if not out.exists():
        write_made_up_facts(source, entities, facts)
        collect(GraphConfig(sources=(source,))).write(out)
        source.unlink()
    keep_made_up_vectors(Snapshot(out), encoder)
    return Snapshot(out)


def _skewed(rng: np.random.Generator, limit: int, count: int) -> np.ndarray:
    return (limit * rng.random(count) ** SKEW).astype(np.int64)


@cache
def _directions(size: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(2)
    topics, own, noise = (
        rng.standard_normal((n, size), np.float32) for n in (TOPICS, DIRECTIONS, DIRECTIONS)
    )
    return topics[rng.integers(TOPICS, size=DIRECTIONS)] + own, noise
