import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from akgp.errors import InputError
from akgp.hashing import hash_bytes
from akgp.knowledge.config import GraphConfig
from akgp.knowledge.entity import Entity
from akgp.knowledge.fact import DESCRIBED_AS
from akgp.knowledge.sources import files_of
from tests.knowledge.sources import account, build, build_files, facts_by_id, facts_of, picture

PICTURES = {f"img/{shade}.png": picture(shade) for shade in range(3)}
NAMES = [hash_bytes(data) for data in PICTURES.values()]


def catalogue(tmp_path, text, name="works.csv", **settings):
    return build_files(tmp_path, {name: text, **PICTURES}, **settings)


def test_a_catalogue_is_read_as_it_is(tmp_path):
    snapshot = catalogue(
        tmp_path,
        "Accession,Title,Also known as,Height (cm),Materials,Study for,Description,Front,Other views\n"
        "1987.4.1,Dawn,Morning|First Light,12.50,oil|oak,1987.4.2,A pale sky.,img/0.png,img/1.png|img/2.png\n"
        "1987.4.2,<b>Dawn</b>,Unknown,n/a,,,,,\n",
    )
    assert snapshot.entity(snapshot.index_of("1987.4.1")) == Entity(
        "1987.4.1", "Dawn", ("First Light", "Morning"), tuple(sorted(NAMES))
    )
    assert {fact[1:] for fact in facts_of(snapshot)} == {
        ("height (cm)", "12.50"),
        ("materials", "oil"),
        ("materials", "oak"),
        ("study for", "Dawn"),
        (DESCRIBED_AS, "A pale sky."),
    }
    assert ("1987.4.1", "study for", "1987.4.2") in facts_by_id(snapshot)
    assert len(snapshot.catalogued) == 2
    assert "cells that say there is no value: 2" in account(snapshot)


@pytest.mark.parametrize(
    ("text", "entity", "fact"),
    [
        (
            "part,finish,view\nX-10,zinc,img/0.png\nX-11,zinc,img/1.png\n",
            ("X-10", "X-10"),
            ("finish", "zinc"),
        ),
        ("item no,finish,name\n10,zinc,bolt\n11,tin,nut\n", ("10", "bolt"), ("finish", "zinc")),
        ("part_id,part_name,finish\na,bolt,zinc\nb,nut,tin\n", ("a", "bolt"), ("finish", "zinc")),
        (
            "species,habitat,span (cm)\nGrey Herons,marsh,185\nPuffin,sea,55\n",
            ("grey heron", "Grey Herons"),
            ("span (cm)", "185"),
        ),
        ("year,name,finish\n1961,bolt,zinc\n1964,nut,tin\n", ("bolt", "bolt"), ("year", "1961")),
        (
            "name,part,size\n" + "".join(f"{c}olt,M{i},4\n" for i, c in enumerate("bcdjm")),
            ("M0", "bolt"),
            ("part", "M0"),
        ),
        ("title,subject,relation,source\nDawn,sky,none,gift\n", ("dawn", "Dawn"), ("subject", "sky")),
        ("name,title,label\nAda,Countess,Apple\n", ("ada", "Ada"), ("title", "Countess")),
        (",name,finish\n0,bolt,zinc\n", ("bolt", "bolt"), ("finish", "zinc")),
    ],
    ids=[
        "nameless",
        "numbered",
        "prefixed",
        "first column",
        "years",
        "codes",
        "Dublin Core",
        "title",
        "pandas",
    ],
)
def test_the_id_and_the_name_are_found_by_headings_and_values(tmp_path, text, entity, fact):
    snapshot = catalogue(tmp_path, text)
    node = snapshot.index_of(entity[0])
    assert snapshot.entity(node)[:2] == entity
    assert fact in [snapshot.fact(index)[1:] for index in snapshot.facts_of(node)]
    assert (node in snapshot.nameless) == (entity[1] == "X-10")


def test_stated_columns_outrank_headings(tmp_path):
    text = "name,key,nick,secret,next\nAmes,7,bolt,x,8\nAmes,8,nut,y,\n"
    snapshot = catalogue(tmp_path, text, column=["id=key", "name=nick", "ignore=secret", "link=next"])
    assert facts_of(snapshot) == {("bolt", "name", "Ames"), ("nut", "name", "Ames"), ("bolt", "next", "nut")}


@pytest.mark.parametrize(
    ("ids", "heading", "tail"),
    [
        ((1, 2), "legs", "2"),
        ((1, 2), "colour_id", "2"),
        ((1, 2), "parent", "nut"),
        ((501, 502), "twin", "nut"),
    ],
)
def test_a_number_in_a_cell_is_a_row_s_id_only_where_that_is_plain(tmp_path, ids, heading, tail):
    snapshot = catalogue(tmp_path, f"id,name,{heading}\n{ids[0]},bolt,{ids[1]}\n{ids[1]},nut,\n")
    assert [fact.tail for fact in facts_of(snapshot)] == [tail]


def test_codes_that_other_rows_refer_to_are_the_ids_in_any_column(tmp_path):
    snapshot = catalogue(tmp_path, "fits（mm）,name,part\nB-2,bolt,B-1\n,nut,B-2\n")
    assert ("B-1", "fits(mm)", "B-2") in facts_by_id(snapshot)


def test_rows_with_nothing_else_to_tell_them_apart_are_known_by_their_pictures(tmp_path):
    snapshot = catalogue(tmp_path, "view,colour,size\nimg/0.png,red,L\nimg/1.png,red,M\n")
    assert [snapshot.entity(node).pictures for node in snapshot.nameless] == [(NAMES[0],), (NAMES[1],)]


def test_a_row_of_totals_is_no_entity(tmp_path):
    snapshot = catalogue(tmp_path, "name,stock\nbolt,4\nnut,5\nTotal,9\n")
    assert facts_of(snapshot) == {("bolt", "stock", "4"), ("nut", "stock", "5")}
    assert "row 4, which holds totals" in account(snapshot)


def test_a_row_of_units_joins_the_headings(tmp_path):
    snapshot = catalogue(tmp_path, "name,length,pH,RoHS,cost\n,cm,-,,\nbolt,4,7,yes,#DIV/0!\n")
    assert facts_of(snapshot) == {("bolt", "length (cm)", "4"), ("bolt", "ph", "7"), ("bolt", "rohs", "yes")}


def test_years_that_are_all_ids_too_are_refused_until_the_user_says(tmp_path):
    text = "id,name,opened\n" + "".join(f"{id},hall {id},1950\n" for id in range(1900, 2000))
    with pytest.raises(InputError, match="under opened may be amounts or the ids"):
        catalogue(tmp_path, text)
    assert {fact.tail for fact in facts_of(catalogue(tmp_path, text, column=["number=opened"]))} == {"1950"}


@pytest.mark.parametrize(
    "stored",
    [bytes, lambda data: {"bytes": data, "path": "a.png"}, lambda data: [{"bytes": data, "path": None}]],
    ids=["bytes", "Hugging Face", "lists"],
)
def test_pictures_may_be_held_in_the_table(tmp_path, stored):
    columns = {"name": ["ant", "jay"], "sum": ["ab" * 32] * 2, "view": [stored(picture(n)) for n in (0, 1)]}
    pq.write_table(pa.table(columns), path := tmp_path / "a.parquet")
    snapshot = build(tmp_path, path)
    [name] = snapshot.entity(snapshot.index_of("jay")).pictures
    assert (snapshot.picture_bytes(name), snapshot.relations) == (picture(1), ["sum"])
    assert files_of(GraphConfig(sources=[path])) == [path]


def test_nested_fields_are_columns(tmp_path):
    row = {
        "id": "b1",
        "properties": {
            "name": "bolt",
            "size": {"length": 4},
            "views": ["img/0.png"],
            "makers": [{"name": "Ames"}],
        },
    }
    snapshot = catalogue(tmp_path, json.dumps([row]), "parts.json")
    assert facts_of(snapshot) == {("bolt", "size length", "4"), ("bolt", "makers", "Ames")}
    assert snapshot.picture_names == NAMES[:1]


def test_names_and_descriptions_alone_are_passages_about_the_names(tmp_path):
    snapshot = catalogue(tmp_path, "name,description\nheron,A wading bird that eats eels.\n")
    assert facts_of(snapshot) == {("heron", DESCRIBED_AS, "A wading bird that eats eels.")}


def test_a_picture_on_the_web_is_left_out_and_said_to_be(tmp_path):
    snapshot = catalogue(
        tmp_path, "name,legs,view\nheron,2,https://example.invalid/a.jpg?w=9\nant,6,img/0.png; img/1.png\n"
    )
    assert sorted(snapshot.picture_names) == sorted(NAMES[:2])
    assert "never downloaded: 1" in account(snapshot)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name,legs\nb1,heron,2\nb1,otter,4\n", "rows 2 and 3: the id b1 is both 'heron' and 'otter'"),
        ("id,name,legs\nb1,heron,2\n,,4\n", "row 3: it has no id"),
        ("id,legs,view\nb1,2,img/gone.png\n", r"row 2: the picture .*gone.png does not exist"),
        ("heron,eats,eel,0.9\npuffin,eats,sprat,0.8\n", "has no column named head, id or name"),
    ],
)
def test_a_faulty_catalogue_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        catalogue(tmp_path, text)


@pytest.mark.parametrize(("name", "nameless"), [("catalogue.csv", 0), ("catalogue-nameless.csv", 81)])
def test_a_real_catalogue(real_data, tmp_path, name, nameless):
    snapshot = build(tmp_path, real_data / "grocery" / name)
    assert (len(snapshot.catalogued), len(snapshot.nameless), snapshot.manifest.pictures) == (
        81,
        nameless,
        324,
    )
    assert set(snapshot.triples[:, 2]).isdisjoint(snapshot.catalogued)
