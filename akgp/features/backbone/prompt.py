"""What the backbone is asked, and the shape of its replies."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from akgp.datasets.example import Query, Task
from akgp.phrases import phrase_key

GUESSES = 5  # the greedy answer and its runners-up
BRANCHES = {Task.ANSWER: 6, Task.CAPTION: 1}  # first tokens to continue; some end in the same answer
LONGEST_REPLY = {Task.ANSWER: 16, Task.CAPTION: 48}  # tokens
LEAST_LOG_PROBABILITY = -8.0  # a runner-up that falls below this is abandoned
DECODING = (GUESSES, BRANCHES, LONGEST_REPLY, LEAST_LOG_PROBABILITY)


class Guess(NamedTuple):
    text: str  # in the backbone's own words
    log_probability: float  # of the whole reply; for a label, among the labels


def instructed(query: Query, task: Task, labels: Sequence[str]) -> Query:
    """The query with the line that says what kind of reply is wanted."""
    if task == Task.LABEL:
        instruction = f"Answer with one of: {', '.join(labels)}."
    elif task == Task.CAPTION:
        instruction = "Describe the picture in one short sentence."
    else:
        instruction = "Give a very brief answer."
    return Query(query.pictures, f"{query.text}\n{instruction}".lstrip())


def distinct(greedy: Guess, others: Iterable[Guess]) -> tuple[Guess, ...]:
    """The greedy answer, then the likeliest others that say something else."""
    kept = {phrase_key(greedy.text): greedy}
    for guess in sorted(others, key=lambda guess: -guess.log_probability):
        if (key := phrase_key(guess.text)) and guess.log_probability >= LEAST_LOG_PROBABILITY:
            kept.setdefault(key, guess)
    return tuple(kept.values())[:GUESSES]
