from dataclasses import replace

import numpy as np
import pytest
import torch

from akgp.datasets.example import Example, Part, Query
from akgp.encoders.cache import transient
from akgp.evaluation.scorers import Scorer
from akgp.knowledge.snapshot import snapshot_from_facts
from akgp.pictures.opening import open_picture
from akgp.retrieval.linking import REMEMBERED_SHARE
from akgp.retrieval.signals import (
    MOST_PICTURES,
    NODE_SIGNALS,
    PATH_SIGNALS,
    NeighbourSignals,
    SightSignals,
    TextSignals,
)
from akgp.retrieval.subgraph import UNKNOWN
from akgp.retrieval.subgraphs import Subgraphs
from akgp.training.remember import remember
from tests.datasets.toy import square

FACTS = [(f"animal{i}", "eats", f"food{i}") for i in range(80)]


def linked(index, queries, facts="graph", sees_pictures=True, pool=8):
    index.perception.fill(queries, lambda name: open_picture(square(name)))
    subgraphs = Subgraphs(index, facts, sees_pictures, pool, seed=0)
    with transient():
        subgraphs.fill(queries)
        return [subgraphs[query] for query in queries]


def remembering(index, rows):
    """Each row is a picture, a question and its answer."""
    examples = [
        Example(str(number), Part.TRAIN, (picture,), text, (answer,), picture)
        for number, (picture, text, answer) in enumerate(rows)
    ]
    index.perception.fill([example.query for example in examples], lambda name: open_picture(square(name)))
    return replace(index, memory=remember(examples, index.perception, Scorer()))


def test_a_subgraph_holds_the_fact_of_an_entity_that_the_text_names(index_of, tmp_path):
    index = index_of(snapshot_from_facts(FACTS, tmp_path / "s"))
    [subgraph] = linked(index, [Query(("red",), "What does animal57 eat?")])
    paths = [
        {index.graph.names[entity] for entity in path} for path in subgraph.entities[subgraph.paths].tolist()
    ]
    assert {"animal57", "food57"} in paths
    assert index.graph.by_key["animal57"] in subgraph.linked.tolist()
    assert (subgraph.node_signals.shape[1], subgraph.path_signals.shape[1]) == (NODE_SIGNALS, PATH_SIGNALS)


def test_choices_are_the_first_nodes_whether_or_not_the_graph_has_them(index_of, tmp_path):
    index = index_of(snapshot_from_facts(FACTS, tmp_path / "s"))
    one, two = linked(
        index, [Query(("red",), "Which?", ("food3", "stones")), Query(("red", "blue"), "Which?")]
    )
    assert one.entities[:2].tolist() == [index.graph.by_key["food3"], UNKNOWN]
    assert UNKNOWN not in two.entities.tolist()


def test_without_facts_the_entities_are_still_seen_and_named(index_of, tmp_path):
    index, query = (
        index_of(snapshot_from_facts(FACTS, tmp_path / "s")),
        Query(("red",), "What does animal57 eat?"),
    )
    [with_facts], [without] = linked(index, [query]), linked(index, [query], "none")
    assert len(without.paths) == 0 and without.linked.tolist() == with_facts.linked.tolist()


@pytest.mark.parametrize("sees_pictures", [True, False])
def test_a_subgraph_is_the_same_alone_as_in_any_batch(index_of, tmp_path, sees_pictures):
    facts = [*FACTS, *((f"food{i}", "grows in", f"land{i % 7}") for i in range(80))]
    colours = ["red", "blue", "green"]
    rows = [(colours[i % 3], f"What does animal{i} eat?", f"food{i}") for i in range(9)]
    index = remembering(index_of(snapshot_from_facts(facts, tmp_path / "s"), concepts=32), rows)
    queries = [Query((colours[i % 3],), f"Where does food{i} grow?") for i in range(5)]
    queries += [Query(("red", "blue"), "Which?", ("land1", "the moon")), Query(("green", "red"), "?")]
    together = linked(index, queries, sees_pictures=sees_pictures)
    for query, subgraph in zip(queries, together, strict=True):
        [alone] = linked(index, [query], sees_pictures=sees_pictures)
        assert all(map(torch.equal, alone, subgraph)) and subgraph.node_signals.isfinite().all()


def test_remembered_answers_have_their_share_except_those_of_the_querys_own_picture(index_of, tmp_path):
    rows = [("red", "Why?", "only here"), *(("blue", f"Why {i}?", f"reason{i}") for i in range(40))]
    index = remembering(index_of(snapshot_from_facts(FACTS, tmp_path / "s")), rows)
    own, other = linked(index, [Query(("red",), "Why?"), Query(("green",), "Why?")], pool=32)
    assert (own.entities >= index.graph.stated).sum() >= REMEMBERED_SHARE * 32
    hidden = index.graph.by_key["only here"]
    assert hidden in other.entities and hidden not in own.entities


def test_text_and_neighbour_signals_are_those_of_a_plain_reading(index_of, tmp_path):
    index = index_of(snapshot_from_facts([*FACTS, ("animal57", "eats", "food3")], tmp_path / "s"))
    query = Query(("red",), "What does animal57 eat?")
    [subgraph] = linked(index, [query])
    first = MOST_PICTURES * len(SightSignals._fields)
    text = TextSignals(*subgraph.node_signals[:, first : first + len(TextSignals._fields)].T)
    neighbours = NeighbourSignals(*subgraph.node_signals[:, -len(NeighbourSignals._fields) :].T)
    topic = index.perception.vectors([index.memory.topic(query.text)])[0].cpu().numpy()
    close, ends = index.graph.vectors_of(np.arange(len(index.graph))) @ topic, index.graph.triples[:, ::2]
    for node, entity in enumerate(subgraph.entities.tolist()):
        others = close[ends[:, ::-1][ends == entity]]
        found = text.topic, neighbours.log_degree, neighbours.best_topic, neighbours.mean_topic
        wanted = close[entity], np.log1p(len(others)), others.max(), others.sum() / (len(others) + 3)
        assert [float(column[node]) for column in found] == pytest.approx(wanted, abs=2e-3)
