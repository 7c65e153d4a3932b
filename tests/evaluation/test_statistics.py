import numpy as np
import pytest
import sacrebleu
from scipy import stats

from akgp.datasets.example import Example, Part, Task
from akgp.evaluation.scorers import scorer_for
from akgp.evaluation.statistics import Bootstrap, Estimate


def names(count, each=1):
    return [f"picture {i}" for i in range(count) for _ in range(each)]


def mean_interval(values, groups):
    return Bootstrap(groups).mean(values).interval


def accuracy(bootstrap, credits):
    return bootstrap.estimate(
        np.column_stack([credits, np.ones(len(credits))]), lambda s: 100 * s[:, 0] / s[:, 1]
    )


def test_a_proportion_agrees_with_wilsons_interval():
    values = np.arange(1000) < 400
    expected = stats.binomtest(400, 1000).proportion_ci(method="wilson")
    assert mean_interval(values, names(1000)) == pytest.approx((0.4, *expected), abs=0.003)


def test_uneven_groups_agree_with_scipys_bootstrap_over_groups():
    random = np.random.default_rng(0)
    sizes = random.integers(1, 9, 1500)  # more groups than one block holds
    right = random.binomial(sizes, random.beta(0.5, 0.5, len(sizes)))
    values = np.concatenate([np.arange(size) < k for size, k in zip(sizes, right, strict=True)])
    expected = stats.bootstrap(
        (right, sizes),
        lambda r, s, axis: r.sum(axis) / s.sum(axis),
        n_resamples=2000,
        paired=True,
        method="percentile",
        rng=0,
    )
    interval = mean_interval(values, np.repeat(names(len(sizes)), sizes).tolist())
    assert interval[1:] == pytest.approx(tuple(expected.confidence_interval), abs=0.003)


def test_repeating_a_pictures_questions_adds_no_certainty():
    values = np.arange(200) % 3 == 0
    assert mean_interval(np.repeat(values, 5), names(200, each=5)) == pytest.approx(
        mean_interval(values, names(200))
    )


def test_a_paired_difference_over_seeds_agrees_with_the_t_interval():
    random, bootstrap = np.random.default_rng(1), Bootstrap(names(800))
    ease = random.random(800)
    ours, theirs = ([ease + random.normal(0, 0.05, 800) > bar for _ in range(3)] for bar in (0.47, 0.5))
    first, second = (Estimate.mean([accuracy(bootstrap, seed) for seed in side]) for side in (ours, theirs))
    expected = stats.ttest_rel(100 * np.mean(ours, 0), 100 * np.mean(theirs, 0)).confidence_interval()
    assert (first - second).interval[1:] == pytest.approx(tuple(expected), abs=0.15)
    assert (first - second).interval.excludes_zero
    assert first.interval.low < second.interval.high  # unpaired, the same gain would be lost in the noise


def test_one_better_answer_is_no_significant_gain_even_after_storage():
    bootstrap, credits = Bootstrap(names(300)), (np.arange(300) % 3 == 0) * 0.3
    worse, better = accuracy(bootstrap, credits), accuracy(bootstrap, credits + (np.arange(300) == 1))
    stored = Estimate.mean([Estimate.unpack(worse.value, worse.pack())] * 3)
    assert not (better - stored).interval.excludes_zero
    assert not (worse - stored).interval.excludes_zero


def test_resamples_depend_on_group_names_and_not_on_their_order():
    values, groups = np.random.default_rng(2).random(100), names(100)
    assert mean_interval(values[::-1], groups[::-1]) == pytest.approx(mean_interval(values, groups))


def test_a_single_group_gives_a_number():
    assert mean_interval([0, 1], ["a", "a"]) == (0.5, 0.5, 0.5)


def test_95_of_100_intervals_hold_the_truth():
    random, bootstrap = np.random.default_rng(3), Bootstrap(names(150, each=3))
    trials = (random.random(450) < np.repeat(random.beta(2, 3, 150), 3) for _ in range(500))
    intervals = [accuracy(bootstrap, credits).interval for credits in trials]
    assert np.mean([i.low <= 40 <= i.high for i in intervals]) == pytest.approx(0.95, abs=0.025)


def test_bleu_agrees_with_sacrebleus_own_bootstrap():
    random = np.random.default_rng(4)
    references = [" ".join(f"w{word}" for word in random.integers(50, size=10)) for _ in range(300)]
    answers = [
        " ".join(w if random.random() < 0.8 else "x" for w in r.split()[: random.integers(7, 11)])
        for r in references
    ]
    examples = [Example(str(i), Part.TEST, (), "", (r,), str(i)) for i, r in enumerate(references)]
    scorer = scorer_for("custom", Task.CAPTION)
    statistics = scorer.score(examples, [[answer] for answer in answers]).statistics
    interval = Bootstrap(names(300)).estimate(statistics, scorer.headline).interval
    expected = sacrebleu.BLEU().corpus_score(answers, [references], n_bootstrap=1000)
    assert interval.value == pytest.approx(expected.score)
    assert (interval.high - interval.low) / 2 == pytest.approx(expected._ci, rel=0.1)
