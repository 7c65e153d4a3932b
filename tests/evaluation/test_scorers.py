import json
from dataclasses import replace

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from akgp.datasets.benchmarks import BENCHMARKS
from akgp.datasets.dataset import write_dataset
from akgp.datasets.example import Example, Part, Task
from akgp.evaluation.scorers import scorer_for, scorer_of
from akgp.evaluation.vqa import lmms_eval_credit, official_credit

SCORERS = [scorer_for(name, Task.ANSWER) for name in ("okvqa", "nlvr2")] + [
    scorer_for("custom", t) for t in Task
]
PHRASES = st.lists(
    st.sampled_from(["a", "Dogs", "dog", "two", "2", "red,", "ran.", "sat"]), min_size=1, max_size=8
).map(" ".join)


def example(*answers, group="", category=""):
    return Example("1", Part.TEST, ("p",), "?", answers, group, category)


def ten(answer, count):
    return [answer] * count + [f"filler{i}" for i in range(10 - count)]


@pytest.mark.parametrize(
    ("answer", "references", "official", "lmms_eval"),
    [
        ("Black.", ten("black", 10), 0, 100),
        ("2", ten("two", 6), 100, 100),
        ("the cat", ten("the cat", 4), 100, 100),
        ("red,white", ten("red white", 4), 100, 0),
        ("dogs", ten("dog", 10), 0, 0),
        ("dog", ten("dog", 2), 60, 60),
        *(("dog", ten("dog", n), score, score) for n, score in enumerate([0, 30, 60, 90, 100, 100])),
        ("Black.", ten("black", 9), 100, 100),
        (" black\n", ten("black", 10), 100, 100),
        ("dont", ten("don't", 4), 100, 100),
        ("im", ten("i'm", 4), 0, 0),  # the script lists it with a capital, and so never matches it
        ("none", ten("zero", 4), 100, 100),
        ("1,000", ten("1000", 4), 100, 100),
        ("1.5", ten("15", 4), 0, 0),
        ("t-shirt", ten("t shirt", 4), 100, 100),
        ("t-shirt - red", ten("tshirt red", 4), 100, 100),
        ("10:30", ten("10 30", 4), 0, 0),
        ("mcdonald's", ten("mcdonald 's", 4), 0, 100),
    ],
)
def test_vqa_cases(answer, references, official, lmms_eval):
    metrics = scorer_for("okvqa", Task.ANSWER).score([example(*references)], [[answer]]).metrics
    assert metrics == pytest.approx({"accuracy": official, "accuracy_lmms_eval": lmms_eval})


@given(st.lists(st.sampled_from("xyz"), min_size=1, max_size=12))
def test_vqa_credit_is_the_mean_over_leaving_one_out(references):
    each = [min(1, (references[:i] + references[i + 1 :]).count("x") / 3) for i in range(len(references))]
    assert (
        official_credit("x", references) == lmms_eval_credit("x", references) == pytest.approx(np.mean(each))
    )


def test_okvqa_form_has_the_stems_of_the_training_references():
    scorer = scorer_for("okvqa", Task.ANSWER, ["row", "knit", "otter", "bake", "yankees", "dog"])
    forms = {
        "Rowing.": "row",
        "knitting": "knit",
        " Sea  Otters": "sea otter",
        "baked": "bake",
        "Yankees": "yankees",
        "3 dogs": "3 dogs",
        "racing cars": "race car",
    }
    assert {answer: scorer.form(answer) for answer in forms} == forms


def test_the_form_learns_from_training_rows_without_a_picture_and_from_no_test_row(tmp_path):
    options = {
        "benchmark": "okvqa",
        "split": "val",
        "task": Task.ANSWER,
        "unpictured": [Example("u", Part.TRAIN, ("u",), "How?", ("bake",), "")],
    }
    scorer = scorer_of(write_dataset(tmp_path / "data", [example("boil")], str.encode, **options))
    assert (scorer.form("baked"), scorer.form("boiled")) == ("bake", "boiled")


def test_the_form_learnt_from_training_references_lifts_pica(real_data):
    examples = [entry.example for entry in BENCHMARKS["okvqa"].read(real_data / "okvqa", "val").entries]
    training = [answer for e in examples if e.part == Part.TRAIN for answer in e.answers]
    rows = json.loads((real_data / "predictions/okvqa_pica_full.json").read_text())
    replies = {str(row["question_id"]): row["answer"] for row in rows}
    scorer, test = scorer_for("okvqa", Task.ANSWER, training), [e for e in examples if e.part == Part.TEST]
    score = scorer.score(test, [[scorer.scored_form(e, replies[str(e.id)])] for e in test]).headline
    assert score >= 51.5


def test_a_letter_is_scored_as_its_option_and_a_sentence_only_in_a_stored_run():
    scorer, asked = scorer_for("custom", Task.ANSWER), replace(example("Italy"), choices=("Peru", "Italy"))
    replies = ["B", "(B) Italy", "italy", "A", "It comes from Italy."]
    assert list(scorer.score([asked] * 5, [[reply] for reply in replies]).credits) == [1, 1, 1, 0, 0]
    assert scorer.scored_form(asked, replies[-1]) == "Italy"


def test_a_reference_that_is_a_sentence_matches_its_own_words():
    scorer, asked = scorer_for("custom", Task.ANSWER), example("It is used for cutting bread.")
    assert scorer.score([asked], [[scorer.scored_form(asked, asked.answers[0])]]).headline == 100


@pytest.mark.parametrize(
    ("reply", "reference", "score"),
    [
        ("The end is near.", "end is near", 100),
        ("Yes, Minister", "yes minister", 100),
        ("The end is near.", "The start is near.", 0),
    ],
)
def test_shortening_spoils_no_right_reply_and_joins_no_two_sentences(reply, reference, score):
    scorer, asked = scorer_for("custom", Task.ANSWER), example(reference)
    assert scorer.score([asked], [[scorer.scored_form(asked, reply)]]).headline == score


def test_okvqa_keeps_a_sentence_whole_by_its_training_references_alone():
    asked = example("it is cold")
    assert scorer_for("okvqa", Task.ANSWER, ["it is cold"]).scored_form(asked, "It is cold.") == "it is cold"
    assert scorer_for("okvqa", Task.ANSWER).scored_form(asked, "It is cold.") == "cold"


def test_yes_is_true_and_takes_the_benchmarks_spelling():
    scorer = scorer_for("nlvr2", Task.LABEL, labels=("False", "True"))
    replies = ("Yes, both do.", "no", "The statement is true.", "It is not true.")
    assert [scorer.scored_form(example("True"), r) for r in replies] == ["True", "False", "True", replies[-1]]
    assert scorer.credit("yes", ["True"]) == 1


@pytest.mark.parametrize(("votes", "credit"), [(0, 0), (1, 1 / 3), (2, 2 / 3), (3, 1), (7, 1)])
def test_the_soft_score_gives_a_third_for_each_vote(votes, credit):
    scorer = scorer_for("custom", Task.ANSWER, soft=True)
    assert (scorer.credit("Cabs", ten("cab", votes)), scorer.credit("cab", ["cab"])) == (credit, 1)


def test_fvqa_top_1_and_top_3():
    examples = [
        example("A Cat.", category="a"),
        example("wine glass", category="b"),
        example("dog", category="b"),
    ]
    answers = [["cats"], ["cup", "mug", "Wine glasses"], ["a", "b", "c", "dog"]]
    assert scorer_for("fvqa", Task.ANSWER).score(examples, answers).metrics == pytest.approx(
        {"accuracy": 100 / 3, "top3": 200 / 3, "accuracy/a": 100, "accuracy/b": 0}
    )


def test_snli_ve_by_class():
    examples = [example(label) for label in ("neutral", "neutral", "entailment", "contradiction")]
    answers = [["Neutral."], ["entailment"], ["entailment"], ["maybe"]]
    assert scorer_for("snli-ve", Task.LABEL).score(examples, answers).metrics == {
        "accuracy": 50,
        "accuracy/contradiction": 0,
        "accuracy/entailment": 100,
        "accuracy/neutral": 50,
    }


def test_nlvr2_consistency_needs_every_pair_of_a_sentence():
    examples = [example("True", group="a"), example("False", group="a"), *[example("True", group="b")] * 2]
    metrics = scorer_for("nlvr2", Task.LABEL).score(examples, [["true"]] * 4).metrics
    assert (metrics["accuracy"], metrics["consistency"]) == (75, 50)


@given(st.lists(st.tuples(PHRASES, PHRASES, PHRASES), min_size=1, max_size=6))
def test_bleu_is_sacrebleus_corpus_bleu(rows):
    scores = scorer_for("custom", Task.CAPTION).score(
        [example(*row[1:]) for row in rows], [row[:1] for row in rows]
    )
    answers, *references = zip(*rows, strict=True)
    expected = sacrebleu.corpus_bleu(answers, references, lowercase=True, use_effective_order=True)
    assert scores.headline == pytest.approx(expected.score)


def test_short_captions_that_are_all_right_score_100():
    captions = ["a red apple", "pears"]
    scores = scorer_for("custom", Task.CAPTION).score(list(map(example, captions)), [[c] for c in captions])
    assert scores.headline == pytest.approx(100)


@pytest.mark.parametrize("scorer", SCORERS, ids=lambda scorer: scorer.name)
@given(
    rows=st.lists(
        st.tuples(PHRASES | st.text(), st.lists(PHRASES, min_size=1, max_size=4)), min_size=1, max_size=4
    )
)
def test_every_scorer_agrees_with_itself(scorer, rows):
    examples, answers = [example(*references) for _, references in rows], [[scorer.form(a)] for a, _ in rows]
    scores = scorer.score(examples, answers)
    assert all(0 <= credit <= 1 for credit in scores.credits)
    assert list(scores.credits) == [
        scorer.credit(a[0], e.answers[::-1]) for a, e in zip(answers, examples, strict=True)
    ]
    assert scores.headline == next(iter(scores.metrics.values()))
    assert scores.headline == pytest.approx(scorer.score(examples[::-1], answers[::-1]).headline)
    assert scorer.headline(np.stack([scores.statistics.sum(0)] * 2)) == pytest.approx([scores.headline] * 2)
