"""Boards: one dataset's systems that answered the same examples under the same scorer."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sqlalchemy import Engine

from akgp.datasets.benchmarks import BENCHMARKS, MEAN
from akgp.evaluation.published import PUBLISHED, PublishedScore
from akgp.grouping import grouped
from akgp.hashing import hash_values
from akgp.reports.seeds import SeedSpreads
from akgp.reports.slots import ranked, systems_of
from akgp.reports.systems import TRAINING_DATA, Gain, ScoredSystem
from akgp.store import queries
from akgp.store.result_tables import RunRow


@dataclass(frozen=True)
class Board:
    id: str
    dataset: str  # its name in params.yaml
    benchmark: str
    split: str
    n: int
    subset: bool
    scorer: str  # with its version
    systems: list[ScoredSystem]  # best first
    earlier: bool = False  # the dataset has since been run on other test examples
    hidden: int = 0  # earlier systems left out

    @property
    def name(self) -> str:
        split = "mean of all splits" if self.split == MEAN else f"split {self.split}"
        marks = {
            "generated questions": self.benchmark == "demo",
            "subset": self.subset,
            "earlier": self.earlier,
        }
        is_own_name = self.benchmark == "custom" and self.dataset not in ("custom", f"custom-{self.split}")
        subject = self.dataset if is_own_name else BENCHMARKS[self.benchmark].title
        return ", ".join([subject, split, *(mark for mark, applies in marks.items() if applies)])

    @property
    def title(self) -> str:
        return f"{self.name} ({self.n:,} examples)"

    @property
    def published(self) -> tuple[PublishedScore, ...]:
        return PUBLISHED.get(self.benchmark, ())

    @property
    def current(self) -> list[ScoredSystem]:
        """The system in each slot."""
        return [system for system in self.systems if not system.earlier]

    @property
    def repeats(self) -> int:
        """The examples that ask an earlier one's question about the same pictures."""
        return sum(runs[0].repeats for runs in self.systems[0].splits)

    @property
    def set_apart(self) -> int:
        """The examples that prompted a fix."""
        return sum(runs[0].set_apart for runs in self.systems[0].splits)

    @cached_property
    def gains(self) -> list[Gain]:
        """The headline: what each graph is worth. It is never the gain over anything but the control."""
        pairs = [
            (s, self.control(s, s.control_variant)) for s in self.current if s.control_variant and s.counted
        ]
        return [Gain(system, control) for system, control in pairs if control]

    def holds(self, run: RunRow) -> bool:
        return any(own.id == run.id for system in self.systems for own in system.runs)

    def control(self, system: ScoredSystem, variant: str) -> ScoredSystem | None:
        """The system of `variant` that was made with the same data, graph, settings and code."""
        candidates = (s for s in self.systems if s.variant == variant and system.matches(s))
        return max(candidates, key=lambda s: (not s.earlier, s.graph == system.graph, s.used), default=None)


def leaderboard(engine: Engine, earlier: bool = False, runs: Collection[str] | None = None) -> list[Board]:
    """The current boards, or with `earlier` all that was ever run. With `runs`, all of just these ids."""
    wanted = None if runs is None else set(runs)
    every_run = queries.runs(engine)
    spreads = SeedSpreads(every_run)
    stored = [run for run in every_run if run.scored and (wanted is None or run.id in wanted)]
    boards = []
    for split in grouped(stored, lambda run: (run.dataset.benchmark, run.dataset.split)).values():
        any_named = any(run.dataset.named for run in split)
        for name, own in _by_dataset(split).items():
            is_in_use = not any_named or any(run.dataset.named for run in own)
            current = _current_tests(own) if is_in_use else set()
            for members in grouped(own, lambda run: run.board).values():
                is_earlier = runs is None and members[0].dataset.test_id not in current
                boards.append(board_of(members, is_earlier, name, spreads))
    for name, same in grouped((b for b in boards if not b.earlier), lambda board: board.benchmark).items():
        if BENCHMARKS[name].averaged:
            boards += _mean_of_splits(same, BENCHMARKS[name].splits)
    boards.sort(key=lambda board: (board.benchmark, board.earlier, board.split, board.dataset, -board.n))
    return boards if earlier or runs is not None else _without_earlier(boards)


def board_of(
    runs: Sequence[RunRow], earlier: bool = False, dataset: str = "", spreads: SeedSpreads | None = None
) -> Board:
    """`runs` have the same `board`."""
    first, dataset = runs[0], dataset or runs[0].dataset.name
    return Board(
        id=hash_values(first.board, dataset),
        dataset=dataset,
        benchmark=first.dataset.benchmark,
        split=first.dataset.split,
        n=first.n,
        subset=any(run.subset for run in runs),
        scorer=f"{first.scorer} v{first.scorer_version}",
        systems=systems_of(runs, spreads or SeedSpreads(runs)),
        earlier=earlier,
    )


def _by_dataset(split: Sequence[RunRow]) -> dict[str, list[RunRow]]:
    """By the dataset's name in params.yaml, which all its versions share.

    An earlier version that `dvc pull` brought has no name. It joins the one dataset with its examples.
    """
    names = {
        test_id: {run.dataset.name for run in runs}
        for test_id, runs in grouped(
            (r for r in split if r.dataset.named), lambda r: r.dataset.test_id
        ).items()
    }

    def name_of(run: RunRow) -> str:
        alike = names.get(run.dataset.test_id, ())
        return min(alike) if len(alike) == 1 and not run.dataset.named else run.dataset.name

    return grouped(split, name_of)


def _current_tests(runs: Sequence[RunRow]) -> set[str]:
    """The test examples that a dataset was last trained for."""
    deciding = [run for run in runs if not run.imported] or runs
    last_used = max(run.used for run in deciding)
    return {run.dataset.test_id for run in deciding if run.used == last_used}


def _without_earlier(boards: list[Board]) -> list[Board]:
    shown = []
    for split in grouped(boards, lambda board: (board.benchmark, board.split)).values():
        on_other_examples = sum(len(board.systems) for board in split if board.earlier)
        for board in (board for board in split if not board.earlier):
            hidden = len(board.systems) - len(board.current) + on_other_examples
            shown.append(replace(board, systems=board.current, hidden=hidden))
            on_other_examples = 0
    return shown


def _mean_of_splits(boards: list[Board], splits: Sequence[str]) -> list[Board]:
    """FVQA's published convention, for systems that ran on all splits with the same settings."""
    largest = {board.split: board for board in sorted(boards, key=lambda board: board.n)}
    parts = [largest[split] for split in splits if split in largest]
    if len(parts) < len(splits) or len({board.scorer for board in parts}) > 1:
        return []

    def recipe(system: ScoredSystem) -> tuple[object, ...]:
        return system.slot, *sorted(item for item in system.facets.items() if item[0] != TRAINING_DATA)

    systems = [
        ScoredSystem(
            runs=tuple(run for system in same for run in system.runs),
            differences=tuple(dict.fromkeys(d for system in same for d in system.differences)),
            backbone_mark=same[0].backbone_mark,
            seed_spread=max((system.seed_spread for system in same), key=lambda spread: spread.variance),
        )
        for same in grouped((system for board in parts for system in board.current), recipe).values()
        if len(same) == len(parts)
    ]
    mean = replace(
        parts[0],
        id="+".join(board.id for board in parts),
        dataset=f"{parts[0].benchmark}-{MEAN}",
        split=MEAN,
        n=sum(board.n for board in parts),
        subset=any(board.subset for board in parts),
        systems=ranked(systems),
    )
    return [mean] if systems else []
