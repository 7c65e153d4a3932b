import pytest
from hypothesis import given
from hypothesis import strategies as st

from akgp.quantities import Quantity, find_quantities, parse_quantity, unit_of
from akgp.units import SPELLINGS, UNITS


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("3.50", 3.5, ""),
        ("−5", -5, ""),
        ("1,000", 1000, ""),
        ("3,5", 3.5, ""),
        (" 180 Grams. ", 180, "g"),
        ("2kg", 2, "kg"),
        ("-$5", -5, "usd"),
        ("$-5", -5, "usd"),
        ("5 €", 5, "eur"),
        ("5%", 5, "%"),
        ("twenty-one", 21, ""),
        ("1.5 million", 1.5e6, ""),
        ("2½ in", 2.5, "in"),
        ("1 1/2 l", 1.5, "l"),
        ("90 km/h", 90, "km/h"),
        ("5 MW", 5, "megawatt"),
        ("5-", -5, ""),
        ("($1,200.50)", -1200.5, "usd"),
        ("(2.5%)", -2.5, "%"),
        ("1.234.567", 1234567, ""),
        ("1.234,50 €", 1234.5, "eur"),
        ("1 234,5", 1234.5, ""),
        ("1'234.5", 1234.5, ""),
        ("1,23,456", 123456, ""),
        ("0,125", 0.125, ""),
        ("1.234", 1.234, ""),
    ],
)
def test_a_whole_text_is_read(text, value, unit):
    assert parse_quantity(text) == Quantity(value, unit)


@pytest.mark.parametrize(
    "text",
    [
        "",
        ">5",
        "1-2",
        "10²",
        "007",
        "1950s",
        "4 legs",
        "A4",
        "1.2.3",
        "nan",
        "$5m",
        "1950-",
        "(5 kg)",
        "(-5)",
    ],
)
def test_other_texts_are_no_quantity(text):
    assert parse_quantity(text) is None


@pytest.mark.parametrize(
    ("sentence", "found"),
    [
        ("Is one of these over 70 g?", {"70 g": Quantity(70, "g")}),
        ("Are there 5 in a box of 12 green ones?", {"5": Quantity(5), "12": Quantity(12)}),
        ("Is it 5 in, or $3.50?", {"5 in": Quantity(5, "in"), "$3.50": Quantity(3.5, "usd")}),
        ("Has it more than two legs?", {"two": Quantity(2)}),
        ("Was the B-52 or A4 there on 2020-01-02 at 10:30?", {}),
    ],
)
def test_numbers_are_found_in_a_sentence(sentence, found):
    assert {sentence[start:end]: quantity for quantity, start, end in find_quantities(sentence)} == found


def test_brackets_make_money_negative_and_leave_the_sign_of_a_bare_number_open():
    assert [parse_quantity("(5)").matches(Quantity(value)) for value in (-5, 5, 6)] == [True, True, False]
    assert [parse_quantity("(5.00)").matches(Quantity(value)) for value in (-5, 5)] == [True, False]


def test_units_convert_within_a_dimension():
    assert Quantity(0.07, "kilograms").value_in("g") == 70
    assert Quantity(100, "°C").value_in("fahrenheit") == 212
    assert Quantity(2, "kg").value_in("cm") is Quantity(5, "$").value_in("eur") is None
    assert Quantity(2).value_in("kg") == Quantity(2, "kg").value_in("") == 2


@pytest.mark.parametrize(
    ("unit", "headings"),
    [
        ("cm", ["height (cm)", "height (in cm)", "heightCm", "height in centimetres"]),
        ("eur", ["price [EUR]", "price (€/kg)"]),
        ("kg", ["mass_kg", "mass kg"]),
        ("g", ["fat (g per serving)", "fat g per 100 ml", "fat_g_per_100_ml"]),
        ("km/h", ["top speed (km/h)", "top speed km/h"]),
        (
            "",
            ["made in", "vitamin c", "name (latin)", "release year", "year", "fat per 100 g", "price per kg"],
        ),
    ],
)
def test_a_heading_names_its_unit(unit, headings):
    assert {unit_of(heading) for heading in headings} == {unit}


def test_every_spelling_is_read():
    assert all(parse_quantity(f"2 {spelling}") == Quantity(2, name) for spelling, name in SPELLINGS.items())


@given(st.integers(-(10**9), 10**9), st.sampled_from(sorted(UNITS)))
def test_a_written_number_is_read_back(cents, unit):
    assert parse_quantity(f"{cents / 100:,.2f} {unit}") == Quantity(cents / 100, unit)


@given(st.text("0159 .,/-$%½gkseſ"))
def test_any_text_gives_spans_that_hold_their_numbers(text):
    for quantity, start, end in find_quantities(text):
        assert parse_quantity(text[start:end]) == quantity


def test_a_spreadsheets_exponent_is_a_number_and_a_code_like_it_is_not():
    assert [parse_quantity(text) for text in ("-5E+00", "2e-02", "1E5")] == [
        Quantity(-5),
        Quantity(0.02),
        None,
    ]
