import pytest

from akgp.retrieval.reading.facts import MOST_VALUES
from akgp.retrieval.reading.guesses import Guesses
from akgp.retrieval.reading.interpretation import Asking
from akgp.retrieval.reading.naming import spelt_values
from akgp.retrieval.reading.question import parse_question
from akgp.retrieval.reading.relations import Relation

MATERIAL = Relation("material", ("brass", "silk", "oak", "gold, velvet", "iron and glass"))
COUNTRY = Relation("country", ("UK", "Japan", "Italy", "USA", "United States", "Trinidad and Tobago"))
MAKER = Relation("maker", ("Philips", "Leica"))
ALLERGENS = Relation("allergens", ("almonds", "milk"))
HEIGHT = Relation("height (cm)", ("92", "150"))
PRICE = Relation("price (EUR)", ("4", "9"))
FAT = Relation("fat (g per 100 g)", ("3", "20"))
SHOWN = Relation("on display", ("yes", "no"))
THREAD = Relation("thread", ("M6", "M8"))


def is_guess(text, relation, *values):
    question = parse_question(text)
    asking = Asking(question, relation, tuple(spelt_values(question, relation)))
    own = [value.split("|") for value in values]
    assert asking.answers(own, ["Vase", "Lamp"])
    return Guesses(asking).include(own)


@pytest.mark.parametrize(
    ("text", "relation", "values"),
    [
        ("Is it made of metal?", MATERIAL, ["brass"]),
        ("Is it British?", COUNTRY, ["UK"]),
        ("Is it from the United Kingdom?", COUNTRY, ["UK"]),
        ("Is it from Asia?", COUNTRY, ["Japan"]),
        ("Is it nut free?", ALLERGENS, ["almonds"]),
        ("Was it made in 1905?", MAKER, ["Philips"]),
        ("Are they both wood?", MATERIAL, ["oak", "oak"]),
        ("Is it made of brass and plastic?", MATERIAL, ["brass"]),
        ("Is it made of brass and oak?", MATERIAL, ["brass"]),
        ("Is it from Italy and on display?", COUNTRY, ["Italy"]),
        ("Is it from Italy and on display?", SHOWN, ["yes"]),
        ("Is it under 100 cm and waterproof?", HEIGHT, ["92"]),
        ("Is it Chinese silk?", MATERIAL, ["silk"]),
        ("Do they share a material?", MATERIAL, ["gold, velvet", "gold"]),
        ("How many materials is it made of?", MATERIAL, ["gold, velvet"]),
        ("Is it from the United States?", COUNTRY, ["USA"]),
        ("Are they from the same country?", COUNTRY, ["United States", "USA"]),
        ("What do three of these cost?", PRICE, ["4"]),
        ("What is its price per kilo?", PRICE, ["4"]),
        ("How much fat is in 250 g?", FAT, ["3"]),
        ("Is the first more than twice as tall as the second?", HEIGHT, ["150", "92"]),
        ("Is it brass?", MATERIAL, ["|".join(f"alloy {number}" for number in range(MOST_VALUES))]),
        ("How wide is it?", HEIGHT, ["92"]),
        ("How much weight can it hold?", Relation("weight (kg)", ("11",)), ["11"]),
        ("What is the price including VAT?", PRICE, ["4"]),
        ("Does it ship to France?", Relation("ships by post", ("yes", "no")), ["no"]),
        ("Was it made in 1905?", Relation("date", ("1900-1910", "18th century")), ["1900-1910"]),
        ("Is it from North America?", COUNTRY, ["United States of America"]),
        ("Why is it brass?", MATERIAL, ["brass"]),
        ("What else did its maker make?", MAKER, ["Leica"]),
    ],
)
def test_what_goes_beyond_the_facts_is_a_guess(text, relation, values):
    assert is_guess(text, relation, *values)


@pytest.mark.parametrize(
    ("text", "relation", "values"),
    [
        ("Is it made of brass?", MATERIAL, ["brass"]),
        ("Is it made of oak?", MATERIAL, ["brass"]),
        ("Is it made of velvet?", MATERIAL, ["brass"]),
        ("Is it made of velvet?", MATERIAL, ["gold, velvet"]),
        ("Is it made of iron and glass?", MATERIAL, ["iron and glass"]),
        ("Is it made in China?", COUNTRY, ["Italy"]),
        ("Is it from New Zealand?", COUNTRY, ["Japan"]),
        ("Is it from Trinidad and Tobago?", COUNTRY, ["Japan"]),
        ("Is it made by Sony?", MAKER, ["Philips"]),
        ("How much fat is in 100 g?", FAT, ["3"]),
        ("What does this 500 ml bottle cost?", PRICE, ["4"]),
        ("Is it under half a metre?", HEIGHT, ["92"]),
        ("Is it from the UK?", COUNTRY, ["USA"]),
        ("How long is it?", HEIGHT, ["92"]),
        ("How much weight can it hold?", Relation("maximum load (kg)", ("150",)), ["150"]),
        ("What is the price including VAT?", Relation("price with vat", ("4",)), ["4"]),
        ("Was it added in 2024?", Relation("added", ("19 Jul 2024",)), ["19 Jul 2024"]),
        ("Is it M10?", THREAD, ["M8"]),
        ("Is it milk free?", ALLERGENS, ["almonds"]),
        ("Is it between 90 and 100 cm?", HEIGHT, ["92"]),
        ("Look at the photo and tell me if it is on display.", SHOWN, ["no"]),
        ("Are the left and the right both brass?", MATERIAL, ["brass", "oak"]),
        ("Do they share a material?", MATERIAL, ["brass", "oak"]),
        ("How many centimetres tall is it?", HEIGHT, ["92"]),
        ("Why is it closed?", Relation("reason for closing", ("flood",)), ["flood"]),
    ],
)
def test_what_the_facts_settle_is_none(text, relation, values):
    assert not is_guess(text, relation, *values)
