"""From verdicts to fixes: what raters rejected, what a run declined, and the entities that it confuses."""

from collections.abc import Sequence
from functools import lru_cache

import streamlit as st

from akgp.app import resources, url
from akgp.app.access import Visitor
from akgp.app.choose import choose_board, choose_run, require_boards, runs_of
from akgp.app.display import heading, html, notice
from akgp.app.fix_form import FACT, PICTURE, ROW, Finding, show_finding
from akgp.app.paging import Paging
from akgp.app.views.review_fixes import show_fixes
from akgp.datasets.example import Part
from akgp.datasets.prediction import Prediction, Reason
from akgp.ratings.acceptance import Reviewer
from akgp.ratings.rejections import rejections
from akgp.ratings.studies import list_studies
from akgp.store import mistakes, queries
from akgp.store.ingest import stored_run
from akgp.store.result_tables import RunRow

PAGE = 5  # findings
REJECTED, DECLINED, CONFUSED, ACCEPTED = (
    "Rejected by raters",
    "Declined",
    "Confused entities",
    "Accepted fixes",
)


def show(visitor: Visitor) -> None:
    heading("Review", "Accept a fix for a wrong answer. The next dvc repro takes it up.")
    tab = url.tabs([REJECTED, DECLINED, CONFUSED, ACCEPTED], clears=["reason", "pair"])
    if tab == ACCEPTED:
        show_fixes()
        return
    run, findings = {REJECTED: _rejected, DECLINED: _declined, CONFUSED: _confused}[tab]()
    if not findings:
        return
    reviewer, predictions = Reviewer(resources.workspace(), run, visitor.name), _predictions(run.id)
    examples = {example.id: example for example in resources.dataset(run.dataset_id).examples(Part.TEST)}
    paging = Paging(len(findings), PAGE)
    html(paging.links("questions"))
    for finding in findings[paging.shown]:
        show_finding(reviewer, finding, examples[finding.example_id], predictions[finding.example_id])
    if paging.last > 1:
        html(paging.links("questions", to_top=True))


@lru_cache(4)
def _predictions(run_id: str) -> dict[str, Prediction]:
    return stored_run(resources.workspace(), run_id).predictions()


def _rejected() -> tuple[RunRow, Sequence[Finding]]:
    """By study, because its verdicts stay worth reading after the first fixes have replaced its runs."""
    studies = {study.id: study for study in list_studies(resources.engine())}
    if not studies:
        notice("Nobody has rated yet. Make a study on the Studies page, or with `akgp study create`.")
        st.stop()
    with st.container(horizontal=True):
        names = {key: study.name for key, study in studies.items()}
        study = studies[url.select("Study", "study", names, clears=["system"])]
        run_id = url.select(
            "System", "system", dict(zip(study.runs, study.systems, strict=True)), study.runs[-1]
        )
    findings = [
        Finding(
            found.example_id,
            [
                (
                    "Raters",
                    f"{found.against} of {found.raters} say it is not correct" if found.raters else "",
                ),
                ("Their answer", " | ".join(found.right_answers)),
                ("Comments", "\n".join(found.comments)),
            ],
            right_answer=next(iter(found.right_answers), ""),
        )
        for found in rejections(resources.engine(), study, study.runs.index(run_id))
    ]
    if not findings:
        notice("So far, this study's raters have rejected none of this system's answers.")
        st.stop()
    return queries.find_run(resources.engine(), run_id), findings


def _choose_run() -> RunRow:
    return choose_run(runs_of(choose_board(require_boards(earlier=True))), clears=["pair"])


def _declined() -> tuple[RunRow, Sequence[Finding]]:
    """Where the best guess was right, the graph lacks nothing, and the question's wording is to be learnt."""
    with st.container(horizontal=True):
        run = _choose_run()
        reason = url.optional("Reason", "reason", {reason.value: reason.value for reason in Reason})
    findings = [
        Finding(example.id, [("Declined", str(row.reason))], ROW if row.credit == 1 else FACT)
        for example, row in mistakes.declined(resources.engine(), run)
        if reason in (None, row.reason)
    ]
    if not findings:
        notice(f"This run declined no test question{' for that reason' if reason else ''}.")
    return run, findings


def _confused() -> tuple[RunRow, Sequence[Finding]]:
    """One finding for each picture, since one reference picture mends every question about it."""
    with st.container(horizontal=True):
        run = _choose_run()
        found = {
            f"{c.true_id or ''}>{c.recognised_id}": c for c in mistakes.confusions(resources.engine(), run)
        }
        titles = {
            key: f"{c.true_name or 'Something else'} taken for {c.recognised_name}"
            for key, c in found.items()
        }
        counted = {key: f"{title} ({len(found[key].example_ids)})" for key, title in titles.items()}
        pair = url.optional("Confusion", "pair", counted, "all, the commonest first")
    examples = {e.id: e for e in resources.dataset(run.dataset_id).examples(Part.TEST)}
    findings: dict[tuple[str, ...], Finding] = {}
    for key in [pair] if pair else found:
        for example_id in found[key].example_ids:
            inferred = found[key].true_id and not examples[example_id].entity
            title = titles[key] + (" (inferred from the answer: check the picture)" if inferred else "")
            finding = Finding(example_id, [("Confusion", title)], PICTURE, entity=found[key].true_id or "")
            findings.setdefault(examples[example_id].pictures, finding)
    if not findings:
        notice("No wrong answer of this run is known to come from taking one entity for another.")
    return run, list(findings.values())
