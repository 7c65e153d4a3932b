import pytest

from akgp.errors import InputError
from tests.knowledge.sources import build, edge, facts_of, spreadsheet, write

ROWS = [
    edge("/r/Synonym", "/c/de/hund", "/c/en/dog"),
    edge("/r/IsA", "/c/de/hund", "/c/de/tier"),
    edge("/r/IsA", "/c/enm/hound", "/c/enm/beest"),
    edge("/r/ExternalURL", "/c/en/dog", "http://example.org/c/en/dog"),
    edge("/r/IsA", "/c/en/dog/n/wn/animal", "/c/en/good_friend", 2.0),
    edge("/r/NotDesires", "/c/en/dog", "/c/en/bath", 0.5),
]
FRIEND, BATH = ("dog", "is a", "good friend"), ("dog", "not desires", "bath")


@pytest.fixture
def dump(tmp_path):
    return write(tmp_path / "dump.csv", "".join(ROWS))


@pytest.mark.parametrize(
    ("settings", "facts"),
    [
        ({}, {FRIEND, BATH}),
        ({"language": "de"}, {("hund", "is a", "tier")}),
        ({"min_weight": 2}, {FRIEND}),
        ({"relations": ["/r/NotDesires"]}, {BATH}),
        ({"skip_relations": ["not desires"]}, {FRIEND}),
    ],
)
def test_filters(tmp_path, dump, settings, facts):
    assert facts_of(build(tmp_path, dump, **settings)) == facts


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"language": "fr"}, "gives no facts"),
        ({"min_weight": 3}, "gives no facts"),
        ({"relations": ["isa"]}, "No fact has the relation isa. Choose among: is a, not desires"),
        ({"seeds": ["dog"]}, "`seeds` applies to a Wikidata"),
    ],
)
def test_a_filter_that_cannot_be_meant_is_refused(tmp_path, dump, settings, message):
    with pytest.raises(InputError, match=message):
        build(tmp_path, dump, **settings)


def test_a_weight_filter_needs_weights(tmp_path):
    with pytest.raises(InputError, match="`min_weight` applies to a ConceptNet"):
        build(tmp_path, write(tmp_path / "ours.csv", spreadsheet([BATH])), min_weight=0)


def test_rows_are_numbered_across_blocks(tmp_path):
    snapshot = build(tmp_path, write(tmp_path / "dump.csv", ROWS[0] * 50_000 + ROWS[4]))
    assert snapshot.origins(0)[0].row == 50_001


def test_a_broken_row_is_named(tmp_path):
    with pytest.raises(InputError, match=r"dump.csv.*Row #30001"):
        build(tmp_path, write(tmp_path / "dump.csv", ROWS[0] * 30_000 + "/a/[\t/r/IsA\n"))
