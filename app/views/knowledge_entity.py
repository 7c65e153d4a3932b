"""One entity of a snapshot: its pictures, its facts with their origins, and the questions that used it."""

from collections.abc import Sequence

import streamlit as st

from akgp.app import resources
from akgp.app.cards import example_address, example_row, references, verdict
from akgp.app.choose import choose_run, linked_run
from akgp.app.display import html, pictures, tag
from akgp.app.entities import FACTS, show_facts
from akgp.app.paging import Paging
from akgp.knowledge.entity import Entity
from akgp.knowledge.snapshot import Snapshot
from akgp.store.browsing import ExampleFilter, example_page
from akgp.store.result_tables import RunRow

PICTURES, QUESTIONS = 8, 8  # on a page


def show_entity(snapshot: Snapshot, node: int, runs: Sequence[RunRow]) -> None:
    """`runs` have read the snapshot."""
    entity = snapshot.entity(node)
    aliases = f" · also called {', '.join(entity.aliases)}" if entity.aliases else ""
    html(tag("h2", entity.name), tag("p", f"Id {entity.id}{aliases}", kind="note"))
    if entity.pictures:
        paging = Paging(len(entity.pictures), PICTURES, "pictures")
        tiles = (
            tag("div", pictures([snapshot.picture(name)], small=True))
            for name in entity.pictures[paging.shown]
        )
        html(paging.links("reference pictures"), tag("div", *tiles, kind="tiles"))
    left, right = st.columns([3, 2], gap="large")
    with left:
        facts = snapshot.facts_of(node)
        paging = Paging(len(facts), FACTS)
        show_facts("Facts", snapshot, facts[paging.shown], paging)
    with right:
        html(tag("h3", "Questions that used it"))
        if retrieving := [run for run in runs if run.recall is not None]:
            default = linked_run(retrieving) or min(retrieving, key=lambda run: run.variant != "full")
            _questions(entity, choose_run(retrieving, "In the run", "by", default), snapshot)
        else:
            html(tag("p", "No run has answered test questions from this snapshot.", kind="note"))


def _questions(entity: Entity, run: RunRow, snapshot: Snapshot) -> None:
    """Those whose picture was recognised as the entity, or whose answer cites it."""
    engine, where = resources.engine(), ExampleFilter(entity=entity.id)
    if snapshot.manifest.format == 1 and not example_page(engine, run, where=where, size=0).total:
        where = ExampleFilter(entity=entity.name)  # runs of format 1 kept no ids
    paging = Paging(example_page(engine, run, where=where, size=0).total, QUESTIONS, "questions")
    rows = (
        example_row(
            view.example,
            example_address(view.example.id, run),
            ("Declined, guessing " if view.answer.reason else "")
            + tag("b", view.answer.text)
            + verdict(view.answer),
            references(view.example) if view.answer.credit < 1 else "",
        )
        for view in example_page(engine, run, where=where, page=paging.number - 1, size=QUESTIONS).items
    )
    html(paging.links("questions"), *rows)
