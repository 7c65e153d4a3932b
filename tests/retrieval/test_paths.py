import numpy as np
import pytest

from akgp.retrieval import paths as searching
from akgp.retrieval.edges import Edges
from akgp.retrieval.flat import Pairs
from akgp.retrieval.hops import MOST_READ
from akgp.retrieval.mentions import mentions
from akgp.retrieval.paths import NO_HOP, search
from akgp.retrieval.scores import Joins, Scores


def scores_of(table, leaders):
    """From [queries, entities]."""
    best = np.argsort(-table, axis=1, kind="stable")[:, :leaders]
    pairs = Pairs.union([(np.arange(len(table)).repeat(best.shape[1]), best.ravel())])
    return Scores(pairs, table[pairs.rows, pairs.ids], lambda rows, entities: table[rows, entities])


def searched(triples, seen, asked, relation, count, leaders=8):
    """For each query, its paths as entity, relation, entity, relation, entity."""
    joins = Joins(Edges.of(np.array(triples, np.int64).reshape(-1, 3), seen.shape[1]))
    found = search(joins, scores_of(seen, leaders), scores_of(asked, leaders), relation, count)
    paths = np.insert(found.stops, [1, 2], found.relations, axis=1)
    return [list(map(tuple, paths[found.rows == row].tolist())) for row in range(len(seen))]


def random_graph(seed, entities=30, facts=90, relations=4, queries=3):
    rng = np.random.default_rng(seed)
    triples = np.unique(rng.integers([entities, relations, entities], size=(facts, 3)), axis=0)
    scores = [rng.normal(size=(queries, size)) for size in (entities, entities, 2 * relations)]
    return triples[triples[:, 0] != triples[:, 2]].tolist(), scores


def hops_of(triples):
    return [hop for h, r, t in triples for hop in [(h, 2 * r, t), (t, 2 * r + 1, h)]]


@pytest.mark.parametrize("seed", range(10))
def test_the_first_paths_are_the_best_of_an_exhaustive_search(seed, monkeypatch):
    monkeypatch.setattr(searching, "CROWDING", 0)
    triples, (seen, asked, relation) = random_graph(seed)
    for row, paths in enumerate(searched(triples, seen, asked, relation, 40, leaders=10)):
        sources = np.argsort(-seen[row])[:10]
        scores = {
            (s, r, t): seen[row, s] + relation[row, r] + asked[row, t]
            for s, r, t in hops_of(triples)
            if s in sources
        }
        found = [scores[path[:3]] for path in paths[:20]]
        assert found == pytest.approx(sorted(scores.values(), reverse=True)[:20], abs=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_every_hop_of_every_path_is_a_fact_and_no_path_is_there_twice(seed):
    triples, scores = random_graph(seed)
    for paths in searched(triples, *scores, 24):
        hops = [hop for path in paths for hop in (path[:3], path[2:]) if hop[1] != NO_HOP]
        assert set(hops) <= set(hops_of(triples))
        assert len(paths) < len(hops) and len(paths) == len(set(paths)) <= 24


@pytest.mark.parametrize("seed", range(10))
def test_a_join_finds_each_fact_between_two_sets_once(seed):
    triples, (seen, asked, _) = random_graph(seed)
    one, other = scores_of(seen, 12).leaders, scores_of(asked, 20).leaders
    source, relation, target = Joins(Edges.of(np.array(triples), 30)).between(one, other)
    found = np.column_stack([one.rows[source], one.ids[source], relation, other.ids[target]])
    assert sorted(found.tolist()) == sorted(
        [row, s, r, t]
        for row in range(3)
        for s, r, t in hops_of(triples)
        if s in one.ids[one.rows == row] and t in other.ids[other.rows == row]
    )


def test_a_hubs_fact_is_found_from_its_other_end_and_the_hub_is_not_read():
    size, read = 50 * MOST_READ, []
    joins = Joins(Edges.of(np.array([(0, 0, leaf) for leaf in range(1, size)]), size))
    seen, asked = np.zeros((2, 1, size))
    seen[0, 0] = asked[0, -1] = 1

    def score(rows, entities):
        read.extend(entities)
        return asked[rows, entities]

    close = scores_of(asked, 1)
    found = search(joins, scores_of(seen, 1), Scores(close.leaders, close.values, score), np.zeros((1, 2)), 8)
    assert found.stops[0].tolist() == [0, size - 1, size - 1] and len(read) < 2 * MOST_READ


def test_two_hops_meet_between_what_is_seen_and_what_is_asked():
    chain, noise = [(0, 0, 1), (2, 1, 1)], [(i, 0, i + 1) for i in range(3, 40)]
    [paths] = searched(chain + noise, np.eye(41)[[0]], np.eye(41)[[2]], np.zeros((1, 4)), 4)
    assert (0, 0, 1, 3, 2) in paths  # 3 is relation 1, against its fact


def test_no_facts_give_no_paths():
    assert searched([], np.ones((2, 5)), np.ones((2, 5)), np.ones((2, 2)), 8) == [[], []]


def test_a_passage_mentions_its_content_words_within_each_clause():
    assert mentions("The koala eats gum leaves, in Australia.") == [
        *("koala", "eats", "gum", "leaves"),
        *("koala eats", "eats gum", "gum leaves"),
        *("koala eats gum", "eats gum leaves"),
        "Australia",
    ]
