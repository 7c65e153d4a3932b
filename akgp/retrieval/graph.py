"""A snapshot as the model sees it: entities with text vectors (X in Eq. 4), and edges (A)."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from akgp.datasets.prediction import Evidence
from akgp.encoders.config import EXACT_ENTITIES
from akgp.encoders.texts import TextEncoder
from akgp.hashing import hash_values
from akgp.knowledge.fact import Fact
from akgp.knowledge.snapshot import Snapshot
from akgp.phrases import phrase_key
from akgp.retrieval.edges import Edges
from akgp.retrieval.neighbours import Nearest
from akgp.retrieval.stored.building import index_folder, segment_folder
from akgp.retrieval.stored.files import read_columns
from akgp.retrieval.stored.names import Names
from akgp.retrieval.stored.summaries import RelationSummary
from akgp.retrieval.stored.texts import key_code
from akgp.retrieval.vectors import Vectors
from akgp.retrieval.word_index import WordIndex

Hop = tuple[int, int, int]
"""An edge's source, relation and target. Its relation is `2 * r`, plus 1 if it runs against the fact."""


class Graph:
    """The snapshot's entities under their own numbers, then the phrases of its passages, then answers.

    All but the answers is mapped from the stored index, so the size of a graph hardly delays its use.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        answers: Iterable[str],
        encoder: TextEncoder,
        extra: Sequence[Fact] = (),
        exact_entities: int = EXACT_ENTITIES,
    ) -> None:
        self.snapshot, self.encoder = snapshot, encoder
        folder = index_folder(snapshot, encoder, extra)
        self.index_id, self._segment = folder.name, segment_folder(folder)
        self._columns = read_columns(folder)
        self.relations: list[str] = self._columns["relations"].to_pylist()
        self.triples: np.ndarray = self._columns["triples"].reshape(-1, 3)

        names = self.by_key = Names(self._columns)
        self.ids, self.names, self.texts, self.keys = names.ids, names.labels, names.texts, names.keys
        self.stated = len(self)  # the entities from here on are training answers and nothing else
        for answer in answers:
            names.add(answer)
        added = encoder.sentences(self.texts.added)
        self._vectors = Vectors(folder, self._columns, added, exact_entities, self.device)
        self.size = self._vectors.size

        # These are [entities] each.
        self.codes = self._column("codes", [key_code(key) for key in self.keys.added])
        self.lengths = self._column("lengths", [key.count(" ") for key in self.keys.added])  # words, less one
        self.facts_about = self._column("facts_about")  # how many have it as their head
        self.is_catalogued = self._column("is_catalogued")  # a row of a catalogue, or one with pictures
        self.is_subject = self._column("is_subject")  # something that the graph is about, not only a value
        self.is_nameable = self._column("is_nameable")  # it has a name that a picture could match
        self.is_clause = self._column("is_clause")  # some words of a sentence, as `buy it for someone` is
        self.extra_words: np.ndarray = self._columns["extra_words"]  # [stated]: `lengths`, with articles

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def tag(self) -> str:
        """All that decides what a search of this graph finds."""
        segment = self._segment and self._segment.name
        return hash_values(self.index_id, segment, self.names.added, self._vectors.is_exact)

    @property
    def device(self) -> torch.device:
        return self.encoder.runtime.device

    def named(self, phrase: str) -> list[int]:
        """The first entity that has these words, and any of a catalogue that has them too."""
        key = phrase_key(phrase)
        if (first := self.by_key.get(key)) is None:
            return []
        return list(dict.fromkeys([first, *self.by_key.all_among(key, self.is_catalogued)]))

    def index_of(self, id: str) -> int | None:
        """As the snapshot's, without reading its files."""
        return self.ids.find(id)

    def aliases_of(self, entity: int) -> tuple[str, ...]:
        return self.by_key.aliases_of(entity)

    def evidence(self, hops: Iterable[Hop], weight: float) -> Evidence:
        """A path in words and ids, each fact the way round that the snapshot has it."""
        triples = [(t, r // 2, s) if r % 2 else (s, r // 2, t) for s, r, t in hops]
        facts = tuple(Fact(self.names[h], self.relations[r], self.names[t]) for h, r, t in triples)
        return Evidence(facts, weight, tuple((self.ids[h], self.ids[t]) for h, _, t in triples))

    def triple(self, fact: Fact) -> tuple[int, int, int]:
        """One of the `extra` facts, in numbers."""
        head, tail = (self.by_key[phrase_key(end)] for end in (fact.head, fact.tail))
        return head, self.relations.index(fact.relation), tail

    def vectors_of(self, entities: np.ndarray) -> np.ndarray:
        """[..., size], in half precision."""
        return self._vectors.of(entities)

    def nearest(self, queries: np.ndarray, count: int) -> Nearest:
        """The entities whose vectors have the greatest product with each of [queries, size]."""
        return self._vectors.nearest(queries, count)

    def edges_of(self, triples: np.ndarray) -> Edges:
        """Those of the graph's own triples are stored."""
        if triples is not self.triples:
            return Edges.of(triples, len(self))
        return self._edges

    def summary_of(self, triples: np.ndarray) -> RelationSummary:
        if triples is not self.triples:
            return RelationSummary.of(triples, len(self.relations), self.is_catalogued)
        return self._stored(RelationSummary)

    @cached_property
    def words(self) -> WordIndex:
        return WordIndex(self._columns, self.keys.added)

    @cached_property
    def vectors(self) -> Tensor:
        """[entities, size], all in the device's memory. Only the `paper` baseline needs that."""
        vectors = torch.from_numpy(self.vectors_of(np.arange(len(self))))
        return vectors.to(self.device, self.encoder.runtime.dtype)

    @cached_property
    def relation_vectors(self) -> Tensor:
        """[relations, size]"""
        return torch.from_numpy(self.encoder.sentences(self.relations)).to(self.device).float()

    @cached_property
    def _edges(self) -> Edges:
        stored = self._stored(Edges)
        starts = np.pad(stored.starts, (0, len(self) - self.stated), "edge")
        return replace(stored, starts=starts, upward=self._column("upward"))

    def _stored(self, kind: Any) -> Any:
        return kind(*(self._columns[field.name] for field in fields(kind)))

    def _column(self, name: str, answers: Sequence[int] | None = None) -> np.ndarray:
        """A stored one, followed by the answers' values, which by default are zero."""
        stored = self._columns[name]
        added = np.zeros(len(self) - self.stated) if answers is None else answers
        return np.concatenate([stored, np.array(added, stored.dtype)])


def shuffled(triples: np.ndarray, seed: int) -> np.ndarray:
    """The same heads and relations, with the tails of each relation dealt out anew among its facts."""
    in_order = np.argsort(triples[:, 1], kind="stable")
    at_random = np.lexsort([np.random.default_rng(seed).random(len(triples)), triples[:, 1]])
    dealt = triples.copy()
    dealt[in_order, 2] = triples[at_random, 2]
    return dealt
