import numpy as np
import pytest
import torch
from torch.nn.functional import normalize

from akgp.retrieval.memory import Memory, Vocabulary
from akgp.retrieval.recall import NEAREST, VOTE_TEMPERATURE


def memory_of(names, texts, pictures, answers):
    """One answer for each example."""
    spelled = tuple(f"answer{number}" for number in range(max(answers) + 1))
    return Memory(
        Vocabulary(answers=spelled, common_words=(), pictured=(), pictures=tuple(names)),
        mean_picture=torch.zeros(pictures.shape[1]),
        mean_text=torch.zeros(texts.shape[1]),
        texts=texts,
        pictures=pictures,
        links=torch.tensor([list(range(len(answers))), answers]),
        credits=torch.ones(len(answers)),
    )


def recalled(memory, name, picture, text):
    """For each answer: its examples, closest text, closest picture and vote."""
    found = memory.recaller.recall([name], picture[None], text[None])
    counts = found.examples(found.answers.rows, found.answers.ids)
    columns = np.column_stack([counts, found.closest_text, found.closest_picture, found.vote])
    return dict(zip(found.answers.ids.tolist(), columns.tolist(), strict=True))


def random_vectors(count, seed):
    return normalize(torch.randn(count, 32, generator=torch.Generator().manual_seed(seed)))


def test_a_query_recalls_nothing_from_examples_on_its_own_picture():
    texts = torch.eye(3)
    memory = memory_of("aab", texts, texts[[0, 0, 2]], [0, 0, 1])
    assert recalled(memory, "a", texts[0], texts[0]) == {0: [0, 0, 0, 0], 1: [1, 0, 0, 1]}
    new = recalled(memory, "unseen", texts[0], texts[0])
    assert (new[0][:3], new[1][:3]) == ([2, 1, 1], [1, 0, 0]) and new[0][3] > 0.99


def test_a_memory_of_only_the_querys_own_picture_casts_no_vote():
    vectors = torch.eye(2)
    assert recalled(memory_of("a", vectors[:1], vectors[:1], [0]), "a", *vectors) == {0: [0, 0, 0, 0]}


def test_the_nearest_examples_vote_as_all_of_them_would():
    count = 8 * NEAREST
    texts, pictures = random_vectors(count, 0), random_vectors(count, 1)
    memory = memory_of(map(str, range(count)), texts, pictures, [row % 200 for row in range(count)])
    text, picture = normalize(texts[:2].sum(0), dim=0), normalize(pictures[:3].sum(0), dim=0)
    weights = ((texts @ text + pictures @ picture) / 2 / VOTE_TEMPERATURE).softmax(0)
    votes = torch.zeros(200).index_add(0, memory.links[1], weights)
    found = recalled(memory, "new", picture, text)
    for answer in votes.topk(2).indices.tolist():
        assert found[answer][0] == 6 and found[answer][3] == pytest.approx(float(votes[answer]), rel=0.05)


def test_examples_without_a_picture_have_the_mean_vote_of_those_with_one():
    pictures = torch.cat([random_vectors(50, 0), torch.zeros(50, 32)])
    text = random_vectors(1, 1)
    memory = memory_of(map(str, range(100)), text.expand(100, -1), pictures, [0] * 50 + [1] * 50)
    found = recalled(memory, "new", pictures[0], text[0])
    assert found[0][2:] == pytest.approx([1, 0.5], abs=1e-3)
    assert found[1][2:] == pytest.approx([0, 0.5], abs=1e-3)


def test_where_no_example_has_a_picture_the_texts_decide():
    texts = torch.eye(2)
    found = recalled(memory_of("ab", texts, torch.zeros(2, 2), [0, 1]), "new", texts[0], texts[1])
    assert found[1][3] > 0.99 and found[1][2] == 0
