"""One answer on the Review page, and the form that turns it into a fix."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st
from markupsafe import Markup

from akgp.app import resources
from akgp.app.cards import example_address
from akgp.app.display import explained, fields, html, pictures, tag
from akgp.app.entities import entity_link
from akgp.datasets.example import Example
from akgp.datasets.prediction import Prediction, Reason
from akgp.fixes import AnyFix, FactFix, Fixes, PictureFix
from akgp.knowledge.snapshot import Snapshot
from akgp.ratings.acceptance import Reviewer
from akgp.ratings.catalogue import entities_called

FACT, PICTURE, ROW = "Fact", "Reference picture", "Training row"


@dataclass(frozen=True)
class Finding:
    """Why an example is up for review."""

    example_id: str
    notes: Sequence[tuple[str, str]]
    kind: str = FACT  # of the fix to offer first, unless the picture was not recognised
    right_answer: str = ""  # a rater's; never the reference, which is only there to score
    entity: str = ""  # the id of the right one, where it is known


def describe_fix(fix: AnyFix) -> tuple[str, str]:
    """Its kind, and what it says."""
    if isinstance(fix, FactFix):
        return FACT, f"{fix.entity} · {fix.relation} · {fix.value}{'' if fix.replace else ' (added)'}"
    if isinstance(fix, PictureFix):
        return PICTURE, f"of {fix.entity}"
    return ROW, fix.answer


def show_finding(reviewer: Reviewer, finding: Finding, example: Example, prediction: Prediction) -> None:
    key = f"fix {reviewer.run.id} {example.id}"
    with st.container(border=True, key=key):
        picture, about, form = st.columns([3, 5, 4], gap="medium")
        with picture:
            html(pictures(map(resources.dataset(reviewer.run.dataset_id).picture, example.pictures)))
        with form:
            with explained():
                _form(reviewer, finding, example, prediction, key)
            _accepted(example)
        with about:
            _about(reviewer, finding, example, prediction)


def _about(reviewer: Reviewer, finding: Finding, example: Example, prediction: Prediction) -> None:
    best = prediction.evidence[0].facts if prediction.evidence else ()
    likeliest = {each.picture: each for each in reversed(prediction.recognised)}
    recognised = (
        entity_link(reviewer.run.snapshot, each.id, each.name) + f" {each.probability:.0%}"
        for _, each in sorted(likeliest.items())
    )
    lines = [
        ("Options", " | ".join(example.choices)),
        ("Answer", prediction.answer or "(none)"),
        *finding.notes,
        ("Reference", ", ".join(dict.fromkeys(example.answers))),
        ("Recognised", Markup(", ").join(recognised)),
        ("Best fact", "; ".join(map(str, best))),
    ]
    link = example_address(example.id, reviewer.run)
    html(
        tag("p", example.text, kind="question"),
        fields((name, value) for name, value in lines if value),
        tag("p", tag("a", "All its evidence", href=link), kind="note"),
    )


def _form(reviewer: Reviewer, finding: Finding, example: Example, prediction: Prediction, key: str) -> None:
    snapshot = resources.snapshot(reviewer.snapshot_id) if reviewer.snapshot_id else None
    kinds = [FACT, PICTURE, ROW] if snapshot else [ROW]
    default = kinds.index(_likely_kind(snapshot, finding, example, prediction)) if snapshot else 0
    kind = st.selectbox("Fix it with", kinds, default, key=f"{key} kind")
    with st.form(f"{key} {kind}", border=False):
        if snapshot is None or kind == ROW:
            answer = _right_answer(reviewer, finding, example)
            if st.form_submit_button("Accept the training row", type="primary"):
                reviewer.accept_row(example, answer)
            return
        entity = st.text_input(
            "Entity, by id or name", _likely_entity(snapshot, finding, example, prediction)
        )
        if kind == PICTURE:
            places = range(len(example.pictures))
            which = (
                st.radio("Picture", places, format_func=lambda i: str(i + 1), horizontal=True)
                if places[1:]
                else 0
            )
            if st.form_submit_button("Accept the picture", type="primary"):
                reviewer.accept_picture(example, entity, which)
            return
        # A declined answer's fact is seldom the one asked for, and accepting would replace it.
        cited = prediction.evidence and not prediction.abstained
        used = prediction.evidence[0].facts[0].relation if cited else None
        index = snapshot.relations.index(used) if used in snapshot.relations else None
        with st.container(horizontal=True):
            relation = st.selectbox("Relation", snapshot.relations, index, accept_new_options=True)
            value = st.text_input("Value", finding.right_answer)
        replace = st.checkbox("Replace the entity's other values of it", True)
        if st.form_submit_button("Accept the fact", type="primary"):
            reviewer.accept_fact(example, entity, relation or "", value, replace)


def _right_answer(reviewer: Reviewer, finding: Finding, example: Example) -> str:
    options = example.choices or resources.dataset(reviewer.run.dataset_id).manifest.labels
    if not options:
        return st.text_input("Right answer", finding.right_answer)
    index = options.index(finding.right_answer) if finding.right_answer in options else None
    return st.selectbox("Right answer", options, index) or ""


def _likely_kind(snapshot: Snapshot, finding: Finding, example: Example, prediction: Prediction) -> str:
    named = (
        [snapshot.ids[node] for node in entities_called(snapshot, example.entity)] if example.entity else []
    )
    mistaken = named and prediction.recognised and prediction.recognised[0].id not in named
    return PICTURE if mistaken or prediction.reason == Reason.NOT_RECOGNISED else finding.kind


def _likely_entity(snapshot: Snapshot, finding: Finding, example: Example, prediction: Prediction) -> str:
    """By its name where that is the name of no other."""
    cited = [head for evidence in prediction.evidence[:1] for head, _ in evidence.ids[:1]]
    seen = [each.id for each in prediction.recognised]
    entity = next(filter(None, (finding.entity, example.entity, *cited, *seen)), "")
    node = snapshot.index_of(entity)
    return (
        snapshot.labels[node]
        if node is not None and entities_called(snapshot, snapshot.labels[node]) == [node]
        else entity
    )


def _accepted(example: Example) -> None:
    for fix in Fixes.load(resources.workspace().root).in_force:
        if fix.prompt == (example.pictures, example.text):
            kind, says = describe_fix(fix)
            html(tag("p", f"Accepted. {kind}: {says}", kind="notice success", role="status"))
