import json

import pyoxigraph
import pytest

from akgp.errors import InputError
from akgp.hashing import hash_bytes
from akgp.knowledge.fact import DESCRIBED_AS
from tests.knowledge.sources import account, build_files, facts_of, picture

PREFIXES = """@prefix : <http://example.org/birds#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix foaf: <http://xmlns.com/foaf/0.1/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
"""
HERON = """
:p7 a owl:ObjectProperty ; rdfs:label "eats" ; rdfs:domain :Bird ; rdfs:comment "For editors." .
:b1 a :WadingBird, owl:NamedIndividual ; rdfs:label "Reiher"@de, "heron"@en-GB ; skos:altLabel "hern" ;
    rdfs:comment "It wades."@en, "Er watet."@de ; :p7 :Glass_eel ; :wingSpan 185 ;
    foaf:depiction <https://example.invalid/heron.jpg> .
"""
FACTS = {
    ("heron", "is a", "Wading Bird"),
    ("heron", "eats", "Glass eel"),
    ("heron", "wing span", "185"),
    ("heron", DESCRIBED_AS, "It wades."),
}


@pytest.mark.parametrize(
    ("name", "syntax"),
    [
        ("a.ttl", "TURTLE"),
        ("a.nt", "N_TRIPLES"),
        ("a.owl", "RDF_XML"),
        ("a.jsonld", "JSON_LD"),
        ("a.json", "JSON_LD"),
    ],
)
def test_each_syntax_gives_the_same_entities(tmp_path, name, syntax):
    triples = pyoxigraph.parse(PREFIXES + HERON, pyoxigraph.RdfFormat.TURTLE)
    snapshot = build_files(
        tmp_path, {name: pyoxigraph.serialize(triples, format=getattr(pyoxigraph.RdfFormat, syntax))}
    )
    assert facts_of(snapshot) == FACTS
    assert snapshot.entity(snapshot.find("hern")[0])[:3] == (
        "http://example.org/birds#b1",
        "heron",
        ("hern",),
    )
    for left_out in ("other languages: 2", "define the vocabulary: 4", "never downloaded: 1"):
        assert left_out in account(snapshot)


def test_a_depiction_beside_the_file_is_a_reference_picture_and_the_file_s_place_leaves_no_trace(tmp_path):
    text = PREFIXES + "<#heron> foaf:depiction <img/a%20b.png> ; :nest [ :height 9 ] ."
    first, second = (build_files(tmp_path, {"a.ttl": text, "img/a b.png": picture(1)}) for _ in range(2))
    assert first.entity(first.find("heron")[0]).pictures == (hash_bytes(picture(1)),)
    assert first.manifest.id == second.manifest.id


def test_labels_may_be_in_another_file(tmp_path):
    files = {
        "a.ttl": PREFIXES + ":b1 :p7 :Eel .",
        "labels.ttl": PREFIXES + ':b1 rdfs:label "heron" . :p7 rdfs:label "eats" .',
    }
    assert facts_of(build_files(tmp_path, files)) == {("heron", "eats", "Eel")}


def test_schema_org_s_context_is_known_and_no_other_is_fetched(tmp_path):
    product = {
        "@context": "https://schema.org/",
        "@type": "Product",
        "name": "Bolt",
        "color": "grey",
        "image": "a.png",
    }
    snapshot = build_files(tmp_path, {"a.json": json.dumps(product), "a.png": picture(1)})
    assert (facts_of(snapshot), snapshot.manifest.pictures) == (
        {("Bolt", "is a", "Product"), ("Bolt", "color", "grey")},
        1,
    )
    with pytest.raises(InputError, match="AKGP fetches nothing"):
        build_files(
            tmp_path, {"a.jsonld": json.dumps(product | {"@context": ["https://example.invalid/terms"]})}
        )


def test_a_fault_is_named_with_its_line(tmp_path):
    with pytest.raises(InputError, match=r"a.ttl is not valid Turtle: .*line 4"):
        build_files(tmp_path, {"a.ttl": PREFIXES + ":heron :eats ."})


def test_a_rule_in_n3_states_no_facts(tmp_path):
    rule = "{ :b1 :p7 :Frog } => { :b1 :p7 :Toad } ."
    facts = facts_of(build_files(tmp_path, {"a.n3": PREFIXES + HERON + rule}))
    assert facts == FACTS
