from functools import partial

import pytest

from akgp.datasets.example import Part
from akgp.datasets.prediction import Prediction
from akgp.errors import InputError
from akgp.evaluation.scorers import Scorer
from akgp.fixes import FactFix, Fixes
from akgp.hashing import hash_values
from akgp.reports import board_tables
from akgp.reports.ablation import ablations, graph_gains
from akgp.reports.compare import compare
from akgp.reports.leaderboard import leaderboard
from akgp.reports.report import named_tables
from akgp.reports.run_names import run_names
from akgp.store import queries
from akgp.store.ingest import sync
from tests.datasets.toy import TOY_FACTS
from tests.store.filled import (
    RIGHT,
    add_dataset,
    add_examples,
    add_run,
    add_snapshot,
    filled_workspace,
    name_datasets,
    name_runs,
    question,
    wide_dataset,
)


def shown(workspace, earlier=False):
    [board] = leaderboard(sync(workspace), earlier)
    return [(s.label, s.score.value, s.seeds, s.differences, s.earlier) for s in board.systems]


def test_a_system_is_the_mean_of_its_seeds(workspace):
    (
        add_run(workspace, "full", 0.5),
        add_run(workspace, "full", 1.0, seed=1),
        add_run(workspace, "baseline", 0.25),
    )
    [board] = leaderboard(sync(workspace))
    full, baseline = board.systems
    assert (full.score.value, full.seeds, full.spread) == (75, 2, pytest.approx(35.355, abs=0.001))
    assert (baseline.score.value, baseline.seeds, baseline.spread) == (25, 1, None)
    assert board.gains == []
    [headline] = board_tables.headlines(board)
    assert "add no-graph" in headline and "baseline" not in headline


def test_the_settings_that_params_names_are_shown_and_seeds_never_mix(workspace):
    first = [add_run(workspace, "full", 0.5, seed=seed) for seed in (0, 1)]
    name_runs(workspace, first)
    assert shown(workspace) == [("full@toy", 50, 2, (), False)]
    name_runs(workspace, [add_run(workspace, "full", 0.25, seed=2, learning_rate=0.1)])
    assert shown(workspace) == [("full@toy", 25, 1, (), False)]
    name_runs(workspace, first)
    add_run(workspace, "full", 1.0, code="f00d")  # newer and better, but not what params.yaml names
    assert shown(workspace) == [("full@toy", 50, 2, (), False)]
    assert shown(workspace, earlier=True) == [
        ("full@toy", 100, 1, ("code=f00d",), True),
        ("full@toy", 50, 2, (), False),
        ("full@toy", 25, 1, ("training.learning_rate=0.1",), True),
    ]
    assert "left out: 2" in board_tables.leaderboard_table(leaderboard(sync(workspace))[0]).text()


@pytest.mark.parametrize("change", ["learning_rate", "code", "snapshot"])
def test_a_control_made_another_way_is_marked_and_gives_no_gain(workspace, change):
    add_run(workspace, "no-graph", 0.25), add_run(workspace, "encoder", 0.25)
    changed = {change: add_snapshot(workspace, TOY_FACTS[1:]) if change == "snapshot" else "0.1"}
    name_runs(workspace, [add_run(workspace, "full", **changed)])
    [board] = leaderboard(sync(workspace))
    assert (board.gains, ablations(board)) == ([], [])
    assert all(change in system.differences[0] for system in board.systems[1:])

    add_run(workspace, "no-graph", 0.5, **changed)  # as the weekly ablation does, outside params.yaml
    [gain] = leaderboard(sync(workspace))[0].gains
    assert gain.difference.value == 25


def test_variants_that_params_names_together_may_be_tuned_apart(workspace):
    name_runs(workspace, [add_run(workspace, "full"), add_run(workspace, "head", 0.25, learning_rate=0.1)])
    [board] = leaderboard(sync(workspace))
    assert [step.system.differences for step in ablations(board)[0].steps] == [(), ()]


def test_other_examples_are_never_ranked_together(workspace):
    old, new = (add_dataset(workspace, wide_dataset, pictures=range(count)) for count in (20, 30))
    add_run(workspace, "baseline", dataset=old)
    add_run(workspace, "full", dataset=new)
    add_run(workspace, "krisp", dataset=new, answers={"0-0": "thing 0", "1-0": "no"})
    engine = sync(workspace)
    assert [(b.title, [s.variant for s in b.systems], b.hidden) for b in leaderboard(engine)] == [
        ("Custom, split test (60 examples)", ["full"], 1),
        ("Custom, split test, subset (2 examples)", ["krisp"], 0),
    ]
    assert leaderboard(engine, earlier=True)[-1].title == "Custom, split test, earlier (40 examples)"


def test_other_scorers_are_never_ranked_together(workspace, monkeypatch):
    elsewhere = add_run(workspace, "baseline")
    engine = sync(workspace)
    elsewhere.folder.rename(workspace.root / "on another machine")
    monkeypatch.setattr(Scorer, "version", 99)
    add_run(workspace, "full")
    assert [len(board.systems) for board in leaderboard(sync(workspace, engine))] == [1, 1]


def test_subsets_and_the_demo_are_marked_in_every_table(workspace):
    dataset = add_dataset(workspace, benchmark="demo", split="answer", missing=5)
    add_run(workspace, "full", dataset=dataset), add_run(workspace, "no-graph", dataset=dataset)
    [board] = leaderboard(sync(workspace))
    made = [
        board_tables.leaderboard_table(board),
        board_tables.cause_table(board),
        board_tables.comparison_table([board]),
    ]
    for table in (*made, *board_tables.ablation_tables(board)):
        for text in (table.text(), table.markdown(), table.latex(), table.csv()):
            assert "generated questions, subset" in text


def test_fvqa_has_a_mean_once_all_five_splits_ran_alike(workspace):
    datasets = [
        add_dataset(workspace, wide_dataset, pictures=range(i, 40 + i), benchmark="fvqa", split=str(i))
        for i in range(5)
    ]
    for i, dataset in enumerate(datasets[:4]):
        add_run(workspace, "baseline", 0.1 * (i + 1), dataset=dataset)
        add_run(workspace, "backbone", dataset=dataset)
    assert [board.split for board in leaderboard(sync(workspace))] == ["0", "1", "2", "3"]
    add_run(workspace, "backbone", dataset=datasets[4], learning_rate=0.1)
    add_run(workspace, "baseline", 0.5, dataset=datasets[4])
    *_, mean = leaderboard(sync(workspace))
    assert (mean.split, mean.n) == ("mean", 400)
    assert [(s.variant, s.score.value, s.seeds) for s in mean.systems] == [("baseline", 30, 1)]
    assert {figure.system for figure in mean.published}.isdisjoint(s.variant for s in mean.systems)


def test_the_ablation_pairs_each_step_and_control(tmp_path):
    [board] = leaderboard(sync(filled_workspace(tmp_path)))
    [ablation] = ablations(board)
    points = {variant: 100 * right / 16 for variant, right in RIGHT.items()}
    assert [(s.label, s.gain and s.gain.value, s.total and s.total.value) for s in ablation.steps] == [
        ("encoder", None, None),
        ("+ knowledge retrieval", 12.5, 12.5),
        ("+ contrastive alignment", 12.5, 25),
        ("+ adaptor, pretraining, reading", 25, 50),
    ]
    assert {gain.control.variant: gain.difference.value for gain in ablation.controls} == {
        control: points["full"] - points[control] for control in ("no-graph", "no-image")
    }
    assert board.gains == ablation.controls[:1]
    assert board_tables.cause_table(board).rows[0] == ("full", "toy", 87.5, 100, 12.5)


def test_an_ablation_with_another_backbone_does_not_replace_the_current_one(workspace):
    own, other = (partial(add_run, workspace, backbone=model) for model in ("our/new", "our/old"))
    other("full", 1), other("no-graph", 0.25)
    name_runs(workspace, [own("full", 0.75), own("no-graph", 0.5)])
    tables = named_tables(leaderboard(sync(workspace)))
    (name, current), (longer, earlier) = (item for item in tables.items() if "table2" in item[0])
    assert longer.startswith(f"{name}-")
    assert [table.rows[0][1].value for table in (current, earlier)] == [75, 100]


def test_each_graph_is_measured_against_its_own_control_and_the_best_graph(workspace):
    small = partial(add_run, workspace, graph="small", snapshot=add_snapshot(workspace, TOY_FACTS[:4]))
    large = partial(add_run, workspace)
    name_runs(
        workspace, [large("full", 1), large("no-graph", 0.25), small("full", 0.5), small("no-graph", 0.5)]
    )
    [board] = leaderboard(sync(workspace))
    assert {gain.system.graph: gain.difference.value for gain in board.gains} == {"toy": 75, "small": 0}
    assert [(gain.control.graph, gain.difference.value) for gain in graph_gains(board)] == [("small", 50)]
    assert board_tables.headlines(board)[1].endswith("within noise.")
    assert [row[0] for row in board_tables.graph_table(board).rows] == ["toy", "small"]


def test_a_constant_predictor_is_flagged_on_the_board(workspace):
    answers = {f"{i}-{j}": "thing 1" for i in range(100) for j in range(2)}
    add_run(workspace, "baseline", dataset=add_dataset(workspace, wide_dataset), answers=answers)
    assert "constant predictor" in board_tables.leaderboard_table(leaderboard(sync(workspace))[0]).rows[0]


def two_datasets(workspace):
    """The same test rows, with different training rows."""
    test = [question(i, f"thing {i}") for i in range(12)]
    return [add_examples(workspace, [*test, question(name, "x", part=Part.TRAIN)]) for name in ("a", "b")]


def test_a_board_belongs_to_its_dataset_and_lends_no_control(workspace):
    few, many = two_datasets(workspace)
    name_runs(
        workspace,
        [
            add_run(workspace, "full", 0.5, dataset=few),
            add_run(workspace, "no-graph", 1 / 6, dataset=few),
            add_run(workspace, "full", 1.0, dataset=many),
        ],
    )
    assert all(gain.difference.value < 34 for gain in leaderboard(sync(workspace))[0].gains)
    name_datasets(workspace, few=few, many=many)
    boards = leaderboard(sync(workspace))
    assert {b.dataset: [round(g.difference.value, 1) for g in b.gains] for b in boards} == {
        "few": [33.3],
        "many": [],
    }
    assert len({board.id for board in boards}) == 2


def test_no_board_vanishes_while_the_outputs_are_half_made(workspace):
    birds, tools = add_dataset(workspace), add_dataset(workspace, wide_dataset)
    runs = [add_run(workspace, "baseline", dataset=dataset) for dataset in (birds, tools)]
    name_datasets(workspace, birds=birds, tools=tools), name_runs(workspace, runs)
    sync(workspace)
    name_datasets(workspace, birds=birds), name_runs(workspace, runs[:1])
    add_run(workspace, "full", dataset=add_dataset(workspace, wide_dataset, pictures=range(5)))  # never named
    assert [board.dataset for board in leaderboard(sync(workspace))] == ["birds", "tools"]


def test_a_control_that_was_tuned_apart_gives_no_worth(workspace):
    name_runs(
        workspace, [add_run(workspace, "full"), add_run(workspace, "no-graph", 0.25, learning_rate=0.1)]
    )
    [board] = leaderboard(sync(workspace))
    assert board.gains == []
    assert "no-graph ran with training.learning_rate=0.1" in board_tables.headlines(board)[0]


def test_a_graph_whose_facts_are_not_used_is_flagged(workspace):
    guesses = {str(i): Prediction("cherry") for i in range(40, 56)}
    for variant in ("full", "no-graph"):
        add_run(workspace, variant, predictions=guesses)
    [board] = leaderboard(sync(workspace))
    assert {s.variant: s.flags for s in board.systems} == {"full": ["facts hardly used"], "no-graph": []}
    assert board_tables.headlines(board)[0].endswith("within noise. Its facts were hardly used.")


def test_repeats_count_in_the_score_and_once_in_the_worth(workspace):
    others = [question(i, "cat") for i in range(9)]
    repeats = [question(f"r{i}", "bird", picture="nest") for i in range(11)]
    run = partial(add_run, workspace, dataset=add_examples(workspace, others + repeats))
    run("full", answers={e.id: "bird" for e in others + repeats})
    run("no-graph", answers={e.id: "dog" for e in others + repeats})
    [board] = leaderboard(sync(workspace))
    assert (board.systems[0].score.value, board.gains[0].difference.value, board.repeats) == (55, 10, 10)
    assert "Repeated questions: 10 of 20" in board_tables.leaderboard_table(board).text()
    comparison = compare(sync(workspace), *(system.runs[0] for system in reversed(board.systems)))
    assert comparison.difference == board.gains[0].difference
    assert "leaves out repeated questions" in comparison.summary.text()


def test_questions_that_prompted_a_fix_are_set_apart_while_it_is_listed(workspace):
    run = partial(add_run, workspace, dataset=add_examples(workspace, [question(i, "cat") for i in range(5)]))
    run("full", answers=dict(zip("01234", ["cat", "cat", "x", "x", "x"], strict=True)))
    run("no-graph", 0)

    def figures(*prompts):
        fix = partial(FactFix, graph="toy", entity="a", relation="b", value="c", question="What?")
        Fixes(root=workspace.root, facts=[fix(pictures=(hash_values(i),)) for i in prompts]).save()
        [board] = leaderboard(sync(workspace))
        full = board.systems[0]
        assert ("Set apart" in board_tables.leaderboard_table(board).text()) == bool(prompts)
        return full.score.value, full.set_apart_score, [gain.difference.value for gain in board.gains]

    assert figures(0) == (40, 100, [25])
    assert figures(*range(5)) == (40, 40, [])
    assert figures() == (40, None, [40])


def test_oracle_is_no_result_and_a_plug_in_is_ranked_like_any_other(workspace):
    for variant, right in {"oracle": 1, "full": 0.5, "ours": 0.75}.items():
        add_run(workspace, variant, right)
    [board] = leaderboard(sync(workspace))
    rows = board_tables.leaderboard_table(board).rows
    assert [(row[0], row[-1].startswith("no result")) for row in rows] == [
        ("ours", False),
        ("full", False),
        ("oracle", True),
    ]


def test_backbones_stand_side_by_side_each_with_its_own_control(workspace):
    scores = {"lab/small": (0.5, 0.25), "openai:lab/small": (1, 0.5)}
    runs = [
        add_run(workspace, variant, right, backbone=backbone)
        for backbone, pair in scores.items()
        for variant, right in zip(("prompted", "backbone"), pair, strict=True)
    ]
    name_runs(workspace, runs)
    engine = sync(workspace)
    [board] = leaderboard(engine)
    assert {gain.system.label: gain.difference.value for gain in board.gains} == {
        "prompted@toy+openai:small": 50,
        "prompted@toy+small": 25,
    }
    assert len({row[0] for row in board_tables.comparison_table([board]).rows}) == 4
    for name in ("prompted+small", "prompted@toy+lab/small:0"):
        assert queries.find_run(engine, name).id == runs[0].record.id
    with pytest.raises(InputError, match=r"prompted@toy\+openai:small, "):
        queries.find_run(engine, "prompted")


def test_a_runs_name_says_what_tells_it_apart(workspace):
    add_run(workspace, "full", learning_rate=0.1)
    name_runs(
        workspace, [add_run(workspace, "baseline"), *(add_run(workspace, "full", seed=s) for s in (0, 1))]
    )
    assert sorted(run_names(queries.runs(sync(workspace))).values()) == [
        "baseline",
        "full@toy, seed 0",
        "full@toy, seed 0, training.learning_rate=0.1",
        "full@toy, seed 1",
    ]


def test_each_part_is_worth_what_full_loses_without_it(workspace):
    scores = {"full": 1, "no-pretraining": 0.75, "no-memory": 1}
    name_runs(workspace, [add_run(workspace, variant, score) for variant, score in scores.items()])
    [table] = board_tables.ablation_tables(leaderboard(sync(workspace))[0])
    assert [(row[0], row[4].value) for row in table.rows[1:]] == [
        ("full without pretraining", 25),
        ("full without memory", 0),
    ]
