import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from akgp.knowledge.spelling import name_keys, relation_words, tidy


@pytest.mark.parametrize(
    "spellings",
    [
        ("apple", "apples", "An Apple"),
        ("hot dog", "The Hot-Dogs", "hot_dog"),
        ("cat's eye", "cats eyes"),
        ("mouse", "mice", "ｍｏｕｓｅ"),
        ("Lantern Ltd.", "lantern ltd"),
        ("Boeing 747", "boeing  747"),
    ],
)
def test_spellings_of_one_thing_have_one_key(spellings):
    assert len(set(name_keys(spellings))) == 1


@pytest.mark.parametrize(
    "values",
    [
        ("AB+", "AB-", "AB"),
        ("1-2", "1/2", "1.2", "1,2", "1 2", "12"),
        ("5", "-5", "5%", "$5", "<5"),
        ("5 mW", "5 MW"),
        ("C", "C++", "C#"),
        ("vitamin A deficiency", "vitamin deficiency"),
        ("A 4", "4"),
        ("A bird.", "bird"),
        ("10²", "102"),
    ],
)
def test_distinct_values_have_distinct_keys(values):
    assert len(set(name_keys(values))) == len(values)


@given(st.lists(st.text("ab s'-.1É_", max_size=8), max_size=5))
def test_a_key_does_not_depend_on_the_names_beside_it(names):
    assert name_keys(names) == [name_keys([name])[0] for name in names]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Power (mW)", "power (mW)"),
        ("netWeight(kWh)", "net weight(kWh)"),
        ("http://x.org/v#nestsIn", "nests in"),
    ],
)
def test_a_relation_is_lower_case_words_and_keeps_its_unit(name, words):
    assert relation_words(name) == words


@given(st.text("ab_ ~^`\t\x7f\xa0e\u0301\u2003", max_size=8))
def test_a_name_is_tidied_alike_whether_or_not_it_looks_untidy(name):
    as_it_is, padded = tidy(pa.array([name, f"_{name}_"])).to_pylist()
    assert as_it_is == padded
