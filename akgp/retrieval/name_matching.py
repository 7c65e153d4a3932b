"""Recognition by name: how well each entity's name fits a picture.

The picture encoder's text tower is slow, so only the *concepts* pass through it beforehand. A linear map
from the sentence encoder's space, fitted on the concepts, estimates every other subject's score, and each
picture's few best are then encoded too. So any entity can be recognised, however many the graph has.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from akgp.encoders.config import FeatureConfig
from akgp.encoders.pictures import GRID, picture_encoder
from akgp.retrieval.concepts import choose_concepts, labelled_concepts
from akgp.retrieval.graph import Graph
from akgp.retrieval.memory import Memory
from akgp.retrieval.signals import SightSignals
from akgp.retrieval.sparse import top

SHORTLIST = 4  # names encoded for one picture, beyond the concepts
ALIASES = 3  # of an entity, averaged with its name
RENOWN = 0.5  # standard deviations of score, by the log of an entity's facts: known things are seen more
RIDGE = 1.0  # keeps the linear map from fitting the concepts' noise
BORROWING_COST = 8.0  # standard deviations of score lost, at zero similarity to the closest concept
SHARPNESS = 5.0  # of the softmax that shares a picture among the concepts
ENTITIES_AT_ONCE = 8192


@dataclass(frozen=True)
class Sight:
    """One picture's scores, in standard deviations above the mean concept."""

    entities: Tensor  # [entities]: one whose name was not encoded borrows from the closest concept
    encoded: Tensor  # [encoded names, 3]: in the whole picture, in its best part, and before centring
    source: Tensor  # [entities]: the row of `encoded` that each one's score comes from
    likeness: Tensor  # [entities]: the cosine of its name with that row's; 1 for its own

    def signals(self, entities: Tensor) -> SightSignals:
        score, source, likeness = self.entities[entities], self.source[entities], self.likeness[entities]
        shares = (SHARPNESS * self.encoded).softmax(0)[source] * (likeness[:, None] == 1)
        return SightSignals(
            score, score - self.entities.max(), likeness, *self.encoded[source].T, *shares.sqrt().T
        )


class NameMatcher:
    def __init__(self, graph: Graph, memory: Memory, config: FeatureConfig) -> None:
        self._graph, self._config, self._mean = graph, config, memory.mean_picture
        labelled = labelled_concepts(graph, memory.vocabulary.pictured, config.concepts // 2)
        concepts = sorted({*choose_concepts(graph, config.concepts), *labelled})
        self.concepts = torch.tensor(concepts, device=graph.device)
        self.vectors = self.encode(concepts)  # [concepts, size]
        self.is_nameable = graph.is_nameable
        unencoded = self.is_nameable & graph.is_subject
        unencoded &= graph.is_catalogued | ~graph.is_clause
        unencoded[concepts] = False
        facts = np.bincount(graph.triples[:, 0], minlength=len(graph))[unencoded]
        self._renown = torch.from_numpy(RENOWN * np.log1p(facts)).to(graph.device)
        self._unencoded = torch.from_numpy(np.flatnonzero(unencoded)).to(graph.device)

    def warm(self) -> None:
        """Build now what the first picture would wait for."""
        _ = self._closest_concepts, self._to_pictures

    def fill(self, entities: Sequence[int]) -> None:
        phrases = [phrase for entity in entities for phrase in self._phrases(entity)]
        picture_encoder(self._config).fill_phrases(phrases)

    def encode(self, entities: Sequence[int]) -> Tensor:
        """[entities, size]: each one's name and aliases, in the pictures' space."""
        if not entities:
            return self._mean.new_zeros(0, len(self._mean))
        phrases = [self._phrases(entity) for entity in entities]
        vectors = picture_encoder(self._config).phrases([phrase for own in phrases for phrase in own])
        each = torch.from_numpy(vectors).to(self._graph.device).float().split([len(own) for own in phrases])
        return normalize(torch.stack([own.mean(0) for own in each]))

    def shortlist(self, picture: Tensor) -> list[int]:
        """Of the subjects that are no concepts, those whose names should fit this vector best."""
        if not len(self._unencoded):
            return []
        wanted = (self._to_pictures @ (picture - self._mean)).to(self._graph.vectors.dtype)
        scores = _standardise((self._graph.vectors @ wanted)[self._unencoded].float())
        return self._unencoded[top(scores + self._renown, SHORTLIST)].tolist()

    def look(self, views: Tensor, shortlist: Sequence[int]) -> Sight:
        """views: [views, size]. Centring on the training pictures stops a concept from fitting them all."""
        vectors = torch.cat([self.vectors, self.encode(shortlist)])
        scores = _standardise((views - self._mean) @ vectors.T)
        crops = scores[1 + GRID**2 :]
        whole, part = scores[0], _standardise((crops if len(crops) else scores[1:]).amax(0))
        encoded = torch.stack([whole, part, _standardise(views[0] @ vectors.T)], dim=1)
        source, likeness = (values.clone() for values in self._closest_concepts)
        own = torch.cat([self.concepts, self.concepts.new_tensor(shortlist)])
        source[own], likeness[own] = torch.arange(len(own), device=own.device), 1.0
        return Sight(encoded.mean(1)[source] - BORROWING_COST * (1 - likeness), encoded, source, likeness)

    def _phrases(self, entity: int) -> list[str]:
        names = [self._graph.texts[entity], *self._graph.snapshot.aliases.get(entity, ())[:ALIASES]]
        return [self._config.prompt.replace("{}", name) for name in names]

    @cached_property
    def _closest_concepts(self) -> tuple[Tensor, Tensor]:
        names = self._graph.vectors[self.concepts]
        closest = [(chunk @ names.T).max(1) for chunk in self._graph.vectors.split(ENTITIES_AT_ONCE)]
        cosines = torch.cat([found.values for found in closest]).float()
        return torch.cat([found.indices for found in closest]), cosines

    @cached_property
    def _to_pictures(self) -> Tensor:
        """[text size, picture size]: ridge regression from a name's sentence vector to its picture vector."""
        names = self._graph.vectors[self.concepts].float()
        names, targets = names - names.mean(0), self.vectors - self.vectors.mean(0)
        ridge = RIDGE * torch.eye(names.shape[1], device=names.device)
        return torch.linalg.solve(names.T @ names + ridge, names.T @ targets)


def _standardise(scores: Tensor) -> Tensor:
    return (scores - scores.mean(-1, keepdim=True)) / (scores.std(-1, correction=0, keepdim=True) + 1e-6)
