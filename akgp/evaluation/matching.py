"""When two answers are the same: words by their key, numbers by value, and options by their letter."""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase

from akgp.phrases import phrase_key
from akgp.quantities import find_quantities, parse_quantity

YES, NO = "yes", "no"
SYNONYMS = {"true": YES, "false": NO}
VERDICTS = frozenset({YES, NO, "entailment", "neutral", "contradiction"})
"""The keys of answers that are about a text, and that no fact states."""
HEDGE = re.compile(
    r"(?:^|[,;.!(\n]\s*)(?:or|alternatively|otherwise|maybe|perhaps|possibly|actually)\b"
    r"|\b(?:could|might|may)\s+(?:also\s+)?(?:be|come)\b|\b(?:unsure|uncertain|no idea|which is wrong)\b"
    r"|(?:not|n['’]t|(?:unable|impossible|hard) to)\s+(?:be\s+)?(?:sure|certain|know|tell|say|determine)\b",
    re.IGNORECASE,
)
"""Words that doubt an answer, or bring in another."""
_LETTER = re.compile(
    r"(?:(?:option|choice)\s+)?(?:[(\[]([a-z])[)\]]\W?|([a-z])(?:[.):]|\s[-–]|$))(\s.*)?",
    re.IGNORECASE | re.DOTALL,
)
_LIST_BREAK = re.compile(r"[,;/\n]|\.\s|\b(?:or|and)\b|(?<!\S)(?=\(?[A-Z]\))|(?<=\))")
_REASON = re.compile(r"(?:because|as|since|is|it|the|this)\b", re.IGNORECASE)


def same_answer(one: str, other: str) -> bool:
    """A number without a unit matches that number with any unit, as questions often name the unit."""
    first, second = parse_quantity(one), parse_quantity(other)
    if first and second:
        return first.matches(second)
    return answer_key(one) == answer_key(other)


@lru_cache(maxsize=1 << 16)
def answer_key(text: str) -> str:
    """The phrase key, with one spelling for each amount and for yes and no."""
    for quantity, start, end in reversed(find_quantities(text)):
        is_in_name = not quantity.unit and any(map(str.isalpha, text[:start]))  # Python 3.10 is not 3.1
        if not is_in_name:
            text = f"{text[:start]}{quantity.value:.15g} {quantity.unit} {text[end:]}"
    key = " ".join(map(_in_digits, phrase_key(text).split()))
    return SYNONYMS.get(key, key)


def holds(passage: str, phrase: str) -> bool:
    """Whether one key holds another as whole words."""
    return f" {phrase} " in f" {passage} "


def option_meant(answer: str, choices: Sequence[str]) -> str:
    """The option that `B`, `(B)` or `B. Italy` stands for. An option's own words stay as they are."""
    letter = _LETTER.fullmatch(answer.strip()) if choices else None
    if not letter or any(same_answer(answer, choice) for choice in choices):
        return answer
    place = ascii_lowercase.find((letter[1] or letter[2]).lower())
    return (
        choices[place] if 0 <= place < len(choices) and _agrees(letter[3] or "", place, choices) else answer
    )


def _agrees(rest: str, place: int, choices: Sequence[str]) -> bool:
    """Whether the words after a letter are its option or a reason: not `A. or B.`, and not `C. elegans`."""
    rest, option = rest.strip(), choices[place]
    if not rest or same_answer(rest, option):
        return True
    others = [
        each
        for i, choice in enumerate(choices)
        if i != place
        for each in (choice, ascii_lowercase[i : i + 1])
    ]
    items = _LIST_BREAK.split(rest.replace(option, ""))
    if HEDGE.search(rest) or re.match(r"[^.,\n]*\bor\b", rest.replace(option, "")):
        return False
    if any(same_answer(item, other) for item in items if item.strip() for other in others):
        return False
    return holds(answer_key(rest), answer_key(option)) or bool(_REASON.match(rest))


def _in_digits(word: str) -> str:
    number = parse_quantity(word) if word.isalpha() else None
    return f"{number.value:g}" if number else word
