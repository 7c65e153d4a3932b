"""What a backbone is asked."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from akgp.datasets.example import Query, Task

LONGEST_TEXT = 2000  # characters, which is as many as a dataset allows
LISTED_LABELS = 20  # a local backbone scores more than this without naming them in the prompt
_ABOUT_CHOICES = re.compile(
    r"\b(?:which (?:one )?of|following|options?|choices?|closest|nearest|not|except)\b", re.I
)
_ABOUT_OTHERS = re.compile(r"(?:none|neither|both|all|other)\b", re.I)
_VERDICTS = {"true": "yes", "false": "no", "entailment": "yes", "contradiction": "no", "neutral": "maybe"}


def spoken(labels: Sequence[str]) -> dict[str, str]:
    """Each label as a chat model would say it: verdicts on a statement become yes, no and maybe."""
    verdicts = {label: _VERDICTS.get(label.lower(), "") for label in labels}
    usable = len(set(verdicts.values()) - {""}) == len(labels)
    return verdicts if usable else {label: label for label in labels}


def options(query: Query, task: Task, labels: Sequence[str]) -> dict[str, str]:
    """The answers to choose among, each with the words that stand for it. Empty for an open question."""
    if query.choices:
        return {choice: choice for choice in query.choices}
    return spoken(labels) if task == Task.LABEL else {}


def one_of(words: Iterable[str]) -> str:
    listed = [" ".join(word.split()) for word in words]
    if any("," in word for word in listed):
        return "\n- ".join(["Answer with one of:", *listed])
    return f"Answer with one of: {', '.join(listed)}."


def refers_to_choices(query: Query) -> bool:
    """Whether it cannot be answered without seeing them, as `Which of these is a nut?` cannot."""
    return bool(_ABOUT_CHOICES.search(query.text)) or any(map(_ABOUT_OTHERS.match, query.choices))


def shortened(text: str) -> str:
    """Too long a text loses its middle, since the question itself may stand at either end."""
    end = LONGEST_TEXT // 2
    return text if len(text) <= LONGEST_TEXT else f"{text[:end]} … {text[-end:]}"


def instructed(query: Query, task: Task, labels: Sequence[str], lists_choices: bool = True) -> Query:
    """The query with the line that says what kind of reply is wanted."""
    wording = options(query, task, labels)
    if lists_choices if query.choices else 0 < len(wording) <= LISTED_LABELS:
        question = "" if list(wording.values()) == list(wording) else "Is this true? "
        instruction = question + one_of(wording.values())
    elif task == Task.CAPTION:
        instruction = "Describe the picture in one short sentence."
    else:
        instruction = "Give a very brief answer."
    return replace(query, text=f"{shortened(query.text)}\n{instruction}".lstrip())
