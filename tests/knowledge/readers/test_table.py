import json
import re
import shlex

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from akgp.errors import InputError
from akgp.knowledge.fact import DESCRIBED_AS
from tests.knowledge import sources
from tests.knowledge.sources import account, build, facts_of

FACTS = {("Bond", "code", "007"), ("Namibia", "code", "NA")}


def build_files(tmp_path, column=(), **files):
    named = {".".join(name.rsplit("_", 1)): text for name, text in files.items()}
    return sources.build_files(tmp_path, named, column=column)


@pytest.mark.parametrize(
    "files",
    [
        {"facts_csv": "Subject;Predicate;Object;Note\n\nBond;code;007;x\n;;;\nNamibia; code ;NA;\n"},
        {"facts_csv": "source,tail,relation,head\nfilm,007,code,Bond\nISO,NA,code,Namibia\n"},
        {"facts_csv": "entity,property,value,source\nBond,code,007,film\nNamibia,code,NA,ISO\n"},
        {"facts_csv": "source,relation,target,start,end\nBond,code,007,1953,2021\nNamibia,code,NA,1990,\n"},
        {"facts_txt": "head,relation,tail,note\nBond,code,007,Licensed to kill.\nNamibia,code,NA,\n"},
        {"facts_csv": "Bond,code,007\nNamibia,code,NA\n"},
        {"facts_txt": "Bond\tcode\t007\t\nNamibia\tcode\tNA\n"},
        {"facts_tsv": "Q1\tP1\t007\nQ2\tP1\tNA\n", "names_csv": "label,id\nBond,Q1\nNamibia,Q2\ncode,P1\n"},
        {
            "train_txt": "0\t0\t1\n2\t0\t3\n",
            "entities_txt": "0\tBond\n1\t007\n2\tNamibia\n3\tNA\n",
            "relations_txt": "0\tcode\n",
        },
    ],
    ids=[
        "spreadsheet",
        "other order",
        "cited",
        "dated",
        "full stop",
        "no header",
        "tabs",
        "one label table",
        "numbered from 0",
    ],
)
def test_ways_to_write_the_same_facts(tmp_path, files):
    assert facts_of(build_files(tmp_path, **files)) == FACTS


def test_parquet(tmp_path):
    pq.write_table(
        pa.table(list(zip(*FACTS, strict=True)), ["head", "relation", "tail"]), tmp_path / "f.parquet"
    )
    assert facts_of(build(tmp_path, tmp_path / "f.parquet")) == FACTS


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"facts_csv": "Land,Wert,Art\nChile,Peso,Geld\n"}, "no column named head"),
        ({"facts_csv": "head,tail,how\ndog,pet,is\n"}, "no column named relation"),
        ({"facts_tsv": "country\trelation\tcurrency\nChile\tpays in\tpeso\n"}, "no column named head"),
        ({"facts_tsv": "dog\tpet\ncat\tpet\n"}, "no fact uses those ids"),
        ({"facts_tsv": "dog\tis\tpet\ncat\tis\tpet\t0.5\n"}, "row 2: 4 cells"),
        ({"facts_txt": "2\n0 1 0\n1 0 0\n"}, "starts with a count.*relation=3"),
        ({"facts_txt": "herons eat eels\npuffins nest on cliffs\n"}, "has only one column"),
        (
            {"facts_json": '[["Animal", "Verb", "Food"], ["heron", "eats", "eel"]]'},
            "does not look like a fact",
        ),
        ({"facts_csv": "head,relation,tail\n"}, "gives no facts"),
        ({"facts_csv": "head,relation,tail,negated\nx,r,y,maybe\n"}, "row 2: negated is 'maybe'"),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        build_files(tmp_path, **files)


def test_a_negated_row_stays_negated(tmp_path):
    facts = "head,relation,tail,negated\nemu,P1,fly,TRUE\nowl,P1,fly,\nemu,HasA,fur,1\n"
    assert facts_of(build_files(tmp_path, facts_csv=facts, names_tsv="P1\tcan\n")) == {
        ("emu", "not can", "fly"),
        ("owl", "can", "fly"),
        ("emu", "not has a", "fur"),
    }


def test_entities_that_share_a_label_stay_apart_and_the_most_used_joins_other_sources(tmp_path):
    snapshot = build_files(
        tmp_path,
        ids_tsv="Q1\tcapital\tAtlanta\nQ2\tcapital\tTbilisi\nQ2\tin\tAsia\n",
        names_tsv="Q1\tGeorgia\nQ2\tGeorgia\n",
        words_tsv="georgia\tmakes\twine\n",
    )
    tails = {}
    for head, _, tail in snapshot.triples.tolist():
        tails.setdefault((head, snapshot.labels[head]), set()).add(snapshot.labels[tail])
    assert "stand for the id with the most facts: 1 (the first: 'georgia')" in account(snapshot)
    assert [(label, found) for (_, label), found in tails.items()] == [
        ("Georgia", {"Atlanta"}),
        ("Georgia", {"Tbilisi", "Asia", "wine"}),
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"notes_csv": "id,title,text\n7,Emu,An emu is a bird.\n"},
        {"notes_jsonl": '{"text": "Emu is a bird."}\n'},
        {"entities_csv": "id,label,description\nQ1,Emu,a bird\n"},
        {"names_tsv": "Q1\tEmu\n", "descriptions_tsv": "Q1\ta bird\n"},
    ],
)
def test_a_table_of_passages(tmp_path, files):
    [(head, relation, tail)] = facts_of(build_files(tmp_path, **files))
    assert (head, relation) == ("Emu", DESCRIBED_AS)
    assert "a bird" in tail


BIRDS = {("heron", "eats", "eel"), ("puffin", "eats", "sprat")}
NODES = "id,name\n1,heron\n2,eel\n3,puffin\n4,sprat\n"
NODE_LINK = {
    "nodes": [{"id": i, "name": name} for i, name in enumerate(["heron", "eel", "puffin", "sprat"])],
    "links": [{"source": 0, "target": 1, "type": "eats"}, {"source": 2, "target": 3, "type": "eats"}],
}
NESTED = [
    {"head": {"id": f"b{i}", "name": h}, "relation": r, "tail": {"name": t}}
    for i, (h, r, t) in enumerate(BIRDS)
]


@pytest.mark.parametrize(
    "files",
    [
        {"a_csv": "Bird facts,,\n,,\nhead,relation,tail\nheron,eats,eel\npuffin,eats,sprat\n"},
        {"a_tsv": "Bird facts\nheron\teats\teel\npuffin\teats\tsprat\n"},
        {
            "a_csv": "head,relation,tail\nheron,eats,eel\nhead,relation,tail\n"
            "Subject,Predicate,Object\npuffin,eats,sprat\n"
        },
        {"a_csv": "head,relation,tail,label\nheron,eats,eel,1\nheron,eats,rock,0\npuffin,eats,sprat,1\n"},
        {"a_txt": "heron\teats\teel\t1\nheron\teats\trock\t-1\npuffin\teats\tsprat\t1\n"},
        {
            "a_txt": "heron\teats\teel\npuffin\teats\tsprat\n",
            "entity2id_txt": "3\nheron\t0\neel\t1\nsprat\t2\n",
        },
        {
            "a_txt": "0\t0\t1\n2\t0\t3\n",
            "entity2id_txt": "heron\t0\neel\t1\npuffin\t2\nsprat\t3\n",
            "relation2id_txt": "eats\t0\n",
        },
        {
            "a_txt": "b1\tr1\teel\nb2\tr1\tsprat\n",
            "names_json": '{"b1": "heron", "b2": "puffin", "r1": "eats"}',
        },
        {
            "nodes_csv": "id,name,label\nn1,heron,Bird\nn2,puffin,Bird\n",
            "edges_csv": "from,to,type\nn1,eel,EATS\nn2,sprat,EATS\n",
        },
        {
            "nodes_csv": NODES,
            "edges_csv": "Source,Target,Type,Label,Weight\n1,2,Directed,eats,1\n3,4,Directed,eats,2\n",
        },
        {
            "a_csv": "head_id,head_name,relation_id,relation_name,tail_id,tail_name\n"
            "1,heron,9,eats,2,eel\n3,puffin,9,eats,4,sprat\n"
        },
        {"a_csv": "source,source_label,relation,target\nheron,Bird,eats,eel\npuffin,Bird,eats,sprat\n"},
        {
            "a_tsv": "node1\tlabel\tnode2\nb1\tlabel\t'heron'@en\nb1\tlabel\t'Reiher'@de\n"
            'b1\teats\teel\npuffin\teats\t"sprat"\n'
        },
        {"nodes_csv": NODES, "edges_csv": "src,rel,dst\n1,eats,2.0\n3,eats,4.0\n"},
        {"a_json": json.dumps(NODE_LINK)},
        {
            "a_json": json.dumps(
                {"elements": {part: [{"data": row} for row in NODE_LINK[part]] for part in NODE_LINK}}
            )
        },
        {"a_json": json.dumps(NESTED)},
        {"a_json": json.dumps(sorted(BIRDS))},
        {"a_json": json.dumps({"model": "x", "triples": sorted(BIRDS)}, indent=1)},
        {"a_jsonl": '["from", "to", "relation"]\n["heron", "eel", "eats"]\n["puffin", "sprat", "eats"]'},
    ],
    ids=[
        "title",
        "title and no header",
        "joined files",
        "marked false",
        "marked false with no header",
        "numbers that nothing uses",
        "numbers after names",
        "map of labels",
        "label is the type",
        "Gephi",
        "ids beside names",
        "types beside names",
        "KGTK",
        "ids from a data frame",
        "node-link JSON",
        "Cytoscape",
        "nested ends",
        "JSON lists",
        "JSON lists under a name",
        "JSON lists under a header",
    ],
)
def test_layouts_that_need_no_option(tmp_path, files):
    assert facts_of(build_files(tmp_path, **files)) == BIRDS


RELATION_LAST = "".join(f"bird {c}\tfish {c}\teats\n" for c in "bcdefgh")


@pytest.mark.parametrize(
    ("files", "fact"),
    [
        ({"a_tsv": "Animal\tDoes\tFood\nheron\teats\teel\npuffin\teats\tsprat\n"}, ("heron", "eats", "eel")),
        ({"a_tsv": "animal\tverb\tfood\nheron\teats\teel\n"}, ("heron", "eats", "eel")),
        ({"a_csv": "Tier,Tut,Was\nb1,eats,f1\nb2,eats,f2\n"}, ("b1", "eats", "f1")),
        ({"a_txt": RELATION_LAST}, ("bird b", "eats", "fish b")),
        ({"a_txt": "".join(f"eats\tbird {c}\tfish {c}\n" for c in "bcde")}, ("bird b", "eats", "fish b")),
        ({"a_txt": "Heron\tEel\teats\nOtter\tPike\teats\n"}, ("Heron", "eats", "Eel")),
        ({"a_csv": "source,target,how\nheron,eel,eats\n"}, ("heron", "eats", "eel")),
        ({"a_csv": "source,target,type,label\nheron,eel,eats,daily\n"}, ("heron", "eats", "eel")),
    ],
)
def test_a_table_with_two_readings_is_refused_with_the_option_that_settles_it(tmp_path, files, fact):
    with pytest.raises(InputError) as refusal:
        build_files(tmp_path, **files)
    options = re.findall(r"--column (\S+:(?:head|relation|tail)=\w+)", str(refusal.value))
    facts = facts_of(build_files(tmp_path, column=shlex.split(" ".join(options)), **files))
    assert fact in facts
    assert {relation for _, relation, _ in facts} == {"eats"}


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1), (1, 0, 2)], ids=["second", "last", "first"])
@pytest.mark.parametrize(
    "text",
    [
        "heron,nests in,reeds;heron,eats,eel;puffin,nests in,burrow;puffin,eats,sprat;tern,eats,eel",
        "heron,eats,pike;pike,eats,perch;perch,eats,roach;otter,hunts,pike",
    ],
    ids=["by wording", "by shared entities"],
)
def test_with_no_header_the_relations_are_found_in_any_column(tmp_path, order, text):
    facts = {tuple(fact.split(",")) for fact in text.split(";")}
    rows = "".join("\t".join(fact[place] for place in order) + "\n" for fact in sorted(facts))
    assert facts_of(build_files(tmp_path, a_tsv=rows)) == facts


def test_many_facts_about_one_name_leave_no_doubt_of_the_order(tmp_path):
    rows = "".join(f"Anvil\t{relation}\t{relation} 1\n" for relation in ("finish", "maker", "use", "shelf"))
    assert build_files(tmp_path, a_tsv=rows).relations == ["finish", "maker", "shelf", "use"]


def test_a_fact_between_ids_is_not_taken_for_the_numbers_of_its_columns(tmp_path):
    assert ("1", "2", "3") in facts_of(build_files(tmp_path, a_tsv="0\t2\t1\n1\t2\t3\n"))


def test_a_label_that_many_ids_share_is_not_taken_for_their_name(tmp_path):
    files = {"nodes_csv": "id,label\nn1,Bird\nn2,Bird\nn3,Fish\nn4,Fish\n", "edges_tsv": "n1\teats\tn3\n"}
    with pytest.raises(InputError, match="many ids have one label"):
        build_files(tmp_path, **files)
    assert ("n1", "is a", "Bird") in facts_of(build_files(tmp_path, column=["nodes.csv:type=label"], **files))


def test_a_label_that_ends_like_a_picture_is_a_label(tmp_path):
    snapshot = build_files(tmp_path, a_tsv="Q1\tis a\tQ2\n", names_tsv="Q1\tlenna.png\nQ2\ttest image\n")
    assert facts_of(snapshot) == {("lenna.png", "is a", "test image")}


def test_triples_are_not_prose_though_one_ends_in_a_stop(tmp_path):
    snapshot = build_files(tmp_path, kb_txt="Salt Road|made_by|Lantern Ltd.\nSalt Road|year|1964\n")
    assert facts_of(snapshot) == {("Salt Road", "made by", "Lantern Ltd."), ("Salt Road", "year", "1964")}


def test_edges_without_a_relation_join_their_ends_and_keep_their_text(tmp_path):
    snapshot = build_files(
        tmp_path, a_csv="id,source,target,description,weight\nx-1,HERON,EEL,It spears eels.,2\n"
    )
    assert facts_of(snapshot) == {("HERON", "related to", "EEL"), ("HERON", DESCRIBED_AS, "It spears eels.")}
    assert "Left out: the columns id, weight" in account(snapshot)


def test_a_value_keeps_the_unit_beside_it(tmp_path):
    snapshot = build_files(tmp_path, a_csv="entity,attribute,value,unit\nheron,height,90,cm\nheron,legs,2,\n")
    assert facts_of(snapshot) == {("heron", "height", "90 cm"), ("heron", "legs", "2")}


def test_a_number_is_an_id_only_in_a_relation_between_entities(tmp_path):
    files = {
        "nodes_csv": NODES,
        "edges_tsv": "1\teats\t2\n3\teats\t4\n1\tnumber of legs\t2\notter\tlegs\t4\n",
    }
    assert facts_of(build_files(tmp_path, **files)) == BIRDS | {
        ("heron", "number of legs", "2"),
        ("otter", "legs", "4"),
    }
    assert ("otter", "legs", "sprat") in facts_of(build_files(tmp_path, column=["link=legs"], **files))


@pytest.mark.parametrize("more", ["3\twings\t2\n", "3\tbeak\tred\n"], ids=["like counts", "beside values"])
def test_numbers_that_may_be_ids_or_amounts_are_refused_until_the_user_says(tmp_path, more):
    files = {"nodes_csv": NODES, "edges_tsv": f"1\teats\t2\n3\teats\t4\n1\twings\t2\n{more}"}
    with pytest.raises(InputError, match=r"under wings may be amounts .* --column link=wings"):
        build_files(tmp_path, **files)
    assert ("heron", "wings", "eel") in facts_of(build_files(tmp_path, column=["link=wings"], **files))
    snapshot = build_files(tmp_path, column=["number=wings"], **files)
    assert BIRDS | {("heron", "wings", "2")} <= facts_of(snapshot)
    assert "Under eats, numbers that are also ids were read as ids" in account(snapshot)


def test_ids_that_no_model_can_read_are_noted(tmp_path):
    snapshot = build_files(tmp_path, a_txt="/m/0aa1\t/bird/food\t/m/0bb2\nheron\t/bird/food\teel\n")
    assert "1 of its facts hold an id with no label" in account(snapshot)


def test_every_sheet_of_a_workbook_is_read_unless_one_is_named(tmp_path):
    sheets = {
        "About": [["Exported", "today"]],
        "Nodes": [line.split(",") for line in NODES.split()],
        "Edges": [["Our birds"], ["source", "relation", "target"], [1, "eats", 2], [3, "eats", 4]],
    }
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    snapshot = build(tmp_path, path)
    assert facts_of(snapshot) == BIRDS
    assert "Left out: the sheet About" in account(snapshot)
    assert str(snapshot.origins(0)[0]) == "book.xlsx (Edges), row 3"
    assert ("1", "eats", "2") in facts_of(build(tmp_path, path, columns={"sheet": "edges"}))


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("head=who", "No table of this graph has a use for head=who"),
        ("a.csv:head=who", "no column 'who'"),
        ("colour=tail", "no role 'colour'"),
    ],
)
def test_an_option_that_fits_nothing_is_refused(tmp_path, option, message):
    with pytest.raises(InputError, match=message):
        build_files(tmp_path, column=[option], a_csv=sources.spreadsheet(BIRDS))


HEADINGS = st.sampled_from(
    ["Who", "What it does", "name", "id", "tail", "subject", "type", "label", "Übrig", "x"]
)


@settings(max_examples=30)
@given(
    st.lists(HEADINGS, min_size=4, max_size=4, unique=True),
    st.permutations(range(4)),
    st.sampled_from(["csv", "tsv", "jsonl"]),
)
def test_stated_columns_are_followed_whatever_their_names_and_order(
    tmp_path_factory, headings, order, suffix
):
    rows = [[(*fact, "remark")[place] for place in order] for fact in BIRDS]
    if suffix == "jsonl":
        text = "".join(json.dumps(dict(zip(headings, row, strict=True))) + "\n" for row in rows)
    else:
        text = "".join(("," if suffix == "csv" else "\t").join(row) + "\n" for row in (headings, *rows))
    options = [
        f"{role}={headings[order.index(place)]}" for place, role in enumerate(["head", "relation", "tail"])
    ]
    assert (
        facts_of(build_files(tmp_path_factory.mktemp("graph"), column=options, **{f"a_{suffix}": text}))
        == BIRDS
    )
