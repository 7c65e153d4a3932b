"""The tables that are made from boards."""

from collections.abc import Iterable, Sequence

from akgp.datasets.benchmarks import BENCHMARKS
from akgp.evaluation.flags import MEANINGS, UNUSED
from akgp.evaluation.reliability import ACCURACY_ANSWERED, AT_COVERAGE, CALIBRATION_ERROR, COVERAGES, DECLINED
from akgp.grouping import grouped
from akgp.reports.ablation import REMOVALS, ablations, graph_gains
from akgp.reports.leaderboard import Board
from akgp.reports.seeds import seed_notes
from akgp.reports.systems import Gain, ScoredSystem
from akgp.reports.table import Cell, Difference, Proportion, Table, show
from akgp.store.labels import backbone_marks

PAIRED = "In brackets: 95% intervals, paired for differences."
NO_RESULT = "no result: told the answer's fact"


def leaderboard_table(board: Board) -> Table:
    extra: dict[str, list[Cell]] = {}
    if board.repeats or board.set_apart:
        extra["Counted in gains"] = [system.counted_score for system in board.systems]
    if board.set_apart:
        extra["Set apart"] = [system.set_apart_score for system in board.systems]
    rows = [
        (
            s.name,
            s.graph,
            s.score,
            *(c[i] for c in extra.values()),
            s.seeds,
            s.spread,
            s.runs[0].short_id,
            remarks(s),
        )
        for i, s in enumerate(board.systems)
    ]
    columns = ("Variant", "Graph", "Score (95% interval)", *extra, "Seeds", "Seed SD", "Run", "Notes")
    notes = [*headlines(board), *_explained_flags(board.systems), *_board_notes(board)]
    return Table(f"{board.title}, scored by {board.scorer}", columns, rows, notes)


def _board_notes(board: Board) -> list[str]:
    systems = board.systems
    notes = {
        "A note such as name=value shows how a system differs from the current settings.": any(
            system.differences for system in systems
        ),
        "A subset of the benchmark: not comparable with published figures.": board.subset,
        f"Earlier systems left out: {board.hidden}. See them with: akgp leaderboard --all": board.hidden,
    }
    return [*seed_notes(systems), *(note for note, applies in notes.items() if applies)]


def remarks(system: ScoredSystem) -> str:
    marks = {NO_RESULT: not system.is_result, "imported": system.imported, "earlier": system.earlier}
    return ", ".join(
        [*(mark for mark, applies in marks.items() if applies), *system.flags, *system.differences]
    )


def headlines(board: Board) -> list[str]:
    """What each graph is worth, in words, or what it would take to know."""
    measured = {gain.system for gain in board.gains}
    lines = [f"The graph's worth: {_in_words(gain)}." for gain in board.gains]
    lines += [
        f"The graph's worth for {system.label} is not known: {_obstacle(board, system)}."
        for system in board.current
        if system.control_variant and system not in measured
    ]
    if board.repeats:
        lines.append(
            f"Repeated questions: {board.repeats:,} of {board.n:,} repeat another on the same picture. "
            "Scores count them all, and gains count each once."
        )
    if board.set_apart:
        lines.append(
            f"Set apart: {board.set_apart:,} of {board.n:,} questions prompted fixes, and so gain by "
            "construction. Scores count them, and gains do not."
        )
    return lines


def _obstacle(board: Board, system: ScoredSystem) -> str:
    if not system.counted:
        return "every question prompted a fix"
    unlike = (
        control.differences_from([system])
        for control in board.current
        if control.variant == system.control_variant
    )
    if differences := min(unlike, key=len, default=()):
        return f"{system.control_variant} ran with {', '.join(differences)}. Run the two alike"
    return f"add {system.control_variant} to the variants in params.yaml, and run `dvc repro`"


def _in_words(gain: Gain) -> str:
    doubt = "" if gain.difference.excludes_zero else ", which is within noise"
    unused = ". Its facts were hardly used" if UNUSED in gain.system.flags else ""
    return f"{gain.system.label} scores {show(_difference(gain))} over {gain.control.name}{doubt}{unused}"


def _difference(gain: Gain) -> Difference:
    return Difference(*gain.difference)


def _explained_flags(systems: Iterable[ScoredSystem]) -> list[str]:
    raised = sorted({flag for system in systems for flag in system.flags})
    return [f"{flag.capitalize()}: {MEANINGS[flag]}." for flag in raised]


def published_table(board: Board) -> Table:
    title = f"Published for the whole of {BENCHMARKS[board.benchmark].title} (not measured here, not ranked)"
    rows = [(system, str(score), source) for system, score, source in board.published]  # not rounded
    return Table(title, ("System", "Score", "Source"), rows)


def comparison_table(boards: Sequence[Board]) -> Table:
    """The paper's Table 1: a row for each system, a column for each board."""
    held = [{system.slot: system for system in board.current} for board in boards]
    by_slot = grouped((system for board in boards for system in board.current), lambda system: system.slot)
    marks = backbone_marks([systems[0].runs[0] for systems in by_slot.values()])
    rows = [
        (
            slot.variant + marks[systems[0].runs[0].id],
            slot.graph,
            *(column[slot].score if slot in column else None for column in held),
            " or ".join(sorted({str(system.seeds) for system in systems})),
            "; ".join(dict.fromkeys(filter(None, map(remarks, systems)))),
        )
        for slot, systems in by_slot.items()
    ]
    columns = ("Variant", "Graph", *(board.title for board in boards), "Seeds", "Notes")
    return Table("Table 1: comparison", columns, rows, ["In brackets: 95% intervals."])


def ablation_tables(board: Board) -> list[Table]:
    """The paper's Table 2, then `full` without each part, then the controls, for each graph."""
    tables = []
    for ablation in ablations(board):

        def row(name: str, system: ScoredSystem, *gains: Cell) -> tuple[Cell, ...]:
            return name, system.score, *gains, system.seeds, system.seconds, remarks(system)

        steps = [
            row(
                s.label,
                s.system,
                *(gain and Difference(*gain) for gain in (s.gain, s.total)),
                None,
            )
            for s in ablation.steps
        ]
        removals = [
            row(f"full without {REMOVALS[gain.control.variant]}", gain.control, None, None, _difference(gain))
            for gain in ablation.removals
        ]
        controls = [
            row(f"control: {gain.control.variant}", gain.control, None, None, _difference(gain))
            for gain in ablation.controls
        ]
        gains = ("Gain of the step", f"Gain over {ablation.steps[0].system.variant}", "Gain of full")
        tables.append(
            Table(
                f"Table 2: ablation with the graph {ablation.graph} on {board.title}",
                ("Configuration", "Score", *gains, "Seeds", "Seconds", "Notes"),
                steps + removals + controls,
                [f"{PAIRED} Seconds are for one run, without the frozen models."],
            )
        )
    return tables


def graph_table(board: Board) -> Table:
    """Empty unless `full` ran on two graphs."""
    gains = graph_gains(board)
    worth = {gain.system: _difference(gain) for gain in board.gains}
    behind = {gain.control: _difference(Gain(gain.control, gain.system)) for gain in gains}
    systems = [gain.system for gain in gains[:1]] + list(behind)
    return Table(
        f"Graph against graph on {board.title}",
        ("Graph", "Score of full", "Against the first", "Gain over no-graph", "Recall"),
        [(s.graph, s.score, behind.get(s), worth.get(s), s.recall) for s in systems],
        [PAIRED],
    )


def causes_of(board: Board) -> list[str]:
    """The causes of the board's wrong answers, commonest first."""
    causes = {cause for system in board.current for run in system.runs for cause in run.causes}
    return sorted(causes, key=lambda cause: (-sum(system.share(cause) for system in board.current), cause))


def diagnosed(board: Board) -> list[ScoredSystem]:
    return [s for s in board.current if s.recall is not None or any(run.causes for run in s.runs)]


def cause_table(board: Board) -> Table:
    """Empty unless a system retrieved facts."""
    causes = causes_of(board)
    return Table(
        f"Why answers are wrong on {board.title}",
        ("Variant", "Graph", "Score", "Recall", *map(str.capitalize, causes)),
        [(s.name, s.graph, s.score.value, s.recall, *map(s.share, causes)) for s in diagnosed(board)],
        [
            "Each cause is a percentage of all examples. Recall is how often the facts that were retrieved "
            "hold the right answer, where that is no yes or no."
        ],
    )


def reliability_table(board: Board) -> Table:
    """Empty unless a system gives confidences or declines."""
    systems = [
        s for s in board.current if s.reliability(CALIBRATION_ERROR) is not None or s.reliability(DECLINED)
    ]
    metrics = (DECLINED, ACCURACY_ANSWERED, *(f"{AT_COVERAGE}/{coverage}" for coverage in COVERAGES))
    surest = (f"Surest {coverage}%" for coverage in COVERAGES)
    return Table(
        f"Confidence and declining on {board.title}",
        ("Variant", "Graph", "Score", "Calibration error", "Declined", "Score on answered", *surest),
        [
            (
                s.name,
                s.graph,
                s.score.value,
                Proportion.of(s.reliability(CALIBRATION_ERROR)),
                *map(s.reliability, metrics),
            )
            for s in systems
        ],
        [
            "Calibration error runs from 0 (best) to 1. Declined is a percentage; the score counts the best "
            "guess. The last columns are the score on the most confident answers."
        ],
    )
