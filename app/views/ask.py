"""Ask a run about one's own picture. The question is in no URL, and is not kept."""

import streamlit as st
from markupsafe import Markup
from streamlit.runtime.uploaded_file_manager import UploadedFile

import akgp
from akgp.app import resources, url
from akgp.app.cards import show_answer
from akgp.app.choose import run_options
from akgp.app.display import explained, heading, html, notice, pictures, tag
from akgp.app.grid import run_link
from akgp.backbones.names import ENDPOINT_PREFIX
from akgp.errors import InputError
from akgp.pictures.opening import open_picture
from akgp.serving.answers import RunPrediction
from akgp.serving.candidates import why_not_askable
from akgp.serving.promotion import in_service, present_snapshot
from akgp.serving.request import MAX_PICTURES
from akgp.store.queries import NO_RUNS, find_run
from akgp.store.result_tables import SHORT_ID, RunRow


def show() -> None:
    heading("Ask", "AKGP keeps neither the picture nor the question.")
    run = _choose()
    graph = _newer_graph(run)
    if (run.backbone or "").startswith(ENDPOINT_PREFIX):
        notice(f"This run sends the picture and the question to the endpoint that serves {run.backbone}.")
    left, right = st.columns([2, 3], gap="large")
    with left:
        files = st.file_uploader("Picture, or two", accept_multiple_files=True)
        # The form comes before all that can fail, or Streamlit would forget what was typed.
        with st.form("question", border=False):
            question = st.text_input("Question")
            choices = st.text_input("Choices, if any", placeholder="red | green | blue")
            asked = st.form_submit_button("Ask", type="primary")
    with right, explained():
        if len(files) > MAX_PICTURES:
            raise InputError(f"Give one or two pictures, not {len(files)}.")
        if files:
            html(_preview(files))
        if not (asked and files):
            wanted = "Type a question." if files else "Upload a picture and type a question."
            notice(wanted, "error" if asked else "info")
            return
        with st.spinner("Answering. The first question also loads the model."):
            prediction = akgp.ask(
                [file.getvalue() for file in files],
                question,
                run.id,
                graph,
                [choice for choice in choices.split("|") if choice.strip()],
                workspace=resources.workspace().root,
            )
        show_answer(prediction, _source(prediction), prediction.snapshot, in_full=True)


def _choose() -> RunRow:
    """With no run in the URL, whichever is in service at this moment."""
    workspace, runs = resources.workspace(), resources.runs()
    askable = [run for run in runs if not why_not_askable(workspace, run.id)]
    if not askable:
        notice("No run here holds a model to ask. Make one with `dvc repro`." if runs else NO_RUNS)
        st.stop()
    options, by_value = run_options(askable, "run")
    chosen = url.optional("Run", "run", options, "The run in service")
    if chosen:
        run, why = by_value[chosen], "chosen above"
    else:
        serving = in_service(workspace)
        run, why = find_run(resources.engine(), serving.record.id), serving.why
    html(
        tag(
            "p",
            "Answers come from ",
            tag("b", run.label),
            " ",
            run_link(run.id),
            f", {why}.",
            kind="service",
        )
    )
    if (named := resources.named_runs()) and run.id not in named:
        notice("This is not one of the runs that params.yaml names now.", "warning")
    return run


def _newer_graph(run: RunRow) -> str | None:
    """The label of the run's graph, where that has changed and the visitor wants its present snapshot."""
    present = present_snapshot(resources.workspace(), run.graph)
    if present in (None, run.snapshot):
        return None
    notice(f"The graph {run.graph} has changed since this run was made.", "warning")
    return run.graph if url.toggle("Answer from the present snapshot", "present") else None


def _preview(files: list[UploadedFile]) -> Markup:
    images = []
    for file in files:
        try:
            images.append(open_picture(file.getvalue()))
        except InputError as error:
            raise InputError(f"{file.name}: {error}") from error
    return pictures(images)


def _source(prediction: RunPrediction) -> Markup:
    source = f"Answered by {prediction.label}, run " + run_link(prediction.run)
    if prediction.snapshot:
        address = url.to("knowledge", snapshot=prediction.snapshot)
        source += ", on snapshot " + tag("a", prediction.snapshot[:SHORT_ID], href=address, kind="id")
    return source
