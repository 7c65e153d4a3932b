import numpy as np
from torch.nn.functional import normalize

from akgp.knowledge.entity import Entity
from akgp.knowledge.snapshot import snapshot_from_facts
from akgp.retrieval.concepts import choose_concepts
from akgp.retrieval.shortlisting import SHORTLIST

PUBLIC = [(f"w{i}", "related to", f"w{(i * step + 1) % 300}") for i in range(300) for step in (3, 7, 11)]


def test_a_teams_own_subjects_are_concepts_however_large_the_graph_beside_them(index_of, tmp_path):
    own = [("spotted sea hare", "eats", "algae"), ("lesser mouse deer", "eats", "shoots")]
    lamp = Entity("l1", "brass desk lamp with green shade")
    graph = index_of(snapshot_from_facts([*PUBLIC, *own], tmp_path / "s", entities=[lamp])).graph
    chosen = {graph.names[entity] for entity in choose_concepts(graph, 16)}
    assert len(chosen) == 16 and chosen >= {"spotted sea hare", "lesser mouse deer", lamp.name}


def test_an_entity_that_is_no_concept_is_shortlisted_and_scored_by_its_own_name(index_of, tmp_path):
    index = index_of(snapshot_from_facts(PUBLIC, tmp_path / "s"), concepts=64)
    names = index.recogniser.names
    others = sorted(set(range(300)) - set(names.concepts.tolist()))
    pictures = normalize(names.encode(others) - names.vectors.mean(0))
    shortlists = names.shortlists(pictures)
    assert all(len(found) == SHORTLIST and set(found) <= set(others) for found in shortlists)
    hits = [row for row, found in enumerate(shortlists) if others[row] in found]
    assert len(hits) > 2 * SHORTLIST  # chance would give SHORTLIST
    sights = names.look(pictures[hits[:2], None].expand(-1, 10, -1), [shortlists[hits[0]], []])
    own, borrowed = sights.signals(np.arange(2), np.full(2, others[hits[0]]), np.zeros(2)).name_likeness
    assert own == 1 > borrowed
