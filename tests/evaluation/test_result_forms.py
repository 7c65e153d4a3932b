"""The same answers, two of three right, in the many forms that people and tools give them."""

import json

import pytest

from akgp.columns import parse_columns
from akgp.datasets.dataset import UNSCORED, Dataset
from akgp.datasets.example import Part
from akgp.errors import InputError
from akgp.evaluation.score_file import score_file
from akgp.store.exchange import import_run
from akgp.store.ingest import sync
from tests.datasets.layouts import save
from tests.datasets.test_known_layouts import config
from tests.datasets.test_question_forms import FOODS, QUESTIONS, rows, write
from tests.store.filled import add_dataset, empty_workspace

IDS = ("q7", "q8", "q9")
SAID = ("eel", "crab", "crab")
PLACES = (0, 2, 2)
TWO_THIRDS = pytest.approx(200 / 3)


def accuracy(folder, answers, asked=lambda i: {"id": IDS[i]}, options=(), subset=False, suffix="jsonl"):
    """`answers` is a JSON document, or makes the row of each question."""
    questions = write(folder, "csv", rows(lambda i: {"split": "test", **asked(i)}))
    (folder / "out").mkdir(exist_ok=True)
    if callable(answers):
        file = write(folder / "out", suffix, [answers(i) for i in range(3)])
    else:
        file = save(folder / "out.json", json.dumps(answers))
    return score_file(file, config(questions), subset, parse_columns(options)).metrics["accuracy"]


def choosing(i):
    return {"id": IDS[i], "choices": list(FOODS)}


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx"])
@pytest.mark.parametrize(
    "row",
    [
        lambda i: {"question_id": IDS[i], "answer": SAID[i]},
        lambda i: {"identifier": IDS[i], "label": SAID[i], "alternatives": ["mud"]},
        lambda i: {"pairID": IDS[i], "caption": [SAID[i], "mud"]},
        lambda i: {"id": IDS[i], "label": FOODS[i], "predicted_label": SAID[i]},
        lambda i: {"id": IDS[i], "answer": FOODS[i], "response": SAID[i]},
        lambda i: {"id": IDS[i], "answer": FOODS[i], "parsed_pred": SAID[i], "judge": "Correct"},
        lambda i: {"id": IDS[i], "answer": FOODS[i], "Model output": SAID[i], "seconds": 0.4},
        lambda i: {"id": IDS[i], "answer": SAID[i], "label": FOODS[i]},
        lambda i: {"id": IDS[i], "answers": [{"answer": FOODS[i]}], "response": SAID[i]},
        lambda i: {"id": IDS[i], "answer": SAID[i], "ground_truth": FOODS[i]},
        lambda i: {"question_id": IDS[i], "pred_ans": SAID[i], "gt_ans": [FOODS[i]] * 3},
        lambda i: {"question_id": IDS[i], "prompt": QUESTIONS[i], "text": SAID[i], "answer_id": "x"},
        lambda i: {"index": IDS[i], "question": QUESTIONS[i], "answer": FOODS[i], "prediction": SAID[i]},
        lambda i: {"doc_id": i, "target": FOODS[i], "filtered_resps": [SAID[i]], "resps": [[SAID[i]]]},
        lambda i: {"doc_id": 9 - i, "doc": {"question_id": IDS[i]}, "filtered_resps": SAID[i]},
        lambda i: {
            "id": IDS[i],
            "predictions": [{"label": "mud", "score": 0.1}, {"label": SAID[i], "score": 0.9}],
        },
        lambda i: {"id": IDS[i], "answer": [("mud", 0.1), (SAID[i], 0.9)]},
    ],
)
def test_rows_of_any_form(tmp_path, suffix, row):
    assert accuracy(tmp_path, row, suffix=suffix) == TWO_THIRDS


@pytest.mark.parametrize(
    "document",
    [
        {name: [{"answer": said, "score": 1}] for name, said in zip(IDS, SAID, strict=True)},
        {name: {"answer": said} for name, said in zip(IDS, SAID, strict=True)},
        {"predictions": dict(zip(IDS, SAID, strict=True))},
        {"model": "ours", "results": dict(zip(IDS, SAID, strict=True))},
        {"id": IDS, "prediction": SAID},
        {
            "args": {"n": 1},
            "logs": [{"doc_id": i, "target": FOODS[i], "filtered_resps": [SAID[i]]} for i in range(3)],
        },
    ],
)
def test_documents_of_any_shape(tmp_path, document):
    assert accuracy(tmp_path, document) == TWO_THIRDS


@pytest.mark.parametrize("said", [SAID, "ACC", PLACES, [place + 1 for place in PLACES]])
def test_options_chosen_in_any_way(tmp_path, said):
    assert accuracy(tmp_path, dict(zip(IDS, said, strict=True)), choosing) == TWO_THIRDS


def test_replies_that_are_all_empty_do_not_leave_the_references_to_be_scored(tmp_path):
    with pytest.raises(InputError, match=r"Every answer in .* is empty"):
        accuracy(tmp_path, lambda i: {"id": IDS[i], "answer": FOODS[i], "response": None})


def test_the_questions_may_keep_their_ids_under_another_name(tmp_path):
    def row(i):
        return {"question_id": 70 + i, "answer": SAID[i]}

    assert accuracy(tmp_path, row, lambda i: {"qid": 70 + i}) == TWO_THIRDS


@pytest.mark.parametrize(
    ("row", "asked", "option"),
    [
        (lambda i: {"id": IDS[i], "answer": FOODS[i], "ours": SAID[i]}, choosing, "prediction=ours"),
        (lambda i: {"id": IDS[i], "answer": SAID[i], "response": "Hm."}, choosing, "prediction=answer"),
        (lambda i: {"id": IDS[i], "answer": "mud", "output": SAID[i]}, choosing, "prediction=output"),
        (lambda i: {"id": IDS[i], "answer": (1, 2, 2)[i]}, choosing, "prediction_from_0=answer"),
        (lambda i: {"question_id": 3 - i, "answer": SAID[i]}, lambda i: {"qid": 3 - i}, "match=question_id"),
    ],
)
def test_two_readings_are_refused_until_an_option_settles_them(tmp_path, row, asked, option):
    with pytest.raises(InputError, match=f"--column {option.partition('=')[0]}="):
        accuracy(tmp_path, row, asked)
    wanted = pytest.approx(100 / 3) if "from_0" in option else TWO_THIRDS
    assert accuracy(tmp_path, row, asked, [option]) == wanted


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (lambda i: {"id": i + 1, "answer": SAID[i]}, "counts the rows"),
        (lambda i: {"id": (5, 3, 2)[i], "target": FOODS[i], "pred": SAID[i]}, "number their questions"),
    ],
)
def test_ids_that_mean_other_questions_are_refused_even_as_a_subset(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        accuracy(tmp_path, row, lambda i: {"id": (2, 3, 5)[i]}, subset=True)


def test_a_table_with_no_split_is_scored_whole_unless_only_its_test_rows_are_answered(tmp_path):
    questions = config(write(tmp_path, "csv", rows(lambda i: {"id": IDS[i]}, without=["split"])))
    scored = score_file(save(tmp_path / "all.json", json.dumps(dict(zip(IDS, SAID, strict=True)))), questions)
    assert (scored.n, scored.total, scored.metrics["accuracy"]) == (3, 3, TWO_THIRDS)
    tested = {entry.example.id: "eel" for entry in questions.read(training=False).entries}
    scored = score_file(save(tmp_path / "some.json", json.dumps(tested)), questions)
    assert scored.n == scored.total == len(tested) < 3


def test_an_import_passes_over_the_questions_that_the_score_leaves_out(tmp_path):
    workspace = empty_workspace(tmp_path)
    dataset = Dataset(workspace.dataset(add_dataset(workspace)))
    save(dataset.folder / UNSCORED, json.dumps(["too-hard"]))
    answers = {example.id: example.answers[0] for example in dataset.examples(Part.TEST)}
    file = save(tmp_path / "out.json", json.dumps({**answers, "too-hard": "mud"}))
    assert import_run(workspace, sync(workspace), "theirs", file, dataset).n == len(answers)
