"""Prediction files in the benchmarks' official formats, checked against the test examples."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from akgp.atomic import atomic_file
from akgp.datasets.example import Example
from akgp.errors import InputError
from akgp.evaluation.scorers import Ranking, label_key
from akgp.tables import DELIMITED, column_name, format_of, read_records, read_table, write_csv

ID = ("question_id", "identifier", "pairid", "id")
PREDICTION = ("prediction", "pred", "predicted", "predicted_answer", "predicted_label", "model_answer")
ANSWER = ("answer", *PREDICTION, "label", "caption", "answers")


def read_results(
    path: Path, examples: Sequence[Example], labels: Sequence[str] = (), subset: bool = False
) -> dict[str, Ranking]:
    """Each example's answers by its id, in the examples' order. `labels` is the task's closed set.

    The file must answer each example once and name no other. With `subset`, what the two share is enough.
    """
    rows = list(_rows(path))
    answers, known = dict(rows), {example.id for example in examples}
    repeated = [name for name, count in Counter(name for name, _ in rows).items() if count > 1]
    missing = [example.id for example in examples if example.id not in answers]
    unknown = [name for name in answers if name not in known]
    shared = {example.id: answers[example.id] for example in examples if example.id in answers}
    if repeated or not shared or (not subset and (missing or unknown)):
        faults = {"missing": missing, "repeated": repeated, "unknown": unknown}
        counts = ", ".join(
            f"{len(ids)} {fault}{f' (such as {ids[0]!r})' if ids else ''}" for fault, ids in faults.items()
        )
        remedy = "Check the benchmark and the split."
        if shared:
            remedy = (
                "Keep one answer for each."
                if repeated
                else f"Pass --subset to use the {len(shared)} that match."
            )
        raise InputError(
            f"{path} does not answer each of the {len(examples)} questions once: {counts}. {remedy}"
        )
    if labels:
        _check_labels(path, [ranking[0] for ranking in shared.values()], labels)
    return shared


def write_results(path: Path, benchmark: str, answers: Mapping[str, Ranking]) -> None:
    """Write NLVR2's CSV lines, or for any other benchmark VQA's JSON list, with any runners-up."""
    wanted = result_suffix(benchmark)
    if path.suffix != wanted:
        raise InputError(
            f"Predictions for {benchmark} go in a {wanted} file. Name it {path.with_suffix(wanted)}."
        )
    with atomic_file(path) as aside, aside.open("w", encoding="utf-8", newline="") as file:
        if benchmark == "nlvr2":
            write_csv(
                file, (), ((name, label_key(ranking[0]).capitalize()) for name, ranking in answers.items())
            )
            return
        rows = [
            {
                "question_id": int(name) if benchmark == "okvqa" else name,
                "answer": best,
                **({"alternatives": others} if others and benchmark != "okvqa" else {}),
            }
            for name, (best, *others) in answers.items()
        ]
        json.dump(rows, file, ensure_ascii=False)


def result_suffix(benchmark: str) -> str:
    return ".csv" if benchmark == "nlvr2" else ".json"


def _rows(path: Path) -> Iterator[tuple[str, Ranking]]:
    top = [cells for _, cells in islice(read_records(path), 5)] if format_of(path) in DELIMITED else []
    # NLVR2's format is two columns with no header. One further down means that a title stands above it.
    first = top[0] if top else []
    names = map(column_name, [*first, *(cells[0] for cells in top)])
    headless = len(first) > 1 and not any(first[2:]) and {*ID, *ANSWER}.isdisjoint(names)
    table = read_table(path, ("id", "answer") if headless else None)
    # Beside a column of predictions, `answer` holds the references.
    name, answer = table.require(*ID), table.find(*PREDICTION) or table.require(*ANSWER)
    for row in table.rows:
        if answer not in row.cells:
            raise InputError(f"{path}, row {row.number} has no {answer}. Give it one, even if empty.")
        yield row.get(name), (*(row.get_list(answer) or [""]), *filter(None, row.get_list("alternatives")))


def _check_labels(path: Path, answers: Sequence[str], labels: Sequence[str]) -> None:
    """A few stray answers are simply wrong. A file that is mostly strays names its classes another way."""
    keys = set(map(label_key, labels))
    strays = [answer for answer in answers if label_key(answer) not in keys]
    if len(strays) > len(answers) / 2:
        raise InputError(
            f"{path}: {len(strays)} of {len(answers)} answers, such as {strays[0][:60]!r}, are not labels. "
            f"Use: {', '.join(labels)[:200]}."
        )
