"""Which entities' names pass through the picture encoder's slow text tower before any picture is seen."""

from collections.abc import Sequence

import numpy as np

from akgp.encoders.cache import Cache
from akgp.hashing import hash_code
from akgp.retrieval.graph import Graph
from akgp.retrieval.neighbours import single

FEWEST_CONCEPTS = 16  # scores are standardised over the concepts, which takes a few
CONCRETE = "dog bird chair bottle truck banana kitchen beach hat hammer guitar tree laptop bridge woman"
ABSTRACT = "idea think learning important use make become happiness decide knowledge wanting usually reason"
TAIL_WORTH = 0.25  # of a fact that only ends in the entity, beside one that is about it
CONCRETENESS_WORTH = 0.8  # of a standard deviation, beside the logarithm of the number of facts
OWN_RELATION = 0.25  # share of the concepts that one relation's subjects may fill, if all of them fit
SHORTLISTED = 200_000  # entities whose concreteness is worked out, which takes their vectors
ENTITIES_AT_ONCE = 8192


def choose_concepts(graph: Graph, count: int) -> list[int]:
    """A catalogue's entities come first, then the subjects of small relations, then other subjects.

    A relation with few subjects is most likely a team's own, merged into a large public graph. Within
    each class, an entity goes first if its name is short and concrete, and the graph says much about it.
    """
    cache, key = Cache("concepts", graph.index_id, hash_code("retrieval")), str(count)
    cache.fill([key], lambda _: [_chosen(graph, count).tobytes()])
    return np.frombuffer(cache[key], np.int64).tolist()


def labelled_concepts(graph: Graph, pictured: Sequence[str], count: int) -> list[int]:
    """The subjects that the labels of several training pictures name, the commonest first."""
    named = (entity for key in pictured if (entity := graph.by_key.get(key)) is not None)
    return [entity for entity in named if graph.is_nameable[entity] and graph.is_subject[entity]][:count]


def _chosen(graph: Graph, count: int) -> np.ndarray:
    own = slice(graph.stated)
    usable, is_subject, is_catalogued = (
        graph.is_nameable[own],
        graph.is_subject[own],
        graph.is_catalogued[own],
    )
    about = graph.facts_about[own]
    ending_there = np.diff(graph.edges_of(graph.triples).starts)[own] - about
    merit = np.log1p(about + TAIL_WORTH * ending_there) - graph.extra_words
    # The four flags, from the weightiest, make one number.
    rank = 8 * usable + 4 * is_catalogued + 2 * _of_small_relations(graph, count) + is_subject

    rough = rank * (np.ptp(merit) + 1) + merit
    kept = min(max(SHORTLISTED, count), len(rough))
    listed = np.sort(np.argpartition(-rough, kept - 1)[:kept])
    order = np.lexsort([merit[listed] + CONCRETENESS_WORTH * _concreteness(graph, listed), rank[listed]])[
        ::-1
    ]
    if is_catalogued.any():  # its values and its descriptions' phrases are in no picture
        count = min(count, max(int((usable & is_subject).sum()), FEWEST_CONCEPTS))
    return np.sort(listed[order[: min(count, max(int(usable.sum()), 1))]])


def _of_small_relations(graph: Graph, count: int) -> np.ndarray:
    """[stated]: whether each is a subject of one of the relations with the fewest."""
    subjects = graph.summary_of(graph.triples).value_counts[1::2]
    by_size = np.argsort(subjects, kind="stable")
    is_small = np.zeros(len(subjects), bool)
    is_small[by_size] = np.cumsum(subjects[by_size]) <= OWN_RELATION * count
    found = np.zeros(graph.stated, bool)
    found[graph.triples[is_small[graph.triples[:, 1]], 0]] = True
    return found


def _concreteness(graph: Graph, entities: np.ndarray) -> np.ndarray:
    """In standard deviations of these entities."""
    concrete, abstract = (
        graph.encoder.sentences(kind.split()).mean(0, np.float32) for kind in (CONCRETE, ABSTRACT)
    )
    chunks = np.split(entities, range(ENTITIES_AT_ONCE, len(entities), ENTITIES_AT_ONCE))
    scores = np.concatenate([single(graph.vectors_of(chunk)) @ (concrete - abstract) for chunk in chunks])
    return (scores - scores.mean()) / max(scores.std(), 1e-6)
