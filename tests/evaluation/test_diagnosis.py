from dataclasses import replace

import pytest

from akgp.datasets.example import Example, Part, Task
from akgp.datasets.prediction import Evidence, Prediction, Reason, Recognised
from akgp.evaluation.causes import Cause
from akgp.evaluation.diagnosis import diagnose
from akgp.evaluation.links import HUB
from akgp.knowledge.entity import Entity
from akgp.knowledge.fact import DESCRIBED_AS, Fact
from akgp.knowledge.snapshot import snapshot_from_facts

CHAIN = [
    Fact("koala", "eats", "eucalyptus"),
    Fact("eucalyptus", "grows in", "Australia"),
    Fact("Australia", "has capital", "Canberra"),
    Fact("Canberra", "lies on", "Molonglo"),
    Fact("Molonglo", "flows into", "Murrumbidgee"),
]
PASSAGE = Fact("koala", DESCRIBED_AS, "It carries its young in a pouch.")
MAMMALS = [Fact(name, "is a", "mammal") for name in ["koala", *(f"beast {i}" for i in range(HUB))]]
OTHERS = [Fact("mammal", "has", "fur"), Fact("panda", "eats", "bamboo"), Fact("possum", "eats", "eucalyptus")]


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    return snapshot_from_facts([*CHAIN, PASSAGE, *MAMMALS, *OTHERS], tmp_path_factory.mktemp("graph"))


def case(answers, retrieved=(), support=(), text="What of it?", entities=("koala",)):
    answers = (answers,) if isinstance(answers, str) else tuple(answers)
    evidence = tuple(Evidence((fact,), 0.5) for fact in retrieved)
    example = Example("", Part.TEST, (), text, answers, "", support=tuple(support))
    return example, Prediction("wrong", evidence=evidence, entities=entities)


def cause(snapshot, example, prediction, credit=0.0, task=Task.ANSWER):
    return diagnose([example], {"": prediction}, [credit], snapshot, task).causes[""]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (case("kangaroo"), Cause.NOT_IN_GRAPH),
        (case("bamboo"), Cause.NOT_IN_GRAPH),
        (case("Murrumbidgee"), Cause.NOT_IN_GRAPH),
        (case("beast 7"), Cause.NOT_IN_GRAPH),  # joined only by a hub
        (case("Canberra"), Cause.NEEDS_MORE_HOPS),
        (case("the Molonglo"), Cause.NEEDS_MORE_HOPS),
        (case("koala", entities=("Canberra",)), Cause.NEEDS_MORE_HOPS),
        (case("eucalyptus"), Cause.NOT_RETRIEVED),
        (case("australia", CHAIN[:1]), Cause.NOT_RETRIEVED),
        (case("possums"), Cause.NOT_RETRIEVED),
        (case("fur"), Cause.NOT_RETRIEVED),
        (case("pouch"), Cause.NOT_RETRIEVED),
        (case("bamboo", text="What do pandas eat?"), Cause.NOT_RETRIEVED),
        (case("A koala", CHAIN[:1]), Cause.NOT_USED),
        (case("pouch", [PASSAGE]), Cause.NOT_USED),
        (case("ouch", [PASSAGE]), Cause.NOT_IN_GRAPH),
        (case(list("vvwwxxyyzz")), Cause.REFERENCES_DISAGREE),
        (case(list("vvvvxxyyzz")), Cause.NOT_IN_GRAPH),
    ],
)
def test_the_cause_follows_the_distance_to_the_answer(snapshot, given, expected):
    assert cause(snapshot, *given) == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (case("Australia", support=[Fact("koala", "lives in", "Australia")]), Cause.NOT_IN_GRAPH),
        (case("bamboo", support=[Fact("pandas", "like", "bamboo")]), Cause.NOT_RETRIEVED),
        (case("Canberra", support=CHAIN[:3]), Cause.NEEDS_MORE_HOPS),
        (case("True", CHAIN[:1], support=CHAIN[:2]), Cause.NOT_RETRIEVED),
        (case("True", CHAIN[:2], support=CHAIN[:2]), Cause.NOT_USED),
    ],
)
def test_supporting_facts_decide_where_they_are_given(snapshot, given, expected):
    assert cause(snapshot, *given) == expected


@pytest.mark.parametrize(
    ("text", "retrieved", "expected"),
    [
        ("It eats bamboo.", CHAIN[:1], Cause.NOT_IN_GRAPH),
        ("It is in Canberra.", [], Cause.NEEDS_MORE_HOPS),
        ("It eats eucalyptus.", CHAIN[1:2], Cause.NOT_RETRIEVED),
        ("It eats eucalyptus.", CHAIN[:1], Cause.NOT_USED),
    ],
)
def test_a_verdict_or_caption_needs_the_picture_joined_to_the_text(snapshot, text, retrieved, expected):
    assert cause(snapshot, *case("entailment", retrieved, text=text), task=Task.LABEL) == expected
    assert cause(snapshot, *case(text, retrieved), credit=0.3, task=Task.CAPTION) == expected


def test_partial_credit_means_that_the_references_disagree(snapshot):
    assert cause(snapshot, *case(["leaves"] * 8 + ["wrong"] * 2), credit=0.6) == Cause.REFERENCES_DISAGREE


def test_recall_counts_right_answers_too_and_causes_do_not(snapshot):
    cases = [
        case("eucalyptus", CHAIN[:1], support=CHAIN[:1]),
        case("eucalyptus", CHAIN[1:2], support=CHAIN[:1]),
        case("eucalyptus", CHAIN[:1]),
        case("bamboo", CHAIN[:1]),
        case("yes"),
    ]
    examples = [replace(example, id=str(i)) for i, (example, _) in enumerate(cases)]
    predictions = {str(i): prediction for i, (_, prediction) in enumerate(cases)}
    diagnosis = diagnose(examples, predictions, [1, 1, 0, 0, 1], snapshot)
    assert (diagnosis.answer_recall, diagnosis.support_recall, set(diagnosis.causes)) == (75, 50, {"2", "3"})
    verdicts = diagnose(examples[4:], predictions, [1], snapshot, Task.LABEL)
    assert (verdicts.answer_recall, verdicts.support_recall) == (None, None)


@pytest.mark.parametrize("relation", ["Grows in", "grows_in", "/r/GrowsIn"])
def test_a_supporting_fact_may_spell_its_relation_as_a_graph_file_does(snapshot, relation):
    example, prediction = case("Australia", CHAIN[1:2], support=[CHAIN[1]._replace(relation=relation)])
    assert diagnose([example], {"": prediction}, [1], snapshot).support_recall == 100


TOOLS = [
    *(("T1", "made in", "Japan"), ("T1", "mass (kg)", "1.50"), ("T1", "maker", "M1")),
    *(("T2", "made in", "Chile"), ("T2", "mass (kg)", "2")),
    *(("T3", "made in", "Kenya"), ("T4", "colour", "red"), ("M1", "seat", "Osaka")),
    ("T5", "made in", "Japan"),
]


@pytest.fixture(scope="module", params=["named", "nameless"])
def catalogue(request, tmp_path_factory):
    """Where the tools have names, they all have the same one."""
    ids = ["T1", "T2", "T3", "T4", "T5", "M1"]
    entities = [Entity(i, "drill" if request.param == "named" else i) for i in ids]
    return snapshot_from_facts(TOOLS, tmp_path_factory.mktemp("catalogue"), entities)


def about(snapshot, text, answer, seen, entity="", cites=True, pictures=1):
    """A wrong answer that cites the first fact of the entity that it recognised first."""
    fact = snapshot.facts_of(snapshot.index_of(seen[0]))[0]
    ends = tuple(snapshot.ids[node] for node in snapshot.triples[fact, ::2])
    prediction = Prediction(
        "wrong",
        evidence=(Evidence((snapshot.fact(fact),), 1.0, (ends,)),) * cites,
        recognised=tuple(Recognised(i, snapshot.labels[snapshot.index_of(i)], 0.5) for i in seen),
    )
    return Example("", Part.TEST, ("p",) * pictures, text, (answer,), "", entity=entity), prediction


@pytest.mark.parametrize("entity", ["", "T1"])
@pytest.mark.parametrize(
    ("text", "answer", "pictures"),
    [
        ("Is it made in Chile?", "no", 1),
        ("Is it made in Narnia?", "no", 1),
        ("Is it made in Japan?", "yes", 1),
        ("Is it over 900 g?", "yes", 1),
        ("What is its mass?", "1.5", 1),
        ("Where is its maker?", "Osaka", 1),
        ("Is the first heavier?", "false", 2),
        ("Which is heavier?", "the second", 2),
    ],
)
def test_the_graph_is_not_blamed_where_the_facts_are_there(catalogue, text, answer, pictures, entity):
    given = about(catalogue, text, answer, ["T1", "T2"], entity, cites=False, pictures=pictures)
    assert cause(catalogue, *given) == Cause.NOT_RETRIEVED


@pytest.mark.parametrize(
    ("text", "answer", "seen", "entity", "expected", "missed"),
    [
        ("Is it made in Chile?", "no", ["T1"], "", Cause.NOT_USED, None),
        ("Where is it made?", "Chile", ["T1", "T3", "T2"], "", Cause.WRONG_ENTITY, "T2"),
        ("Where is it made?", "Chile", ["T1"], "", Cause.WRONG_ENTITY, None),
        ("Where is it made?", "Chile", ["T1"], "T2", Cause.WRONG_ENTITY, "T2"),
        ("Is it made in Chile?", "yes", ["T1", "T2"], "", Cause.WRONG_ENTITY, "T2"),
        ("Is it made in Japan?", "no", ["T1"], "", Cause.WRONG_ENTITY, None),
        ("Is it over 1.7 kg?", "yes", ["T1"], "T2", Cause.WRONG_ENTITY, "T2"),
        ("Where is it made?", "Japan", ["T5"], "T1", Cause.NOT_USED, None),
        ("Where is it made?", "Chile", ["T4", "T2"], "T4", Cause.NOT_IN_GRAPH, None),
        ("Where is it made?", "Chile", ["T1"], "T1", Cause.NOT_IN_GRAPH, None),
        ("Is it made in Chile or Kenya?", "Chile", ["T4"], "T4", Cause.NOT_IN_GRAPH, None),
        ("Is it made in Chile or Kenya?", "Chile", ["T4"], "", Cause.NOT_IN_GRAPH, None),
        ("Where is it made?", "Narnia", ["T1"], "", Cause.NOT_IN_GRAPH, None),
        ("Is it made in Chile?", "no", ["T4"], "", Cause.NOT_IN_GRAPH, None),
        ("Is it over 900 g?", "yes", ["T3"], "", Cause.NOT_IN_GRAPH, None),
        ("Is it over 900 g?", "yes", ["T3", "T1"], "", Cause.WRONG_ENTITY, None),
        ("Is it over 9 cm?", "yes", ["T1"], "", Cause.NOT_IN_GRAPH, None),
    ],
)
def test_a_wrong_entity_is_told_from_a_missing_fact(catalogue, text, answer, seen, entity, expected, missed):
    example, prediction = about(catalogue, text, answer, seen, entity)
    found = diagnose([example], {"": prediction}, [0], catalogue)
    assert (found.causes[""], found.missed[""].id if found.missed else None) == (expected, missed)


def test_an_entity_that_the_graph_lacks_is_not_in_it(catalogue):
    known, prediction = about(catalogue, "Where is it made?", "Japan", ["T1"], "T1")
    unknown = replace(known, id="new", entity="T9")
    found = diagnose([known, unknown], {"": prediction, "new": prediction}, [1, 0], catalogue)
    assert (found.causes, found.recognition) == ({"new": Cause.NOT_IN_GRAPH}, 100)


@pytest.mark.parametrize(
    ("mass", "seen", "reason", "expected", "missed"),
    [
        ("2", ["T3", "T2"], None, Cause.WRONG_ENTITY, "T2"),
        ("2", ["T3", "T2"], Reason.NOT_RECOGNISED, Cause.WRONG_ENTITY, "T2"),
        ("2", ["T3"], None, Cause.WRONG_ENTITY, None),
        ("2", ["T3"], Reason.NOT_RECOGNISED, Cause.NOT_IN_GRAPH, None),
        ("1.5", ["T3", "T2"], None, Cause.NOT_IN_GRAPH, None),
        ("7", ["T3", "T2"], None, Cause.NOT_IN_GRAPH, None),
    ],
)
def test_an_entity_is_missed_only_if_it_fits_all_answers(catalogue, mass, seen, reason, expected, missed):
    origin, prediction = about(catalogue, "Where is it made?", "Chile", seen)
    weight = replace(origin, id="mass", text="What is its mass?", answers=(mass,))
    predictions = dict.fromkeys(("", "mass"), replace(prediction, reason=reason))
    found = diagnose([origin, weight], predictions, [0, 0], catalogue)
    assert (found.causes[""], found.missed[""].id if "" in found.missed else None) == (expected, missed)
