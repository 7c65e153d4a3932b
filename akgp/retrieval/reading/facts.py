"""An entity's facts by relation, one or two hops away."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np

from akgp.knowledge.fact import IS_CALLED
from akgp.retrieval.flat import rank_within
from akgp.retrieval.graph import Graph, Hop
from akgp.retrieval.mentions import MENTIONS
from akgp.retrieval.reading.relations import NAME, Relation

MOST_VALUES = 128  # read from one entity by one relation; a hub has thousands
FORWARDS, BACKWARDS = 0, 1  # the last bit of a relation's number
REMEMBERED = 4096  # routes and relations
REMEMBERED_ENTITIES = 1 << 15  # more, since a second hop meets many

Route = tuple[int, ...]
"""The relations to follow from an entity, numbered as in `Hop`. With none, the value is its name."""


class FactTable:
    def __init__(self, graph: Graph, triples: np.ndarray) -> None:
        self.graph = graph
        edges, self._summary = graph.edges_of(triples), graph.summary_of(triples)
        self._starts, self._relation, self._target = edges.starts, edges.relation, edges.target
        numbers = {name: number for number, name in enumerate(graph.relations)}
        self._mentions, self._called = numbers.get(MENTIONS, -1), numbers.get(IS_CALLED, -1)
        self._table = lru_cache(REMEMBERED_ENTITIES)(self._by_relation)
        self._name_of = lru_cache(REMEMBERED_ENTITIES)(graph.names.__getitem__)
        self.routes_of = lru_cache(REMEMBERED)(self._routes_of)
        self.follow = lru_cache(REMEMBERED)(self._follow)
        self.relation = lru_cache(REMEMBERED)(self._described)

    def targets(self, entity: int, relation: int) -> Sequence[int]:
        """In ascending order."""
        return self._table(entity, relation % 2).get(relation, ())

    def values(self, entity: int, route: Route) -> list[str]:
        if not route:
            return [self._name_of(entity)]
        if not self.targets(entity, route[0]):
            return []
        return [self._name_of(path[-1][2]) for path in self.follow(entity, route)]

    def hops(self, route: Route) -> list[Relation]:
        """The relations that a question would speak of. It leaves out the step from a product to its word."""
        return [self.relation(r) for r in route if r // 2 != self._called] or [Relation(NAME, ())]

    def name_of(self, route: Route) -> str:
        """The same in every snapshot that has these relations."""
        return " > ".join(f"{'~' * (r % 2)}{self.graph.relations[r // 2]}" for r in route)

    @cached_property
    def stated(self) -> list[int]:
        """The relations that have facts, each the way that its facts run."""
        return [
            r
            for r in np.flatnonzero(self._summary.value_counts).tolist()
            if r % 2 == 0 and self._is_asked_for(r)
        ]

    @cached_property
    def of_catalogue(self) -> frozenset[int]:
        """The relations that start from a catalogue's entities, or from the things that it points to."""
        return frozenset(r for r in self._summary.of_catalogue.tolist() if self._is_asked_for(r))

    def _is_asked_for(self, relation: int) -> bool:
        return relation // 2 not in (self._mentions, self._called)

    def _by_relation(self, entity: int, direction: int) -> dict[int, list[int]]:
        """Each direction is read apart, since a second hop needs none of the many facts that end in a hub."""
        edges = slice(self._starts[entity], self._starts[entity + 1])
        relations, targets = self._relation[edges], self._target[edges]
        kept = np.flatnonzero(relations & 1 == direction)
        if len(kept) > MOST_VALUES:
            kept = kept[rank_within(relations[kept]) < MOST_VALUES]
        found: dict[int, list[int]] = {}
        for relation, target in sorted(zip(relations[kept].tolist(), targets[kept].tolist(), strict=True)):
            found.setdefault(relation, []).append(target)
        return found

    def _routes_of(self, entity: int) -> list[Route]:
        """A second hop runs with its fact. Against it, it would reach everything that shares a value."""
        firsts = dict(sorted((self._table(entity, FORWARDS) | self._table(entity, BACKWARDS)).items()))
        seconds = [
            (first, second)
            for first, middles in firsts.items()
            for second in sorted(set[int]().union(*(self._table(m, FORWARDS) for m in middles)))
            if second != first ^ 1 and self._is_asked_for(second)
        ]
        return [*((first,) for first in firsts if self._is_asked_for(first)), *seconds]

    def _follow(self, entity: int, route: Route) -> list[tuple[Hop, ...]]:
        if not route:
            return []
        first, last = route[0], route[-1]
        targets = self.targets(entity, first)
        if len(route) == 1:
            return [((entity, first, target),) for target in targets]
        paths = (
            ((entity, first, middle), (middle, last, end))
            for middle in targets
            for end in self.targets(middle, last)
        )
        return list(islice(paths, MOST_VALUES))

    def _described(self, relation: int) -> Relation:
        commonest = self._summary.commonest(relation)
        return Relation(self.graph.relations[relation // 2], tuple(self.graph.names[t] for t in commonest))
