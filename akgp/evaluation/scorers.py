"""One scorer for each benchmark. Raise a scorer's version whenever its numbers or its form can change."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from akgp.datasets.example import Example, Part, Task
from akgp.evaluation.extraction import short_answer
from akgp.evaluation.matching import SYNONYMS, option_meant, same_answer
from akgp.evaluation.stems import ReferenceStems
from akgp.evaluation.vqa import lmms_eval_credit, official_credit

if TYPE_CHECKING:
    from sacrebleu.metrics import BLEU

    from akgp.datasets.dataset import Dataset

Ranking = Sequence[str]
"""A system's answers to one example, best first."""

FULL_AGREEMENT = 3  # references that give an answer full credit under the soft score


@dataclass(frozen=True)
class Scores:
    headline: float  # 0-100
    metrics: dict[str, float]  # 0-100, the headline first; `accuracy/<name>` is one category or class
    credits: np.ndarray  # [examples], 0-1
    statistics: np.ndarray  # [examples, k]: `Scorer.headline` of their sum is the headline, so resample these


class Scorer:
    """Open answers: right if the same as a reference, by `same_answer`."""

    name = "phrase-match"
    version = 3

    def scored_form(self, example: Example, reply: str) -> str:
        """What is scored of a stored run's reply: its short answer, unless it is a reference as it is."""
        forms = self.form(short_answer(reply, example.text, example.choices)), self.form(reply)
        return max(forms, key=lambda form: self.credit(form, example.answers))

    def form(self, answer: str) -> str:
        """Put a system's own words in the benchmark's form. `credit` and `score` take answers as given."""
        return " ".join(answer.split()).removesuffix(".")

    def credit(self, answer: str, references: Sequence[str]) -> float:
        return float(any(same_answer(answer, reference) for reference in references))

    def headline(self, totals: np.ndarray) -> np.ndarray:
        """[..., k] sums of `Scores.statistics` -> [...] scores."""
        return 100 * totals[..., 0] / totals[..., 1]

    def score(self, examples: Sequence[Example], answers: Sequence[Ranking]) -> Scores:
        answers = [[option_meant(a, e.choices) for a in r] for e, r in zip(examples, answers, strict=True)]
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


class SoftScorer(Scorer):
    """References that are several people's votes, as A-OKVQA's: a third for each that the answer matches."""

    name = "soft-match"
    version = 2

    def credit(self, answer: str, references: Sequence[str]) -> float:
        matches = sum(same_answer(answer, reference) for reference in references)
        return min(1.0, matches / min(FULL_AGREEMENT, len(references)))


class VqaScorer(Scorer):
    """OK-VQA: the official script, with lmms-eval's rule beside it."""

    name = "vqa-official"
    version = 2

    def __init__(self, training: Iterable[str] = ()) -> None:
        self._stems = ReferenceStems(training)

    def scored_form(self, example: Example, reply: str) -> str:
        """The official script scores this, so only training references may show that a reply is whole."""
        whole = self.form(reply)
        return whole if whole in self._stems.phrases else self.form(short_answer(reply, example.text))

    def form(self, answer: str) -> str:
        """Lower case, no final stop, and the stems that the release's references hold."""
        return self._stems.form(super().form(answer).lower())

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
    version = 2

    def __init__(self, labels: Sequence[str] = ()) -> None:
        self._labels = tuple(labels)

    def scored_form(self, example: Example, reply: str) -> str:
        """The label as the benchmark spells it, so `Yes, it does.` is NLVR2's `True`."""
        short = short_answer(reply, example.text, example.choices, self._labels)
        return next((label for label in self._labels if same_label(short, label)), self.form(short))

    def form(self, answer: str) -> str:
        return answer.strip()

    def credit(self, answer: str, references: Sequence[str]) -> float:
        return float(any(same_label(answer, reference) for reference in references))

    def _other_metrics(
        self, examples: Sequence[Example], answers: Sequence[Ranking], credits: Sequence[float]
    ) -> dict[str, float]:
        classes = _grouped((example.answers[0] for example in examples), credits)
        return {f"accuracy/{label}": 100 * fmean(group) for label, group in classes.items()}


class Nlvr2Scorer(LabelScorer):
    """Consistency is the share of sentences that are right on all their pairs."""

    name = "nlvr2"
    version = 2

    def _other_metrics(
        self, examples: Sequence[Example], answers: Sequence[Ranking], credits: Sequence[float]
    ) -> dict[str, float]:
        sentences = _grouped((example.group for example in examples), credits)
        consistency = 100 * fmean(map(min, sentences.values()))
        return {"consistency": consistency, **super()._other_metrics(examples, answers, credits)}


class BleuScorer(Scorer):
    """Captions: sacrebleu's corpus BLEU, in lower case. One example's credit is its sentence BLEU.

    Where no answer has four words, the longest runs of words that there are stand in for those of four.
    """

    name = "bleu"
    version = 2

    @cached_property
    def _bleu(self) -> "BLEU":
        from sacrebleu.metrics import BLEU

        return BLEU(lowercase=True, effective_order=True)

    def scored_form(self, example: Example, reply: str) -> str:
        return self.form(reply)

    def form(self, answer: str) -> str:
        return answer.strip()

    def credit(self, answer: str, references: Sequence[str]) -> float:
        return min(1.0, self._bleu.sentence_score(answer, references).score / 100)

    def headline(self, totals: np.ndarray) -> np.ndarray:
        def corpus(row: np.ndarray) -> float:
            length, reference_length, *grams = map(round, row.tolist())
            matched, total = grams[:4], grams[4:]
            return self._bleu.compute_bleu(
                matched, total, length, reference_length, "exp", effective_order=True
            ).score

        return np.apply_along_axis(corpus, -1, totals)

    def score(self, examples: Sequence[Example], answers: Sequence[Ranking]) -> Scores:
        each = [self._bleu.sentence_score(r[0], e.answers) for e, r in zip(examples, answers, strict=True)]
        statistics = np.array([(s.sys_len, s.ref_len, *s.counts, *s.totals) for s in each], float)
        bleu = float(self.headline(statistics.sum(0)))
        return Scores(bleu, {"bleu": bleu}, np.array([min(1.0, s.score / 100) for s in each]), statistics)


SCORERS = {kind.name: kind for kind in (Scorer, SoftScorer, VqaScorer, LabelScorer, Nlvr2Scorer, BleuScorer)}


def scorer_for(
    benchmark: str,
    task: Task,
    training: Iterable[str] = (),
    soft: bool = False,
    labels: Sequence[str] = (),
) -> Scorer:
    """The `training` references and the `labels` show the form that answers take, and change no credit."""
    if benchmark == "okvqa":
        return VqaScorer(training)
    if benchmark == "nlvr2":
        return Nlvr2Scorer(labels)
    if task == Task.LABEL:
        return LabelScorer(labels)
    if task == Task.CAPTION:
        return BleuScorer()
    return SoftScorer() if soft else Scorer()


def scorer_of(dataset: "Dataset") -> Scorer:
    manifest = dataset.manifest
    examples = (example for part in (Part.TRAIN, Part.VALIDATION) for example in dataset.examples(part))
    training = chain(
        (answer for example in examples for answer in example.answers), dataset.unpictured_answers
    )
    return scorer_for(manifest.benchmark, manifest.task, training, manifest.soft, manifest.labels)


def label_key(label: str) -> str:
    return label.strip().removesuffix(".").lower()


def same_label(one: str, other: str) -> bool:
    first, second = label_key(one), label_key(other)
    return SYNONYMS.get(first, first) == SYNONYMS.get(second, second)


def _grouped(keys: Iterable[str], credits: Sequence[float]) -> dict[str, list[float]]:
    groups = defaultdict(list)
    for key, credit in zip(keys, credits, strict=True):
        groups[key].append(credit)
    return dict(sorted(groups.items()))
