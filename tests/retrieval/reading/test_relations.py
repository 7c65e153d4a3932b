"""With the real sentence encoder, since the starting weights are fitted to its cosines."""

from pathlib import Path

import numpy as np
import yaml

from akgp.encoders.config import FeatureConfig
from akgp.encoders.texts import text_encoder
from akgp.retrieval.reading.naming import loosely_named, spelt_values
from akgp.retrieval.reading.question import parse_question
from akgp.retrieval.reading.relation_scores import (
    NO_RELATION,
    RELATION_WEIGHTS,
    EncodedQuestion,
    EncodedRoute,
    question_texts,
    relation_signals,
    texts_of,
)
from akgp.retrieval.reading.relations import Relation

CATALOGUES = yaml.safe_load((Path(__file__).parents[1] / "wordings.yaml").read_bytes())


def vectors_of(questions, relations):
    texts = {t for q in questions for t in question_texts(q)} | {t for r in relations for t in texts_of([r])}
    return dict(
        zip(texts, text_encoder(FeatureConfig()).sentences(list(texts)).astype(np.float32), strict=True)
    )


def test_most_wordings_find_their_relation_and_most_other_questions_find_none():
    answerable, unanswerable = [], []
    for catalogue in CATALOGUES.values():
        relations = [
            Relation(name, tuple(own["values"])) for name, own in catalogue.items() if name != "none"
        ]
        meant = {
            parse_question(q): name for name, own in catalogue.items() for q in own["questions"].split(" | ")
        }
        vectors = vectors_of(meant, relations)
        for question, name in meant.items():
            asked, routes = (
                EncodedQuestion(question, vectors),
                [EncodedRoute([r], vectors) for r in relations],
            )
            signals = [relation_signals(asked, r, spelt_values(question, r.last)) for r in routes]
            best = np.argmax([*np.array(signals) @ RELATION_WEIGHTS, NO_RELATION])
            found = [*(relation.name for relation in relations), "none"][best]
            (unanswerable if name == "none" else answerable).append(found == name)
    assert np.mean(answerable) > 0.85 and np.mean(unanswerable) > 0.75


def test_a_value_is_named_by_a_part_or_its_adjective_and_not_by_a_neighbour():
    place = Relation("place", ("Tate Modern", "Peru", "Austria", "South Korea"))
    texts = ["Is it at the Tate?", "Is it Peruvian?", "Is it from Australia?", "Is it from North Korea?"]
    questions = [parse_question(text) for text in texts]
    vectors = vectors_of(questions, [place])
    named = [loosely_named(EncodedQuestion(q, vectors), EncodedRoute([place], vectors)) for q in questions]
    assert named == [["Tate Modern"], ["Peru"], [], []]
