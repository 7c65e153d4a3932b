import random

from akgp.evaluation.links import phrase_keys
from akgp.knowledge.snapshot import snapshot_from_facts
from akgp.phrases import phrase_key

SPELLINGS = "a an The thes A Dogs boxes mice 5 mW cups 10 B o- C++ it's é 1,000 red-hot 2½ $ >"


def test_the_fast_keys_equal_the_plain_ones(tmp_path):
    rng = random.Random(0)
    names = [" ".join(rng.choices(SPELLINGS.split(), k=rng.randint(1, 3))) for _ in range(1500)]
    snapshot = snapshot_from_facts([(name, "is", "thing") for name in names], tmp_path / "graph")
    assert phrase_keys(snapshot) == list(map(phrase_key, snapshot.labels))
