"""From encoded queries to evidence, beside faiss's bare exact search of the entities.

The graph, the queries and all vectors are made up. Each query has a picture of its own, which shows an
entity, and asks about one of its facts. We are timed on `Subgraphs.fill`, as a run calls it: recognition,
the memory, the search of paths, the signals, and storing the result. `Lookup.retrieve` has a row too. The
peer only finds each query's nearest entities, in one batch on the same cores. Neither side's index is built
inside the timing.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import torch
from PIL import Image

from akgp.datasets.example import Example, Part, Query, Task
from akgp.encoders.cache import cache_root
from akgp.encoders.config import FeatureConfig
from akgp.encoders.frozen import as_values
from akgp.encoders.pictures import GRID, PictureEncoder
from akgp.encoders.texts import TextEncoder
from akgp.evaluation.scorers import Scorer
from akgp.knowledge.snapshot import Snapshot
from akgp.model.config import ModelConfig
from akgp.retrieval.graph import Graph
from akgp.retrieval.index import GraphIndex
from akgp.retrieval.linking import NEAREST
from akgp.retrieval.neighbours import single
from akgp.retrieval.perception import Perception
from akgp.retrieval.subgraphs import Subgraphs
from akgp.systems.lookup import Lookup
from akgp.systems.settings import Settings
from akgp.systems.system import Setup
from akgp.training.remember import MAX_EXAMPLES, remember
from perf.made_up import kept_folder, made_up_graph, made_up_vectors
from perf.random_models import MINILM, SIGLIP, save_encoders
from perf.timing import Row, timed


class Sizes(NamedTuple):
    large: tuple[int, int]  # entities and facts
    small: tuple[int, int]
    queries: int
    rows: int  # of training
    most_rows: int


FULL = Sizes((1_200_000, 3_400_000), (20_000, 57_000), 1024, 4000, MAX_EXAMPLES)
SMOKE = Sizes((400, 1200), (300, 900), 8, 16, 32)
REPEATS = 2
TEXT_SIZE, PICTURE_SIZE = MINILM["hidden_size"], SIGLIP["hidden_size"]
PICTURE_NOISE = 0.5  # beside the unit vector of what it shows


def measure(smoke: bool) -> list[Row]:
    # The BLAS in faiss's wheel takes newer processors for older ones, and then runs at half its speed.
    if torch.backends.cpu.get_cpu_capability() == "AVX512":
        os.environ.setdefault("OPENBLAS_CORETYPE", "SkylakeX")
    sizes = SMOKE if smoke else FULL
    with kept_folder("retrieve", smoke) as folder, made_up_encoders(folder) as config:
        perception = Perception(config, Task.ANSWER, ())
        large, small = (made_up_graph(folder, *size, perception.texts) for size in (sizes.large, sizes.small))
        return [
            *compare(remembering(large, perception, sizes.rows), sizes.queries),
            *compare(remembering(small, perception, sizes.rows), sizes.queries),
            *growth(large, perception, sizes),
        ]


def compare(index: GraphIndex, count: int) -> Iterator[Row]:
    graph, examples = index.graph, examples_on(index.graph, count, seed=1)
    queries = [example.query for example in examples]
    size = f"{count:,} queries, {graph.stated:,} entities, {len(graph.triples):,} facts"
    ours, subgraphs = time_subgraphs(index, queries)
    topics = index.perception.vectors([index.memory.topic(query.text) for query in queries]).cpu().numpy()
    peer, exact = _time_faiss(graph, topics)
    recall = np.mean(list(map(np.isin, exact, graph.nearest(topics, NEAREST).rows)))
    found = np.mean([graph.by_key[e.answers[0]] in subgraphs[e.query].entities for e in examples])
    note = f"{recall:.0%} of faiss's {NEAREST} nearest are found; {found:.0%} of subgraphs hold the answer."
    yield Row("retrieve", f"subgraphs: {size}", ours, peer, note)
    yield Row("retrieve", f"lookup: {size}", _time_lookup(index, queries), peer, "It also answers them.")


def growth(snapshot: Snapshot, perception: Perception, sizes: Sizes) -> Iterator[Row]:
    """The subgraphs' time against the size of the memory, and of the entity that the question names."""
    count = sizes.queries // 2
    for rows in (sizes.most_rows, sizes.rows // 4):
        index = remembering(snapshot, perception, rows)
        queries = [example.query for example in examples_on(index.graph, count, seed=2)]
        yield Row("retrieve", f"{count} queries, {rows:,} training rows", time_subgraphs(index, queries)[0])
    graph = index.graph
    degrees = graph.edges_of(graph.triples).degrees(graph.triples[:, 2])
    for seed, chosen in enumerate((degrees == degrees.max(), degrees <= np.quantile(degrees, 0.1)), start=3):
        queries = [example.query for example in examples_on(graph, count, seed, graph.triples[chosen])]
        size = f"{count} queries that name an entity with up to {degrees[chosen].max():,} facts"
        yield Row("retrieve", size, time_subgraphs(index, queries)[0])


def time_subgraphs(index: GraphIndex, queries: Sequence[Query]) -> tuple[float, Subgraphs]:
    """A first call, which is not timed, fills the encoders' caches."""

    def anew() -> Subgraphs:
        for folder in cache_root().glob("subgraphs-*"):
            shutil.rmtree(folder)
        subgraphs = Subgraphs(index, "graph", sees_pictures=True, pool=ModelConfig().pool, seed=0)
        subgraphs.fill(queries)
        return subgraphs

    index.perception.fill(queries, _blank)
    anew()
    return timed(anew, REPEATS)


def remembering(snapshot: Snapshot, perception: Perception, rows: int) -> GraphIndex:
    examples = examples_on(Graph(snapshot, (), perception.texts), rows, seed=0)
    perception.fill([example.query for example in examples], _blank)
    return GraphIndex(snapshot, remember(examples, perception, Scorer()), perception)


def examples_on(graph: Graph, count: int, seed: int, facts: np.ndarray | None = None) -> list[Example]:
    """Facts are drawn evenly, so many questions name a hub. A picture's name says what it shows."""
    facts = graph.triples if facts is None else facts
    facts = facts[np.random.default_rng(seed).integers(len(facts), size=count)]
    examples = []
    for row, (head, relation, tail) in enumerate(facts.tolist()):
        picture, answer = f"{seed}-{row}:{graph.names[head]}", graph.names[head]
        text = f"Which thing is {graph.relations[relation]} {graph.names[tail]}"
        examples.append(Example(picture, Part.TRAIN, (picture,), text, (answer,), picture))
    return examples


@contextmanager
def made_up_encoders(folder: Path) -> Iterator[FeatureConfig]:
    """They give made-up vectors of the real sizes. The models' files are never run."""
    if not (folder / "bert").exists():
        least = {"num_hidden_layers": 1, "intermediate_size": 1}
        save_encoders(folder, (), SIGLIP | least, MINILM | least)
    rng = np.random.default_rng(0)
    to_pictures = rng.standard_normal((TEXT_SIZE, PICTURE_SIZE), np.float32) / PICTURE_SIZE**0.5

    def texts(_: TextEncoder, texts: list[str], kept_tokens: int) -> list[bytes]:
        return as_values(torch.from_numpy(made_up_vectors(texts, TEXT_SIZE)))

    def phrases(_: PictureEncoder, texts: list[str]) -> list[bytes]:
        return as_values(torch.from_numpy(made_up_vectors(texts, TEXT_SIZE) @ to_pictures))

    def pictures(_: PictureEncoder, names: list[str], **__: object) -> list[bytes]:
        shown = made_up_vectors([name.partition(":")[2] for name in names], TEXT_SIZE) @ to_pictures
        noise = rng.standard_normal((len(names), 1 + GRID**2, PICTURE_SIZE), np.float32) / PICTURE_SIZE**0.5
        return as_values(torch.from_numpy(shown[:, None] + PICTURE_NOISE * noise))

    with (
        patch.object(TextEncoder, "encode", texts),
        patch.multiple(PictureEncoder, encode_phrases=phrases, encode_pictures=pictures),
    ):
        yield FeatureConfig(vision=str(folder / "siglip"), text=str(folder / "bert"))


def _time_faiss(graph: Graph, queries: np.ndarray) -> tuple[float, np.ndarray]:
    import faiss

    flat = faiss.IndexFlatIP(graph.size)
    flat.add(single(graph.vectors_of(np.arange(len(graph)))))
    return timed(lambda: flat.search(queries, NEAREST)[1], REPEATS)


def _time_lookup(index: GraphIndex, queries: Sequence[Query]) -> float:
    """The timed call has a system of its own, which has remembered no entity's facts."""
    setup = Setup(Settings(features=index.perception.config), Task.ANSWER, snapshot=index.snapshot)
    Lookup(setup).retrieve(queries, _blank)
    lookup = Lookup(setup)
    lookup.load(Path())
    return timed(lambda: lookup.retrieve(queries, _blank))[0]


def _blank(_: str) -> Image.Image:
    return Image.new("RGB", (1, 1))
