"""One scorer for each benchmark. Raise a scorer's version whenever its numbers or its form can change."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from akgp.datasets.example import Example, Part, Task
from akgp.evaluation.vqa import lmms_eval_credit, official_credit
from akgp.phrases import phrase_key, singular

if TYPE_CHECKING:
    from sacrebleu.metrics import BLEU

    from akgp.datasets.dataset import Dataset

Ranking = Sequence[str]
"""A system's answers to one example, best first."""


@dataclass(frozen=True)
class Scores:
    headline: float  # 0-100
    metrics: dict[str, float]  # 0-100, the headline first; `accuracy/<name>` is one category or class
    credits: np.ndarray  # [examples], 0-1
    statistics: np.ndarray  # [examples, k]: `Scorer.headline` of their sum is the headline, so resample these


class Scorer:
    """Open answers: right if equal to a reference, apart from case, punctuation, articles and plurals."""

    name = "phrase-match"
    version = 1

    def form(self, answer: str) -> str:
        """Put a system's own words in the benchmark's form. `credit` and `score` take answers as given."""
        return " ".join(answer.split()).removesuffix(".")

    def credit(self, answer: str, references: Sequence[str]) -> float:
        return float(phrase_key(answer) in map(phrase_key, references))

    def headline(self, totals: np.ndarray) -> np.ndarray:
        """[..., k] sums of `Scores.statistics` -> [...] scores."""
        return 100 * totals[..., 0] / totals[..., 1]

    def score(self, examples: Sequence[Example], answers: Sequence[Ranking]) -> Scores:
        credits = [self.credit(ranking[0], e.answers) for e, ranking in zip(examples, answers, strict=True)]
        categories = _grouped((example.category for example in examples), credits)
        metrics = {
            "accuracy": 100 * fmean(credits),
            **self._other_metrics(examples, answers, credits),
            **{f"accuracy/{name}": 100 * fmean(group) for name, group in categories.items() if name},
        }
        return Scores(metrics["accuracy"], metrics, np.array(credits), np.array([(c, 1) for c in credits]))

    def _other_metrics(
        self, examples: Sequence[Example], answers: Sequence[Ranking], credits: Sequence[float]
    ) -> dict[str, float]:
        best = (max(self.credit(a, e.answers) for a in r[:3]) for e, r in zip(examples, answers, strict=True))
        return {"top3": 100 * fmean(best)}


class VqaScorer(Scorer):
    """OK-VQA: the official script, with lmms-eval's rule beside it."""

    name = "vqa-official"
    version = 1

    def __init__(self, training: Iterable[Example] = ()) -> None:
        self._attested = {
            word for example in training for answer in example.answers for word in answer.split()
        }

    def form(self, answer: str) -> str:
        """Lower case, no final stop, and singular wherever training references use only the singular."""
        words = super().form(answer).lower().split()
        known = self._attested
        return " ".join(singular(w) if w not in known and singular(w) in known else w for w in words)

    def credit(self, answer: str, references: Sequence[str]) -> float:
        return official_credit(answer, references)

    def _other_metrics(
        self, examples: Sequence[Example], answers: Sequence[Ranking], credits: Sequence[float]
    ) -> dict[str, float]:
        beside = (
            lmms_eval_credit(ranking[0], e.answers) for e, ranking in zip(examples, answers, strict=True)
        )
        return {"accuracy_lmms_eval": 100 * fmean(beside)}


class LabelScorer(Scorer):
    """One of a closed set, in any case. Accuracy is also given for each class."""

    name = "label"
    version = 1

    def form(self, answer: str) -> str:
        return answer.strip()

    def credit(self, answer: str, references: Sequence[str]) -> float:
        return float(label_key(answer) in map(label_key, references))

    def _other_metrics(
        self, examples: Sequence[Example], answers: Sequence[Ranking], credits: Sequence[float]
    ) -> dict[str, float]:
        classes = _grouped((example.answers[0] for example in examples), credits)
        return {f"accuracy/{label}": 100 * fmean(group) for label, group in classes.items()}


class Nlvr2Scorer(LabelScorer):
    """Consistency is the share of sentences that are right on all their pairs."""

    name = "nlvr2"
    version = 1

    def _other_metrics(
        self, examples: Sequence[Example], answers: Sequence[Ranking], credits: Sequence[float]
    ) -> dict[str, float]:
        sentences = _grouped((example.group for example in examples), credits)
        consistency = 100 * fmean(map(min, sentences.values()))
        return {"consistency": consistency, **super()._other_metrics(examples, answers, credits)}


class BleuScorer(Scorer):
    """Captions: sacrebleu's corpus BLEU, in lower case. One example's credit is its sentence BLEU."""

    name = "bleu"
    version = 1

    @cached_property
    def _bleu(self) -> "BLEU":
        from sacrebleu.metrics import BLEU

        return BLEU(lowercase=True, effective_order=True)

    def form(self, answer: str) -> str:
        return answer.strip()

    def credit(self, answer: str, references: Sequence[str]) -> float:
        return min(1.0, self._bleu.sentence_score(answer, references).score / 100)

    def headline(self, totals: np.ndarray) -> np.ndarray:
        def corpus(row: np.ndarray) -> float:
            length, reference_length, *grams = map(round, row.tolist())
            return self._bleu.compute_bleu(grams[:4], grams[4:], length, reference_length, "exp").score

        return np.apply_along_axis(corpus, -1, totals)

    def score(self, examples: Sequence[Example], answers: Sequence[Ranking]) -> Scores:
        each = [self._bleu.sentence_score(r[0], e.answers) for e, r in zip(examples, answers, strict=True)]
        statistics = np.array([(s.sys_len, s.ref_len, *s.counts, *s.totals) for s in each], float)
        bleu = float(self.headline(statistics.sum(0)))
        return Scores(bleu, {"bleu": bleu}, np.array([min(1.0, s.score / 100) for s in each]), statistics)


def scorer_for(benchmark: str, task: Task, training: Iterable[Example] = ()) -> Scorer:
    """`training` shows the form that the benchmark's answers take. It changes `form` and nothing else."""
    if benchmark == "okvqa":
        return VqaScorer(training)
    if benchmark == "nlvr2":
        return Nlvr2Scorer()
    return {Task.ANSWER: Scorer, Task.LABEL: LabelScorer, Task.CAPTION: BleuScorer}[task]()


def scorer_of(dataset: "Dataset") -> Scorer:
    training = (example for part in (Part.TRAIN, Part.VALIDATION) for example in dataset.examples(part))
    return scorer_for(dataset.manifest.benchmark, dataset.manifest.task, training)


def label_key(label: str) -> str:
    return label.strip().removesuffix(".").lower()


def _grouped(keys: Iterable[str], credits: Sequence[float]) -> dict[str, list[float]]:
    groups = defaultdict(list)
    for key, credit in zip(keys, credits, strict=True):
        groups[key].append(credit)
    return dict(sorted(groups.items()))
