import pytest
from hypothesis import given
from hypothesis import strategies as st

from akgp.datasets.example import Query
from akgp.knowledge.fact import DESCRIBED_AS
from akgp.retrieval.reading.interpretation import Asking
from akgp.retrieval.reading.naming import spelt_values
from akgp.retrieval.reading.question import options_of, parse_question
from akgp.retrieval.reading.relations import Relation

HEIGHT = Relation("height (cm)", ("92", "150"))
FUEL = Relation("fuel use (l per 100 km)", ("5.2", "100"))
YEAR = Relation("year", ("1642", "1889"))
METAL = Relation("material", ("steel", "stainless steel", "brass"))
STOCK = Relation("in stock", ("yes", "no"))
VEGAN = Relation("gluten free", ("yes", "no"))
DATE = Relation("acquired", ("2021-05-03", "1999-12-31"))
GRAPES = Relation("grapes", ("Merlot, Syrah", "Gamay"))
STYLE = Relation("style", ("red wine", "oil on canvas"))
GRADE = Relation("grade", ("A", "B"))
NUTS = Relation("contains nuts", ("Y", "N", "unknown"))
SIGNED = Relation("signed", ("yes", "no"))
PASSAGE = Relation(DESCRIBED_AS, ("A bolt for damp places.",))


def answers(text, relation, *values, choices=()):
    question = parse_question(text)
    asking = Asking(question, relation, tuple(spelt_values(question, relation)), choices)
    return asking.answers([own.split("|") if own else [] for own in values], ["Bolt", "Nut"])


@pytest.mark.parametrize(
    ("text", "relation", "value", "right"),
    [
        ("How tall is it?", HEIGHT, "92", "92"),
        ("How many centimetres tall is it?", HEIGHT, "92", "92"),
        ("How many metres tall is it?", HEIGHT, "92", "0.92 m"),
        ("Can you tell me its height?", HEIGHT, "92", "92"),
        ("Is it taller than 50 cm?", HEIGHT, "92", "yes"),
        ("Is it taller than 1 m?", HEIGHT, "92", "no"),
        ("Is it taller than a metre?", HEIGHT, "150", "yes"),
        ("Is it under half a metre?", HEIGHT, "92", "no"),
        ("Is it over 92 cm?", HEIGHT, "92", "no"),
        ("Is it at least 92 cm tall?", HEIGHT, "92", "yes"),
        ("Is it 92 cm or less?", HEIGHT, "92", "yes"),
        ("Is it no taller than 92 cm?", HEIGHT, "92", "yes"),
        ("Does it stand between 90 and 100 cm?", HEIGHT, "92", "yes"),
        ("Is it 92.0 cm tall?", HEIGHT, "92", "yes"),
        ("It is under 80 cm.", HEIGHT, "92", "no"),
        ("Does it use less than 6 l per 100 km?", FUEL, "5.2", "yes"),
        ("Over 100 km, does it use more than 6 l?", FUEL, "5.2", "no"),
        ("Was it made before 1800?", YEAR, "1642", "yes"),
        ("Is it older than 1800?", YEAR, "1642", "yes"),
        ("Is it brass?", METAL, "brass", "yes"),
        ("Isn't it brass?", METAL, "brass", "yes"),
        ("Is it brass or not?", METAL, "brass", "yes"),
        ("Is it not brass?", METAL, "brass", "no"),
        ("True or false: it is brass.", METAL, "steel", "no"),
        ("Is it stainless steel?", METAL, "steel", "no"),
        ("Is it titanium?", METAL, "steel", "no"),
        ("Is it steel or brass?", METAL, "nylon|brass", "brass"),
        ("Is it brass? Answer with a single word or phrase.", METAL, "steel", "no"),
        ("It's brass, isn't it?", METAL, "brass", "yes"),
        ("It is brass. True or false?", METAL, "brass", "yes"),
        ("Is it over 50 cm? Do not explain.", HEIGHT, "92", "yes"),
        ("I'm not sure, is it brass?", METAL, "brass", "yes"),
        ("Could you check the material?", METAL, "brass", "brass"),
        ("May I ask what it is made of?", METAL, "brass", "brass"),
        ("Do you know if it is steel?", METAL, "brass", "no"),
        ("Is it free of brass?", METAL, "brass", "no"),
        ("Is it 90 cm or taller?", HEIGHT, "92", "yes"),
        ("When assembled, is it over 50 cm?", HEIGHT, "92", "yes"),
        ("Is it > 50 cm?", HEIGHT, "92", "yes"),
        ("Is it about 90 cm?", HEIGHT, "92", "yes"),
        ("Is it from 90 to 100 cm?", HEIGHT, "92", "yes"),
        ("Is it between 1 and 2 m?", HEIGHT, "92", "no"),
        ("Is it over 95 cm and under 100 cm?", HEIGHT, "92", "no"),
        ("Does it come in 20 cm?", HEIGHT, "10|20", "yes"),
        ("Does 100 km take more than 6 l?", FUEL, "5.2", "no"),
        ("Was it made prior to 1800?", YEAR, "1642", "yes"),
        ("Was it acquired in 2021?", DATE, "2021-05-03", "yes"),
        ("Was it acquired after 2021?", DATE, "2021-05-03", "no"),
        ("In which year was it acquired?", DATE, "2021-05-03", "2021"),
        ("Does it contain Merlot?", GRAPES, "Merlot, Syrah", "yes"),
        ("Is it red?", STYLE, "red wine", "yes"),
        ("Is it on canvas?", STYLE, "oil on canvas", "yes"),
        ("Is it grade A?", GRADE, "A", "yes"),
        ("Is it a grade B?", GRADE, "A", "no"),
        ("Does it contain gluten?", VEGAN, "yes", "no"),
        ("Is it nut free?", NUTS, "Y", "no"),
        ("Does it contain nuts?", NUTS, "N", "no"),
        ("Is it unsigned?", SIGNED, "yes", "no"),
        ("Is it out of stock?", STOCK, "yes", "no"),
        ("Is it in stock?", STOCK, "Yes", "yes"),
        ("Is it gluten-free?", VEGAN, "yes", "yes"),
        ("Is it for damp places?", PASSAGE, PASSAGE.values[0], "yes"),
    ],
)
def test_one_entity(text, relation, value, right):
    assert answers(text, relation, value) == (right,)


@pytest.mark.parametrize(
    ("text", "relation", "values", "right"),
    [
        ("Are they the same material?", METAL, ("steel|brass", "brass"), "yes"),
        ("Do their materials differ?", METAL, ("steel", "brass"), "yes"),
        ("Are both brass?", METAL, ("steel", "brass"), "no"),
        ("Is either of them brass?", METAL, ("steel", "brass"), "yes"),
        ("Is the left one taller than the right one?", HEIGHT, ("92", "150"), "no"),
        ("Is the second taller than the first?", HEIGHT, ("92", "1.5 m"), "yes"),
        ("Which is taller, the left or the right?", HEIGHT, ("92", "150"), "right"),
        ("Is the second taller?", HEIGHT, ("92", "150"), "yes"),
        ("Was the right one made before the left one?", YEAR, ("1889", "1642"), "yes"),
        ("Is the Nut taller than this one?", HEIGHT, ("92", "150"), "yes"),
        ("Are they both titanium?", METAL, ("steel", "steel"), "no"),
        ("Is neither of them brass?", METAL, ("steel", "steel"), "yes"),
        ("Which one is not steel?", METAL, ("steel", "brass"), "Nut"),
        ("Which one is in stock?", STOCK, ("no", "yes"), "Nut"),
        ("Which is the tallest?", HEIGHT, ("92", "150"), "Nut"),
        ("Which is shorter?", HEIGHT, ("92", "150"), "Bolt"),
        ("Which is older, the first or the second?", YEAR, ("1889", "1642"), "second"),
        ("What is the one on the right made of?", METAL, ("steel", "brass"), "brass"),
    ],
)
def test_two_entities(text, relation, values, right):
    assert answers(text, relation, *values) == (right,)


@pytest.mark.parametrize(
    ("text", "relation", "value", "choices", "right"),
    [
        ("Which metal?", METAL, "brass", ("Steel", "Brass"), ("Brass",)),
        ("Which metal is it not?", METAL, "brass", ("Steel", "Brass"), ("Steel",)),
        ("Which metal?", METAL, "nylon", ("Steel", "Brass"), ()),
        ("Which metal?", METAL, "nylon", ("Steel", "None of these"), ("None of these",)),
        ("How tall?", HEIGHT, "150", ("15 cm", "1.5 m"), ("1.5 m",)),
        ("How tall?", HEIGHT, "92", ("under 50 cm", "50-100 cm", "over 1 m"), ("50-100 cm",)),
        ("How tall is it without its base?", HEIGHT, "92", ("92", "150"), ("92",)),
        ("Which is closest to its height?", HEIGHT, "92", ("60", "1 m"), ("1 m",)),
        ("How tall?", HEIGHT, "92", ("<100", ">100"), ("<100",)),
        ("Is it brass?", METAL, "brass", ("Yes.", "No."), ("Yes.",)),
        ("It is brass.", METAL, "brass", ("False", "True"), ("True",)),
    ],
)
def test_choices(text, relation, value, choices, right):
    assert answers(text, relation, value, choices=choices) == right


@pytest.mark.parametrize(
    ("text", "relation", "values"),
    [
        ("Is it brass?", METAL, ("",)),
        ("Is it taller than 3 kg?", HEIGHT, ("92",)),
        ("Is it longer than 10 cm?", Relation("size", ("20-25 cm",)), ("20-25 cm",)),
        ("Is it sweeter than 10?", HEIGHT, ("92",)),
        ("Is it over 1000 years old?", YEAR, ("1642",)),
        ("Was it acquired after March 2021?", DATE, ("2021-05-03",)),
        ("Is it white wine?", STYLE, ("red wine",)),
        ("Does it contain nuts?", NUTS, ("unknown",)),
        ("How much taller is the second?", HEIGHT, ("92", "150")),
        ("Is the first sweeter than the second?", HEIGHT, ("92", "92")),
        ("Which is taller?", HEIGHT, ("92", "92")),
        ("Is it tall?", HEIGHT, ("92",)),
        ("Is it magnetic?", PASSAGE, PASSAGE.values),
        ("What is their total height?", HEIGHT, ("92", "150")),
    ],
)
def test_what_the_facts_do_not_tell_has_no_answer(text, relation, values):
    assert answers(text, relation, *values) is None


@given(st.integers(1, 9999), st.integers(1, 9999), st.sampled_from(["cm", "mm", "m"]))
def test_a_comparison_agrees_with_arithmetic_in_any_unit(height, limit, unit):
    centimetres = limit * {"cm": 1, "mm": 0.1, "m": 100}[unit]
    above, below = (
        answers(f"Is it {word} {limit} {unit}?", HEIGHT, str(height)) for word in ("above", "below")
    )
    assert (above == ("yes",), below == ("yes",)) == (
        height > round(centimetres, 1),
        height < round(centimetres, 1),
    )


@given(st.text(max_size=40), st.sampled_from([HEIGHT, METAL, STOCK, YEAR]), st.integers(1, 2))
def test_any_text_gets_one_of_its_choices_or_none(text, relation, pictures):
    found = answers(text, relation, *relation.values[:pictures], choices=("92", "brass"))
    assert set(found or ()) <= {"92", "brass"}


def test_only_a_question_for_yes_or_no_is_held_to_them():
    texts = [
        "Is it ripe?",
        "Is it a cat or a dog?",
        "What is it?",
        "Can you name it?",
        "Which of them is it?",
    ]
    assert [options_of(Query(("p",), text)) for text in texts] == [("yes", "no"), (), (), (), ()]
