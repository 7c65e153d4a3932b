"""The subgraphs of a batch of queries, and their cache."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from akgp.datasets.example import Query
from akgp.encoders.cache import Cache
from akgp.hashing import hash_code, hash_values
from akgp.phrases import phrase_key
from akgp.retrieval.chunks import CHUNK, in_chunks
from akgp.retrieval.edges import Edges
from akgp.retrieval.encoded import EncodedQueries, Offers
from akgp.retrieval.index import GraphIndex
from akgp.retrieval.subgraph import Subgraph

CODE = ("encoders", "backbones", "retrieval", "phrases.py", "quantities.py", "units.py")


class _Texts(NamedTuple):
    topic: str
    offered: list[tuple[str, float]]


class Subgraphs:
    """Each query's subgraph under one reading of the facts. Only a query is handed in, never its labels."""

    def __init__(self, index: GraphIndex, facts: str, sees_pictures: bool, pool: int, seed: int) -> None:
        self.index, self._facts, self._sees_pictures, self._pool = index, facts, sees_pictures, pool
        self._seed = seed if facts == "shuffled" else 0
        supporting = [(_asked(query), own) for query, own in index.supporting_facts.items()]
        self._cache = Cache(
            "subgraphs",
            index.graph.tag,
            facts,
            hash_values(sees_pictures, pool, self._seed, supporting, index.memory.id, index.perception.tag),
            hash_code(*CODE),
        )

    def __getitem__(self, query: Query) -> Subgraph:
        return Subgraph.from_bytes(self._cache[self._key(query)])

    def fill(self, queries: Sequence[Query]) -> None:
        by_key = {self._key(query): query for query in queries}
        # Queries on one picture are made neighbours, so that the picture is looked at once.
        keys = sorted(
            self._cache.missing(by_key), key=lambda k: (len(by_key[k].pictures), by_key[k].pictures)
        )
        if keys:
            missing, perception = [by_key[key] for key in keys], self.index.perception
            texts = {q: _Texts(self.index.memory.topic(q.text), perception.offered(q)) for q in missing}
            offered = [text for own in texts.values() for text, _ in own.offered]
            perception.texts.fill_sentences([*(own.topic for own in texts.values()), *offered])
            pictures = [name for query in missing for name in query.pictures if self._sees_pictures]
            self.warm(links=True)
            shortlists = self.index.recogniser.shortlists(pictures, perception) if pictures else {}
            self._cache.fill(keys, lambda keys: self._link([by_key[key] for key in keys], texts, shortlists))

    def warm(self, links: bool) -> None:
        """Build now all that depends on the snapshot and on no query."""
        _ = self.edges, self.index.graph.relation_vectors
        if links:
            _ = self.index.linker, self.index.memory.recaller
        if links and self._sees_pictures:
            self.index.recogniser.names.warm()

    @cached_property
    def edges(self) -> Edges:
        return self.index.graph.edges_of(self.index.triples(self._facts, self._seed))

    def _key(self, query: Query) -> str:
        """The guesses are nodes, and an endpoint that is asked again may guess otherwise."""
        return hash_values(_asked(query), self.index.perception.guesses(query))

    def _supporting_edges(self, query: Query) -> Edges:
        triples = [self.index.graph.triple(fact) for fact in self.index.supporting_facts.get(query, ())]
        return Edges.of(np.array(triples, np.int64).reshape(-1, 3), len(self.index.graph))

    def _link(
        self, queries: list[Query], texts: dict[Query, _Texts], shortlists: dict[str, list[int]]
    ) -> Iterator[bytes]:
        edges = None if self._facts == "oracle" else self.edges  # there each query has facts of its own

        def link(chunk: Sequence[Query]) -> list[bytes]:
            encoded = self._encode(chunk, texts, shortlists)
            found = self.index.linker.link(encoded, edges or self._supporting_edges(chunk[0]), self._pool)
            return [subgraph.to_bytes() for subgraph in found]

        for _, alike in groupby(queries, lambda query: len(query.pictures)):
            yield from in_chunks(link, list(alike), CHUNK if edges else 1)

    def _encode(
        self, queries: Sequence[Query], texts: dict[Query, _Texts], shortlists: dict[str, list[int]]
    ) -> EncodedQueries:
        memory, perception = self.index.memory, self.index.perception
        names = list(dict.fromkeys(name for query in queries for name in query.pictures))
        shown = np.array([[names.index(name) for name in query.pictures] for query in queries]).T
        views, sentences = perception.picture_views(names), perception.sentences(queries)
        firsts = views[:, 0][shown[0].tolist()] * self._sees_pictures
        topics = [texts[query].topic for query in queries]
        offered = [(row, *offer) for row, query in enumerate(queries) for offer in texts[query].offered]
        look = self.index.recogniser.look if self._sees_pictures else None
        return EncodedQueries(
            topic_texts=topics,
            sentences=sentences.cpu(),
            topics=perception.vectors(topics).cpu(),
            sights=look(views, [shortlists[name] for name in names]) if look else None,
            shown=shown,
            recall=memory.recaller.recall([query.pictures[0] for query in queries], firsts, sentences),
            offers=Offers(
                rows=np.array([row for row, _, _ in offered], np.int64),
                keys=[phrase_key(text) for _, text, _ in offered],
                vectors=perception.vectors([text for _, text, _ in offered]).cpu(),
                chances=np.array([chance for _, _, chance in offered], np.float32),
            ),
        )


def _asked(query: Query) -> tuple[object, ...]:
    return query.pictures, query.text, query.choices
