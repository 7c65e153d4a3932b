"""The contract that every reader keeps."""

import bz2
import gzip
from collections.abc import Callable
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from akgp.errors import InputError
from akgp.knowledge import collect
from akgp.knowledge.fact import DESCRIBED_AS
from akgp.knowledge.formats import FORMATS, format_of_file
from tests.knowledge import sources
from tests.knowledge.sources import build, facts_of, write

TRIPLES = [("dog", "is a", "pet"), ("dog", "not capable of", "fly"), ("crème brûlée", "at location", "café")]
PASSAGES = [("dog", DESCRIBED_AS, "It barks."), ("crème brûlée", DESCRIBED_AS, "Served in a café.")]


class Sample(NamedTuple):
    format: str
    file: str
    text: Callable
    facts: list = TRIPLES


SAMPLES = [
    Sample("ConceptNet", "graph.csv", sources.conceptnet),
    Sample("Wikidata JSON", "graph.json", sources.wikidata_json),
    Sample("Wikidata truthy", "graph.nt", sources.wikidata_truthy),
    Sample("FVQA", "graph.json", sources.fvqa),
    Sample("RDF", "graph.ttl", sources.turtle),
    Sample("SPARQL result", "graph.json", sources.sparql_json),
    Sample("Neo4j", "graph.json", sources.neo4j_json),
    Sample("GraphML", "graph.graphml", sources.graphml),
    Sample("table", "graph.csv", sources.spreadsheet),
    Sample("table", "graph.jsonl", sources.json_lines),
    Sample("passages", "graph.txt", sources.passages, PASSAGES),
]


def each(samples):
    return pytest.mark.parametrize("sample", samples, ids=lambda sample: sample.text.__name__)


def test_every_format_is_under_contract():
    assert {sample.format for sample in SAMPLES} == {kind.name for kind in FORMATS}


@each(SAMPLES)
@pytest.mark.parametrize(
    ("suffix", "save"),
    [
        ("", bytes),
        (".gz", gzip.compress),
        (".bz2", lambda data: bz2.compress(data[:40]) + bz2.compress(data[40:])),
        ("", lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")),
    ],
    ids=["plain", "gzip", "bzip2 in two streams", "saved on Windows"],
)
def test_a_file_is_recognised_and_gives_its_facts(tmp_path, sample, suffix, save):
    path = tmp_path / f"{sample.file}{suffix}"
    path.write_bytes(save(sample.text(sample.facts).encode()))
    snapshot = build(tmp_path, path)
    assert facts_of(snapshot) == set(sample.facts)
    source = max(snapshot.manifest.sources, key=lambda source: source.facts)
    assert (source.name.split()[0], source.format, source.facts) == (
        path.name,
        sample.format,
        len(sample.facts),
    )
    assert set(source.examples) == set(sample.facts)
    assert all(origin.row > 0 for origin in snapshot.origins(0))


@each(SAMPLES)
def test_a_download_that_was_cut_short_is_refused(tmp_path, sample):
    head, relation, tail = sample.facts[0]
    many = [(f"{head} {i}", relation, f"{i} {tail}") for i in range(5000)]
    path = tmp_path / f"{sample.file}.gz"
    path.write_bytes(gzip.compress(sample.text(many).encode(), 1)[:-200])
    with pytest.raises(InputError, match=path.name):
        build(tmp_path, path)


@each(SAMPLES)
def test_a_file_past_the_limit_is_refused(tmp_path, sample, monkeypatch):
    monkeypatch.setattr(collect, "MAX_STATEMENTS", 1)
    with pytest.raises(InputError, match="more than 1 facts"):
        build(tmp_path, write(tmp_path / sample.file, sample.text(sample.facts)))


NODES = st.from_regex(r"""[b-sé0-9][a-zé"',;\\+]{0,5}( [a-zß猫]{1,5})?""", fullmatch=True)
RELATIONS = st.sampled_from(["is a", "not desires", "used for"])


@each([sample for sample in SAMPLES if sample.facts is TRIPLES])
@settings(max_examples=12)
@given(facts=st.lists(st.tuples(NODES, RELATIONS, NODES), min_size=1, max_size=6))
def test_what_was_written_is_read(tmp_path_factory, sample, facts):
    folder = tmp_path_factory.mktemp("graph")
    facts = [(f"{head}{i}0", relation, f"x{tail}{i}0") for i, (head, relation, tail) in enumerate(facts)]
    assert facts_of(build(folder, write(folder / sample.file, sample.text(facts)))) == set(facts)


@each(SAMPLES)
@settings(max_examples=20)
@given(start=st.floats(0, 1), length=st.integers(0, 30), noise=st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused_and_never_crashes(tmp_path_factory, sample, start, length, noise):
    data = sample.text(sample.facts).encode()
    at = int(start * len(data))
    path = tmp_path_factory.mktemp("graph") / sample.file
    path.write_bytes(data[:at] + noise + data[at + length :])
    try:
        assert build(path.parent, path).manifest.facts > 0
    except InputError as error:
        assert sample.file in str(error)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("graph.yaml", "dog: pet", "none of the graph formats"),
        ("graph.csv", " \n", "is empty"),
    ],
)
def test_an_unknown_file_is_refused(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        format_of_file(write(tmp_path / name, text))
