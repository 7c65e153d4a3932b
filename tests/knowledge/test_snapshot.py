import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from akgp.errors import InputError
from akgp.hashing import hash_bytes
from akgp.knowledge.diff import diff, held
from akgp.knowledge.entity import Entity
from akgp.knowledge.fact import Fact
from akgp.knowledge.name_search import Found
from akgp.knowledge.snapshot import Snapshot, snapshot_from_facts
from tests.knowledge.sources import build, conceptnet, facts_of, picture, spreadsheet, write

NODES = st.sampled_from(["dog", "Dog", "a dog", "the_DOG", "cat", "Cat ", "hot dog", "hot_dog", "a"])
FACTS = st.lists(st.tuples(NODES, st.sampled_from(["IsA", "is a", "NotIsA"]), NODES), min_size=1, max_size=8)


@pytest.mark.parametrize(
    ("spellings", "shown", "key"),
    [
        (["united_states", "United States", "the united  states"], "United States", "united states"),
        (["hague", "The Hague"], "The Hague", "hague"),
        (["A dog", "dog"], "dog", "dog"),
        (["DOG", "Dog", "dog"], "Dog", "dog"),
        (["cafe\u0301", "café\u00a0"], "café", "café"),
        (["cat’s eye", "cat's eye\0"], "cat's eye", "cat's eye"),
        (["vitamin A"], "vitamin A", "vitamin a"),
    ],
)
def test_the_same_words_are_one_node(tmp_path, spellings, shown, key):
    snapshot = snapshot_from_facts([(name, "is", name) for name in spellings], tmp_path)
    assert (snapshot.labels, snapshot.keys, snapshot.manifest.facts) == ([shown], [key], 1)


def test_a_fact_and_its_denial_stay_apart(tmp_path):
    names = ["/r/CapableOf", "capable_of", "NotCapableOf", "IMDb ID", "/r/dbpedia/influencedBy"]
    snapshot = snapshot_from_facts([("bird", name, "fly") for name in names], tmp_path)
    assert snapshot.relations == ["capable of", "imdb id", "influenced by", "not capable of"]


@settings(max_examples=25)
@given(FACTS, st.randoms())
def test_the_order_and_repeats_of_rows_leave_no_trace(tmp_path_factory, facts, random):
    first = snapshot_from_facts(facts, tmp_path_factory.mktemp("a"))
    second = snapshot_from_facts(random.sample(facts * 2, 2 * len(facts)), tmp_path_factory.mktemp("b"))
    assert first.manifest.id == second.manifest.id
    assert first.triples.tolist() == sorted(second.triples.tolist())


def test_any_change_of_content_changes_the_id(tmp_path):
    graphs = [[("x", "r", "y")], [("y", "r", "x")], [("x", "s", "y")], [("X", "r", "y")], [("x", "r", "z")]]
    ids = {snapshot_from_facts(facts, tmp_path / str(i)).manifest.id for i, facts in enumerate(graphs)}
    assert len(ids) == len(graphs)


def test_merged_facts_keep_every_origin(tmp_path):
    dump = write(tmp_path / "dump.csv", conceptnet([("cat", "is a", "pet"), ("dog", "is a", "pet")]))
    ours = write(tmp_path / "ours.csv", spreadsheet([("ant", "IsA", "insect"), ("A dog", "IsA", "pet")]))
    snapshot = build(tmp_path, ours, dump, ours)
    assert {snapshot.fact(i).head: list(map(str, snapshot.origins(i))) for i in range(3)} == {
        "ant": ["ours.csv, row 2"],
        "cat": ["dump.csv, row 1"],
        "dog": ["dump.csv, row 2", "ours.csv, row 3"],
    }
    assert snapshot.manifest == build(tmp_path, dump, ours).manifest


def test_search_puts_whole_names_first(tmp_path):
    facts = [
        ("bobcat", "is", "wild"),
        ("big cat", "is", "wild"),
        ("milk", "for", "Cat"),
        ("c++", "is", "old"),
    ]
    snapshot = snapshot_from_facts(facts, tmp_path)
    assert [snapshot.fact(i).head for i in snapshot.search("The CAT")] == ["milk", "big cat", "bobcat"]
    assert len(snapshot.search("cat", limit=2)) == 2
    assert [len(snapshot.search(text)) for text in ("c++", ".*", "\\E(")] == [1, 0, 0]


def test_search_ignores_accents_and_plurals_and_pages_an_entity_s_own_facts_first(tmp_path):
    facts = [
        ("ant", "fears", "koala"),
        ("koala", "eats", "leaf"),
        ("K7", "sells", "eclair"),
        ("koala bear", "is", "wrong"),
    ]
    snapshot = snapshot_from_facts(facts, tmp_path, [Entity("K7", "Côte d'Ivoire", ("Ivory Coast",))])
    found = snapshot.search_page("Koalas")
    assert [snapshot.fact(i).head for i in found.facts] == ["koala", "ant", "koala bear"]
    assert [snapshot.labels[node] for node in found.entities] == ["koala", "koala bear"]
    assert snapshot.search_page("koalas", offset=1, limit=1) == Found(found.facts[1:2], 3, found.entities)
    for text in ("cote", "ivory", "k7", "éclair"):
        assert [snapshot.fact(i).tail for i in snapshot.search(text)] == ["eclair"]


def test_an_entity_is_found_by_id_name_or_alias_and_keeps_its_pictures(tmp_path):
    name = hash_bytes(picture(1))
    entities = [Entity("p1", "Paris", ("City of Light",), (name,)), Entity("p2", "Paris"), Entity("p3", "p3")]
    facts = [("p1", "lies in", "France"), ("p2", "named after", "p1")]
    snapshot = snapshot_from_facts(facts, tmp_path, entities, {name: picture(1)})
    first, second, third = map(snapshot.index_of, ("p1", "p2", "p3"))
    assert [snapshot.entity(node) for node in (first, second, third)] == entities
    assert snapshot.find_all(["p2", "paris", "the city of light", "Rome"]) == [
        [second],
        [first, second],
        [first],
        [],
    ]
    assert (set(snapshot.catalogued), list(snapshot.nameless)) == ({first, second, third}, [third])
    assert [snapshot.fact(i).relation for i in snapshot.facts_of(first)] == ["lies in", "named after"]
    assert snapshot.picture_bytes(name) == picture(1)


def test_ids_aliases_and_pictures_are_part_of_the_snapshot_s_id(tmp_path):
    files = {hash_bytes(data): data for data in (picture(1), picture(2))}
    versions = [
        Entity("a", "x"),
        Entity("b", "x"),
        Entity("a", "x", ("y",)),
        *(Entity("a", "x", (), (name,)) for name in files),
    ]
    snapshots = (
        snapshot_from_facts([(e.id, "r", "z")], tmp_path / str(i), [e], files) for i, e in enumerate(versions)
    )
    assert len({snapshot.manifest.id for snapshot in snapshots}) == len(versions)


def test_a_snapshot_of_format_1_has_the_same_interface(tmp_path):
    labels = ["apple", "apples", "Paris", "Paris", "Q7"]
    tables = {
        "nodes": {"label": labels, "key": [label.lower() for label in labels]},
        "relations": {"relation": ["near"]},
        "triples": {"head": [1, 2, 3], "relation": [0, 0, 0], "tail": [0, 4, 2]},
    }
    for name, columns in tables.items():
        pq.write_table(pa.table(columns), tmp_path / f"{name}.parquet")
    counts = {"nodes": 5, "facts": 3, "relations": 1, "passages": 0}
    write(tmp_path / "snapshot.json", json.dumps({"format": 1, "id": "old", **counts, "sources": []}))
    snapshot = Snapshot(tmp_path)
    assert snapshot.ids == ["apple", "apple #1", "paris", "paris #3", "Q7"]
    assert (snapshot.find("Paris"), snapshot.index_of("Q7"), list(snapshot.nameless)) == ([2, 3], 4, [4])
    assert snapshot.entity(1) == Entity("apple #1", "apples")
    assert (list(snapshot.catalogued), snapshot.picture_names, snapshot.search("apples")) == ([], [], [0])


def test_diff_tells_apart_two_entities_of_one_name(tmp_path):
    twins = [Entity("a", "bolt"), Entity("b", "bolt")]
    before = snapshot_from_facts([("a", "size", "4"), ("b", "size", "6")], tmp_path / "before", twins)
    after = snapshot_from_facts([("a", "size", "6"), ("b", "size", "6")], tmp_path / "after", twins)
    changes = diff(before, after)
    assert [after.ids[after.triples[i, 0]] for i in changes.added] == ["a"]
    assert [before.fact(i).tail for i in changes.removed] == ["4"]


def test_another_folder_is_not_a_snapshot(tmp_path):
    with pytest.raises(InputError, match="not a snapshot"):
        Snapshot(tmp_path).search("dog")


@settings(max_examples=25)
@given(FACTS, FACTS)
def test_diff_is_the_difference_of_sets_whatever_the_spelling(tmp_path_factory, old, new):
    def plain(fact):
        return tuple(part.lower().removeprefix("a ").removeprefix("the ") for part in fact)

    before, after = (snapshot_from_facts(facts, tmp_path_factory.mktemp("s")) for facts in (old, new))
    had, has = ({plain(fact) for fact in facts_of(snapshot)} for snapshot in (before, after))
    changes = diff(before, after)
    assert {plain(after.fact(i)) for i in changes.added} == has - had
    assert {plain(before.fact(i)) for i in changes.removed} == had - has
    assert {plain(fact) for fact in held(before, list(facts_of(after)))} == has & had


def test_nothing_is_held_of_nothing(tmp_path):
    assert held(snapshot_from_facts([Fact("x", "r", "y")], tmp_path), []) == set()
