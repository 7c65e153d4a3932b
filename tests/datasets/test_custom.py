import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from akgp.datasets.example import Part, Task
from akgp.datasets.readers.custom import picture_paths, read, read_questions
from akgp.errors import InputError
from akgp.knowledge.fact import Fact
from tests.datasets.layouts import csv_text, custom_rows, json_lines, save


@pytest.fixture
def table(tmp_path):
    return lambda text: save(tmp_path / "table.csv", text)


def examples(path, split="test"):
    return [entry.example for entry in read(path, split, training=True).entries]


def test_every_format_gives_the_same_examples(tmp_path, table):
    rows = custom_rows(tmp_path)
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "table.parquet")
    clean = examples(table(csv_text(rows)))
    assert examples(tmp_path / "table.parquet") == clean
    assert examples(save(tmp_path / "table.jsonl", json_lines(rows))) == clean
    saved = (
        csv_text(rows).replace(",", ";").replace("/", "\\").replace("image;question", "\ufeffPhoto; QUESTION")
    )
    assert examples(table(saved.replace("\r\n", "\r\n;;\r\n"))) == clean


def test_made_splits_keep_a_picture_on_one_side(table):
    rows = [
        {"image": f"{prefix}{n}.jpg", "question": "?", "answer": "a"}
        for n in range(50)
        for prefix in ("", "./")
    ]
    found = examples(table(csv_text(rows)))
    test, train = ({e.pictures for e in found if e.part == part} for part in (Part.TEST, Part.TRAIN))
    assert (len(test), len(train), test & train) == (10, 40, set())


def test_given_splits_stand_and_reporting_on_validation_hides_test(table):
    path = table("id,image,question,answer,split\na,1,?,x,Train\nb,2,?,x,dev\nc,3,?,x,test\n")
    assert [(e.id, e.part) for e in examples(path)] == [("a", "train"), ("b", "validation"), ("c", "test")]
    assert [(e.id, e.part) for e in examples(path, "validation")] == [("a", "train"), ("b", "test")]


@pytest.mark.parametrize(
    ("columns", "cells", "answers"),
    [
        ("answer", "NA", ("NA",)),
        ("answer", "007", ("007",)),
        ("answer", "[sic]", ("[sic]",)),
        ("answers", "sofa | couch", ("sofa", "couch")),
        ("answers", '"[""a|b"", 1.50]"', ("a|b", "1.50")),
        ("answers", "\"['sofa', 'couch']\"", ("sofa", "couch")),  # as pandas writes a list
        ("answer1,Answer 2,answer_3", "sofa,couch,", ("sofa", "couch")),
    ],
)
def test_ways_to_give_answers(table, columns, cells, answers):
    assert examples(table(f"image,question,{columns}\n1.jpg,?,{cells}\n"))[0].answers == answers


def test_labels_on_two_pictures(table):
    source = read(
        table("left,right,statement,label\n1,2,Same.,Yes\n3,4,Same.,no\n5,6,Same.,YES\n"), "test", True
    )
    assert (source.task, source.labels) == (Task.LABEL, ("Yes", "no"))
    assert (source.entries[2].example.pictures, source.entries[2].example.answers) == (("5", "6"), ("Yes",))


def test_captions_need_no_text(table):
    source = read(table("image,caption\n1.jpg,A red square.\n"), "test", True)
    assert (source.task, source.entries[0].example.text) == (Task.CAPTION, "Describe the picture.")


def test_category_and_supporting_fact(table):
    [example] = examples(
        table("image,text,answer,category,fact_head,fact_relation,fact_tail\n1,?,b,c,a,is,b\n")
    )
    assert (example.category, example.support) == ("c", (Fact("a", "is", "b"),))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,question\n1,?\n", "no column named answer or label or caption"),
        ("image,answer\n1,a\n", "no column named question"),
        ("url,question,answer\n1,?,a\n", "no column named image"),
        ("image,question,answer\n", "no rows"),
        ("image,claim,label\n1,It is red.,yes\n", "rename claim to text"),
        ("image,question,answer1,answer2,label\n1,?,cat,dog,1\n", "name them choice1"),
        ('image,question,answers\n1,?,[{"answer": "a"}]\n', "row 2 holds an object"),
        ("image,question,answer,split\n1,?,a,test\n2,?,a,holdout\n", "row 3: the split is 'holdout'"),
        ("image,question,answer,split\n1,?,a,train\n2,?,a,val\n", "no test rows"),
    ],
)
def test_a_bad_table_names_the_cause(table, text, message):
    with pytest.raises(InputError, match=message):
        examples(table(text))


def test_an_unlabelled_table(tmp_path, table):
    custom_rows(tmp_path)
    text = "image,question\npictures/1.jpg,Why?\n"
    [question] = read_questions(table(text))
    assert (question.id, question.pictures, question.text) == ("1", (tmp_path / "pictures/1.jpg",), "Why?")
    assert picture_paths(table(f"{text}gone.jpg,Why?\n")) == [tmp_path / "gone.jpg", *question.pictures]
    with pytest.raises(InputError, match=r"row 3: there is no picture at .*gone\.jpg"):
        read_questions(table(f"{text}gone.jpg,Why?\n"))
    with pytest.raises(InputError, match="row 3: the text is empty"):
        read_questions(table(f"{text}pictures/2.jpg,\n"))
