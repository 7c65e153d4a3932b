import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import pytest

from akgp.encoders.cache import cache_root, list_caches, prune
from akgp.encoders.texts import TextEncoder
from akgp.knowledge.entity import Entity
from akgp.knowledge.fact import DESCRIBED_AS, Fact
from akgp.knowledge.snapshot import Snapshot, snapshot_from_facts
from akgp.phrases import phrase_key
from akgp.retrieval.edges import Edges
from akgp.retrieval.graph import Graph
from akgp.retrieval.stored import blocks, building, segment
from akgp.retrieval.stored.texts import key_code

FACTS = [(f"the Things {i}", f"r{i % 3}", f"w{i * 7 % 90} of {i % 5}") for i in range(150)]
ANSWERS = ["Zebras", "thing 3", "a hot dog"]


@pytest.fixture(scope="module")
def loaded(index_of, tmp_path_factory):
    return index_of(snapshot_from_facts(FACTS[:1], tmp_path_factory.mktemp("s") / "s")).perception.texts


@pytest.fixture
def encoder(loaded, tmp_path, monkeypatch):
    """With an empty cache. A graph counts as large from 64 entities. `seen` lists what it encoded."""
    monkeypatch.setenv("AKGP_CACHE_DIR", str(tmp_path / "cache"))
    for module in (blocks, building, segment):
        monkeypatch.setattr(module, "BLOCK", 64)
    own = TextEncoder(str(loaded.pretrained.folder), "fp32")
    own.encode, own.seen = loaded.encode, []  # so that the model is loaded once
    assert own.size
    own.encode = lambda texts, kept_tokens: own.seen.extend(texts) or loaded.encode(texts, kept_tokens)
    return own


def folders(kind):
    return sorted(cache_root().glob(f"{kind}-*"))


def check(graph):
    """Against the plain way to each part."""
    everyone, texts = np.arange(len(graph)), list(graph.texts)
    vectors = graph.encoder.sentences(texts).astype(np.float32)
    assert np.allclose(graph.vectors_of(everyone), vectors, atol=2e-3)
    assert list(graph.keys) == [phrase_key(text) for text in texts]
    assert graph.codes.tolist() == [key_code(key) for key in graph.keys]
    assert [graph.by_key[key] for key in graph.keys] == [list(graph.keys).index(key) for key in graph.keys]
    stored, plain = graph.edges_of(graph.triples), Edges.of(graph.triples, len(graph))
    assert all((own == vars(plain)[name]).all() for name, own in vars(stored).items())
    scores, entities = graph.nearest(vectors, 5)
    cosines = vectors @ vectors.T
    assert np.allclose(scores, -np.sort(-cosines)[:, :5], atol=2e-3)
    assert np.allclose(scores, np.take_along_axis(cosines, entities, 1), atol=2e-3)


@pytest.mark.parametrize("facts", [FACTS, FACTS[:2]])
def test_a_stored_index_equals_the_plain_one(encoder, tmp_path, facts):
    entities = [Entity("p1", "Paris", ("City of Light",)), Entity("p2", "Paris", ("thing 1",))]
    described = [("p1", DESCRIBED_AS, "It lies on the Seine."), ("p2", "r0", "buy it for someone")]
    snapshot = snapshot_from_facts([*facts, *described], tmp_path / "s", entities)
    graph = Graph(snapshot, ANSWERS, encoder, [Fact("Seine", "flows into", "the sea")])
    check(graph)
    first, second = map(graph.index_of, ("p1", "p2"))
    assert (first, second, graph.index_of("p3")) == (snapshot.index_of("p1"), snapshot.index_of("p2"), None)
    assert graph.named("paris") == [first, second] and graph.named("the city of lights") == [first]
    assert graph.named("thing 1")[1:] == [second] and graph.aliases_of(first) == ("City of Light",)
    assert graph.names[graph.is_clause.argmax()] == "buy it for someone"
    assert graph.triple(Fact("Seine", "flows into", "the sea")) in map(tuple, graph.triples.tolist())
    assert graph.by_key["seine"] < graph.stated == graph.by_key["zebra"]
    assert graph.nearest(graph.vectors_of(np.array([0])), len(graph) + 1).rows[0, -1] == -1


def test_a_second_start_encodes_nothing_and_reads_no_table_of_the_snapshot(encoder, tmp_path):
    names = list(Graph(snapshot_from_facts(FACTS, tmp_path / "s"), (), encoder).names)
    for table in (tmp_path / "s").glob("*.parquet"):
        table.unlink()
    encoder.seen.clear()
    assert list(Graph(Snapshot(tmp_path / "s"), (), encoder).names) == names and not encoder.seen


@pytest.mark.parametrize(("dropped", "segments"), [(0, 1), (8, 1), (70, 2)])
def test_a_changed_graph_encodes_only_its_new_names(encoder, tmp_path, dropped, segments):
    Graph(snapshot_from_facts(FACTS, tmp_path / "old"), (), encoder)
    encoder.seen.clear()
    changed = [("aardvark", "eats", "ants"), *FACTS[dropped:]]  # which renumbers every entity
    graph = Graph(snapshot_from_facts(changed, tmp_path / "new"), ["zebra"], encoder)
    assert encoder.seen == ["aardvark", "ants", "zebra"]
    assert len(folders("entities")) == segments and not folders("entity-block")
    check(graph)


def test_blocks_that_were_encoded_elsewhere_are_not_encoded_again(encoder, tmp_path):
    snapshot = snapshot_from_facts(FACTS, tmp_path / "s")
    for block in building.unencoded(snapshot, encoder):
        blocks.fill_block(encoder, block)
    encoder.seen.clear()
    graph = Graph(snapshot, (), encoder)
    assert not encoder.seen and not building.unencoded(snapshot, encoder)
    check(graph)


def test_clusters_find_the_nearest_among_entities_old_and_new(encoder, tmp_path):
    Graph(snapshot_from_facts(FACTS, tmp_path / "old"), (), encoder, exact_entities=100)
    snapshot = snapshot_from_facts([("aardvark", "eats", "ants"), *FACTS[8:]], tmp_path / "new")
    graph = Graph(snapshot, (), encoder, exact_entities=100)
    vectors = graph.vectors_of(np.arange(len(graph)))
    found, tag = graph.nearest(vectors, 100).rows, graph.tag
    assert len(folders("clusters")) == 1 and (found >= 0).all()
    assert np.mean([entity in own for entity, own in enumerate(found)]) > 0.9
    graph = Graph(snapshot, (), encoder)
    assert graph.tag != tag
    check(graph)


@pytest.mark.parametrize("kind", ["index", "entities"])
@pytest.mark.parametrize("name", ["vectors.npy", "columns.arrow", "checks.json"])
def test_damage_is_mended(encoder, tmp_path, kind, name):
    snapshot = snapshot_from_facts(FACTS, tmp_path / "s")
    Graph(snapshot, (), encoder)
    file = folders(kind)[0] / name
    whole, written = file.read_bytes(), file.stat().st_mtime
    file.write_bytes(whole[:-40] + bytes(byte ^ 1 for byte in whole[-40:]))
    os.utime(file, (written + 1, written + 1))
    check(Graph(snapshot, (), encoder))
    assert name == "checks.json" or file.read_bytes() == whole


def test_a_copied_cache_is_used_and_a_pruned_one_is_rebuilt(encoder, tmp_path, monkeypatch):
    snapshot = snapshot_from_facts(FACTS, tmp_path / "s")
    Graph(snapshot, (), encoder)
    copy = shutil.copytree(cache_root(), tmp_path / "copy", copy_function=shutil.copy)
    monkeypatch.setenv("AKGP_CACHE_DIR", str(copy))
    encoder.seen.clear()
    graph = Graph(snapshot, (), encoder)
    assert not encoder.seen
    assert {*folders("index"), *folders("entities")} <= {info.folder for info in list_caches()}
    prune(timedelta(0))
    assert not folders("index") and not folders("entities")
    check(graph)
    check(Graph(snapshot, (), encoder))


def test_of_several_that_start_at_once_only_one_builds(encoder, tmp_path):
    snapshot = snapshot_from_facts(FACTS, tmp_path / "s")
    with ThreadPoolExecutor(3) as threads:
        graphs = list(threads.map(lambda _: Graph(snapshot, (), encoder), range(3)))
    assert encoder.seen == snapshot.keys
    check(graphs[-1])
