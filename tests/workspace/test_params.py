import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from akgp.errors import InputError
from akgp.workspace.params import Params, merge

BASE = {"datasets": {"demo": {"benchmark": "demo"}}, "graphs": {"demo": {"sources": ["demo"]}}}


def load(folder, changes):
    (folder / "params.yaml").write_text(yaml.safe_dump(merge(BASE, changes)))
    return Params.load(folder)


def test_an_override_changes_one_dataset_and_keeps_the_rest(tmp_path):
    pairs = {"benchmark": "demo", "split": "pairs", "override": {"seeds": [7], "training": {"epochs": 2}}}
    params = load(tmp_path, {"training": {"epochs": 9, "learning_rate": "1e-2"}, "datasets.pairs": pairs})
    own, other = params.recipe("pairs"), params.recipe("demo")
    assert (own.seeds, own.training.epochs, own.training.learning_rate) == ((7,), 2, 0.01)
    assert (other.seeds, other.training.epochs) == ((0,), 9)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"training.learnig_rate": 1},
            "training.learnig_rate: There is no such key. Did you mean learning_rate",
        ),
        ({"training.epochs": 0}, "training.epochs: Input should be greater than 0"),
        ({"variants": ["ful"]}, "no variant 'ful'"),
        ({"seeds": []}, "seeds: .* at least 1"),
        ({"datasets.demo.override": {"model": {"wdith": 8}}}, "datasets.demo.override: model.wdith"),
        ({"datasets.demo.graphs": ["other"]}, "names other, which is not under `graphs`"),
        ({"datasets.demo.split": "train"}, "no split 'train'"),
        ({"datasets.f": {"benchmark": "fvqa", "path": "x", "split": "mean"}}, "--split all"),
        ({"graphs": {"a; b": {"sources": ["demo"]}}}, "graphs.a; b"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_key(tmp_path, changes, message):
    with pytest.raises(InputError, match=f"params.yaml: .*{message}"):
        load(tmp_path, changes)


@pytest.mark.parametrize("text", ["", "datasets: [", "- a list", "a: !!python/object:os.system {}"])
def test_what_is_not_a_mapping_of_plain_values_is_refused(tmp_path, text):
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(InputError, match=r"params\.yaml"):
        Params.load(tmp_path)


@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=3), st.integers())
def test_a_dotted_key_is_the_same_as_nesting(path, value):
    base = {"a": {"b": 1, "c": {"a": 2}}, "b": 3}
    nested = value
    for key in reversed(path):
        nested = {key: nested}
    assert merge(base, {".".join(path): value}) == merge(base, nested)
    assert base == {"a": {"b": 1, "c": {"a": 2}}, "b": 3}
