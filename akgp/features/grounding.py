"""Which entities a picture shows.

SigLIP's text tower is slow, so only a vocabulary of concepts passes through it. Every other
entity borrows the scores of the concept whose name is closest to its own.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from akgp.features.config import FeatureConfig
from akgp.features.graph import Graph
from akgp.features.memory import Memory
from akgp.features.pictures import GRID, picture_encoder

BORROWING_COST = 5.0  # standard deviations of score lost, at zero similarity to the concept
SIGHT_SIGNALS = 6


@dataclass(frozen=True)
class Sight:
    """One picture's scores, in standard deviations above the mean concept."""

    entities: Tensor  # [entities]
    concepts: Tensor  # [concepts, 3]: in the whole picture, in its best part, and before centring


class Grounding:
    def __init__(self, graph: Graph, memory: Memory, config: FeatureConfig) -> None:
        concepts = choose_concepts(graph, memory, config.concepts)
        phrases = [config.prompt.replace("{}", graph.entities.texts[concept]) for concept in concepts]
        self._vectors = torch.from_numpy(picture_encoder(config).phrases(phrases)).to(graph.device).float()
        self._mean = memory.mean_picture
        names = graph.vectors[concepts]
        closest = [(chunk @ names.T).max(1) for chunk in graph.vectors.split(8192)]
        self._concept = torch.cat([found.indices for found in closest])
        self._likeness = torch.cat([found.values for found in closest]).float()
        self._concept[concepts] = torch.arange(len(concepts), device=graph.device)
        self._likeness[concepts] = 1.0

    def look(self, views: Tensor) -> Sight:
        """views: [views, size]. Centring on the training pictures stops a concept from fitting them all."""
        scores = _standardise((views - self._mean) @ self._vectors.T)
        crops = scores[1 + GRID**2 :]
        whole, part = scores[0], _standardise((crops if len(crops) else scores[1:]).amax(0))
        plain = _standardise(views[0] @ self._vectors.T)
        overall = (whole + part + plain) / 3
        entities = overall[self._concept] - BORROWING_COST * (1 - self._likeness)
        return Sight(entities, torch.stack([whole, part, plain], dim=1))

    def signals(self, sight: Sight, entities: Tensor) -> Tensor:
        """[entities, SIGHT_SIGNALS]"""
        score = sight.entities[entities]
        share = (3 * sight.entities).softmax(0)[entities]
        concept = sight.concepts[self._concept[entities]]
        return torch.column_stack([score, share.add(1e-6).log(), self._likeness[entities], concept])


def choose_concepts(graph: Graph, memory: Memory, count: int) -> list[int]:
    """The subjects of facts come first: those that training labels name, then those with most to say."""
    heads, relations, tails = graph.triples.T
    facts = np.bincount(heads, minlength=len(graph))
    kinds = np.bincount(
        np.unique(heads * len(graph.relations) + relations) // len(graph.relations), None, len(graph)
    )
    named = [graph.entities.index[key] for key in memory.vocabulary.pictured if key in graph.entities.index]
    favoured = np.zeros(len(graph), bool)
    favoured[[entity for entity in named if facts[entity]][: count // 2]] = True
    short = np.array([text.count(" ") < 6 for text in graph.entities.texts])  # no passages
    order = np.lexsort([np.bincount(tails, minlength=len(graph)), facts * kinds, favoured, short])
    return sorted(order[::-1][:count].tolist())


def _standardise(scores: Tensor) -> Tensor:
    return (scores - scores.mean(-1, keepdim=True)) / (scores.std(-1, correction=0, keepdim=True) + 1e-6)
