"""An example and an answer to it, as every page shows them."""

from collections import Counter
from collections.abc import Sequence

from markupsafe import Markup

from akgp.app import resources, url
from akgp.app.display import html, pictures, tag
from akgp.app.entities import entity_link, entity_tiles
from akgp.app.evidence import draw_evidence, evidence_table
from akgp.app.grid import show_table
from akgp.datasets.prediction import Prediction, Reason, Recognised
from akgp.errors import AkgpError
from akgp.grouping import grouped
from akgp.store.browsing import Answer
from akgp.store.dataset_tables import ExampleRow
from akgp.store.result_tables import RunRow


def example_pictures(example: ExampleRow, small: bool = False) -> Markup:
    try:
        return pictures(map(resources.dataset(example.dataset_id).picture, example.pictures), small)
    except (AkgpError, OSError) as error:  # a shared database also lists what this machine has not pulled
        return tag("p", "No picture here" if small else str(error), kind="pictures note")


def example_address(example_id: str, run: RunRow, other: RunRow | None = None) -> str:
    return url.to("examples", run=run.id, other=other.id if other else None, example=example_id)


def example_row(example: ExampleRow, address: str, *lines: str) -> Markup:
    """An entry of a list: small pictures, the question as a link, and lines about it."""
    question = tag("p", tag("a", example.text, href=address), kind="question")
    words = tag("div", question, *(tag("p", line) for line in lines if line))
    return tag("div", example_pictures(example, small=True), words, kind="entry")


def references(example: ExampleRow) -> Markup:
    counts = Counter(example.answers).most_common()
    return "References: " + tag("b", ", ".join(text if n == 1 else f"{text} ×{n}" for text, n in counts))


def verdict(answer: Answer) -> Markup:
    """Badges for an answer's credit and, where it is wrong, its cause."""
    words, kind = {1.0: ("right", "good"), 0.0: ("wrong", "bad")}.get(
        answer.credit, (f"{answer.credit:.0%} credit", "warning")
    )
    return tag("span", words, kind=f"badge {kind}") + (
        tag("span", answer.cause, kind="badge") if answer.cause else ""
    )


def as_prediction(answer: Answer) -> Prediction:
    reason = Reason(answer.reason) if answer.reason else None
    return Prediction(
        answer.text, answer.confidence, evidence=answer.evidence, recognised=answer.recognised, reason=reason
    )


def show_answer(
    prediction: Prediction, source: str, snapshot_id: str | None, badges: str = "", in_full: bool = False
) -> None:
    """`source` names what answered. `in_full` adds the entities' pictures and the facts' weights."""
    confidence = "" if prediction.confidence is None else f" · {prediction.confidence:.0%} confident"
    lines = [tag("p", source, confidence, kind="note")]
    if prediction.reason:
        lines.append(tag("p", f"Declined: {prediction.reason}", kind="answer declined"))
        lines.append(
            tag("p", "Best guess, not to be relied on: ", tag("b", prediction.answer or "none"), badges)
        )
    else:
        lines.append(tag("p", prediction.answer, badges, kind="answer"))
    if prediction.alternatives:
        lines.append(tag("p", f"Runners-up: {', '.join(prediction.alternatives)}", kind="note"))
    verb = "Nearest" if prediction.reason == Reason.NOT_RECOGNISED else "Recognised"
    by_picture = grouped(prediction.recognised, lambda entity: entity.picture)
    for picture, entities in by_picture.items():
        title = f"{verb} in picture {picture + 1}" if list(by_picture) != [0] else verb
        lines.append(_recognised(title, entities, snapshot_id, in_full))
    html(*lines)
    draw_evidence(prediction.evidence, prediction.answer)
    if in_full and prediction.evidence:
        show_table(evidence_table(prediction.evidence, snapshot_id))


def _recognised(title: str, entities: Sequence[Recognised], snapshot_id: str | None, in_full: bool) -> Markup:
    if in_full and snapshot_id and resources.workspace().snapshot(snapshot_id).exists():
        snapshot = resources.snapshot(snapshot_id)
        nodes = {snapshot.index_of(entity.id): f"{entity.probability:.0%}" for entity in entities}
        return tag("h3", title) + entity_tiles(snapshot, {n: p for n, p in nodes.items() if n is not None})
    links = (entity_link(snapshot_id, e.id, e.name) + f" {e.probability:.0%}" for e in entities)
    return tag("p", f"{title}: ", Markup(", ").join(links), kind="note")
