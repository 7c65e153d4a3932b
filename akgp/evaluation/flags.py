"""Signs that a run has learned nothing, or gained nothing from its graph, whatever it scores."""

from collections import Counter
from collections.abc import Hashable, Sequence

from akgp.datasets.prediction import Evidence, Prediction
from akgp.evaluation.matching import VERDICTS, answer_key, holds, same_answer
from akgp.knowledge.fact import DESCRIBED_AS

CONSTANT = "constant predictor"
COLLAPSED = "collapsed retrieval"
UNUSED = "facts hardly used"
FACTS_USED = "facts_used"  # the metric

_SAME_ANSWERS = 0.95
_SAME_PATHS = 0.9
_FEWEST_EXAMPLES = 20  # on fewer, either of those could be chance
_EXAMPLES_FOR_EACH_PATH, _MOST_PATHS = 50, 10  # what makes a handful
_FEWEST_USED = 5.0  # percent of the answers
_LEAST_WEIGHT = 0.05  # in an answer, for facts to count as used

MEANINGS = {
    CONSTANT: f"{_SAME_ANSWERS:.0%} or more of its answers are the same",
    COLLAPSED: f"a handful of facts come first for {_SAME_PATHS:.0%} or more of the examples",
    UNUSED: f"fewer than {_FEWEST_USED:.0f}% of its answers rest on a fact of the graph",
}


def flags(answers: Sequence[str], predictions: Sequence[Prediction], used: float | None = None) -> list[str]:
    """`answers` are as they were scored. `used` is `facts_used`, for a system that should use facts."""
    best_paths = [prediction.evidence[0].facts for prediction in predictions if prediction.evidence]
    handful = min(_MOST_PATHS, 1 + len(best_paths) // _EXAMPLES_FOR_EACH_PATH)
    raised = {
        CONSTANT: _dominated(answers, 1, _SAME_ANSWERS),
        COLLAPSED: _dominated(best_paths, handful, _SAME_PATHS),
        UNUSED: used is not None and used < _FEWEST_USED,
    }
    return [flag for flag, is_raised in raised.items() if is_raised]


def facts_used(answers: Sequence[str], predictions: Sequence[Prediction], open_answers: bool) -> float:
    """The percentage of answers that rest on a fact.

    A system may give weight to whatever facts it has. So an open answer must also appear in them.
    """
    used = 0
    for answer, prediction in zip(answers, predictions, strict=True):
        must_appear = open_answers and answer_key(answer) not in VERDICTS
        paths = (p for p in prediction.evidence if not must_appear or _states(p, (answer, prediction.answer)))
        used += sum(path.weight for path in paths) >= _LEAST_WEIGHT
    return 100 * used / len(answers)


def _states(path: Evidence, spellings: Sequence[str]) -> bool:
    return any(
        same_answer(answer, head)
        or same_answer(answer, tail)
        or (relation == DESCRIBED_AS and holds(answer_key(tail), answer_key(answer)))
        for head, relation, tail in path.facts
        for answer in set(spellings)
    )


def _dominated(values: Sequence[Hashable], commonest: int, share: float) -> bool:
    covered = sum(count for _, count in Counter(values).most_common(commonest))
    return len(values) >= _FEWEST_EXAMPLES and covered >= share * len(values)
