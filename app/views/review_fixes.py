"""The accepted fixes, each of which can be withdrawn."""

import streamlit as st
from markupsafe import Markup

from akgp.app import resources
from akgp.app.display import explained, fields, html, notice, pictures
from akgp.app.entities import node_link
from akgp.app.fix_form import describe_fix
from akgp.app.paging import Paging
from akgp.fixes import FIX_LIST, AnyFix, FactFix, Fixes, PictureFix, RowFix
from akgp.pictures.opening import open_picture
from akgp.ratings.acceptance import withdraw
from akgp.serving.promotion import present_snapshot

FIXES = 20  # on a page


def show_fixes() -> None:
    fixes = Fixes.load(resources.workspace().root)
    if not fixes.in_force:
        notice("No fix has been accepted yet.")
        return
    notice(f"They are in `{FIX_LIST}`. Commit its folder, and run `dvc repro` to see which answers flip.")
    paging = Paging(len(fixes.in_force), FIXES)
    html(paging.links("fixes"))
    for place, fix in list(enumerate(fixes.in_force))[paging.shown]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            html(fields((name, value) for name, value in _about(fix) if value))
            if fix.shown:
                with st.container(width=200), explained():
                    html(pictures((open_picture(fixes.picture_file(name)) for name in fix.shown), small=True))
            # Behind a second step, or else a double click would withdraw the fix that moves up.
            with st.popover("Withdraw", key=f"withdraw {place} {hash(fix)}"):
                if st.button("Withdraw this fix", key=f"sure {place} {hash(fix)}"):
                    withdraw(resources.workspace(), fix)
                    st.rerun()


def _about(fix: AnyFix) -> list[tuple[str, str]]:
    target = [("Dataset", fix.dataset)] if isinstance(fix, RowFix) else [("Entity", _entity(fix))]
    replaced = " | ".join(fix.was or ()) if isinstance(fix, FactFix) else ""
    origin = [("Prompted by", fix.question), ("Accepted", fix.accepted)]
    return [describe_fix(fix), ("In place of", replaced), *target, *origin]


def _entity(fix: FactFix | PictureFix) -> Markup | str:
    """By its name, where the graph's present snapshot has it."""
    place = f", in the graph {fix.graph}"
    if snapshot_id := present_snapshot(resources.workspace(), fix.graph):
        snapshot = resources.snapshot(snapshot_id)
        if (node := snapshot.index_of(fix.entity)) is not None:
            return node_link(snapshot, node) + place
    return fix.entity + place
