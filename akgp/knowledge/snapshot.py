"""An immutable graph in a folder, named by its content."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from akgp.errors import InputError
from akgp.knowledge import storage
from akgp.knowledge.entity import Entity
from akgp.knowledge.fact import Fact
from akgp.knowledge.name_search import Found
from akgp.knowledge.node_lookup import NodeLookup
from akgp.knowledge.program_facts import write_facts
from akgp.pictures.opening import open_picture
from akgp.pictures.packs import Packs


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
    def manifest(self) -> storage.SnapshotManifest:
        return storage.SnapshotManifest.model_validate_json(self._file(storage.MANIFEST).read_bytes())

    @cached_property
    def nodes(self) -> pa.Table:
        """As Arrow columns: `label`, `key`, `name_key`, `id`, `own_id`, `nameless` and `catalogued`."""
        stored = self._read(storage.NODES)
        return storage.nodes_of_format_1(stored) if self.manifest.format == 1 else stored

    @cached_property
    def ids(self) -> list[str]:
        """Each node's id in its source, or else the key of its name."""
        return self.nodes["id"].to_pylist()

    @cached_property
    def labels(self) -> list[str]:
        """Each node as people see it. Entities with different ids may share a label."""
        return self.nodes["label"].to_pylist()

    @cached_property
    def keys(self) -> list[str]:
        """Each node in lower case with no leading article: a spelling that no source's habits show in."""
        return self.nodes["key"].to_pylist()

    @cached_property
    def aliases(self) -> Mapping[int, tuple[str, ...]]:
        return self._by_node(storage.ALIASES)

    @cached_property
    def pictures(self) -> Mapping[int, tuple[str, ...]]:
        """The names of each node's reference pictures, for the nodes that have any."""
        return self._by_node(storage.REFERENCES)

    @cached_property
    def catalogued(self) -> np.ndarray:
        """The nodes that are rows of a catalogue, or have pictures."""
        return np.flatnonzero(self.nodes["catalogued"])

    @cached_property
    def nameless(self) -> np.ndarray:
        """The nodes whose label is only their id, and so tells a model nothing."""
        return np.flatnonzero(self.nodes["nameless"])

    @cached_property
    def relations(self) -> list[str]:
        return self._read(storage.RELATIONS)["relation"].to_pylist()

    @cached_property
    def triples(self) -> np.ndarray:
        """[facts, 3]: head, relation and tail, in ascending order."""
        return np.column_stack([part.to_numpy() for part in self._read(storage.TRIPLES).columns])

    def entity(self, node: int) -> Entity:
        return Entity(
            self.ids[node], self.labels[node], self.aliases.get(node, ()), self.pictures.get(node, ())
        )

    def index_of(self, id: str) -> int | None:
        return self._node_of_id.get(id)

    def find(self, id_or_name: str) -> list[int]:
        """The entity with this id of its own, or else all of this name, or else all with this alias."""
        return self.find_all([id_or_name])[0]

    def find_all(self, ids_or_names: Sequence[str]) -> list[list[int]]:
        """`find` for many, in one pass over the nodes. Catalogued ones come first, then others with ids."""
        return self._lookup.find_all(ids_or_names)

    def fact(self, index: int) -> Fact:
        head, relation, tail = self.triples[index]
        return Fact(self.labels[head], self.relations[relation], self.labels[tail])

    def facts_of(self, node: int) -> np.ndarray:
        """The facts whose head it is, and then the others whose tail it is."""
        heads, _, tails = self.triples.T
        return np.concatenate([self._own_facts(node), np.flatnonzero((tails == node) & (heads != node))])

    def origins(self, index: int) -> list[Origin]:
        """Every row that stated this fact."""
        facts, sources, rows = self._origins
        start, stop = np.searchsorted(facts, [index, index + 1])
        return [Origin(self.manifest.sources[sources[i]].name, int(rows[i])) for i in range(start, stop)]

    @property
    def picture_names(self) -> list[str]:
        return self._packs.names

    def picture_bytes(self, name: str) -> bytes:
        return self._packs.read(name)

    def picture(self, name: str) -> Image.Image:
        return open_picture(self.picture_bytes(name))

    def search(self, text: str, limit: int = 100) -> list[int]:
        """The first facts of `search_page`."""
        return self.search_page(text, limit=limit).facts

    def search_page(self, text: str, offset: int = 0, limit: int = 100) -> Found:
        """The nodes whose name, alias or id holds `text`, and their facts: whole names, words, then parts."""
        return self._lookup.search.find(text, self.triples, offset, limit)

    def _own_facts(self, node: int) -> np.ndarray:
        return np.arange(*np.searchsorted(self._heads, [node, node + 1]))

    def _by_node(self, name: str) -> dict[int, tuple[str, ...]]:
        if self.manifest.format == 1:
            return {}
        grouped = self._read(name).group_by("node", use_threads=False).aggregate([("text", "list")])
        return dict(
            zip(grouped["node"].to_pylist(), map(tuple, grouped["text_list"].to_pylist()), strict=True)
        )

    @cached_property
    def _lookup(self) -> NodeLookup:
        return NodeLookup(self.nodes, self.aliases)

    @cached_property
    def _node_of_id(self) -> dict[str, int]:
        return {id: node for node, id in enumerate(self.ids)}

    @cached_property
    def _heads(self) -> np.ndarray:
        return np.ascontiguousarray(self.triples[:, 0])

    @cached_property
    def _packs(self) -> Packs:
        return Packs(self.folder)

    @cached_property
    def _origins(self) -> list[np.ndarray]:
        return [part.to_numpy() for part in self._read(storage.ORIGINS).columns]

    def _read(self, name: str) -> pa.Table:
        return pq.ParquetFile(self._file(name)).read()

    def _file(self, name: str) -> Path:
        if not (self.folder / name).is_file():
            raise InputError(f"{self.folder} is not a snapshot. Make one with `akgp graph build`.")
        return self.folder / name


def snapshot_from_facts(
    facts: Iterable[tuple[str, str, str]],
    out: Path,
    entities: Sequence[Entity] = (),
    pictures: Mapping[str, bytes] | None = None,
) -> Snapshot:
    """A snapshot of facts that a program holds. A head or tail that is the id of one of `entities` is it.

    Those entities are catalogued. `pictures` holds the files of their pictures, by name.
    """
    write_facts(facts, out, entities, pictures or {})
    return Snapshot(out)
