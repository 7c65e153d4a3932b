"""What the grammar of an English question says it asks for. Nothing here knows any catalogue."""

import re
from dataclasses import dataclass
from functools import cached_property

from akgp.datasets.example import Query
from akgp.phrases import STOPWORDS, phrase_key, words
from akgp.retrieval.reading.clauses import Form, asking_sentence, form_of, main_clause
from akgp.retrieval.reading.comparisons import (
    Claim,
    Comparison,
    claims_in,
    size_comparison,
    with_articles_counted,
    with_ranges_spelt,
)

_NEGATION = re.compile(
    r"(?<!or )\b(?:not|never|neither|except|other than|anything but|outside)\b|"
    r"(?<= )\w+n['’]t\b|\bno \w+ than\b"
)
_ABSENCE = re.compile(r"\b(?:free|without|lacks?|out of|non|no(?! \w+ than))\b(?<!or no)")
_NUMBER_WANTED = re.compile(
    r"\bhow (?:many|much|long|tall|high|wide|deep|thick|old|heavy|big|large|fast|far|\w+(?:ful|ive))\b|"
    r"^when\b|\b(?:what|which) year\b"
)
KINDS = {r"\bwho(?:m|se)?\b": "person or company", r"\bwhere\b": "location or country"}
_RIVALS = re.compile(r"(?<!other) than .*|[,:] the (?:left|first)\b.* or .*")
_COMMAND_TO_NAME = re.compile(r"^(?:please )?(?:name|state|identify) ", re.IGNORECASE)
_HOW_MUCH_IS_IT = re.compile(r"\bhow much (?:is|are|for) (?:it|this|that|these|they|one)(?: one)?\W*$", re.I)
_CAPITALISED = re.compile(r"(?<=[^.?!:] )[A-Z][\w'’-]*")
_SAME = re.compile(r"\b(?:same|share|shares|equal(?! to \d)|identical|match|alike|in common)\b")
_DIFFERENT = re.compile(r"\bdiffer(?:s|ent)?\b")
_SECOND_FIRST = re.compile(
    r"^(?:(?!\b(?:left|first|former)\b).)*?(?:(?<!than the )\b(?:right|second|latter)\b|\bthan (?:this|it)\b)"
)

VAGUE_WORDS = frozenset({"kind", "sort", "type", "state"})
"""They say what a question is about only where no other word does."""

_SETTING_WORDS = """
    item thing object product picture photo photograph image shown show pictured see seen look like please
    tell know give list say specify provide report check true false yes exactly roughly approximately
    left right first second two something anything just get
"""
FILLER = STOPWORDS | VAGUE_WORDS | frozenset(_SETTING_WORDS.split())
"""Words that any question about a picture may hold, whatever it asks."""

_ONLY_COMPARING = frozenset(
    words(
        "greater exceed exceeds exceeding fewer less least beyond within share equal differ different alike"
    )
)


@dataclass(frozen=True)
class ParsedQuestion:
    text: str  # the sentence that asks
    core: str  # without the things that it compares, which say nothing of the relation
    form: Form
    words: tuple[str, ...]  # that say what it is about: no filler and no amounts
    claims: tuple[Claim, ...]  # one for each amount
    comparison: Comparison | None  # of two things
    sameness: int  # 1 if it asks whether two things agree, -1 whether they differ, else 0
    second_first: bool  # the second thing is the subject of its comparison
    negated: bool
    asks_absence: bool  # as in `free of` or `without`
    wants_number: bool
    wanted_kind: str  # what `who` or `where` asks for, in words; else empty

    @cached_property
    def key(self) -> str:
        """Its words, with a space at each end, in which to look for a phrase."""
        return f" {phrase_key(self.text)} "

    @cached_property
    def spoken(self) -> frozenset[str]:
        """All of its words. One that has none is its own key, and so its own word."""
        return frozenset([*words(self.text), *self.key.split()])

    @cached_property
    def proper_words(self) -> list[str]:
        return [word for word in words(" ".join(_CAPITALISED.findall(self.text))) if word in self.words]

    @cached_property
    def topic(self) -> str:
        return " ".join(self.words) or self.wanted_kind


def options_of(query: Query) -> tuple[str, ...]:
    """Its choices, or yes and no where its grammar allows nothing else."""
    return query.choices or (("yes", "no") if form_of(query.text) == Form.VERDICT else ())


def parse_question(text: str) -> ParsedQuestion:
    sentence, _ = asking_sentence(text)
    sentence = _HOW_MUCH_IS_IT.sub("How much is its price?", sentence)
    clause = main_clause(sentence.lower())
    claims, rest = claims_in(with_articles_counted(with_ranges_spelt(sentence)))
    core = sentence if claims else _RIVALS.sub("?", sentence)
    core = _COMMAND_TO_NAME.sub("What is ", core)
    said = words(rest if claims else core)
    content = [word for word in said if word not in FILLER and word not in _ONLY_COMPARING]
    return ParsedQuestion(
        text=sentence,
        core=core,
        form=form_of(text),
        words=tuple(content or [word for word in said[1:] if word in VAGUE_WORDS]),
        claims=tuple(claims),
        comparison=size_comparison(clause),
        sameness=bool(_SAME.search(clause)) - bool(_DIFFERENT.search(clause)),
        second_first=bool(_SECOND_FIRST.match(clause)),
        negated=bool(_NEGATION.search(clause)),
        asks_absence=bool(_ABSENCE.search(clause)),
        wants_number=bool(_NUMBER_WANTED.search(clause)),
        wanted_kind=next((kind for word, kind in KINDS.items() if re.search(word, clause)), ""),
    )
