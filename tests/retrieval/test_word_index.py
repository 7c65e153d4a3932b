import math
import random

import pytest

from akgp.retrieval import word_index
from akgp.retrieval.stored.texts import text_array
from akgp.retrieval.word_index import WordIndex, word_columns

KEYS = ["dance", "dance hall", "town hall", "hall", "red", "hold"]


def match(text, keys=KEYS, added=()):
    found = WordIndex(word_columns(text_array(keys)), added).match(["red hall", text, ""])
    own = found.rows == 1
    names = [[*keys, *added][entity] for entity in found.entities[own]]
    return [dict(zip(names, shares[own].tolist(), strict=True)) for shares in (found.named, found.covers)]


def test_a_name_is_found_under_its_endings():
    named, _ = match("Who is dancing and holding something?")
    assert {key for key, share in named.items() if share == 1} == {"dance", "hold"}


def test_a_rare_word_names_more_of_an_entity_than_a_common_one():
    assert 0 < match("a hall")[0]["town hall"] < 0.5 < match("a town")[0]["town hall"] < 1


def test_the_longer_of_two_names_covers_more_of_the_text():
    _, covers = match("the dance halls")
    assert covers["dance hall"] == pytest.approx(1) and covers["dance"] < 1 and "red" not in covers


@pytest.mark.parametrize("keys", [KEYS, ["of the"]])
def test_a_text_of_unknown_words_matches_nothing(keys):
    assert match("zebra, of the", keys, ["no"]) == [{}, {}]


def test_an_added_name_is_matched_with_the_graphs_weights():
    named, covers = match("a zebra hall", added=["zebra", "zebra hall", "village hall"])
    assert named["zebra"] == named["zebra hall"] == 1 and covers["zebra hall"] == pytest.approx(1)
    assert named["village hall"] == pytest.approx(named["town hall"])


def test_a_common_word_is_read_in_part_yet_every_share_is_exact(monkeypatch):
    monkeypatch.setattr(word_index, "MOST_POSTINGS", 8)
    rng = random.Random(0)
    keys = ["w0", *{" ".join({f"w{int(rng.paretovariate(0.5)) - 1}" for _ in range(3)}) for _ in range(300)}]

    def weight(words):
        return sum(math.log1p(len(keys) / sum(word in key.split() for key in keys)) for word in words)

    asked = max(keys, key=lambda key: weight(key.split()) * ("w0" in key.split()))
    named, covers = match(asked, keys)
    assert named[asked] == named["w0"] == 1 and len(named) <= 3 * 8
    for key in named:
        shared = weight(set(key.split()) & set(asked.split()))
        expected = shared / weight(key.split()), shared / weight(asked.split())
        assert (named[key], covers[key]) == pytest.approx(expected)
