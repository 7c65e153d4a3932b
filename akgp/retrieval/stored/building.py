"""How a snapshot's index is built, and where it is kept."""

from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from akgp.encoders.cache import cache_root
from akgp.encoders.texts import TextEncoder
from akgp.hashing import hash_code, hash_values
from akgp.knowledge.fact import DESCRIBED_AS, Fact
from akgp.knowledge.snapshot import Snapshot
from akgp.phrases import phrase_key
from akgp.retrieval.edges import Edges
from akgp.retrieval.flat import ABSENT
from akgp.retrieval.mentions import MENTIONS, mentions
from akgp.retrieval.stored import files
from akgp.retrieval.stored.blocks import BLOCK, Blocks, blocks_of
from akgp.retrieval.stored.names import Names
from akgp.retrieval.stored.segment import Segment, fingerprints
from akgp.retrieval.stored.summaries import RelationSummary, entity_columns
from akgp.retrieval.stored.texts import Texts, text_array
from akgp.retrieval.word_index import word_columns

CODE = (
    "phrases.py",
    "retrieval/stored",
    "retrieval/edges.py",
    "retrieval/flat.py",
    "retrieval/mentions.py",
    "retrieval/word_index.py",
)
SEGMENT = "segment.txt"  # the name of the segment that holds most of its vectors, if one does
MOST_GONE = 0.1  # the share of a segment's rows that a graph may have dropped, and still use it


def index_folder(snapshot: Snapshot, encoder: TextEncoder, extra: Sequence[Fact] = ()) -> Path:
    """It is built first, if it is missing or damaged."""
    folder, builder = _place(snapshot, encoder, extra), _Builder(snapshot, encoder, extra)
    files.ensure(folder, _is_usable, builder.write, f"{encoder.tag}, snapshot {snapshot.manifest.id}")
    return folder


def segment_folder(index: Path) -> Path | None:
    name = (index / SEGMENT).read_text(encoding="utf-8")
    return index.parent / name if name else None


def unencoded(snapshot: Snapshot, encoder: TextEncoder) -> list[list[str]]:
    """The blocks that building its index needs. Any machine that shares the cache may `fill_block` them."""
    if _is_usable(_place(snapshot, encoder, ())):
        return []
    builder = _Builder(snapshot, encoder, ())
    texts = builder.stated.names.texts.whole().filter(builder.rows == ABSENT)
    return list(blocks_of(texts))


def _place(snapshot: Snapshot, encoder: TextEncoder, extra: Sequence[Fact]) -> Path:
    return cache_root() / f"index-{hash_values(snapshot.manifest.id, encoder.id, extra, hash_code(*CODE))}"


def _is_usable(folder: Path) -> bool:
    return files.is_whole(folder) and ((shared := segment_folder(folder)) is None or files.is_whole(shared))


@dataclass(frozen=True)
class _Stated:
    """The snapshot's entities and facts, then the phrases of its passages and any extra facts."""

    names: Names
    relations: list[str]
    triples: np.ndarray
    passages: np.ndarray


class _Builder:
    """Python loops only over the texts that no segment has, so a changed graph is quick to index."""

    def __init__(self, snapshot: Snapshot, encoder: TextEncoder, extra: Sequence[Fact]) -> None:
        self._snapshot, self._encoder, self._extra = snapshot, encoder, extra

    def write(self, folder: Path) -> None:
        with ThreadPoolExecutor(1) as aside:
            self._write(folder, aside)

    def _write(self, folder: Path, aside: Executor) -> None:
        stated, columns = self.stated, self.stated.names.columns()
        edges = aside.submit(Edges.of, stated.triples, len(columns["keys"]))
        words = aside.submit(word_columns, columns["keys"])
        segment, rows = self._segment(columns["texts"], columns["keys"])
        (folder / SEGMENT).write_text(segment.folder.name if segment else "", encoding="utf-8")
        # The entities that the segment lacks take the rows after its own.
        own, shared = np.flatnonzero(rows == ABSENT), len(segment.vectors) if segment else 0
        rows[own] = shared + np.arange(len(own))
        owners = np.full(shared + len(own), ABSENT, np.int32)
        owners[rows] = np.arange(len(rows))
        blocks = Blocks(self._encoder, columns["texts"].take(own))
        np.save(folder / files.VECTORS, np.concatenate([self._encoder.sentences([]), *blocks]))
        blocks.discard()

        columns |= {"rows": rows.astype(np.int32), "row_owners": owners}
        columns |= {"relations": text_array(stated.relations), "triples": stated.triples.ravel()}
        columns |= entity_columns(self._snapshot, columns, stated.triples, stated.passages)
        columns |= vars(RelationSummary.of(stated.triples, len(stated.relations), columns["is_catalogued"]))
        files.write_columns(folder, columns | vars(edges.result()) | words.result())

    @cached_property
    def stated(self) -> _Stated:
        snapshot, names = self._snapshot, Names.of(self._snapshot, self._texts, self._keys())
        triples = snapshot.triples.astype(np.int32)
        is_passage = np.array([name == DESCRIBED_AS for name in snapshot.relations], bool)
        passages = np.unique(triples[is_passage[triples[:, 1]], 2])
        added = [(p, MENTIONS, phrase) for p in passages.tolist() for phrase in mentions(names.labels[p])]
        added += [(names.add(head), relation, tail) for head, relation, tail in self._extra]
        relations = list(dict.fromkeys([*snapshot.relations, *(relation for _, relation, _ in added)]))
        numbers = {name: number for number, name in enumerate(relations)}
        more = np.array([(h, numbers[r], names.add(t)) for h, r, t in added], np.int32).reshape(-1, 3)
        triples = np.concatenate([triples, np.unique(more, axis=0)])
        return _Stated(names, relations, triples.compress(triples[:, 0] != triples[:, 2], axis=0), passages)

    @cached_property
    def rows(self) -> np.ndarray:
        """[entities]: each one's row in the closest stored segment, or `ABSENT`."""
        return self._rows_of(self._prints) if self.stated.names.texts.added else self._own_rows

    def _segment(self, texts: pa.Array, keys: pa.Array) -> tuple[Segment | None, np.ndarray]:
        """A small graph needs none. One that has changed little keeps the earlier one."""
        new, earlier = np.count_nonzero(self.rows == ABSENT), self._earlier
        dropped = 1 - (len(texts) - new) / len(earlier.vectors) if earlier else 0
        if new <= BLOCK and dropped <= MOST_GONE:
            return earlier, self.rows.copy()
        return Segment.build(self._encoder, texts, keys, self._prints, earlier), np.arange(len(texts))

    def _keys(self) -> pa.Array:
        known = self._earlier.keys if self._earlier else None
        if known is None:
            return text_array([phrase_key(text) for text in Texts(self._texts)])
        is_new = self._own_rows == ABSENT
        fresh = text_array([phrase_key(text) for text in Texts(self._texts.filter(is_new))])
        return pc.replace_with_mask(known.take(self._own_rows.clip(min=0)), is_new, fresh)

    def _rows_of(self, prints: np.ndarray) -> np.ndarray:
        return self._earlier.rows_of(prints) if self._earlier else np.full(len(prints), ABSENT)

    @cached_property
    def _texts(self) -> pa.Array:
        return text_array(self._snapshot.nodes["key"])

    @cached_property
    def _own_prints(self) -> np.ndarray:
        return fingerprints(self._texts)

    @cached_property
    def _own_rows(self) -> np.ndarray:
        return self._rows_of(self._own_prints)

    @cached_property
    def _prints(self) -> np.ndarray:
        return np.concatenate([self._own_prints, fingerprints(text_array(self.stated.names.texts.added))])

    @cached_property
    def _earlier(self) -> Segment | None:
        return Segment.closest(self._encoder, self._own_prints)
