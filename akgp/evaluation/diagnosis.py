"""Why an answer was wrong, and how often retrieval found what the question needed."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from akgp.datasets.example import Example, Task
from akgp.datasets.prediction import Prediction, Reason
from akgp.evaluation.causes import Cause
from akgp.evaluation.links import Links, links_of
from akgp.evaluation.matching import NO, VERDICTS, YES, answer_key
from akgp.knowledge.entity import Entity
from akgp.knowledge.fact import Fact
from akgp.knowledge.snapshot import Snapshot
from akgp.knowledge.spelling import relation_words
from akgp.phrases import phrase_key
from akgp.quantities import find_quantities

HOPS = 2  # the longest path that the model retrieves
MANY_REFERENCES = 10
SCATTERED = 5  # references disagree where no answer has more than one in this many of them


@dataclass(frozen=True)
class Diagnosis:
    """Percentages are None where no example allows them to be measured."""

    causes: dict[str, Cause]  # by example id, for each answer with less than full credit
    missed: dict[str, Entity]  # by example id: what a wrongly recognised picture shows, where that is known
    answer_recall: float | None  # a retrieved path reaches a reference; not for verdicts and captions
    support_recall: float | None  # every supporting fact was retrieved
    recognition: float | None  # the likeliest entity is the one that the table names


def diagnose(
    examples: Sequence[Example],
    predictions: Mapping[str, Prediction],
    credits: Sequence[float],
    snapshot: Snapshot,
    task: Task = Task.ANSWER,
) -> Diagnosis:
    """`credits` holds each example's score, from 0 to 1."""
    links, pictured = links_of(snapshot), _pictured(examples, snapshot)
    causes, missed, reached, supported, recognised = {}, {}, [], [], []
    cases = [_Case(e, predictions[e.id], task, links, pictured.get(e.entity)) for e in examples]
    _share_answers(cases)
    for case, credit in zip(cases, credits, strict=True):
        example = case.example
        if case.is_open:
            reached.append(case.cites(case.answers))
        if example.support:
            supported.append(case.has_support())
        if case.pictured and case.prediction.recognised:
            recognised.append(case.top in case.pictured)
        if credit < 1:
            causes[example.id] = case.cause(credit)
            if causes[example.id] == Cause.WRONG_ENTITY and (node := case.missed_entity()) is not None:
                missed[example.id] = snapshot.entity(node)
    return Diagnosis(causes, missed, _percent(reached), _percent(supported), _percent(recognised))


def _pictured(examples: Sequence[Example], snapshot: Snapshot) -> dict[str, list[int]]:
    """The nodes of each entity that the table names. A column that the graph knows nothing of is ignored."""
    names = sorted({example.entity for example in examples if example.entity})
    found = snapshot.find_all(names) if names else []
    return dict(zip(names, found, strict=True)) if any(found) else {}


def _share_answers(cases: Sequence["_Case"]) -> None:
    """Tell each case the answers to all open questions on its picture, which describe what it shows."""
    by_picture = defaultdict[tuple[str, ...], list[set[int]]](list)
    for case in cases:
        if len(case.example.pictures) == 1:
            case.traits = by_picture[case.example.pictures]
            if case.is_open:
                case.traits.append(case.answers)


class _Case:
    """One example and its prediction, in the graph's nodes."""

    def __init__(
        self, example: Example, prediction: Prediction, task: Task, links: Links, pictured: list[int] | None
    ) -> None:
        self.example, self.prediction, self.task, self.links = example, prediction, task, links
        self.pictured = pictured  # None where the table does not say, and empty where the graph lacks it
        self.votes = Counter(map(answer_key, example.answers))
        self.is_open = task != Task.CAPTION and not VERDICTS.issuperset(self.votes)
        self.answers = links.stating(example.answers) if self.is_open else set()
        first_picture = (links.snapshot.index_of(r.id) for r in prediction.recognised if r.picture == 0)
        self.candidates = [node for node in first_picture if node is not None]
        self.top = self.candidates[0] if self.candidates else None
        self.traits: list[set[int]] = []  # the pictured entity has a value from each of these sets

    @cached_property
    def named(self) -> set[int]:
        return self.links.named_in(self.example.text)

    @cached_property
    def claimed(self) -> set[int]:
        """The attribute values that a yes-or-no question asks about."""
        if self.is_open or self.task == Task.CAPTION or find_quantities(self.example.text):
            return set()
        return {node for node in self.named if self.links.attributes_taking([node])}

    @property
    def expected(self) -> set[int]:
        """The pictured entity has one of these values."""
        return self.claimed if YES in self.votes else self.answers

    def cites(self, *node_sets: set[int]) -> bool:
        """Whether one path of the evidence has a node of each set."""
        return any(
            all(self.links.on_path(path) & nodes for nodes in node_sets) for path in self.prediction.evidence
        )

    def has_support(self) -> bool:
        """Supporting facts come from the benchmark, in words and without ids."""
        cited = {_key(fact) for path in self.prediction.evidence for fact in path.facts}
        return cited.issuperset(map(_key, self.example.support))

    def cause(self, credit: float) -> Cause:
        cause = self._first_cause(credit)
        return Cause.NOT_IN_GRAPH if cause == Cause.WRONG_ENTITY and self._shows_unknown_entity() else cause

    def _shows_unknown_entity(self) -> bool:
        """Whether the right entity could not have been recognised, as the graph has none like it."""
        if self.pictured or not self.traits:
            return False
        if self.prediction.reason == Reason.NOT_RECOGNISED:
            return not any(self.links.has_all(node, self.traits) for node in self.candidates)
        return not self.links.any_has_all(self.traits)

    def _first_cause(self, credit: float) -> Cause:
        if self.task != Task.CAPTION and (credit > 0 or self._is_scattered()):
            return Cause.REFERENCES_DISAGREE
        if self.pictured == []:
            return Cause.NOT_IN_GRAPH
        if self._is_misrecognised():
            return Cause.WRONG_ENTITY
        if self.example.support:
            return (
                Cause.NOT_USED if self.cites(self.answers) or self.has_support() else self._cause_by_support()
            )
        subject = self.pictured[0] if self.pictured else self.top
        is_worked_out = len(self.example.pictures) > 1 and not self.answers  # such as `the first`
        is_judgement = self.task != Task.CAPTION and (not self.is_open or is_worked_out)
        if is_judgement and subject is not None and self.links.is_described(subject):
            return self._cause_of_judgement(subject)
        found = set(self.candidates) or self.links.called(self.prediction.entities)
        if self.pictured and len(self.example.pictures) == 1:
            found = set(self.pictured)
        return self._cause_of_answer(found) if self.is_open else self._cause_by_joining(found)

    def missed_entity(self) -> int | None:
        """The entity that the table names, or else the likeliest runner-up that fits every answer."""
        if self.pictured:
            return self.pictured[0]
        wanted = [self.expected, *self.traits]
        return next((node for node in self.candidates[1:] if self.links.has_all(node, wanted)), None)

    def _has_expected(self, node: int) -> bool:
        return not self.expected.isdisjoint(self.links.values_of(node))

    def _is_misrecognised(self) -> bool:
        """A wrong entity that has the right value all the same is not what made the answer wrong."""
        if self.top is None or self._has_expected(self.top):
            return False
        if self.pictured:
            return self.top not in self.pictured
        if not self.links.is_described(self.top) or len(self.example.pictures) > 1:
            return False
        if NO in self.votes:
            return bool(self.claimed) and self.claimed <= self.links.values_of(self.top)
        if self.is_open and any(self.links.is_described(n) and self._has_expected(n) for n in self.named):
            return False  # the question names its subject
        has_other_value = self.links.attributes_of(self.top) & self.links.attributes_taking(self.expected)
        return bool(has_other_value) or self.missed_entity() is not None

    def _is_scattered(self) -> bool:
        return self.votes.total() >= max(MANY_REFERENCES, SCATTERED * max(self.votes.values()))

    def _cause_by_support(self) -> Cause:
        """A fact between the same two nodes will do, since each graph has its own relations."""
        support, links = set(map(_key, self.example.support)), self.links
        if any(links.distance(links.called([f.head]), links.stating([f.tail])) != 1 for f in support):
            return Cause.NOT_IN_GRAPH
        nodes = {node for fact in support for node in (fact.head, fact.tail)}
        is_long_chain = len(support) > HOPS and len(nodes) == len(support) + 1
        return Cause.NEEDS_MORE_HOPS if is_long_chain else Cause.NOT_RETRIEVED

    def _cause_of_judgement(self, subject: int) -> Cause:
        """No fact states a verdict, so the graph is at fault only if it lacks what is asked about."""
        if self._can_be_judged(subject):
            return Cause.NOT_USED if self.cites({subject}) else Cause.NOT_RETRIEVED
        runners_up = [] if self.pictured else self.candidates[1:]
        return Cause.WRONG_ENTITY if any(map(self._can_be_judged, runners_up)) else Cause.NOT_IN_GRAPH

    def _can_be_judged(self, node: int) -> bool:
        links = self.links
        if amounts := find_quantities(self.example.text):
            return any(links.has_amount_like(node, quantity) for quantity, _, _ in amounts)
        if self.claimed and YES in self.votes:
            return self._has_expected(node)
        if self.claimed:
            return bool(links.attributes_of(node) & links.attributes_taking(self.claimed))
        return links.has_facts(node)

    def _cause_of_answer(self, found: set[int]) -> Cause:
        # A value that the question offers, as in `red or green?`, is no start on the way to itself.
        offered = {node for node in self.named & self.answers if not self.links.is_described(node)}
        cause = _cause_by_distance(self.links.distance(found | (self.named - offered), self.answers))
        is_another_entitys = self.pictured and cause == Cause.NOT_IN_GRAPH
        return Cause.NOT_USED if self.cites(self.answers) and not is_another_entitys else cause

    def _cause_by_joining(self, found: set[int]) -> Cause:
        """With no answer to reach, knowledge must join what the picture shows to what the text says."""
        is_caption = self.task == Task.CAPTION
        said = self.links.named_in(" ".join(self.example.answers)) if is_caption else self.named
        seen = found - said
        return (
            Cause.NOT_USED if self.cites(seen, said) else _cause_by_distance(self.links.distance(seen, said))
        )


def _cause_by_distance(distance: int | None) -> Cause:
    if distance is None:
        return Cause.NOT_IN_GRAPH
    return Cause.NOT_RETRIEVED if distance <= HOPS else Cause.NEEDS_MORE_HOPS


def _key(fact: Fact) -> Fact:
    return Fact(phrase_key(fact.head), relation_words(fact.relation), phrase_key(fact.tail))


def _percent(outcomes: Sequence[bool]) -> float | None:
    return 100 * sum(outcomes) / len(outcomes) if outcomes else None
