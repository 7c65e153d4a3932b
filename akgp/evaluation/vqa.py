"""VQA accuracy, as the official script (GT-Vision-Lab/VQA, vqaEval.py) and as lmms-eval compute it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from akgp.phrases import ARTICLES

_PUNCTUATION = ';/[]"{}()=+\\_-><@`,?!'
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten"
_CONTRACTED = """
    ain't aren't can't could've couldn't couldn't've didn't doesn't don't hadn't hadn't've hasn't haven't
    he'd he'd've he's how'd how'll how's isn't it'd it'd've it'll ma'am might've mightn't mightn't've
    must've mustn't needn't not've o'clock oughtn't 'ow's'at shan't she'd've should've shouldn't
    shouldn't've somebody'd somebody'd've somebody'll somebody's someone'd someone'd've someone'll someone's
    something'd something'd've something'll that's there'd there'd've there're there's they'd they'd've
    they'll they're they've 'twas wasn't we'd've we've weren't what'll what're what's what've when's where'd
    where's where've who'd who'd've who'll who's who've why'll why're why's won't would've wouldn't
    wouldn't've y'all y'all'll y'all'd've you'd you'd've you'll you're you've
"""
_SPELLINGS = {
    "none": "0",
    **{word: str(number) for number, word in enumerate(_NUMBER_WORDS.split())},
    # A contraction that lacks one apostrophe gets it back.
    **{
        word[:i] + word[i + 1 :]: word for word in _CONTRACTED.split() for i, c in enumerate(word) if c == "'"
    },
}
_MOST_STOPS = 32  # the script passes `re.UNICODE` where a count belongs


def official_credit(answer: str, references: Sequence[str]) -> float:
    """Nothing is normalised where all references are the same, so `Black.` misses ten times `black`."""
    answer, references = _one_line(answer), [_one_line(reference) for reference in references]
    if len(set(references)) > 1:
        answer, references = _normalise(answer), [_normalise(reference) for reference in references]
    return _agreement(answer, references)


def lmms_eval_credit(answer: str, references: Sequence[str]) -> float:
    """Everything is normalised, and commas vanish first: `red,white` is one word."""
    return _agreement(_lmms_eval_form(answer), [_lmms_eval_form(reference) for reference in references])


def _agreement(answer: str, references: Sequence[str]) -> float:
    """A third for each match, up to one, averaged over the ways of leaving one reference out."""
    total, matches = len(references), references.count(answer)
    return (matches * min(3, matches - 1) + (total - matches) * min(3, matches)) / (3 * total)


def _one_line(text: str) -> str:
    return text.replace("\n", " ").replace("\t", " ").strip()


def _lmms_eval_form(text: str) -> str:
    return _normalise(_one_line(text.lower().replace(",", "").replace("?", "").replace("'s", " 's")))


@lru_cache(maxsize=1 << 16)
def _normalise(text: str) -> str:
    has_number = re.search(r"\d,\d", text)
    marks = {
        ord(mark): "" if has_number or f"{mark} " in text or f" {mark}" in text else " "
        for mark in _PUNCTUATION
        if mark in text
    }
    plain = re.sub(r"\.(?!\d)", "", text.translate(marks), count=_MOST_STOPS).lower()
    return " ".join(_SPELLINGS.get(word, word) for word in plain.split() if word not in ARTICLES)
