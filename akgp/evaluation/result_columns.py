"""Finds the column of a prediction file that holds the system's words, as against the references."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from string import ascii_lowercase

from akgp.columns import Columns, for_file
from akgp.datasets.example import Example
from akgp.errors import InputError
from akgp.pictures.finding import SUFFIXES
from akgp.tables import Layout, MappedTable, Role, Row, advice, missing_role

PREDICTION = Role(
    "prediction",
    ("pred", "predicted", "predicted_answer", "predicted_label", "model_answer"),
    last_names=("predictions", "parsed_pred", "pred_answer", "pred_label"),
)
POSITIONS = {"prediction_from_0": 0, "prediction_from_1": 1}  # roles for the positions of options
ID = Role("id", shared=True)  # holds the questions' ids; `result_ids` finds it where it is not given
MATCH = Role("match")  # pairs rows by the questions' column of the same name
ROLES = (ID, MATCH, *map(Role, POSITIONS), PREDICTION, Role("alternatives"))

LMMS_EVAL = Layout("lmms-eval", {"prediction": "filtered_resps"}, signs=("doc_id",))
AOKVQA_CHOICES = Layout("A-OKVQA", {"prediction": "multiple_choice"}, signs=("key",))
LAYOUTS: tuple[Layout, ...] = (
    LMMS_EVAL,
    Layout("LLaVA", {"prediction": "text"}, signs=("prompt", "answer_id")),
    Layout("A-OKVQA", {"prediction": "direct_answer"}, signs=("key",)),
    Layout("a map from id to answer", {"prediction": "value"}, signs=("key",)),
)

# The system's words, where no column is called a prediction.
REPLIES = (
    *("response", "pred_ans", "output", "reply", "completion", "generation", "generated_text"),
    *("model_response", "model_output", "generated_answer"),
)
REFERENCES = ("target", "reference", "ground_truth", "gold", "gt", "gt_ans", "gt_answer", "correct_answer")
# Official result files call the system's words so, and other files the references.
EITHER = ("answer", "label", "caption", "answers")
LAST_RESORT = ("text",)
# What AKGP's own files hold beside the answers.
OURS = ("confidence", "facts", "entities", "run", "snapshot", "abstained", "reason", "recognised")
COPIED_SHARE = 0.95  # a column that agrees with the references this often may be them


def columns_for_predictions(columns: Columns, path: Path) -> tuple[Columns, Columns]:
    """Divide one command's columns: those for the predictions at `path`, and those for the questions."""
    names = ("sheet", *(role.name for role in ROLES))
    ours = tuple(p for p in columns if p[0] in names or (":" in p[0] and for_file((p,), path)))
    return ours, tuple(pair for pair in columns if pair not in ours)


def with_prediction(mapped: MappedTable) -> MappedTable:
    """Refuse a table in which no column may be the prediction. `settled` chooses among those that may."""
    if not mapped.columns.keys() & {PREDICTION.name, *POSITIONS} and not _candidates(mapped):
        raise missing_role(mapped, PREDICTION)
    return mapped


def settled(mapped: MappedTable, pairs: Sequence[tuple[Row, Example]]) -> MappedTable:
    """Where no column is called the prediction, take the only one that may be and is not the references."""
    if given := [mapped.columns[role] for role in (*POSITIONS, PREDICTION.name) if role in mapped.columns]:
        return replace(mapped, columns={**mapped.columns, PREDICTION.name: given[0]})
    found = _candidates(mapped)
    # Beside a reply or an answer, a list of answers is the references, and a label may be the questions' own.
    found = [
        c for c in found if c in (*REPLIES, "answer") or (c != "answers" and _may_be_words(c, pairs))
    ] or found
    copied = [column for column in found if column in EITHER and equals_references(column, pairs)]
    rest = [column for column in found if column not in copied]
    if copied and (len(rest) != 1 or rest[0] not in (*REPLIES, "answer")):
        paths = [path for name in mapped.unused if name not in OURS for path in mapped.table.paths(name)]
        rest = [path for path in paths if path.partition(".")[0] not in copied and _may_be_words(path, pairs)]
        if rest := [path for path in rest if path not in REFERENCES]:
            raise _ambiguous(mapped.table.path, [*rest, *copied], f" {copied[0]} equals the references.")
    if len(rest) > 1:
        raise _ambiguous(mapped.table.path, rest)
    return replace(mapped, columns={**mapped.columns, PREDICTION.name: ((rest or copied)[0],)})


def equals_references(column: str, pairs: Sequence[tuple[Row, Example]]) -> bool:
    return sum(is_reference(row.get_list(column, "|"), e) for row, e in pairs) >= COPIED_SHARE * len(pairs)


def is_reference(cells: Iterable[str], example: Example) -> bool:
    """As the questions' own table may give it: in words, or as an option's letter or position."""
    forms = {answer.casefold() for answer in example.answers}
    for place, (letter, option) in enumerate(zip(ascii_lowercase, example.choices, strict=False)):
        if option in example.answers:
            forms |= {letter, str(place), str(place + 1)}
    return any(cell.casefold() in forms for cell in cells)


def _candidates(mapped: MappedTable) -> list[str]:
    ranks = (map(mapped.table.find, names) for names in ((*REPLIES, *EITHER), LAST_RESORT))
    return next(filter(None, ([column for column in rank if column] for rank in ranks)), [])


def _may_be_words(column: str, pairs: Sequence[tuple[Row, Example]]) -> bool:
    """False for a column that only repeats what the questions' table says, or that names the pictures."""

    def is_known(cell: str, example: Example) -> bool:
        known = ("", example.id, example.text, example.category, example.entity, example.part)
        return cell in (*known, *dict(example.fields).values()) or cell.lower().endswith(SUFFIXES)

    return not all(is_known(row.get(column), example) for row, example in pairs)


def _ambiguous(path: Path, columns: Sequence[str], why: str = "") -> InputError:
    return InputError(
        f"In {path}, the system's words may be in {' or in '.join(columns)[:300]}.{why} "
        f"Say which: {advice(path, PREDICTION, columns[0])}"
    )
