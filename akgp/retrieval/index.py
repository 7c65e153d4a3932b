"""A snapshot made ready for queries. Each part is built when it is first needed, and runs share it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from akgp.datasets.example import Query
from akgp.grouping import chunked
from akgp.knowledge.fact import Fact
from akgp.knowledge.snapshot import Snapshot
from akgp.pictures.opening import open_picture
from akgp.retrieval.gallery import Gallery, Reference, appearance
from akgp.retrieval.graph import Graph, shuffled
from akgp.retrieval.linking import Linker
from akgp.retrieval.memory import Memory
from akgp.retrieval.name_matching import NameMatcher
from akgp.retrieval.perception import Perception
from akgp.retrieval.recognition import Recogniser

PICTURES_AT_ONCE = 512


@dataclass(eq=False)
class GraphIndex:
    snapshot: Snapshot
    memory: Memory
    perception: Perception
    supporting_facts: Mapping[Query, tuple[Fact, ...]] = field(default_factory=dict)  # for `oracle` only

    @cached_property
    def graph(self) -> Graph:
        extra = sorted({fact for facts in self.supporting_facts.values() for fact in facts})
        answers, perception = self.memory.vocabulary.answers, self.perception
        return Graph(self.snapshot, answers, perception.texts, extra, perception.config.exact_entities)

    @cached_property
    def linker(self) -> Linker:
        return Linker(self.graph, self.graph.words, self.memory)

    @cached_property
    def references(self) -> list[Reference]:
        """The snapshot's own reference pictures, encoded."""
        found = [Reference(entity, name) for entity, own in self.snapshot.pictures.items() for name in own]
        names = sorted({reference.picture for reference in found})
        self.perception.fill_pictures(names, lambda name: open_picture(self.snapshot.picture_bytes(name)))
        return found

    @cached_property
    def recogniser(self) -> Recogniser:
        names = NameMatcher(self.graph, self.memory, self.perception.config)
        return Recogniser(self.graph, names, Gallery(self.references, self._reference_vectors))

    def recogniser_with(self, references: Sequence[Reference], vectors: Tensor) -> Recogniser:
        """One that knows more pictures than the snapshot has."""
        if not references:
            return self.recogniser
        gallery = Gallery([*self.references, *references], torch.cat([self._reference_vectors, vectors]))
        return Recogniser(self.graph, self.recogniser.names, gallery)

    def appearances(self, names: Sequence[str]) -> Tensor:
        """[pictures, size], on the CPU."""
        chunks = chunked(names, PICTURES_AT_ONCE)
        vectors = [appearance(self.perception.picture_views(chunk)).cpu() for chunk in chunks]
        return torch.cat([torch.zeros(0, len(self.memory.mean_picture)), *vectors])

    def triples(self, facts: str, seed: int) -> np.ndarray:
        """[facts, 3]: those that a design may read. `oracle` has its own for each query."""
        triples = self.graph.triples
        return (
            shuffled(triples, seed) if facts == "shuffled" else triples if facts == "graph" else triples[:0]
        )

    @cached_property
    def _reference_vectors(self) -> Tensor:
        return self.appearances([reference.picture for reference in self.references])
