from hypothesis import given
from hypothesis import strategies as st

from akgp.knowledge.readers.passages import MAX_LENGTH, passage_statements
from tests.knowledge.sources import build, write

NOTES = """The\u00a0Eiffel Tower is an iron tower
that stands in Paris.
It was built in 1889.

Zebras live in Africa.
- Snow leopard: a cat of high mountains
- The Blue Nile rises in Ethiopia

# Tea
Green tea is not fermented.
"""


def test_each_passage_hangs_from_its_subject(tmp_path):
    snapshot = build(tmp_path, write(tmp_path / "notes.txt", NOTES))
    assert {snapshot.origins(i)[0].row: snapshot.fact(i)[::2] for i in range(snapshot.manifest.passages)} == {
        1: ("The Eiffel Tower", "The Eiffel Tower is an iron tower that stands in Paris."),
        3: ("The Eiffel Tower", "It was built in 1889."),
        5: ("Zebras", "Zebras live in Africa."),
        6: ("Snow leopard", "a cat of high mountains"),
        7: ("The Blue Nile", "The Blue Nile rises in Ethiopia"),
        10: ("Tea", "Green tea is not fermented."),
    }


@given(st.lists(st.integers(1, 300), min_size=1, max_size=8))
def test_a_long_text_is_cut_and_loses_no_word(sentence_lengths):
    text = " ".join("word " * length + "end." for length in sentence_lengths)
    passages = [tail for _, _, tail, _ in passage_statements("subject", text, 1)]
    assert " ".join(passages) == text
    assert max(map(len, passages)) <= MAX_LENGTH
