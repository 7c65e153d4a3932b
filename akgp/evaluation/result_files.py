"""Prediction files as benchmarks and other tools write them, checked against the test examples."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

from akgp.atomic import atomic_file
from akgp.columns import Columns
from akgp.datasets.example import Example
from akgp.errors import InputError
from akgp.evaluation import result_cells, result_columns
from akgp.evaluation.result_ids import IDS, OTHER_IDS, pair_rows, refuse_other_references
from akgp.evaluation.scorers import Ranking, label_key
from akgp.tables import (
    DELIMITED,
    Account,
    MappedTable,
    Table,
    format_of,
    map_columns,
    read_headerless,
    read_mapped,
    read_records,
    write_csv,
)
from akgp.tables.header import MAX_ABOVE
from akgp.tables.rows import loose_name

_NAMES = (
    *IDS,
    *OTHER_IDS,
    *result_columns.REPLIES,
    *result_columns.EITHER,
    "prediction",
    *result_columns.PREDICTION.other_names,
)


class ResultFile(NamedTuple):
    answers: dict[str, Ranking]  # by each example's id, in the examples' order
    account: Account


def read_results(
    path: Path,
    examples: Sequence[Example],
    labels: Sequence[str] = (),
    subset: bool = False,
    columns: Columns = (),
    unscored: Collection[str] = (),
) -> ResultFile:
    """The file must answer each example once and name no other. With `subset`, what the two share is enough.

    `labels` is the task's closed set. `unscored` are ids that the file may name, and that are passed over.
    """
    mapped = _open(path, examples, columns)
    rows = list(mapped.table.rows)
    if not rows:
        raise InputError(f"{path} has no rows under its header. Add some.")
    pairing = pair_rows(mapped, rows, examples)
    mapped = replace(mapped, columns={pairing.role.name: (pairing.column,), **_without_ids(mapped)})
    known = {example.id: example for example in examples}
    _check_ids(path, [name for name in pairing.ids if name not in unscored], known, subset)
    paired = {name: row for name, row in zip(pairing.ids, rows, strict=True) if name in known}
    pairs = [(paired[example.id], example) for example in examples if example.id in paired]
    mapped = result_columns.settled(mapped, pairs)
    refuse_other_references(mapped, pairs)
    rankings = result_cells.rankings(mapped, pairs)
    answers: dict[str, Ranking] = {e.id: found for (_, e), found in zip(pairs, rankings, strict=True)}
    empty = sum(not ranking[0] for ranking in rankings)
    if empty == len(rankings):
        raise InputError(
            f"Every answer in {path} is empty. If another column holds them, pass --column prediction=COLUMN."
        )
    if labels:
        _check_labels(path, [ranking[0] for ranking in rankings], labels)
    shown = [f"{name}: {known[name].text} -> {answers[name][0]}" for name in islice(answers, 3)]
    others = len(rows) - len(pairs)
    left_out = [f"{others:,} rows that answer no question which is scored"] if others else []
    summary = f"{len(answers):,} answers{f', of which {empty:,} are empty' if empty else ''}"
    return ResultFile(answers, mapped.account(summary, shown, left_out))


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


def _open(path: Path, examples: Sequence[Example], columns: Columns) -> MappedTable:
    if table := _headerless(path, {example.id for example in examples}, columns):
        return map_columns(table, result_columns.ROLES, columns)
    layouts = result_columns.LAYOUTS
    if all(example.choices for example in examples):
        layouts = (result_columns.AOKVQA_CHOICES, *layouts)
    return read_mapped(path, result_columns.ROLES, columns, layouts, _NAMES, result_columns.with_prediction)


def _headerless(path: Path, ids: Collection[str], columns: Columns) -> Table | None:
    """NLVR2's format: an id and an answer on each line, with no header, though perhaps under a title."""
    top = list(islice(read_records(path), MAX_ABOVE)) if format_of(path) in DELIMITED else []
    title = list(takewhile(lambda record: record[1][0] not in ids and not any(record[1][1:]), top))
    rows = [cells for _, cells in top[len(title) :]]
    if not rows or len(rows[0]) < 2 or any(cell for row in rows for cell in row[2:]):
        return None
    has_names = not set(map(loose_name, _NAMES)).isdisjoint(loose_name(cell) for row in rows for cell in row)
    if rows[0][0] not in ids and (has_names or columns):
        return None
    return read_headerless(path, ("id", "prediction"), len(title))


def _without_ids(mapped: MappedTable) -> dict[str, tuple[str, ...]]:
    roles = (result_columns.ID.name, result_columns.MATCH.name)
    return {role: columns for role, columns in mapped.columns.items() if role not in roles}


def _check_ids(path: Path, ids: Sequence[str], known: Collection[str], subset: bool) -> None:
    counts = Counter(ids)
    faults = {
        "missing": [name for name in known if name not in counts],
        "repeated": [name for name, count in counts.items() if count > 1],
        "unknown": [name for name in counts if name not in known],
    }
    shared = len(known) - len(faults["missing"])
    if shared and not faults["repeated"] and (subset or not any(faults.values())):
        return
    found = ", ".join(
        f"{len(names)} {fault}{f' (such as {names[0]!r})' if names else ''}"
        for fault, names in faults.items()
    )
    if not shared:
        remedy = "Check the benchmark and the split."
    elif faults["repeated"]:
        remedy = "Keep one answer for each."
    elif faults["missing"] and faults["unknown"]:
        remedy = (
            "Check that the file is for this split, and that both files number their questions alike. "
            f"Only then pass --subset to use the {shared} that match."
        )
    else:
        remedy = f"Pass --subset to use the {shared} that match."
    raise InputError(f"{path} does not answer each of the {len(known)} questions once: {found}. {remedy}")


def _check_labels(path: Path, answers: Sequence[str], labels: Sequence[str]) -> None:
    """A few stray answers are simply wrong. A file that is mostly strays names its classes another way."""
    keys = set(map(label_key, labels))
    strays = [answer for answer in answers if label_key(answer) not in keys]
    if len(strays) > len(answers) / 2:
        raise InputError(
            f"{path}: {len(strays)} of {len(answers)} answers, such as {strays[0][:60]!r}, are not labels. "
            f"Use: {', '.join(labels)[:200]}."
        )
