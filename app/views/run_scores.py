"""A run's scores and mistakes, with links to the examples behind them."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from akgp.app import resources, url
from akgp.app.cards import example_address
from akgp.app.charts import confidence_charts
from akgp.app.display import figures, html, notice, tag
from akgp.app.entities import entity_link
from akgp.app.grid import show_table, split_interval
from akgp.evaluation import reliability
from akgp.evaluation.flags import MEANINGS
from akgp.reports.runs import breakdown_table, declined_table, metric_table, remedy_table
from akgp.reports.seeds import SeedSpreads
from akgp.reports.systems import ScoredSystem
from akgp.reports.table import Proportion, Table, show
from akgp.store import mistakes, queries
from akgp.store.answers import columns_of
from akgp.store.result_tables import RunRow

_ROWS = 10  # on a page


def show_figures(run: RunRow) -> None:
    numbers = []
    if run.scored:
        score = SeedSpreads(queries.runs(resources.engine())).alone(run).score  # as on the board
        numbers.append(("Score", *split_interval(score)))
    error = Proportion.of(run.reliability.get(reliability.CALIBRATION_ERROR))
    numbers += [
        ("Retrieval recall", show(run.recall), "%"),
        ("Declined", show(run.reliability.get(reliability.DECLINED) or None), "%"),
        ("Calibration error", show(error), ""),
        ("Time", f"{run.seconds:,.0f} s" if run.seconds else "", "without frozen models"),
        ("Parameters", f"{run.parameters / 1e6:,.0f} M" if run.parameters else "", ""),
    ]
    figures(*(number for number in numbers if number[1]))
    for flag in run.flags:
        notice(f"{flag.capitalize()}: {MEANINGS[flag]}.", "error")
    if not ScoredSystem((run,)).is_result:
        notice("This run was told each answer's fact. Its score is a ceiling, and no result.", "warning")


def show_scores(run: RunRow) -> None:
    def with_cause(cause: str) -> str:
        return url.to("examples", run=run.id, cause=cause)

    engine = resources.engine()
    left, right = st.columns(2, gap="large")
    with left:
        _breakdown(run)
        if (declined := declined_table(engine, run)).rows:
            show_table(_linked(declined, with_cause))
        with st.expander("All metrics"):
            show_table(metric_table(engine, run), title=False)
    with right:
        for table in (_linked(remedy_table(run), with_cause), _confusions(run)):
            if table.rows:
                show_table(table, size=_ROWS)
    confidence_charts(mistakes.confidences(engine, run))


def _breakdown(run: RunRow) -> None:
    columns = columns_of(resources.engine(), run)
    if not columns:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        html(tag("h3", "Scores, the lowest first"))
        name = url.select("By the column", "column", {name: name for name in columns}, width=200)

    def address(value: str) -> str | None:
        wanted = {"category": value} if name == "category" else {"column": name, "value": value}
        return url.to("examples", run=run.id, **wanted) if value in columns[name] else None

    show_table(_linked(breakdown_table(resources.engine(), run, name), address), title=False, size=_ROWS)


def _confusions(run: RunRow) -> Table:
    rows = [
        (
            entity_link(run.snapshot, each.true_id, each.true_name or each.true_id)
            if each.true_id
            else "not known",
            entity_link(run.snapshot, each.recognised_id, each.recognised_name),
            len(each.example_ids),
            tag("a", each.example_ids[0], href=example_address(each.example_ids[0], run)),
        )
        for each in mistakes.confusions(resources.engine(), run)
    ]
    return Table("Confused entities", ("Pictured", "Recognised as", "Wrong answers", "For example"), rows)


def _linked(table: Table, address: Callable[[str], str | None]) -> Table:
    """The table with its first column as links."""
    rows = [
        (tag("a", str(first), href=href) if (href := address(str(first))) else first, *rest)
        for first, *rest in table.rows
    ]
    return replace(table, rows=rows)
