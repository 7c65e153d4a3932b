"""Search a snapshot, open one of its entities, or compare two snapshots."""

from collections.abc import Sequence

import streamlit as st

from akgp.app import resources, url
from akgp.app.choose import linked_run
from akgp.app.display import figures, heading, html, notice, tag
from akgp.app.entities import FACTS, entity_tiles, show_facts
from akgp.app.evidence import Edge, draw_edges
from akgp.app.paging import Paging, number_of
from akgp.app.snapshots import kept_snapshots, snapshot_titles
from akgp.app.views.knowledge_changes import show_changes
from akgp.app.views.knowledge_entity import show_entity
from akgp.knowledge.snapshot import Snapshot

ENTITIES = 18  # on a page


def show() -> None:
    heading("Knowledge")
    kept = kept_snapshots(resources.workspace(), resources.runs())
    if not kept:
        notice("There is no snapshot yet. Name a graph under `graphs` in params.yaml, and run `dvc repro`.")
        return
    of_the_run = next((snapshot for snapshot in kept if linked_run(snapshot.runs)), None)
    if url.tabs(["Search", "Compare"]) == "Compare":
        show_changes(kept, of_the_run)
        return
    with st.container(horizontal=True):
        chosen = url.select(
            "Snapshot", "snapshot", snapshot_titles(kept), (of_the_run or kept[0]).id, clears=["by"]
        )
        text = url.text("Entity", "search", "A name or an id, or part of one", clears=["entity"])
    snapshot = resources.snapshot(chosen)
    entity_id = url.get("entity")
    if entity_id and (node := snapshot.index_of(entity_id)) is not None:
        show_entity(snapshot, node, next(each.runs for each in kept if each.id == chosen))
    elif entity_id:
        notice(f"The link asks for the entity “{entity_id}”, and no entity here has that id.", "error")
        _search(snapshot, entity_id)
    elif text:
        _search(snapshot, text)
    else:
        _overview(snapshot)


def _overview(snapshot: Snapshot) -> None:
    about = snapshot.manifest
    figures(
        ("Facts", f"{about.facts:,}", f"from {', '.join(source.name for source in about.sources)}"),
        ("Nodes", f"{about.nodes:,}", ""),
        ("Relations", f"{about.relations:,}", ""),
        *([("Reference pictures", f"{about.pictures:,}", "")] if about.pictures else []),
    )
    if about.catalogued:
        _entities("The catalogue", snapshot, snapshot.catalogued.tolist())
    paging = Paging(about.facts, FACTS)
    show_facts("All facts", snapshot, range(about.facts)[paging.shown], paging)


def _search(snapshot: Snapshot, text: str) -> None:
    found = snapshot.search_page(text, limit=snapshot.manifest.facts)
    if not found.entities:
        notice(
            f"No node holds “{text}”. If it should, add its facts to the graph's sources and run `dvc repro`."
        )
        return
    _entities("Entities, the closest first", snapshot, found.entities)
    paging = Paging(found.total, FACTS)
    shown = found.facts[paging.shown]
    table, graph = st.columns([3, 2], gap="large")
    with table:
        show_facts("Their facts", snapshot, shown, paging)
    with graph:
        ends = ([snapshot.ids[node] for node in snapshot.triples[index, ::2]] for index in shown)
        edges = (Edge(snapshot.fact(index), *ids) for index, ids in zip(shown, ends, strict=True))
        draw_edges(dict.fromkeys(edges, 0), text)


def _entities(title: str, snapshot: Snapshot, nodes: Sequence[int]) -> None:
    paging = Paging(len(nodes), ENTITIES, "entities")
    notes = {}
    for node in nodes[paging.shown]:
        own_id = f"{snapshot.ids[node]} · " if snapshot.nodes["own_id"][node].as_py() else ""
        notes[node] = own_id + number_of(len(snapshot.facts_of(node)), "facts")
    html(tag("h3", title), paging.links("entities"), entity_tiles(snapshot, notes))
