"""Which entity a picture shows, by names and reference pictures together, and whether it shows any."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from akgp.retrieval.chunks import in_chunks
from akgp.retrieval.flat import Pairs, distinct, pair
from akgp.retrieval.gallery import Gallery, appearance
from akgp.retrieval.graph import Graph
from akgp.retrieval.name_matching import NameMatcher
from akgp.retrieval.perception import Perception
from akgp.retrieval.products import top
from akgp.retrieval.sights import NO_SIGHT, Overruling, Sights

CANDIDATES = 12  # entities kept for a picture
NEUTRAL_LIKENESS = 0.7  # where reference pictures speak neither for an entity nor against it

# Cosines of SigLIP 2 at which a picture is as likely foreign as not, each with the step that multiplies
# the odds by e. They part a shop's own photos from photos of other things.
FAMILIAR_PICTURE, PICTURE_STEP = 0.74, 0.015
FAMILIAR_NAME, NAME_STEP = 0.10, 0.012
FAMILIAR_WORD = 0.075  # a word of a general graph says less about a picture than a product's name does
FAMILIAR_LEAD, LEAD_STEP = 0.4, 0.07  # the same for `Gallery.lead`, which must agree with the cosine
ODD_NAME = -1.5  # the most that names take from those log-odds: some say nothing about how a thing looks
SURELY_FOREIGN = -6.0  # the log-odds below which a picture is matched with the rest of the graph instead

SURE_SIGHT, SIGHT_PER_NAT = 5.0, 0.5  # a probability, on the scale of `Sights`


class RecognitionSignals(NamedTuple):
    """What speaks for one entity. A name's cosine is given less that of the best name."""

    more_alike: float  # its likeness above the neutral one
    less_alike: float  # and below it
    name_with_pictures: float  # divided by one more than its number of pictures, which say more than a name
    name_alone: float


RECOGNITION_WEIGHTS = RecognitionSignals(38.0, 38.0, 88.0, 88.0)
"""Logits for a unit of each signal, before any training."""
_WEIGHTS = torch.tensor(RECOGNITION_WEIGHTS)


@dataclass(frozen=True)
class Sighting:
    """The entities that one picture may show, the likeliest first."""

    entities: list[int]
    signals: Tensor  # [entities, RecognitionSignals]
    familiarity: float  # the chance that it shows any of the graph's subjects
    in_catalogue: bool

    @classmethod
    def certain(cls, entity: int, graph: Graph) -> Self:
        return cls([entity], torch.zeros(1, len(RECOGNITION_WEIGHTS)), 1.0, bool(graph.is_catalogued[entity]))

    @property
    def chances(self) -> Tensor:
        """[entities], under the untrained weights."""
        return (self.signals @ _WEIGHTS).softmax(0)


class Recogniser:
    """A picture of the catalogue's is matched within it, so a public graph beside it is no rival."""

    def __init__(self, graph: Graph, names: NameMatcher, gallery: Gallery) -> None:
        self._graph, self.names, self.gallery = graph, names, gallery
        self._is_catalogued, self._is_nameable = graph.is_catalogued, graph.is_nameable
        self._is_rival = graph.is_nameable & graph.is_subject
        self._has_catalogue = bool(graph.is_catalogued.any())
        self._has_others = bool((self._is_rival & ~self._is_catalogued).any())

    def shortlists(self, pictures: Sequence[str], perception: Perception) -> dict[str, list[int]]:
        """For each picture, the entities beyond the concepts whose names are worth encoding."""
        found: dict[str, list[int]] = {name: [] for name in pictures}
        real = [name for name in found if name not in perception.imagined]
        listed = in_chunks(lambda names: self._shortlists(perception.picture_views(names).cpu()), real)
        found.update(zip(real, listed, strict=True))
        self.names.fill([entity for entities in found.values() for entity in entities])
        return found

    def recognise(
        self, views: Tensor, shortlists: Sequence[Sequence[int]], held_out: Sequence[str] = ()
    ) -> list[Sighting]:
        """views: [pictures, views, size]. Pictures that `held_out` names are not their own references."""
        views = views.cpu()
        galleries = [self.gallery.without(name) for name in held_out] or [self.gallery] * len(views)
        matches = self.names.match(views[:, 0], shortlists)
        return [
            self._sighting(gallery, appearance(own), *match)
            for gallery, own, match in zip(galleries, views, matches, strict=True)
        ]

    def look(self, views: Tensor, shortlists: Sequence[Sequence[int]]) -> Sights:
        """Scores for the search of paths. Reference pictures overrule names."""
        sights = self.names.look(views, shortlists)
        if not len(self.gallery.entities):
            return sights
        found = self.recognise(views, shortlists)
        rows = np.repeat(np.arange(len(found)), [len(own.entities) for own in found])
        entities = np.array([entity for own in found for entity in own.entities], np.int64)
        scores = (SURE_SIGHT + SIGHT_PER_NAT * torch.cat([own.chances for own in found]).log()).clamp(
            NO_SIGHT
        )
        within = np.array([own.in_catalogue for own in found])
        keys = pair(rows, entities)[within[rows]]
        order = keys.argsort()
        overruling = Overruling(
            within, self._graph.is_catalogued, Pairs(keys[order]), scores.numpy()[within[rows]][order]
        )
        return replace(sights, overruling=overruling)

    def _shortlists(self, views: Tensor) -> list[list[int]]:
        """By reference pictures for a picture that is like one of them, and otherwise by names."""
        gallery, found = self.gallery, {}
        for row, vector in enumerate(map(appearance, views) if len(gallery.entities) else ()):
            if gallery.closest(vector) >= FAMILIAR_PICTURE:
                alike = gallery.entities[top(gallery.likeness(vector), CANDIDATES)].numpy()
                found[row] = alike[self._is_nameable[alike] & ~np.isin(alike, self.names.concepts)].tolist()
        if others := [row for row in range(len(views)) if row not in found]:
            found.update(zip(others, self.names.shortlists(views[others, 0]), strict=True))
        return [found[row] for row in range(len(views))]

    def _sighting(self, gallery: Gallery, vector: Tensor, named: np.ndarray, cosines: np.ndarray) -> Sighting:
        """`cosines` are those of the `named` entities' names with the picture."""
        usable = self._is_rival[named]
        named, cosines, pictured = named[usable], cosines[usable], gallery.entities.numpy()
        listed = self._is_catalogued[named]
        belongs = self._belonging(vector, gallery, named[listed], cosines[listed])
        in_catalogue = self._has_catalogue and (belongs > SURELY_FOREIGN or not self._has_others)
        named, cosines = named[listed == in_catalogue], cosines[listed == in_catalogue]
        rivals = self._is_catalogued[pictured] == in_catalogue
        entities = distinct(np.concatenate([named, pictured[rivals]]))
        if not len(entities):
            return Sighting([], torch.zeros(0, len(RECOGNITION_WEIGHTS)), 0.0, in_catalogue)

        name, likeness, pictures = np.zeros((3, len(entities)), np.float32)
        if len(named):
            name[self._is_nameable[entities]] = cosines.mean() - cosines.max()  # if it was not encoded
            name[entities.searchsorted(named)] = cosines - cosines.max()
        if rivals.any():
            places, found = entities.searchsorted(pictured[rivals]), gallery.likeness(vector).numpy()[rivals]
            # Studio pictures are all unlike a snapshot. The best of them must not lose to having none.
            likeness[places] = found - min(NEUTRAL_LIKENESS, found.max())
            pictures[places] = gallery.counts.numpy()[rivals]
        by_name = name * (pictures > 0) / (1 + pictures), name * (pictures == 0)
        signals = torch.from_numpy(np.column_stack([likeness.clip(min=0), likeness.clip(max=0), *by_name]))
        best = top(signals @ _WEIGHTS, CANDIDATES)
        if not in_catalogue:
            belongs = (float(cosines.max()) - FAMILIAR_WORD) / NAME_STEP if len(cosines) else 0.0
        familiarity = float(torch.tensor(belongs).sigmoid())
        return Sighting(entities[best.numpy()].tolist(), signals[best], familiarity, in_catalogue)

    def _belonging(self, vector: Tensor, gallery: Gallery, named: np.ndarray, cosines: np.ndarray) -> float:
        """The log-odds that the picture shows something in the catalogue."""
        by_name, pictured = (cosines - FAMILIAR_NAME) / NAME_STEP, gallery.entities.numpy()
        best_name = float(by_name.max()) if len(named) else 0.0
        if not self._is_catalogued[pictured].any():
            return best_name
        by_cosine = (gallery.closest(vector) - FAMILIAR_PICTURE) / PICTURE_STEP
        by_picture = min(by_cosine, (gallery.lead(vector) - FAMILIAR_LEAD) / LEAD_STEP)
        without_pictures = by_name[~np.isin(named, pictured)].tolist()
        return max([by_picture + max(best_name, ODD_NAME), *without_pictures])
