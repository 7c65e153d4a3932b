"""Recognition by reference pictures: how much a picture looks like each entity that has some."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from akgp.encoders.pictures import GRID

SHRINKAGE = 2.0  # times the mean variance, added in every direction: a few hundred pictures are too few
SCATTER = 0.75  # how much pictures of one entity differ, beside how much they share
FOLDS = 4
FEWEST_ENTITIES = 4  # that it takes to tell what a picture has in common with all of them
ASSUMED_LEAD = 0.75  # of a second picture of an entity that has only one, beside the lead of an exact copy
SAMPLED = 256  # references that show how far a picture usually stands out


class Reference(NamedTuple):
    entity: int
    picture: str  # its name


def appearance(views: Tensor) -> Tensor:
    """[..., views, size] -> [..., size]: the whole picture and its regions, as one unit vector."""
    return normalize(views[..., 0, :] + views[..., 1 : 1 + GRID**2, :].mean(-2), dim=-1)


class Gallery:
    """Each entity is the mean of its pictures, in a space where pictures of one entity differ least.

    Lighting, background and angle vary among the pictures of every entity, so the directions in which
    they vary are shrunk. That is linear discriminant analysis, and it needs no labelled question.
    """

    def __init__(self, references: Sequence[Reference], vectors: Tensor) -> None:
        """vectors: [references, size], from `appearance`."""
        self._references, self._vectors = references, vectors
        owners = torch.tensor([reference.entity for reference in references], dtype=torch.long)
        self.entities, owner, self.counts = owners.unique(return_inverse=True, return_counts=True)
        self._owner = owner
        self._mean = vectors.sum(0) / max(len(vectors), 1)
        sums = vectors.new_zeros(len(self.entities), vectors.shape[1])
        self._plain_means = sums.index_add(0, owner, vectors) / self.counts[:, None]
        self._whitening = _whitening(vectors - self._plain_means[owner])
        # The mean of a few pictures is noisier than that of many, which lowers its cosine with a new one.
        # Undoing that lets an entity with one picture compete with those that have ten.
        gains = (1 + SCATTER / self.counts[:, None]).sqrt()
        self._means = gains * normalize(sums.index_add(0, owner, self._whitened(vectors)))
        self._held_out: dict[int, Gallery] = {}

    def likeness(self, vector: Tensor) -> Tensor:
        """[entities]: about 0.9 for the entity that is shown, and 0 for an unrelated one."""
        return self._means @ self._whitened(vector)

    def closest(self, vector: Tensor) -> float:
        """The plain cosine with the closest reference picture."""
        return float((self._vectors @ vector).max())

    def lead(self, vector: Tensor) -> float:
        """How far its closest reference is ahead of the typical entity: 1 is usual among the references.

        Pictures in one style, such as drawings on white, are all close to each other. A stranger in that
        style has a high cosine with its closest reference, but hardly a higher one than with the others.
        """
        if len(self.entities) < FEWEST_ENTITIES or self._usual_lead <= 0:
            return 1.0
        return (self.closest(vector) - float((self._plain_means @ vector).median())) / self._usual_lead

    @cached_property
    def _usual_lead(self) -> float:
        rows = torch.arange(0, len(self._vectors), len(self._vectors) // SAMPLED + 1)
        cosines = (self._vectors[rows] @ self._vectors.T).scatter(1, rows[:, None], -1)
        typical = (self._vectors[rows] @ self._plain_means.T).median(1).values
        leads = cosines.amax(1) - typical
        # The closest to an entity's only picture is a stranger, whose lead must not pass for the usual one.
        is_alone = self.counts[self._owner[rows]] == 1
        return float(torch.where(is_alone, leads.maximum(ASSUMED_LEAD * (1 - typical)), leads).median())

    def without(self, picture: str) -> "Gallery":
        """A gallery that has never seen this picture, so that training meets it as it would a new one."""
        if picture not in self._folds:
            return self
        fold = self._folds[picture]
        if fold not in self._held_out:
            kept = [row for row, (_, name) in enumerate(self._references) if self._folds[name] != fold]
            self._held_out[fold] = Gallery([self._references[row] for row in kept], self._vectors[kept])
        return self._held_out[fold]

    @cached_property
    def _folds(self) -> dict[str, int]:
        """Each entity's pictures are dealt out in turn, so every fold leaves it most of them."""
        dealt: Counter[int] = Counter()
        folds: dict[str, int] = {}
        for entity, picture in self._references:
            folds.setdefault(picture, (entity + dealt[entity]) % FOLDS)
            dealt[entity] += 1
        return folds

    def _whitened(self, vectors: Tensor) -> Tensor:
        return normalize((vectors - self._mean) @ self._whitening, dim=-1)


def _whitening(deviations: Tensor) -> Tensor:
    """[size, size], from each picture's difference from its entity's mean."""
    if not deviations.any():
        return torch.eye(deviations.shape[1])
    variances, directions = torch.linalg.eigh((deviations.T @ deviations).double())
    return (directions / (variances / variances.mean() + SHRINKAGE).sqrt()).float()
