"""The training answers as entities of the graph."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from akgp.retrieval.flat import ABSENT, best, gather, reduced, row_starts
from akgp.retrieval.graph import Graph
from akgp.retrieval.memory import Memory
from akgp.retrieval.products import vectors_of
from akgp.retrieval.recall import Recall
from akgp.retrieval.subgraph import UNKNOWN

TIE_BREAK = 0.05  # of a like question's cosine, beside the vote
LIKE_QUESTION = 0.05  # the temperature at which like questions share in the expected kind of answer


class Remembered(NamedTuple):
    """What the memory says of some nodes, as in `Recall`, and of the kind of answer that each query has."""

    examples: np.ndarray
    closest_text: np.ndarray
    closest_picture: np.ndarray
    vote: np.ndarray
    expected: Tensor  # [queries, size]: the mean answer of like questions
    voted: Tensor  # [queries, size]: the mean answer by the vote


class Answers:
    def __init__(self, graph: Graph, memory: Memory) -> None:
        self._graph = graph
        self._entities = self.entities_of(memory.answer_keys)
        self._vectors = vectors_of(graph, self._entities)
        self._answer_of = np.full(len(graph) + 1, ABSENT, np.int32)  # the last is for `UNKNOWN`
        self._answer_of[self._entities] = np.arange(len(self._entities))

    def entities_of(self, keys: Sequence[str]) -> np.ndarray:
        return np.array([self._graph.by_key.get(key, UNKNOWN) for key in keys], np.int64)

    def are_hidden(self, recall: Recall, rows: np.ndarray, entities: np.ndarray) -> np.ndarray:
        """An answer known only from a query's own picture would be unknown to a test query."""
        hidden = entities >= self._graph.stated
        hidden[hidden] = recall.examples(rows[hidden], self._answer_of[entities[hidden]]) == 0
        return hidden

    def likeliest(self, recall: Recall, count: int) -> tuple[tuple[np.ndarray, np.ndarray], np.ndarray]:
        """The rows and entities of each query's `count` best answers, and their votes."""
        rows, answers = recall.answers.rows, recall.answers.ids
        known = np.flatnonzero(recall.examples(rows, answers))
        chosen = known[best(rows[known], (recall.vote + TIE_BREAK * recall.closest_text)[known], count)]
        return (rows[chosen], self._entities[answers[chosen]]), recall.vote[chosen]

    def about(self, recall: Recall, rows: np.ndarray, entities: np.ndarray) -> Remembered:
        answers = self._answer_of[entities]
        found = recall.answers.find(rows, answers)
        alike = np.exp(recall.closest_text / LIKE_QUESTION)
        alike /= reduced(np.add, recall.answers.rows, alike, recall.queries)[recall.answers.rows]
        return Remembered(
            recall.examples(rows, answers),
            gather(recall.closest_text, found),
            gather(recall.closest_picture, found),
            gather(recall.vote, found),
            expected=self._mean(recall, alike),
            voted=self._mean(recall, recall.vote),
        )

    def _mean(self, recall: Recall, weights: np.ndarray) -> Tensor:
        answers, starts = recall.answers.ids, row_starts(recall.answers.rows, recall.queries)[:-1]
        bags = torch.from_numpy(answers), self._vectors, torch.from_numpy(starts)
        return embedding_bag(*bags, mode="sum", per_sample_weights=torch.from_numpy(weights))
