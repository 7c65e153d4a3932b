from functools import partial
from operator import sub

import numpy as np
import pytest

from akgp.evaluation.statistics import Bootstrap, Estimate, SeedSpread
from akgp.reports.changes import FURTHER_SEEDS, change_table, joint_intervals, review
from akgp.reports.compare import compare
from akgp.store.ingest import sync
from akgp.store.queries import find_run
from tests.store.filled import add_dataset, add_examples, add_run, question, wide_dataset


@pytest.fixture
def run(workspace):
    return partial(add_run, workspace, dataset=add_dataset(workspace, wide_dataset))


def ids(*runs):
    return {run.record.id for run in runs}


def test_only_a_significant_fall_is_a_drop_and_only_a_gain_moves_the_reference(workspace, run):
    before = {variant: run(variant, 0.6) for variant in ("full", "baseline", "krisp", "gkn", "paper")}
    after = {
        v: run(v, right, code="new") for v, right in {"full": 0.4, "baseline": 0.595, "krisp": 0.8}.items()
    }
    after["gkn"] = add_run(workspace, "gkn", 0.1)  # on other examples
    found = review(sync(workspace), ids(*before.values()), ids(*after.values()))
    assert [change.after.variant for change in found.drops] == ["full"]
    table = change_table(found)
    assert [row[-2:] for row in table.rows] == [(v, "code=new") for v in ("gain", "within noise", "drop")]
    assert "Nothing to compare for gkn" in table.text()
    assert found.reference == ids(
        before["full"], before["baseline"], before["paper"], after["krisp"], after["gkn"]
    )


def test_an_added_row_does_not_turn_the_alarm_off(workspace):
    things = [question(i, f"thing {i}") for i in range(30)]
    shifted = [
        question(i, e.answers[0], picture=e.pictures[0])
        for i, e in enumerate([question("new", "x"), *things])
    ]
    before = add_run(workspace, "full", 1.0, dataset=add_examples(workspace, things))
    after = add_run(workspace, "full", 0.29, dataset=add_examples(workspace, shifted))
    [drop] = review(sync(workspace), ids(before), ids(after)).drops
    assert (drop.shared, drop.scores[0]) == (30, 100)


def test_slow_drift_adds_up_to_an_alarm(workspace, run):
    reference, alarms = ids(run("full", 0.8)), []
    for night in range(1, 5):
        today = ids(run("full", 0.8 - 0.03 * night, code=str(night)))
        found = review(sync(workspace), reference, today)
        reference = found.reference
        alarms.append(bool(found.drops))
    assert (alarms[0], alarms[-1]) == (False, True)


@pytest.mark.parametrize(("right", "replaces", "drops"), [(0.9, True, 0), (0.61, False, 0), (0.3, False, 1)])
def test_the_promoted_run_gives_way_only_to_a_significantly_better_one(
    workspace, run, right, replaces, drops
):
    promoted, today = run("full", 0.6), ids(new := run("full", right, code="new"), run("baseline", 1.0))
    found = review(sync(workspace), today, today, promoted.record.id)
    assert (found.successor and found.successor.id, len(found.drops)) == (
        new.record.id if replaces else None,
        drops,
    )


def test_seeds_that_were_once_run_tell_the_noise_of_a_single_seed(workspace, run):
    before, after = run("full", 0.8), run("full", 0.72, code="new")
    engine = sync(workspace)
    found = review(engine, ids(before), ids(after))
    assert found.drops and found.unmeasured == ids(after)
    assert compare(engine, *(find_run(engine, r.record.id) for r in (before, after))).difference.excludes_zero

    for seed, right in enumerate((0.55, 0.6, 0.65)):
        run("baseline", right, seed=seed, code="old")
    found = review(sync(workspace), ids(before), ids(after))
    assert not found.drops
    assert "the seed SD that stored runs show: 4.1 points" in change_table(found).text()
    comparison = compare(engine, *(find_run(engine, r.record.id) for r in (before, after)))
    assert not comparison.difference.excludes_zero
    broken = run("full", 0.3, code="broken")
    found = review(sync(workspace), ids(before), ids(broken))
    assert found.drops and not found.unmeasured


def false_alarms(systems, examples, seed_sd, nights, measured=0):
    """The share of nights with an alarm, when each system is retrained with one seed and nothing changed.

    `measured` of the systems once ran with three seeds. With none, any that moved gets further seeds.
    """
    random, bootstrap = np.random.default_rng([systems, examples]), Bootstrap(list(map(str, range(examples))))
    ease = 100 * (np.arange(examples) + 0.5) / examples

    def trained():
        right = ease + random.normal(0, 3, examples) < 60 + random.normal(0, seed_sd)
        return bootstrap.mean(100.0 * right)

    pool = [trained() for _ in range(200)]
    scores = [estimate.value for estimate in pool]

    def spread_with(score):
        return SeedSpread(3 * np.var([score, *random.choice(scores, FURTHER_SEEDS)]), FURTHER_SEEDS)

    def changes(drawn, spreads):
        known = SeedSpread.pooled(spreads)
        old, new = ([Estimate.over_seeds([pool[i]], True, known) for i in side] for side in drawn)
        return joint_intervals(list(map(sub, new, old)))

    def has_alarm():
        drawn = random.integers(len(pool), size=(2, systems))
        found = changes(drawn, list(map(spread_with, random.choice(scores, measured))))
        moved = [scores[i] for i, change in zip(drawn[1], found, strict=True) if change.excludes_zero]
        if moved and not measured:
            found = changes(drawn, list(map(spread_with, moved)))
        return any(change.high < 0 for change in found)

    return np.mean([has_alarm() for _ in range(nights)])


@pytest.mark.parametrize("systems", [1, 12])
def test_false_alarms_come_on_at_most_one_night_in_twenty(systems):
    assert false_alarms(systems, examples=1000, seed_sd=1, nights=400) <= 0.05


@pytest.mark.parametrize("measured", [0, 1, 12])
def test_false_alarms_stay_rare_where_seeds_matter_more(measured):
    assert false_alarms(12, examples=3000, seed_sd=2, nights=300, measured=measured) <= 0.05
