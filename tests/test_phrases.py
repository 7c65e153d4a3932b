import pytest
from hypothesis import given
from hypothesis import strategies as st

from akgp.phrases import phrase_key, singular, words


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The Dogs.", "dog"),
        ("jazz_club", "a Jazz-Club"),
        ("coloring the lips", "coloring lip"),
        ("women’s shoes", "woman shoe"),
        ("1,000", "1000"),
        ("-.5", "-0.5"),
        ("−5", "-5"),
        ("> 5 %", ">5%"),
        (">=5", "≥ 5"),
        ("2½", "2 1/2"),
        ("cm²", "cm2"),
        ("cafe\u0301", "Café"),
    ],
)
def test_these_match(one, other):
    assert phrase_key(one) == phrase_key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("-5", "5"),
        (">5", "<5"),
        ("≥5", ">5"),
        (">-5", ">5"),
        ("$5", "5%"),
        ("-$5", "$5"),
        ("-€5", "€5"),
        ("1-2", "1/2"),
        ("10²", "102"),
        ("2½", "21/2"),
        ("1.5", "1 5"),
        ("C++", "C"),
        ("type O-", "type O"),
        (".5", "5"),
        ("vitamin A", "vitamin"),
        ("007", "7"),
        ("?", "!"),
        ("काम", "कम"),
        ("news", "new"),
    ],
)
def test_these_differ(one, other):
    assert phrase_key(one) != phrase_key(other)


def test_singulars():
    plurals = "berries cookies ties boxes glasses buses horses tomatoes shoes knives leaves gloves skis feet"
    assert (
        " ".join(words(plurals))
        == "berry cookie tie box glass bus horse tomato shoe knife leaf glove ski foot"
    )
    assert all(singular(word) == word for word in ("bus", "tennis", "grass", "gas", "scissors", "1950s"))


@given(st.text("abehs019 .,-'"))
def test_a_key_ignores_case_spacing_and_a_leading_article(text):
    if words(text):
        assert phrase_key(f" The {text.upper()} ") == phrase_key(text)


@given(st.text("aAbes1 0", max_size=16))
def test_plain_words_are_read_as_they_are_beside_punctuation(text):
    assert words(text) == words(f"{text} !")
