"""Which prompts a local backbone reads together."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from akgp.datasets.example import Query
from akgp.grouping import chunked


def in_batches(prompts: Iterable[Query], size: int) -> Iterator[list[Query]]:
    """Batches of like length, which need little padding. Prompts about the same pictures stay together."""
    by_length = sorted(set(prompts), key=lambda prompt: (len(prompt.text), prompt.text, prompt.choices))
    longest = {prompt.pictures: len(prompt.text) for prompt in by_length}
    by_length.sort(key=lambda prompt: (len(prompt.pictures), longest[prompt.pictures], prompt.pictures))
    for _, group in groupby(by_length, key=lambda prompt: len(prompt.pictures)):
        yield from chunked(list(group), size)
