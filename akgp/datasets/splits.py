"""Cuts examples by picture, so that no picture is on both sides. A cut depends on content alone."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from akgp.datasets.example import Example, Part
from akgp.hashing import hash_bytes

VALIDATION_SHARE = 0.15
MAX_VALIDATION = 5_000  # examples; more only slows each epoch


def with_validation(examples: Sequence[Example]) -> list[Example]:
    """Cut validation examples from the training ones, unless there are some already."""
    train = [example for example in examples if example.part == Part.TRAIN]
    if not train or any(example.part == Part.VALIDATION for example in examples):
        return list(examples)
    kept, held = hold_out(train, min(VALIDATION_SHARE, MAX_VALIDATION / len(train)))
    test = [example for example in examples if example.part == Part.TEST]
    return [*kept, *(replace(example, part=Part.VALIDATION) for example in held), *test]


def without_overlap(examples: Sequence[Example]) -> list[Example]:
    """Drop the examples that show a picture of a later part: train, then validation, then test."""
    rank = {part: rank for rank, part in enumerate(Part)}
    latest: dict[str, int] = {}
    for example in examples:
        for picture in example.pictures:
            latest[picture] = max(latest.get(picture, 0), rank[example.part])
    return [e for e in examples if all(latest[picture] == rank[e.part] for picture in e.pictures)]


def hold_out(examples: Sequence[Example], share: float) -> tuple[list[Example], list[Example]]:
    """The examples that are kept, and about `share` of them held out."""
    return _cut(examples, _positions(examples), 0, share)


def folds(examples: Sequence[Example], k: int) -> list[tuple[list[Example], list[Example]]]:
    """For each of `k` folds, the examples to train on and the examples held out."""
    positions = _positions(examples)
    return [_cut(examples, positions, fold / k, (fold + 1) / k) for fold in range(k)]


def _cut(
    examples: Sequence[Example], positions: dict[str, float], start: float, end: float
) -> tuple[list[Example], list[Example]]:
    """A pair with a picture on each side goes to neither."""
    held = {picture for picture, position in positions.items() if start <= position < end}
    return (
        [example for example in examples if held.isdisjoint(example.pictures)],
        [example for example in examples if held.issuperset(example.pictures)],
    )


def _positions(examples: Sequence[Example]) -> dict[str, float]:
    """Spread the pictures over [0, 1) in a fixed random order, each cluster at one point."""
    weights = Counter(picture for example in examples for picture in example.pictures)
    total = weights.total()
    clusters = []
    for cluster in _clusters(examples):
        # Where pairs link most pictures to each other, only a cut through the cluster is possible.
        too_large = sum(weights[picture] for picture in cluster) > total / 2
        clusters += [[picture] for picture in cluster] if too_large else [cluster]
    positions, before = {}, 0
    for cluster in sorted(clusters, key=lambda cluster: hash_bytes(min(cluster).encode())):
        positions.update(dict.fromkeys(cluster, before / total))
        before += sum(weights[picture] for picture in cluster)
    return positions


def _clusters(examples: Sequence[Example]) -> list[list[str]]:
    """The sets of pictures that are joined by sharing an example or a group."""
    parents: dict[str, str] = {}

    def root(picture: str) -> str:
        while parents.setdefault(picture, picture) != picture:
            parents[picture] = parents[parents[picture]]
            picture = parents[picture]
        return picture

    anchors: dict[str, str] = {}
    for example in examples:
        anchor = anchors.setdefault(example.group, example.pictures[0])
        for picture in example.pictures:
            parents[root(picture)] = root(anchor)
    members = defaultdict(list)
    for picture in parents:
        members[root(picture)].append(picture)
    return list(members.values())
