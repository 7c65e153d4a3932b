"""Runs Great Expectations suites, writes their report, and stops on a failure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

import great_expectations as gx
import pandas as pd
from great_expectations.core import ExpectationValidationResult
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.expectations import Expectation

from akgp.atomic import atomic_file
from akgp.errors import InputError

ROWS_IN_REPORT = 200
ROWS_IN_MESSAGE = 3
ROW_LENGTH = 400


@dataclass(frozen=True)
class Check:
    title: str  # what should hold: "Every id is unique"
    expectation: Expectation
    remedy: str  # what to do if it does not, or what was done
    fatal: bool = True


@dataclass(frozen=True)
class Suite:
    name: str  # what the rows are: "examples"
    frame: pd.DataFrame
    checks: Sequence[Check]
    locate: Callable[[int], str]  # from a frame's index to the place in the user's files


@dataclass(frozen=True)
class Outcome:
    suite: Suite
    check: Check
    passed: bool
    summary: str
    rows: list[str]


def validate(
    title: str, suites: Sequence[Suite], report: Path, earlier: Sequence[Outcome] = ()
) -> list[Outcome]:
    """Write the HTML page `report`. Then, if a fatal check failed, raise an `InputError` that names rows.

    `earlier` holds what a previous call returned, where one report is built up in steps.
    """
    outcomes = [*earlier, *(outcome for suite in suites for outcome in _run(suite))]
    with atomic_file(report) as path:
        path.write_text(_page(title, outcomes), encoding="utf-8")
    if failures := [_explain(o) for o in outcomes if o.check.fatal and not o.passed]:
        raise InputError("\n".join([f"{title} failed validation.", *failures, f"Full report: {report}"]))
    return outcomes


def _run(suite: Suite) -> list[Outcome]:
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    source = gx.get_context(config, mode="ephemeral").data_sources.add_pandas("akgp")
    rows = source.add_dataframe_asset("rows").add_batch_definition_whole_dataframe("all")
    batch = rows.get_batch({"dataframe": suite.frame})
    detail = {"result_format": "SUMMARY", "partial_unexpected_count": ROWS_IN_REPORT}
    return [_outcome(suite, c, batch.validate(c.expectation, result_format=detail)) for c in suite.checks]


def _outcome(suite: Suite, check: Check, result: ExpectationValidationResult) -> Outcome:
    found = result.result
    if not result.success and not found:
        raise RuntimeError(f"The check {check.title!r} could not run: {result.exception_info}")
    if "unexpected_count" in found:
        summary = f"fails for {found['unexpected_count']:,} of {len(suite.frame):,} {suite.name}"
    else:
        summary = f"found {found.get('observed_value')}"
    rows = [suite.locate(index)[:ROW_LENGTH] for index in found.get("partial_unexpected_index_list") or ()]
    return Outcome(suite, check, bool(result.success), summary, rows)


def _explain(outcome: Outcome) -> str:
    rows = "".join(f"\n    {row}" for row in outcome.rows[:ROWS_IN_MESSAGE])
    return f"- {outcome.check.title}: {outcome.summary}. {outcome.check.remedy}{rows}"


def _page(title: str, outcomes: list[Outcome]) -> str:
    """One file with no scripts. Great Expectations' own Data Docs load theirs from other sites."""
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{escape(title)}: validation</title>
<style>
body {{ font: 15px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem }}
table {{ border-collapse: collapse; width: 100% }}
td, th {{ border-top: 1px solid #ddd; padding: .5rem; text-align: left; vertical-align: top }}
small {{ color: #666 }} .passed {{ color: #176f2c }} .noted {{ color: #8a5a00 }} .failed {{ color: #b3261e }}
</style>
<h1>{escape(title)}</h1>
<p>{sum(outcome.passed for outcome in outcomes)} of {len(outcomes)} expectations met.
Checked with Great Expectations {gx.__version__}.</p>
<table><tr><th>Result<th>Expectation<th>Detail
{"".join(map(_table_row, outcomes))}</table></html>
"""


def _table_row(outcome: Outcome) -> str:
    check = outcome.check
    if outcome.passed:
        status, detail = "passed", escape(f"{len(outcome.suite.frame):,} {outcome.suite.name}")
    else:
        status = "failed" if check.fatal else "noted"
        detail = escape(f"It {outcome.summary}. {check.remedy}")
        if rows := "".join(f"<li>{escape(row)}" for row in outcome.rows):
            detail += f"<details><summary>The first {len(outcome.rows)}</summary><ol>{rows}</ol></details>"
    name = f"{escape(check.title)}<br><small>{check.expectation.expectation_type}</small>"
    return f'<tr><th class="{status}">{status}<td>{name}<td>{detail}\n'
