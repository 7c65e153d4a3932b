from collections import Counter, defaultdict

import pytest

from akgp.datasets.benchmarks import BENCHMARKS
from akgp.datasets.demo import countries, write_facts
from akgp.datasets.example import Part
from akgp.datasets.readers.demo import TOPICS
from akgp.knowledge.fact import Fact
from akgp.tables import read_table

RELATIONS = {topic.name: topic.relation for topic in TOPICS}


def examples(split):
    return [entry.example for entry in BENCHMARKS["demo"].read(None, split).entries]


def values(example):
    """What the graph says on the example's topic, for each of its flags."""
    by_code = {country.code: country for country in countries()}
    return [by_code[code].values(RELATIONS[example.category]) for code in example.pictures]


def test_of_identical_flags_the_main_country_stays():
    codes = {country.code for country in countries()}
    assert codes >= {"FR", "NO", "US", "AU", "ES"}
    assert not codes & {"MF", "CP", "SJ", "BV", "UM", "HM", "EA"}


def test_the_graph_holds_every_supporting_fact(tmp_path):
    write_facts(tmp_path / "facts.csv")
    facts = {Fact(**row.cells) for row in read_table(tmp_path / "facts.csv").rows}
    assert Fact("Japan", "uses currency", "Japanese Yen") in facts
    for split in BENCHMARKS["demo"].splits:
        assert all(example.support and facts.issuperset(example.support) for example in examples(split))


def test_references_list_every_right_answer_and_no_question_names_its_country():
    for example in examples("answer"):
        assert set(example.answers) == values(example)[0]
        assert example.support[0].head not in example.text


def test_labels_follow_from_the_graph():
    for example in examples("pairs"):
        assert example.answers == (str(bool(set.intersection(*values(example)))),)
    for example in examples("entailment"):
        claims = next(topic.claims for topic in TOPICS if topic.name == example.category)
        holds = example.text in {claim.format(value) for claim in claims for value in values(example)[0]}
        assert example.answers == ("entailment" if holds else "contradiction",)


@pytest.mark.parametrize("split", ["entailment", "pairs"])
def test_the_words_alone_tell_nothing(split):
    labels = defaultdict(Counter)
    for example in examples(split):
        labels[example.part, example.text][example.answers] += 1
    assert all(len(counts) == 2 and len(set(counts.values())) == 1 for counts in labels.values())


def test_a_held_out_country_is_held_out_in_every_split():
    parts = defaultdict(set)
    for example in (example for split in BENCHMARKS["demo"].splits for example in examples(split)):
        for code in example.pictures:
            parts[code].add(example.part)
    assert all(len(found) == 1 for found in parts.values())
    assert sum(found == {Part.TEST} for found in parts.values()) >= 50
