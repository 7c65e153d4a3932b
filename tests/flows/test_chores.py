"""Machines as cache folders in this process. `test_cluster.py` runs the same on Ray."""

from collections import Counter
from contextlib import contextmanager

import pytest

from akgp.encoders import texts
from akgp.encoders.cache import Cache, shared_through, transient
from akgp.flows.chores import Chore, Share, chores_of, encode_entities
from akgp.knowledge.snapshot import Snapshot
from akgp.retrieval.stored import blocks
from akgp.retrieval.stored.building import index_folder
from tests.encoders.tiny import tiny_features
from tests.workspace.stored import planned, staged, write_params


class InMemory:
    def __init__(self):
        self.values, self.sent = {}, Counter()

    def fetch(self, cache, keys):
        held = self.values.get(cache.folder.name, {})
        return [{key: held[key]} for key in keys if key in held]

    def keep(self, cache, values):
        self.values.setdefault(cache.folder.name, {}).update(values)
        self.sent[cache.kind] += len(values)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    @contextmanager
    def enter(name):
        monkeypatch.setenv("AKGP_CACHE_DIR", str(tmp_path / name))
        texts._shared.cache_clear()
        with shared_through(enter.upstream):
            yield
        texts._shared.cache_clear()

    enter.upstream = InMemory()
    return enter


@pytest.mark.parametrize("leads", [False, True])
@pytest.mark.parametrize("items", [0, 2, 10, 33])
def test_the_shares_hold_each_item_once(items, leads):
    rounds = list(Chore("counting", print, 10, "", leads).rounds(3))
    assert [len(shares) for shares in rounds] == ([1, 3] if leads else [3])
    assert [item for shares in rounds for share in shares for item in share.of(range(items))] == [
        *range(items)
    ]


def test_a_value_is_computed_on_one_machine_and_a_transient_one_is_never_sent(machine):
    computed = []

    def compute(keys):
        computed.extend(keys)
        return map(str.encode, keys)

    for name, keys in (("first", "ab"), ("second", "abc")):
        with machine(name):
            (cache := Cache("letters")).fill(keys, compute)
            with transient():
                cache.fill("z", compute)
    assert computed == list("abzcz") and machine.upstream.sent == {"letters": 3}
    assert [cache[key] for key in "abc"] == [b"a", b"b", b"c"]


@pytest.mark.parametrize("block", [4, blocks.BLOCK])
def test_a_third_machine_indexes_a_graph_that_two_others_encoded(machine, tmp_path, monkeypatch, block):
    monkeypatch.setattr(blocks, "BLOCK", block)
    features = tiny_features(tmp_path)
    [job] = planned(staged(tmp_path / "workspace", features=features.model_dump(), variants=["lookup"]))
    snapshot, encoded, encode = Snapshot(job.spec.snapshot), Counter(), texts.TextEncoder.encode

    def counted(self, batch, **options):
        encoded.update(batch)
        return encode(self, batch, **options)

    monkeypatch.setattr(texts.TextEncoder, "encode", counted)
    for part in range(2):
        with machine(f"node {part}"):
            encode_entities(job.spec, Share(part, part + 1, 2))
        assert (len(encoded) == snapshot.manifest.nodes) == bool(part)
    with machine("third"):
        index_folder(snapshot, texts.text_encoder(features))
    assert set(encoded.values()) == {1}
    # Its cache may be the one that the others draw on.
    assert bool(list(tmp_path.glob("third/entity-block-*"))) == (block < snapshot.manifest.nodes)


def test_seeds_share_their_chores_and_an_endpoint_is_asked_from_one_machine(tmp_path):
    workspace = staged(tmp_path, variants=["full"], seeds=[0, 1])
    by_run = {(job.spec.variant, job.spec.seed): set(chores_of(job.spec)) for job in planned(workspace)}
    assert by_run["full", 0] == by_run["full", 1]
    assert [chore.title for chore in by_run["full", 0] - by_run["no-graph", 0]] == ["retrieving"]

    write_params(tmp_path, variants=["prompted"], backbones=["openai:ours", "our/model"])
    sizes = {
        job.spec.settings.features.backbone: list(chores_of(job.spec))[-1].size for job in planned(workspace)
    }
    assert sizes["openai:ours"] == 1 < sizes["our/model"]
