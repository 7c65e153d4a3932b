"""The columns of `signals.py`, for the nodes and paths of a batch of subgraphs."""

from collections.abc import Sequence

import numpy as np

from akgp.retrieval.answers import Remembered
from akgp.retrieval.encoded import EncodedQueries, Offers, Wording
from akgp.retrieval.flat import Pairs, gather, places
from akgp.retrieval.graph import Graph
from akgp.retrieval.likeness import Likeness
from akgp.retrieval.nodes import Nodes
from akgp.retrieval.paths import NO_HOP, Paths
from akgp.retrieval.scores import Scores
from akgp.retrieval.signals import (
    MOST_PICTURES,
    AnswerSignals,
    PathSignals,
    SightSignals,
    TextSignals,
)
from akgp.retrieval.subgraph import UNKNOWN

LEAST_CHANCE = 1e-3  # added before a logarithm


def sight_signals(queries: EncodedQueries, seen: Sequence[Scores], nodes: Pairs) -> list[np.ndarray]:
    """The columns of each picture in turn, and zeros for a picture that the queries lack."""
    columns: list[np.ndarray] = []
    if (sights := queries.sights) is not None:
        for shown, own in zip(queries.shown, seen, strict=True):
            rows, entities = own.top(1)
            highest = np.zeros(len(queries), np.float32)
            highest[rows] = sights.score(shown[rows], entities)
            columns += sights.signals(shown[nodes.rows], nodes.ids, highest[nodes.rows])
    return columns + [np.zeros(len(nodes))] * (MOST_PICTURES * len(SightSignals._fields) - len(columns))


def text_signals(graph: Graph, nodes: Nodes, wording: Wording, likeness: Likeness) -> TextSignals:
    found = wording.entities.find(nodes.rows, nodes.entities)
    return TextSignals(
        sentence=likeness.sentence,
        topic=likeness.topic,
        named=gather(wording.named, found),
        covers=gather(wording.covers, found),
        log_length=nodes.spread(np.log1p(graph.lengths[nodes.known.ids], dtype=np.float32)),
        in_graph=nodes.entities != UNKNOWN,
    )


def answer_signals(offers: Offers, nodes: Nodes, remembered: Remembered, likeness: Likeness) -> AnswerSignals:
    chance = gather(offers.chances, nodes.offers)
    return AnswerSignals(
        log_count=np.log1p(remembered.examples),
        closest_text=remembered.closest_text,
        closest_picture=remembered.closest_picture,
        log_vote=np.log(remembered.vote + LEAST_CHANCE),
        like_expected=likeness.expected,
        like_voted=likeness.voted,
        log_guess=np.log(chance + LEAST_CHANCE),
        guess=chance,
        is_first_guess=(places(nodes.rows) == 0) & (chance > 0),
        like_guesses=likeness.guesses,
    )


def path_signals(paths: Paths, relation: np.ndarray, likeness: Likeness) -> PathSignals:
    """relation: [queries, relations], each one's cosine with the text."""
    is_hop = paths.relations != NO_HOP
    first_fit, second_fit = (relation[paths.rows[:, None], paths.relations] * is_hop).T
    return PathSignals(is_hop[:, 1], first_fit, second_fit, likeness.path_sentence, likeness.path_ends)
