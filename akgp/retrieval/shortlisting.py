"""Which names beyond the concepts are worth encoding for a picture."""

import numpy as np
import torch
from safetensors.torch import load, save
from torch import Tensor
from torch.nn.functional import normalize

from akgp.encoders.cache import Cache
from akgp.hashing import hash_bytes, hash_code
from akgp.retrieval.flat import ABSENT, Pairs, best, row_starts
from akgp.retrieval.graph import Graph
from akgp.retrieval.products import cosines, highest, on_grid, products, vectors_of

SHORTLIST = 4  # names encoded for one picture
RENOWN = 0.5  # standard deviations of score, by the log of an entity's facts: known things are seen more
RIDGE = 1.0  # keeps the linear map from fitting the concepts' noise
NEAREST = 256  # entities whose names fit best, of which many turn out to be clauses or values
RENOWNED = 4096  # subjects with the most facts, which can win from further off and so are always scored
SAMPLE = 1024  # subjects that show how widely a picture's scores are spread


class Shortlister:
    """Ridge regression from a concept's sentence vector to its picture vector estimates the other names."""

    def __init__(self, graph: Graph, concepts: np.ndarray, encoded: Tensor) -> None:
        """`encoded` holds the concepts' names in the pictures' space."""
        self._graph = graph
        self._is_unencoded = graph.is_nameable & graph.is_subject & (graph.is_catalogued | ~graph.is_clause)
        self._is_unencoded[concepts] = False
        # On a large graph, gathering the vectors from all over its file would delay every start.
        cache = Cache("shortlisting", graph.tag, hash_code("retrieval"))
        key = hash_bytes(concepts.tobytes() + encoded.numpy().tobytes())
        cache.fill([key], lambda _: [save(self._fitted(concepts, encoded))])
        parts = load(cache[key])
        self._renowned, self._renowned_vectors = parts["renowned"].numpy(), on_grid(parts["renowned_vectors"])
        self._sample, self._to_pictures = on_grid(parts["sample"]), parts["to_pictures"]

    def shortlists(self, pictures: Tensor) -> list[list[int]]:
        """pictures: [pictures, size], centred."""
        if not len(self._renowned):
            return [[] for _ in pictures]
        wanted = normalize(torch.from_numpy(products(pictures, self._to_pictures)))
        spread = products(wanted, self._sample).std(1) + 1e-6
        renowned = products(wanted, self._renowned_vectors) / spread[:, None] + self._renown(self._renowned)
        rows, columns = highest(renowned, SHORTLIST)
        nearest = self._graph.nearest(wanted.numpy(), NEAREST)[1]
        usable = (nearest != ABSENT) & self._is_unencoded[nearest]
        found = Pairs.union([(rows, self._renowned[columns]), (usable.nonzero()[0], nearest[usable])])
        estimates = cosines(self._graph, wanted, found.rows, found.ids) / spread[found.rows]
        chosen = best(found.rows, estimates + self._renown(found.ids), SHORTLIST)
        starts = row_starts(found.rows[chosen], len(pictures))
        return [own.tolist() for own in np.split(found.ids[chosen], starts[1:-1])]

    def _fitted(self, concepts: np.ndarray, encoded: Tensor) -> dict[str, Tensor]:
        graph, subjects = self._graph, np.flatnonzero(self._is_unencoded)
        renowned = subjects[highest(graph.facts_about[None, subjects], RENOWNED)[1]]
        names, targets = vectors_of(graph, concepts), encoded - encoded.mean(0)
        names -= names.mean(0)
        to_pictures = torch.linalg.solve(names.T @ names + RIDGE * torch.eye(graph.size), names.T @ targets)
        return {
            "renowned": torch.from_numpy(renowned),
            "renowned_vectors": vectors_of(graph, renowned).half(),
            "sample": vectors_of(graph, subjects[:: len(subjects) // SAMPLE + 1]).half(),
            # Only the direction of an estimate matters, so the map is scaled to suit the grid.
            "to_pictures": on_grid(to_pictures / to_pictures.norm(dim=1).max().clamp(min=1e-6)).contiguous(),
        }

    def _renown(self, entities: np.ndarray) -> np.ndarray:
        return RENOWN * np.log1p(self._graph.facts_about[entities], dtype=np.float32)
