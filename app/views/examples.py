"""Two runs' answers side by side, with the facts that each retrieved."""

from collections.abc import Iterable, Mapping

import streamlit as st

from akgp.app import resources, url
from akgp.app.cards import as_prediction, example_pictures, references, show_answer, verdict
from akgp.app.choose import choose_board, choose_run, require_boards, rival_of, runs_of
from akgp.app.display import heading, html, notice, tag
from akgp.app.paging import Paging
from akgp.datasets.prediction import Reason
from akgp.errors import InputError
from akgp.evaluation.causes import Cause
from akgp.reports.run_names import run_names
from akgp.store.answers import columns_of
from akgp.store.browsing import ExampleFilter, ExampleView, example_page
from akgp.store.result_tables import RunRow

EXAMPLES = 5  # on a page
ANY_WRONG, DECLINED = "any wrong answer", "declined"  # these stand among the causes


def show() -> None:
    heading("Examples")
    boards = require_boards(earlier=True)
    with st.container(horizontal=True):
        runs = runs_of(choose_board(boards))
        run = choose_run(runs, clears=["other"])
        rivals = [rival for rival in runs if rival.board == run.board and rival.id != run.id]
        other = choose_run(rivals, "Beside", "other", rival_of(run, rivals)) if rivals else None
    if example_id := url.get("example"):
        _one(example_id, run, other)
    else:
        _list(_filter(run, other), run, other)


def _one(example_id: str, run: RunRow, other: RunRow | None) -> None:
    html(tag("a", "All examples", href=url.here(example=None)))
    found = example_page(resources.engine(), run, other, ExampleFilter(example_id=example_id))
    if not found.items:
        raise InputError(f"The link asks for the example “{example_id}”, which this run did not answer.")
    _card(found.items[0], run, other, in_full=True)


def _list(where: ExampleFilter, run: RunRow, other: RunRow | None) -> None:
    paging = Paging(example_page(resources.engine(), run, other, where, size=0).total, EXAMPLES)
    if not paging.total:
        notice("No example passes these filters.")
        return
    html(paging.links("examples"))
    for view in example_page(resources.engine(), run, other, where, paging.number - 1, EXAMPLES).items:
        _card(view, run, other)
    if paging.last > 1:
        html(paging.links("examples", to_top=True))


def _filter(run: RunRow, other: RunRow | None) -> ExampleFilter:
    columns = columns_of(resources.engine(), run)
    categories = columns.pop("category", [])
    # Every cause is offered, so that the filter can stay while the run changes.
    causes = [str(cause) for cause in sorted(Cause, key=lambda cause: -run.causes.get(cause, 0))]
    reasons = {str(reason): f"{DECLINED}: {reason}" for reason in Reason}
    options = {**_as_written([ANY_WRONG, *causes, DECLINED]), **reasons}
    with st.container(horizontal=True, vertical_alignment="bottom", key="filters"):
        cause = url.optional("Cause of the error", "cause", options, "right or wrong")
        category = url.optional("Question type", "category", _as_written(categories))
        column = url.optional("Column", "column", _as_written(columns), clears=["value"]) if columns else None
        value = url.optional("Value", "value", _as_written(columns[column])) if column else None
        text = url.text("Question holds", "text")
        disagree = url.toggle("The runs disagree", "disagree", disabled=other is None)
    return ExampleFilter(
        cause=cause if cause in causes else None,
        reason=cause if cause in reasons else None,
        category=category,
        wrong=cause == ANY_WRONG,
        declined=cause == DECLINED,
        disagree=disagree and other is not None,
        text=text,
        column=(column, value) if column and value else None,
    )


def _as_written(values: Iterable[str]) -> Mapping[str, str]:
    return {value: value for value in values}


def _card(view: ExampleView, run: RunRow, other: RunRow | None, in_full: bool = False) -> None:
    example = view.example
    sides = [(run, view.answer), *([(other, view.other)] if other and view.other else [])]
    names = run_names([side for side, _ in sides])
    about = filter(None, (example.category, example.entity and f"shows {example.entity}"))
    with st.container(border=True):
        question, *columns = st.columns([3, 4, 4], gap="medium")
        with question:
            html(
                example_pictures(example),
                tag("p", example.text, kind="question"),
                tag("p", f"Choices: {' | '.join(example.choices)}") if example.choices else "",
                tag("p", references(example)),
                tag(
                    "p",
                    tag("a", f"Example {example.id}", href=url.here(example=example.id)),
                    *(f" · {part}" for part in about),
                    kind="note",
                ),
            )
        for column, (side, answer) in zip(columns, sides, strict=False):
            with column:
                show_answer(as_prediction(answer), names[side.id], side.snapshot, verdict(answer), in_full)
