"""Recognition by name: how well each entity's name fits a picture.

The picture encoder's text tower is slow, so only the *concepts* pass through it beforehand. A linear map
from the sentence encoder's space, fitted on the concepts, estimates every other subject's score, and each
picture's few best are then encoded too. So any entity can be recognised, however many the graph has.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from akgp.encoders.config import FeatureConfig
from akgp.encoders.pictures import GRID, picture_encoder
from akgp.retrieval.borrowing import Borrowing
from akgp.retrieval.concepts import choose_concepts, labelled_concepts
from akgp.retrieval.graph import Graph
from akgp.retrieval.memory import Memory
from akgp.retrieval.neighbours import single
from akgp.retrieval.products import on_grid, products
from akgp.retrieval.shortlisting import Shortlister
from akgp.retrieval.sights import Sights

ALIASES = 3  # of an entity, averaged with its name


class NameMatcher:
    def __init__(self, graph: Graph, memory: Memory, config: FeatureConfig) -> None:
        self._graph, self._config, self._mean = graph, config, memory.mean_picture.cpu()
        labelled = labelled_concepts(graph, memory.vocabulary.pictured, config.concepts // 2)
        concepts = sorted({*choose_concepts(graph, config.concepts), *labelled})
        self.concepts = np.array(concepts, np.int64)
        self.vectors = self.encode(concepts)  # [concepts, size], on the CPU
        self._rounded = on_grid(self.vectors).to(graph.device)
        self._usual = products(self._mean, self._rounded)
        self._shortlister = Shortlister(graph, self.concepts, self.vectors)

    def warm(self) -> None:
        """Build now what the first picture would wait for."""
        _ = self._borrowing

    def fill(self, entities: Sequence[int]) -> None:
        phrases = [phrase for entity in entities for phrase in self._phrases(entity)]
        picture_encoder(self._config).fill_phrases(phrases)

    def encode(self, entities: Sequence[int]) -> Tensor:
        """[entities, size]: each one's name and aliases, in the pictures' space."""
        if not entities:
            return torch.zeros(0, len(self._mean))
        phrases = [self._phrases(entity) for entity in entities]
        vectors = picture_encoder(self._config).phrases([phrase for own in phrases for phrase in own])
        if len(vectors) == len(entities):  # none has an alias
            return normalize(torch.from_numpy(vectors).float())
        starts = np.cumsum([0, *map(len, phrases[:-1])])
        return normalize(torch.from_numpy(np.add.reduceat(single(vectors), starts)))

    def match(
        self, pictures: Tensor, shortlists: Sequence[Sequence[int]]
    ) -> Iterator[tuple[np.ndarray, ...]]:
        """For each of [pictures, size]: the concepts and its shortlist, and their names' cosines with it."""
        names = self.encode([entity for own in shortlists for entity in own]).split([*map(len, shortlists)])
        for picture, shortlist, own in zip(pictures.numpy(), shortlists, names, strict=True):
            cosines = [np.vecdot(vectors.numpy(), picture) for vectors in (self.vectors, own)]
            yield np.concatenate([self.concepts, np.array(shortlist, np.int64)]), np.concatenate(cosines)

    def shortlists(self, pictures: Tensor) -> list[list[int]]:
        """Of the subjects that are no concepts, those whose names should fit each of these vectors best."""
        return self._shortlister.shortlists(pictures.cpu() - self._mean)

    def look(self, views: Tensor, shortlists: Sequence[Sequence[int]]) -> Sights:
        """views: [pictures, views, size]. Centring on training pictures stops a concept from fitting all."""
        names = self.encode([entity for own in shortlists for entity in own])
        own_names = on_grid(names).split([len(own) for own in shortlists])
        encoded = []
        for cosines, shown, own in zip(products(views, self._rounded), views.cpu(), own_names, strict=True):
            more = products(torch.cat([shown, self._mean[None]]), own)
            encoded.append(_scores(np.hstack([cosines, more[:-1]]), np.hstack([self._usual, more[-1]])))
        return Sights(encoded, shortlists, self._borrowing)

    def _phrases(self, entity: int) -> list[str]:
        names = [self._graph.texts[entity], *self._graph.aliases_of(entity)[:ALIASES]]
        return [self._config.prompt.replace("{}", name) for name in names]

    @cached_property
    def _borrowing(self) -> Borrowing:
        return Borrowing(self._graph, self.concepts)


def _scores(cosines: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """[views, names] -> [3, names]: in the whole picture, in its best part, and before centring."""
    scores = _standardise(cosines - usual)
    crops = scores[1 + GRID**2 :]
    part = (crops if len(crops) else scores[1:]).max(0)
    return np.vstack([scores[0], _standardise(np.stack([part, cosines[0]]))])


def _standardise(scores: np.ndarray) -> np.ndarray:
    deviations = scores - scores.mean(1, keepdims=True)
    spread = np.sqrt(np.vecdot(deviations, deviations) / scores.shape[1])
    return deviations / (spread[:, None] + 1e-6)
