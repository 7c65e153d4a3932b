"""Pairs the rows of a prediction file with the questions, and refuses where there is more than one way."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from akgp.datasets.example import Example
from akgp.errors import InputError
from akgp.evaluation.result_columns import EITHER, ID, LMMS_EVAL, MATCH, REFERENCES, is_reference
from akgp.tables import MappedTable, Role, Row, advice, missing_role
from akgp.tables.rows import loose_name

IDS = ("id", "question_id", "identifier", "pairid")
# These count only where those fail.
OTHER_IDS = ("key", "index", "idx", "qid", "pid", "uid", "image_id", "instance_id", "sample_id", "example_id")
TEXTS = ("question", "input", "prompt", "text")  # may repeat the question
AGREEING_SHARE = 0.9


class Pairing(NamedTuple):
    role: Role
    column: str
    ids: list[str]  # of each row's question; a row that names none keeps its own cell


def pair_rows(mapped: MappedTable, rows: Sequence[Row], examples: Sequence[Example]) -> Pairing:
    known = {example.id: example for example in examples}
    pairing = _stated(mapped, rows, examples) or _by_name(mapped, rows, examples)
    _refuse_shifted(mapped, pairing, known)
    texts = {example.text for example in examples}
    for column in filter(None, map(mapped.table.find, TEXTS)):
        asked = [(row, known[name]) for row, name in zip(rows, pairing.ids, strict=True) if name in known]
        quoted = [(row, example) for row, example in asked if row.get(column) in texts]
        wrong = [(row, example) for row, example in quoted if row.get(column) != example.text]
        if column in mapped.unused and len(wrong) > (1 - AGREEING_SHARE) * len(asked):
            row, example = wrong[0]
            raise InputError(
                f"{mapped.table.path}, row {row.number} answers {row.get(column)[:60]!r}, but its "
                f"{pairing.column} is that of {example.text[:60]!r}. If another column holds the ids, "
                f"{advice(mapped.table.path, ID, 'COLUMN')}"
            )
    return pairing


def refuse_other_references(mapped: MappedTable, pairs: Sequence[tuple[Row, Example]]) -> None:
    """A file that quotes the right references, but beside other questions, numbers them in another way."""
    ours = Counter(example.answers[0].casefold() for _, example in pairs if example.answers)
    for column in (name for name in (*REFERENCES, *EITHER) if name in mapped.unused):
        quoted = Counter(row.get(column).casefold() for row, _ in pairs)
        wrong = [(row, e) for row, e in pairs if not is_reference(row.get_list(column, "|"), e)]
        if quoted == ours and len(wrong) > (1 - AGREEING_SHARE) * len(pairs) and ID.name not in mapped.stated:
            row, example = wrong[0]
            raise InputError(
                f"{mapped.table.path}, row {row.number} has {row.get(column)[:60]!r} under {column}, but the "
                f"reference of question {example.id} is {example.answers[0][:60]!r}. The files may number "
                f"their questions differently. To name the ids, {advice(mapped.table.path, ID, 'COLUMN')}"
            )


def _stated(mapped: MappedTable, rows: Sequence[Row], examples: Sequence[Example]) -> Pairing | None:
    if MATCH.name in mapped.stated and (column := mapped.column(MATCH.name)):
        if pairing := _by_field(column, rows, examples) or _by_other_name(column, rows, examples):
            return pairing
        raise InputError(
            f"The questions have no column {column} with a different value in every test row. "
            f"If it holds their ids, {advice(mapped.table.path, ID, column)}"
        )
    if ID.name in mapped.stated and (column := mapped.column(ID.name)):
        return _by_id(column, rows, examples)
    return None


def _by_name(mapped: MappedTable, rows: Sequence[Row], examples: Sequence[Example]) -> Pairing:
    """Every column that is named like an id is tried. All that fit must pair the rows alike."""
    table, known = mapped.table, {example.id for example in examples}
    tried: list[Pairing] = []
    for names in (IDS, OTHER_IDS):
        columns = [p for p in table.all_paths if loose_name(p.rpartition(".")[2]) in map(loose_name, names)]
        pairings = []
        for column in columns:
            shared = _by_field(column, rows, examples)
            # A column that both files have pairs with itself. Alone, it may also hold the ids, as in exports.
            shared = shared or _by_other_name(column, rows, examples)
            pairings += [shared] if shared else []
            pairings += [_by_id(column, rows, examples)] if not shared or len(columns) == 1 else []
        fitting = [p for p in pairings if len(known.intersection(p.ids)) >= min(len(rows), len(known)) / 2]
        if len({tuple(pairing.ids) for pairing in fitting}) > 1:
            ways = (f"If {_meaning(p)}, {advice(table.path, p.role, p.column)}" for p in fitting)
            raise InputError(f"The rows of {table.path} fit the questions in several ways. {' '.join(ways)}")
        if fitting:
            return fitting[0]
        tried += pairings
    if mapped.layout == LMMS_EVAL.name and (pairing := _by_position(rows, examples)):
        return pairing
    if not tried:
        raise missing_role(mapped, ID)
    return max(tried, key=lambda pairing: len(known.intersection(pairing.ids)))


def _by_id(column: str, rows: Sequence[Row], examples: Sequence[Example]) -> Pairing:
    known = {example.id for example in examples}
    cells = (row.get(column) for row in rows)
    # A data frame writes 7 as 7.0 in a column that has gaps.
    return Pairing(ID, column, [cell if cell in known else cell.removesuffix(".0") for cell in cells])


def _by_field(
    column: str, rows: Sequence[Row], examples: Sequence[Example], field: str = ""
) -> Pairing | None:
    wanted = loose_name(field or column.rpartition(".")[2])
    ids = {value: e.id for e in examples for name, value in e.fields if loose_name(name) == wanted}
    if len(ids) < len(examples):
        return None
    return Pairing(MATCH, column, [ids.get(row.get(column), f"{column} {row.get(column)}") for row in rows])


def _by_other_name(column: str, rows: Sequence[Row], examples: Sequence[Example]) -> Pairing | None:
    """The questions may keep their ids under a name such as `qid`. Every row must then be found there."""
    known = {example.id for example in examples}
    # Questions keep `question_id` as a field only beside an `id`, which a column of that name means.
    fields = [name for name in (*IDS, *OTHER_IDS) if name != "image_id" and (column, name) != IDS[:2]]
    pairings = (_by_field(column, rows, examples, field) for field in fields)
    return next((pairing for pairing in pairings if pairing and set(pairing.ids) == known), None)


def _by_position(rows: Sequence[Row], examples: Sequence[Example]) -> Pairing | None:
    """lmms-eval's `doc_id` counts the test questions from 0. Its `target` shows whether that holds."""
    by_place = {str(place): example for place, example in enumerate(examples)}
    pairs = [(row, by_place[row.get("doc_id")]) for row in rows if row.get("doc_id") in by_place]
    agreeing = sum(
        is_reference(row.get_list("target"), example)
        if row.get("target")
        else example.text in row.get("input")
        for row, example in pairs
    )
    if len(pairs) < len(rows) or agreeing < AGREEING_SHARE * len(rows):
        return None
    return Pairing(ID, "doc_id (the position among the test questions)", [example.id for _, example in pairs])


def _refuse_shifted(mapped: MappedTable, pairing: Pairing, known: Collection[str]) -> None:
    """Rows counted from 0 mostly match questions counted from 1, each with its neighbour."""
    if not all(name.isdecimal() and len(name) < 20 for name in pairing.ids) or set(pairing.ids) <= set(known):
        return
    for shift in (1, -1):
        shifted = {str(int(name) + shift) for name in pairing.ids}
        counts_from_0 = shift == 1 and "0" in pairing.ids and "0" not in known
        if shifted == set(known) or (counts_from_0 and shifted <= set(known)):
            raise InputError(
                f"In {mapped.table.path}, each {pairing.column} is one {'less' if shift == 1 else 'more'} "
                "than a question's id, so each answer would meet its neighbour's question. Questions with "
                "no id column are counted from 1. Give both files the same ids."
            )
    counts = ([str(number) for number in range(start, start + len(known))] for start in (0, 1))
    if pairing.ids in counts and not set(known).isdisjoint(pairing.ids):
        raise InputError(
            f"In {mapped.table.path}, {pairing.column} counts the rows, and the test questions have other "
            f"ids, such as {max(set(known) - set(pairing.ids))!r}. Give both files the same ids."
        )


def _meaning(pairing: Pairing) -> str:
    if pairing.role == MATCH:
        return f"{pairing.column} is the questions' column of that or a like name"
    return f"{pairing.column} holds the questions' ids"
