"""Ray nodes on this machine, on loopback, each with its own cache folder."""

import re
import shutil
import tempfile
from collections import Counter

import pytest

from akgp.encoders.shards import Shard
from akgp.retrieval.stored.blocks import BLOCK
from tests.backbones.tiny import tiny_backbone
from tests.flows.compose import wait_for
from tests.workspace.project import DIETS, TEST, TRAIN, write_facts

LOCAL = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # keeps Ray to loopback, on any system
    "DO_NOT_TRACK": "1",
    "OMP_NUM_THREADS": "1",
}


@pytest.fixture
def cluster(created, tmp_path, monkeypatch):
    """A project that uses a head and two nodes; and a function to kill each node, by its cache folder."""
    # Without this file, Ray's head asks the clouds' metadata addresses where it is, even with statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    for name, value in {**LOCAL, "HOME": str(tmp_path)}.items():
        monkeypatch.setenv(name, value)
    from ray.cluster_utils import Cluster

    ray = Cluster()

    def start(folder, **options):
        monkeypatch.setenv("AKGP_CACHE_DIR", str(folder))
        node = ray.add_node(node_ip_address="127.0.0.1", **options)
        return lambda: ray.remove_node(node, allow_graceful=False)

    with tempfile.TemporaryDirectory(prefix="ray") as sockets:  # whose paths must be short
        monkeypatch.setenv("RAY_TMPDIR", sockets)
        try:
            start(tmp_path / "head", num_cpus=0, include_dashboard=False, no_monitor=True)
            nodes = {tmp_path / name: start(tmp_path / name, num_cpus=1) for name in ("a", "b")}
            project = created.copy(tmp_path).cold
            project.env = {"AKGP_RAY_ADDRESS": ray.address}
            yield project, nodes
        finally:
            ray.shutdown()


def entries(cache):
    """Each key in a machine's cache, with the name of its folder. An index is each machine's own."""
    shards = (path for path in cache.glob("*/*.arrow") if not path.parent.name.startswith("index-"))
    return {(path.parent.name, key) for path in shards for key in Shard(path).keys()}  # noqa: SIM118


def computed(log):
    """How many entries of each kind the nodes computed, counting one as often as it was computed."""
    summary = log.partition("The nodes computed: ")[2].splitlines()[0]
    return {kind: int(n.replace(",", "")) for n, kind in re.findall(r"(\d[\d,]*) ([\w-]+)", summary)}


@pytest.mark.exhaustive
def test_two_nodes_share_the_work_and_neither_computes_what_the_other_did(cluster):
    project, nodes = cluster
    project.edit({"variants": ["full", "prompted"], "backbones": [tiny_backbone(project.folder)]})
    project.edit({"training": {"pretrain_examples": 0}})  # two runs at once may make up the same question
    log = project.run("dvc", "repro")
    for chore in ("encoding pictures", "encoding entities", "retrieving", "asking the backbone"):
        assert f"{chore}, in 2 parts" in log
    shared = entries(project.folder / "cache")
    assert all(entries(node) <= shared and list(node.glob("subgraphs-*")) for node in nodes)
    distinct = Counter(folder.rpartition("-")[0] for folder, _ in shared)
    assert computed(log) == distinct
    assert distinct["pictures"] == TRAIN + TEST and distinct["backbone-answers"] == 2 * TEST
    assert distinct["sentences"] > 2 * len(DIETS) and distinct["subgraphs"] >= TRAIN + TEST
    assert project.predictions().keys() == {"full", "no-graph", "backbone", "prompted"}


@pytest.mark.exhaustive
def test_new_nodes_share_a_large_graph_and_encode_no_picture_that_is_cached(cluster, reproduced):
    project, nodes = cluster
    shutil.copytree(reproduced.folder / "cache", project.folder / "cache", dirs_exist_ok=True)
    write_facts(project.root / "raw/facts.csv", DIETS | {f"a{n}": f"b{n}" for n in range(BLOCK // 2)})
    project.edit({"variants": ["lookup"]})
    counts = computed(project.run("dvc", "repro"))
    assert counts["entity-block"] == 2 and "pictures" not in counts
    assert all(list(node.glob("entity-block-*")) for node in nodes)


@pytest.mark.exhaustive
def test_two_nodes_give_the_predictions_of_a_local_run_even_when_one_is_killed(cluster, reproduced):
    project, nodes = cluster
    with project.start("dvc", "repro") as repro:
        busy = wait_for(
            lambda: repro.poll() or [n for n in nodes if list(n.glob("cluster/runs/.unfinished/*"))], "a run"
        )
        assert repro.poll() is None, repro.communicate()[0]
        nodes[busy[0]]()
        assert list(busy[0].glob("cluster/runs/.unfinished/*"))
        log = repro.communicate()[0]
    assert repro.returncode == 0, log
    assert set(project.runs()) == set(reproduced.runs())
    assert project.predictions() == reproduced.predictions()
