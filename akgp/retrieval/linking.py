"""From queries to their subgraphs. Nothing here is trained, so one result serves every seed and variant.

Each query scores a few thousand entities at most, however large the graph is.
"""

from functools import partial

import numpy as np
import torch
from torch import Tensor

from akgp.retrieval import columns
from akgp.retrieval.answers import Answers
from akgp.retrieval.edges import Edges
from akgp.retrieval.encoded import EncodedQueries, Wording
from akgp.retrieval.flat import ABSENT, Pairs, best, gather, reduced, row_starts, spans, stable_order
from akgp.retrieval.graph import Graph
from akgp.retrieval.likeness import likeness_of
from akgp.retrieval.memory import Memory
from akgp.retrieval.neighbourhood import neighbour_signals
from akgp.retrieval.nodes import Nodes
from akgp.retrieval.paths import search
from akgp.retrieval.products import cosines, on_grid, products
from akgp.retrieval.scores import Asked, Joins, Scores
from akgp.retrieval.sights import Sights
from akgp.retrieval.stored.texts import key_code
from akgp.retrieval.subgraph import UNKNOWN, Subgraph
from akgp.retrieval.word_index import WordIndex

# The search adds up several kinds of score. Each weight is against a cosine with the text.
SEEN_WEIGHT = 0.3  # of a standard deviation in the picture
HINT_WEIGHT = 0.5  # of being named in the text, voted for by the memory, or guessed by the backbone
RELATION_WEIGHT = 0.5

# The leaders: every fact between one that is seen and one that is asked about is found.
NEAREST = 256  # entities closest to the text
WORDED = 128  # entities that share the most words with it
SEEN = 64  # entities in a picture

# These are nodes even if no path reaches them. A share is of the pool's number of paths.
REMEMBERED_SHARE = 0.5  # the training answers with the most votes
END_SHARE = 0.25  # the best entities of each picture
ASKED_NODES = 8  # the best entities of the text

LINKED = 5  # entities reported for each picture and for the text
WHOLLY_NAMED = 0.99

Listed = tuple[np.ndarray, np.ndarray]
"""Rows, and an entity for each."""


class Linker:
    def __init__(self, graph: Graph, word_index: WordIndex, memory: Memory) -> None:
        self._graph, self._word_index = graph, word_index
        self._answers = Answers(graph, memory)
        self._relations = on_grid(graph.relation_vectors).cpu()

    def link(self, queries: EncodedQueries, edges: Edges, pool: int) -> list[Subgraph]:
        """With two pictures, paths lead from the first to the second. With one, from it to the text."""
        offers, answers, joins = queries.offers, self._answers, Joins(edges)
        offered = answers.entities_of(offers.keys)
        offered[answers.are_hidden(queries.recall, offers.rows, offered)] = UNKNOWN
        wording = self._wording(queries)
        remembered, votes = answers.likeliest(queries.recall, int(REMEMBERED_SHARE * pool))
        known = offered != UNKNOWN
        hinted = [remembered, (offers.rows[known], offered[known])]
        asked = self._asked(queries, wording, hinted, [votes, offers.chances[known]])
        seen = [self._seen(queries, queries.sights, own, pool) for own in queries.shown if queries.sights]
        start, end = [*seen, asked, asked][:2]
        relation = products(queries.sentences, self._relations).repeat(2, axis=1)
        paths = search(joins, start, end, RELATION_WEIGHT * relation, pool)

        likely = [asked.top(ASKED_NODES), *(own.top(int(END_SHARE * pool)) for own in seen or [asked])]
        stops = np.repeat(paths.rows, paths.stops.shape[1]), paths.stops.ravel()
        nodes = Nodes.of(Pairs.union([stops, *hinted, *likely]), offers.rows, offered)
        neighbours = neighbour_signals(joins, nodes.known, asked, start)
        recalled = answers.about(queries.recall, nodes.rows, nodes.entities)
        steps = nodes.places_of(*stops).reshape(paths.stops.shape)
        likeness = likeness_of(self._graph, queries, nodes, recalled, paths, steps)
        node_signals = [
            *map(nodes.spread, columns.sight_signals(queries, seen, nodes.known)),
            *columns.text_signals(self._graph, nodes, wording, likeness),
            *columns.answer_signals(offers, nodes, recalled, likeness),
            *map(nodes.spread, neighbours),
        ]
        codes = nodes.spread(self._graph.codes[nodes.known.ids])
        codes[nodes.offers != ABSENT] = [key_code(key) for key in offers.keys]
        linked_rows, linked = np.hstack([*(own.top(LINKED) for own in seen), _named(wording)])
        order, count = stable_order(linked_rows), len(queries)
        path_signals = columns.path_signals(paths, relation, likeness)
        parts = [
            *_by_row(nodes.rows, count, nodes.entities, codes, np.array(node_signals, np.float32).T),
            *_by_row(paths.rows, count, steps, paths.relations, np.array(path_signals, np.float32).T),
            *_by_row(linked_rows[order], count, linked[order]),
        ]
        return [Subgraph(*own) for own in zip(*parts, strict=True)]

    def _wording(self, queries: EncodedQueries) -> Wording:
        rows, entities, named, covers = self._word_index.match(queries.topic_texts)
        kept = ~self._answers.are_hidden(queries.recall, rows, entities)
        return Wording(Pairs.union([(rows[kept], entities[kept])]), named[kept], covers[kept])

    def _asked(
        self, queries: EncodedQueries, wording: Wording, hinted: list[Listed], chances: list[np.ndarray]
    ) -> Asked:
        """`chances` are those of the `hinted` entities."""
        nearest = self._graph.nearest(queries.topics.numpy(), NEAREST)[1]
        near = self._unhidden(queries, (nearest != ABSENT).nonzero()[0], nearest[nearest != ABSENT])
        fit, worded = wording.fit, wording.entities
        chosen = best(worded.rows, fit, WORDED)
        leaders = Pairs.union([near, (worded.rows[chosen], worded.ids[chosen]), *hinted])
        closeness_of = partial(cosines, self._graph, queries.topics)

        def score(rows: np.ndarray, entities: np.ndarray) -> np.ndarray:
            return closeness_of(rows, entities) + HINT_WEIGHT * gather(fit, worded.find(rows, entities))

        closeness = closeness_of(leaders.rows, leaders.ids)
        words = gather(fit, worded.find(leaders.rows, leaders.ids))
        places = np.concatenate([leaders.find(*own) for own in hinted])
        hints = words + reduced(np.add, places, np.sqrt(np.concatenate(chances)), len(leaders))
        return Asked(leaders, closeness + HINT_WEIGHT * hints, score, closeness, words, closeness_of)

    def _seen(self, queries: EncodedQueries, sights: Sights, shown: np.ndarray, pool: int) -> Scores:
        """`shown` has one picture for each query."""

        def score(rows: np.ndarray, entities: np.ndarray) -> np.ndarray:
            return SEEN_WEIGHT * sights.score(shown[rows], entities)

        pictures, entities = sights.best(max(SEEN, int(END_SHARE * pool)))
        starts = row_starts(pictures, len(sights.encoded))
        places, rows = spans(starts[shown], np.diff(starts)[shown])
        leaders = Pairs.union([self._unhidden(queries, rows, entities[places])])
        return Scores(leaders, score(leaders.rows, leaders.ids), score)

    def _unhidden(self, queries: EncodedQueries, rows: np.ndarray, entities: np.ndarray) -> Listed:
        kept = ~self._answers.are_hidden(queries.recall, rows, entities)
        return rows[kept], entities[kept]


def _named(wording: Wording) -> Listed:
    found = wording.entities
    chosen = best(found.rows, wording.named * wording.covers, LINKED)
    chosen = chosen[wording.named[chosen] > WHOLLY_NAMED]
    return found.rows[chosen], found.ids[chosen]


def _by_row(rows: np.ndarray, count: int, *arrays: np.ndarray) -> list[list[Tensor]]:
    """Each array, cut into the parts of its `count` rows."""
    sizes = np.bincount(rows, minlength=count).tolist()
    return [list(torch.from_numpy(np.ascontiguousarray(array)).split(sizes)) for array in arrays]
