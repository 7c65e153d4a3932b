"""The nightly flow's decisions, on made-up runs. `test_deployments.py` runs it on a real worker."""

from contextlib import nullcontext
from functools import partial

import pytest

from akgp.flows import scheduled
from akgp.serving import promotion
from tests.store.filled import add_dataset, add_run, empty_workspace, name_runs, wide_dataset


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return empty_workspace(tmp_path)


@pytest.fixture
def night(workspace, monkeypatch):
    """Runs the flow without Prefect's server. Its update brings a run with a share `right`."""
    train = partial(add_run, workspace, "full", dataset=add_dataset(workspace, wide_dataset))
    name_runs(workspace, [first := train(0.6)])
    for task in ("reference_runs", "check", "score"):
        monkeypatch.setattr(scheduled, task, getattr(scheduled, task).fn)
    monkeypatch.setattr(scheduled, "publish", lambda key, tables: tables)
    monkeypatch.setattr(scheduled, "say", print)

    def run(right, other_seeds=None, **parameters):
        further = partial(train, other_seeds or right, code=str(right))
        monkeypatch.setattr(scheduled, "measure_seeds", lambda *_: [further(seed=seed) for seed in (1, 2)])
        trained = train(right, code=str(right))
        monkeypatch.setattr(scheduled, "update", lambda *_: name_runs(workspace, [trained]))
        scheduled.nightly.fn(**parameters)
        return trained.record.id

    run.first = first.record.id
    return run


def test_a_drop_fails_every_night_until_it_is_accepted(night):
    for _ in range(2):
        with pytest.raises(scheduled.DropError, match=r"full@toy .* against the reference"):
            night(0.3)
    night(0.3, accept=True)
    night(0.3)


@pytest.mark.parametrize("repeats", [True, False])
def test_a_drop_is_an_alarm_only_if_other_seeds_repeat_it(night, repeats):
    with pytest.raises(scheduled.DropError) if repeats else nullcontext():
        night(0.3, other_seeds=0.3 if repeats else 0.6)


def test_a_better_run_is_promoted_only_if_asked_and_significant(workspace, night):
    promotion.promote(workspace, night.first)
    night(0.61, promote=True), night(0.9)
    assert promotion.promoted(workspace) == night.first
    better = night(0.9, promote=True)
    assert (promotion.promoted(workspace), promotion.history(workspace)[-1].by) == (better, "nightly")
    with pytest.raises(scheduled.DropError, match="against the promoted run"):
        night(0.6)
