"""The run in service, and the buttons that promote and roll back."""

import streamlit as st
from markupsafe import Markup

from akgp.app import resources
from akgp.app.access import Visitor
from akgp.app.display import explained, html, tag
from akgp.app.grid import run_link, show_table
from akgp.errors import InputError
from akgp.reports.table import Table
from akgp.serving import promotion
from akgp.serving.candidates import label_of, why_not_askable
from akgp.store.result_tables import RunRow


def service_line() -> Markup:
    """Which run answers when none is named, or why none can."""
    try:
        serving = promotion.in_service(resources.workspace())
    except InputError as error:
        return tag("p", f"No run is in service. {error}", kind="note service")
    name = tag("b", label_of(serving.record))
    return tag(
        "p", "In service: ", name, " ", run_link(serving.record.id), f", {serving.why}.", kind="service"
    )


def show_service(run: RunRow, visitor: Visitor) -> None:
    """The buttons act here, and not in a callback, so that they always come after the sign-in's check."""
    workspace = resources.workspace()
    with st.container(border=True), explained():
        decisions, standing = promotion.history(workspace), promotion.standing(workspace)
        obstacle = why_not_askable(workspace, run.id)
        with st.container(horizontal=True, vertical_alignment="center"):
            html(service_line(), tag("p", obstacle or "", kind="note"))
            # Each decision makes new buttons, so a double click or an old tab cannot decide twice.
            promoting = st.button(
                "Promote this run",
                f"promote {len(decisions)} {run.id}",
                type="primary",
                disabled=bool(obstacle) or standing[-1:] == [run.id],
            )
            rolling_back = st.button("Roll back", f"rollback {len(decisions)}", disabled=not standing)
        if promoting:
            promotion.promote(workspace, run.id, visitor.name)
        elif rolling_back:
            promotion.rollback(workspace, visitor.name)
        if promoting or rolling_back:
            st.rerun()
        if decisions:
            rows = [(d.when, d.action, d.label or "the default", d.run, d.by) for d in reversed(decisions)]
            with st.expander("History of promotions"):
                show_table(
                    Table("Promotions", ("When", "Action", "Then in service", "Run", "By"), rows), title=False
                )
