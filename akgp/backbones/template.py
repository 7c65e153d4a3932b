"""A prompt that holds what was retrieved."""

from collections.abc import Sequence
from dataclasses import replace
from string import Formatter

from akgp.datasets.example import Query
from akgp.datasets.prediction import Evidence, Prediction
from akgp.knowledge.fact import Fact

LONGEST_FACTS = 2000  # characters in all; about 500 tokens, which any model's context has room for
LONGEST_NAME = 200


def fitting(evidence: Sequence[Evidence]) -> tuple[Evidence, ...]:
    """The evidence that a prompt has room for, best first. A fact is shown whole or not at all."""
    kept, room = [], LONGEST_FACTS
    for path in evidence:
        if (length := sum(len(str(fact)) for fact in path.facts)) <= room:
            kept.append(path)
            room -= length
    return tuple(kept)


def filled(template: str, prompt: Query, retrieved: Prediction) -> Query:
    """`prompt` inside the template. A line whose placeholders are all empty is left out."""
    names: dict[int, str] = {}
    for entity in retrieved.recognised:
        names.setdefault(entity.picture, entity.name[:LONGEST_NAME])
    shown = " and ".join(name for _, name in sorted(names.items()))
    subject = shown if "{entity}" in template else None
    facts = dict.fromkeys(fact for path in retrieved.evidence for fact in path.facts)
    values = {
        "entity": one_line(shown),
        "facts": "\n".join(one_line(_worded(fact, subject)) for fact in facts),
        "question": prompt.text,
    }
    if not values["entity"] and not values["facts"]:
        return prompt
    lines = [line.format_map(values) for line in template.splitlines() if _has_content(line, values)]
    return replace(prompt, text="\n".join(lines))


def _worded(fact: Fact, subject: str | None) -> str:
    """The head is left out where the prompt has named it as its one subject."""
    statement = f"{fact.relation}: {fact.tail}"
    return statement if fact.head == subject else f"{fact.head}, {statement}"


def _has_content(line: str, values: dict[str, str]) -> bool:
    used = [values[name] for _, name, _, _ in Formatter().parse(line) if name]
    return not used or any(used)


def one_line(text: str) -> str:
    """So that a cell with line breaks cannot pass for further facts, or for the question."""
    return " ".join(text.split())
