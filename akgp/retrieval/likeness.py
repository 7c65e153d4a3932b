"""The signals that need the nodes' own vectors."""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import normalize

from akgp.retrieval.answers import Remembered
from akgp.retrieval.encoded import EncodedQueries
from akgp.retrieval.flat import ABSENT, row_starts
from akgp.retrieval.graph import Graph
from akgp.retrieval.nodes import Nodes
from akgp.retrieval.paths import NO_HOP, Paths
from akgp.retrieval.products import vectors_of


class Likeness(NamedTuple):
    """Cosines: five for each node, with these vectors of its query, and two for each path."""

    sentence: np.ndarray
    topic: np.ndarray
    expected: np.ndarray
    voted: np.ndarray
    guesses: np.ndarray
    path_sentence: np.ndarray  # of its entities together, with the text
    path_ends: np.ndarray  # of its first entity with its last


def likeness_of(
    graph: Graph,
    queries: EncodedQueries,
    nodes: Nodes,
    remembered: Remembered,
    paths: Paths,
    steps: np.ndarray,
) -> Likeness:
    """`steps` are the paths' stops, as places among the nodes of their own subgraph."""
    offers, count = queries.offers, len(queries)
    weighted = offers.vectors * torch.from_numpy(offers.chances)[:, None]
    guesses = normalize(
        torch.zeros_like(queries.topics).index_add_(0, torch.from_numpy(offers.rows), weighted)
    )
    wanted = torch.stack(
        [queries.sentences, queries.topics, remembered.expected, remembered.voted, guesses], 1
    )

    node_starts, path_starts = row_starts(nodes.rows, count), row_starts(paths.rows, count)
    offered, has_second = offers.vectors.numpy(), paths.relations[:, 1] != NO_HOP
    of_nodes, of_paths = [], []
    for row, directions in enumerate(wanted.numpy()):  # one query's vectors stay in the processor's cache
        own, its_paths = slice(*node_starts[row : row + 2]), slice(*path_starts[row : row + 2])
        vectors, places = vectors_of(graph, nodes.entities[own].clip(0)).numpy(), nodes.offers[own]
        vectors[places != ABSENT] = offered[places[places != ABSENT]]
        of_nodes.append(np.vecdot(vectors, directions[:, None]))
        first, middle, last = vectors[steps[its_paths].T]
        ends = np.vecdot(first, last)
        together = np.add(first, middle, out=first)
        together[has_second[its_paths]] += last[has_second[its_paths]]
        length = np.sqrt(np.vecdot(together, together)).clip(1e-12)
        of_paths.append([np.vecdot(together, directions[0]) / length, ends])
    return Likeness(*np.hstack(of_nodes), *np.hstack(of_paths))
