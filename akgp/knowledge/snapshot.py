"""An immutable graph in a folder, named by its content."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from akgp.atomic import atomic_folder
from akgp.errors import InputError
from akgp.hashing import hash_bytes, hash_values
from akgp.knowledge.fact import DESCRIBED_AS, Fact
from akgp.knowledge.merge import merge
from akgp.knowledge.spelling import keys_of
from akgp.knowledge.statements import batches
from akgp.schema import Schema

MANIFEST = "snapshot.json"
NODES = "nodes.parquet"
RELATIONS = "relations.parquet"
TRIPLES = "triples.parquet"
ORIGINS = "origins.parquet"


class Source(Schema):
    name: str  # the file's name
    format: str
    facts: int  # rows that were kept, before equal ones merged
    unlabelled: int = 0  # those that hold a Wikidata id for want of its label


class SnapshotManifest(Schema):
    format: Literal[1] = 1
    id: str  # the hash of the nodes and facts: neither paths nor the order of rows change it
    nodes: int
    facts: int
    relations: int
    passages: int  # the facts whose tail is a passage or a description
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class Origin:
    source: str
    row: int

    def __str__(self) -> str:
        return f"{self.source}, row {self.row}"


@dataclass(frozen=True)
class Snapshot:
    """Each part is read when it is first used. Origins are a file apart, which no model opens."""

    folder: Path

    @cached_property
    def manifest(self) -> SnapshotManifest:
        return SnapshotManifest.model_validate_json(self._file(MANIFEST).read_bytes())

    @cached_property
    def nodes(self) -> pa.Table:
        """`label` and `key`, as Arrow columns."""
        return self._read(NODES)

    @cached_property
    def labels(self) -> list[str]:
        """Each node as people see it. Entities with different ids may share a label."""
        return self.nodes["label"].to_pylist()

    @cached_property
    def keys(self) -> list[str]:
        """Each node in lower case with no leading article: a spelling that no source's habits show in."""
        return self.nodes["key"].to_pylist()

    @cached_property
    def relations(self) -> list[str]:
        return self._read(RELATIONS)["relation"].to_pylist()

    @cached_property
    def triples(self) -> np.ndarray:
        """[facts, 3]: head, relation and tail, in ascending order."""
        return np.column_stack([column.to_numpy() for column in self._read(TRIPLES).columns])

    def fact(self, index: int) -> Fact:
        head, relation, tail = self.triples[index]
        return Fact(self.labels[head], self.relations[relation], self.labels[tail])

    def origins(self, index: int) -> list[Origin]:
        """Every row that stated this fact."""
        facts, sources, rows = self._origins
        start, stop = np.searchsorted(facts, [index, index + 1])
        return [Origin(self.manifest.sources[sources[i]].name, int(rows[i])) for i in range(start, stop)]

    def search(self, text: str, limit: int = 100) -> list[int]:
        """The facts about nodes that hold `text`. Whole names come first, then whole words, then parts."""
        [wanted] = keys_of([text])
        found = np.flatnonzero(pc.match_substring(self.nodes["key"], wanted))
        keys = self.nodes["key"].take(found)
        as_words = pc.match_substring_regex(keys, rf"\b\Q{wanted.replace(chr(92), ' ')}\E\b").to_numpy()
        closeness = np.zeros(len(self.nodes), np.int8)
        closeness[found] = 1 + as_words + 2 * pc.equal(keys, wanted).to_numpy()
        scores = np.maximum(closeness[self.triples[:, 0]], closeness[self.triples[:, 2]])
        hits = np.flatnonzero(scores)
        return hits[np.argsort(-scores[hits], kind="stable")[:limit]].tolist()

    @cached_property
    def _origins(self) -> list[np.ndarray]:
        return [column.to_numpy() for column in self._read(ORIGINS).columns]

    def _read(self, name: str) -> pa.Table:
        return pq.ParquetFile(self._file(name)).read()

    def _file(self, name: str) -> Path:
        if not (self.folder / name).is_file():
            raise InputError(f"{self.folder} is not a snapshot. Make one with `akgp graph build`.")
        return self.folder / name


def write_snapshot(facts: pa.Table, sources: Sequence[Source], out: Path) -> Snapshot:
    """`facts` has the columns of `STATEMENTS`, and holds the rows of each source in turn."""
    merged = merge(facts)
    passage = merged.relations.index(DESCRIBED_AS) if DESCRIBED_AS in merged.relations else -1
    labels = pc.binary_join(
        pa.ListArray.from_arrays([0, len(merged.nodes)], merged.nodes["label"].chunk(0)), "\n"
    )
    content = (labels[0].as_buffer().to_pybytes(), merged.triples.astype("<i4").tobytes())
    manifest = SnapshotManifest(
        id=hash_values(merged.relations, *map(hash_bytes, content)),
        nodes=len(merged.nodes),
        facts=len(merged.triples),
        relations=len(merged.relations),
        passages=int((merged.triples[:, 1] == passage).sum()),
        sources=tuple(sources),
    )
    origins = {
        "fact": merged.fact_of_row,
        "source": np.repeat(np.arange(len(sources), dtype=np.int32), [source.facts for source in sources]),
        "row": facts["row"],
    }
    tables = {
        NODES: merged.nodes,
        RELATIONS: pa.table({"relation": merged.relations}),
        TRIPLES: pa.table(list(merged.triples.T), names=Fact._fields),
        ORIGINS: pa.table(origins).take(np.argsort(merged.fact_of_row, kind="stable")),
    }
    with atomic_folder(out) as folder:
        for name, table in tables.items():
            pq.write_table(table, folder / name, compression="zstd", use_dictionary=False)
        (folder / MANIFEST).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
    return Snapshot(out)


def snapshot_from_facts(facts: Iterable[tuple[str, str, str]], out: Path) -> Snapshot:
    """A snapshot of facts that a program holds."""
    table = pa.concat_tables(batches((*fact, row) for row, fact in enumerate(facts, start=1)))
    return write_snapshot(table, [Source(name="facts", format="Python", facts=len(table))], out)
