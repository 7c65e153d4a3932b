"""Builds a run's memory from its training examples."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import torch

from akgp.datasets.example import Example, Task
from akgp.evaluation.scorers import Scorer
from akgp.grouping import chunked
from akgp.phrases import phrase_key
from akgp.retrieval.memory import Memory, Vocabulary, common_words
from akgp.retrieval.perception import Perception

MAX_EXAMPLES = 20_000  # more are sampled, which bounds a run's size and the cost of a query
QUERIES_AT_ONCE = 512


def credits_of(example: Example, scorer: Scorer) -> dict[str, float]:
    """What each reference would earn as an answer, by its phrase key."""
    earned = sorted((scorer.credit(answer, example.answers), answer) for answer in set(example.answers))
    earned += [(scorer.credit(verdict, example.answers), verdict) for verdict in ("yes", "no")]
    return {phrase_key(answer): credit for credit, answer in earned if credit > 0}


def spread_over(examples: Sequence[Example], count: int) -> list[Example]:
    """All of them, or a fixed random `count`."""
    return random.Random(0).sample(examples, count) if len(examples) > count else list(examples)


def with_every_answer(examples: Sequence[Example], count: int) -> list[Example]:
    """About `count` examples, and more only where an answer would otherwise be lost."""
    sample = spread_over(examples, count)
    kept = {phrase_key(answer) for example in sample for answer in example.answers}
    for example in examples:
        if not kept.issuperset(keys := set(map(phrase_key, example.answers))):
            sample.append(example)
            kept |= keys
    return sample


def remember(
    examples: Sequence[Example], perception: Perception, scorer: Scorer, unpictured: Sequence[Example] = ()
) -> Memory:
    """`unpictured` examples fill what room is left. Each has a vector of zeros for its picture."""
    sample = with_every_answer(examples, MAX_EXAMPLES)
    if len(sample) < len(examples) and perception.task != Task.LABEL:
        print(
            f"The memory keeps {len(sample):,} of {len(examples):,} training rows, and every answer. "
            "The network trains on all of them."
        )
    queries = [example.query for example in sample]
    chunks = chunked(queries, QUERIES_AT_ONCE)
    pictures = torch.cat(
        [perception.picture_views([q.pictures[0] for q in chunk])[:, 0].clone() for chunk in chunks]
    )
    texts = torch.cat([perception.sentences(chunk) for chunk in chunks])
    mean_picture = pictures.mean(0)
    if extra := spread_over(unpictured, max(MAX_EXAMPLES - len(sample), 0)):
        sample += extra
        pictures = torch.cat([pictures, pictures.new_zeros(len(extra), pictures.shape[1])])
        texts = torch.cat([texts, perception.vectors([example.text for example in extra])])

    kept = () if perception.task == Task.LABEL else sample
    answers = _spellings(kept)
    number = {key: index for index, key in enumerate(answers)}
    links = [
        (row, number[key], credit)
        for row, example in enumerate(kept)
        for key, credit in credits_of(example, scorer).items()
        if key in number
    ]
    sightings = [(e.pictures, end) for e in sample for fact in e.support for end in (fact.head, fact.tail)]
    sightings += [(example.pictures, answer) for example in kept for answer in example.answers]
    named = Counter(key for _, key in dict.fromkeys((shown, phrase_key(name)) for shown, name in sightings))
    vocabulary = Vocabulary(
        answers=tuple(answers.values()) if kept else perception.labels,
        common_words=common_words([example.text for example in sample]),
        pictured=tuple(key for key, count in named.most_common() if count > 1),
        pictures=tuple(example.pictures[0] for example in kept),
    )
    return Memory(
        vocabulary,
        mean_picture=mean_picture,
        mean_text=texts.mean(0),
        texts=texts[: len(kept)].half(),
        pictures=pictures[: len(kept)].half(),
        links=torch.tensor([link[:2] for link in links], device=texts.device).long().view(-1, 2).T,
        credits=torch.tensor([link[2] for link in links], device=texts.device),
    )


def forgotten(memory: Memory) -> Memory:
    """The same answers and means, with no example left to vote."""
    return replace(
        memory,
        vocabulary=memory.vocabulary.model_copy(update={"pictures": ()}),
        texts=memory.texts[:0],
        pictures=memory.pictures[:0],
        links=memory.links[:, :0],
        credits=memory.credits[:0],
    )


def _spellings(examples: Sequence[Example]) -> dict[str, str]:
    """Each answer's commonest spelling by its phrase key, the most frequent answer first."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        for answer in example.answers:
            spellings[phrase_key(answer)][answer] += 1
    ranked = sorted(spellings.items(), key=lambda item: -item[1].total())
    return {key: counts.most_common(1)[0][0] for key, counts in ranked}
