"""From a batch of queries to their candidates: recognition first, then the facts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from akgp.datasets.example import Query, Task
from akgp.grouping import chunked
from akgp.retrieval.chunks import CHUNK
from akgp.retrieval.perception import Perception
from akgp.retrieval.reading.candidates import ROUTES, CandidateFinder, Candidates
from akgp.retrieval.recognition import Recogniser, Sighting


@dataclass(frozen=True)
class FactFinder:
    perception: Perception
    recogniser: Recogniser
    candidates: CandidateFinder

    def sightings(self, pictures: Sequence[str], held_out: bool = False) -> dict[str, Sighting]:
        """With `held_out`, no picture is its own reference. The pictures must have been encoded."""
        shortlists, found = self.recogniser.shortlists(pictures, self.perception), []
        for names in chunked(list(shortlists), CHUNK):
            views, listed = self.perception.picture_views(names), [shortlists[name] for name in names]
            found += self.recogniser.recognise(views, listed, names if held_out else ())
        return dict(zip(shortlists, found, strict=True))

    def find(
        self, queries: Sequence[Query], held_out: bool = False, routes: int = ROUTES
    ) -> list[Candidates]:
        if self.perception.task == Task.LABEL:  # the labels are every query's choices
            queries = [replace(query, choices=self.perception.labels) for query in queries]
        seen = self.sightings([name for query in queries for name in query.pictures], held_out)
        return self.candidates.find(queries, [[seen[name] for name in q.pictures] for q in queries], routes)
