"""Score and diagnose a system's predictions. Every system, ours or imported, goes through this code."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from akgp.datasets.dataset import Dataset
from akgp.datasets.example import Example, Part, Task
from akgp.datasets.prediction import Prediction
from akgp.errors import InputError
from akgp.evaluation.counting import Counted, counted
from akgp.evaluation.diagnosis import Diagnosis, diagnose
from akgp.evaluation.flags import FACTS_USED, facts_used, flags
from akgp.evaluation.reliability import reliability
from akgp.evaluation.scorers import scorer_of
from akgp.evaluation.statistics import Bootstrap, Estimate
from akgp.fixes import NO_FIXES, Fixes
from akgp.knowledge.snapshot import Snapshot


@dataclass(frozen=True)
class Assessment:
    examples: list[Example]  # those answered; the next three follow their order
    predictions: list[Prediction]
    forms: list[str]  # the answers as they were scored
    credits: list[float]
    metrics: dict[str, float]
    estimate: Estimate
    counted: Counted
    flags: list[str]
    diagnosis: Diagnosis | None  # None where the system reads no facts


class Assessor:
    """Assesses the runs of one dataset, which share its examples, scorer and resamples."""

    def __init__(self, dataset: Dataset, fixes: Fixes = NO_FIXES) -> None:
        self.dataset, self.fixes = dataset, fixes
        self.examples = dataset.examples(Part.TEST)
        self.scorer = scorer_of(dataset)

    @cached_property
    def _bootstrap(self) -> Bootstrap:
        return Bootstrap([example.group for example in self.examples])

    def assess(self, by_id: Mapping[str, Prediction], snapshot: Snapshot | None = None) -> Assessment:
        """`snapshot` is given where the system's answers should come from its facts."""
        examples = [example for example in self.examples if example.id in by_id]
        if not examples or len(examples) < len(by_id):
            raise InputError(f"its predictions are not for the test examples of {self.dataset.folder}")
        scorer, task = self.scorer, self.dataset.manifest.task
        predictions = [by_id[example.id] for example in examples]
        rankings = [
            [scorer.scored_form(example, reply) for reply in (prediction.answer, *prediction.alternatives)]
            for example, prediction in zip(examples, predictions, strict=True)
        ]
        forms = [ranking[0] for ranking in rankings]
        scores = scorer.score(examples, rankings)
        credits = scores.credits.tolist()
        is_whole = len(examples) == len(self.examples)
        bootstrap = self._bootstrap if is_whole else Bootstrap([example.group for example in examples])

        # A caption is never simply right or wrong, so it has no accuracy to be sure of.
        metrics = scores.metrics | (reliability(predictions, credits) if task != Task.CAPTION else {})
        diagnosis = diagnose(examples, by_id, credits, snapshot, task) if snapshot else None
        if diagnosis:
            measured = {
                "recall": diagnosis.answer_recall,
                "support_recall": diagnosis.support_recall,
                "recognition": diagnosis.recognition,
                FACTS_USED: facts_used(forms, predictions, open_answers=task == Task.ANSWER),
            }
            metrics |= {name: value for name, value in measured.items() if value is not None}
        return Assessment(
            examples,
            predictions,
            forms,
            credits,
            metrics,
            bootstrap.estimate(scores.statistics, scorer.headline),
            counted(examples, scores, scorer, bootstrap, self.fixes),
            flags(forms, predictions, metrics.get(FACTS_USED)),
            diagnosis,
        )
