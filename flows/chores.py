"""The work that runs have in common, which machines can share before any run starts. It only fills caches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeVar

from akgp.backbones.names import is_endpoint
from akgp.datasets.dataset import Dataset
from akgp.datasets.example import Part, Query
from akgp.encoders.config import FeatureConfig
from akgp.encoders.pictures import picture_encoder
from akgp.encoders.texts import text_encoder
from akgp.hashing import hash_values
from akgp.knowledge.snapshot import Snapshot
from akgp.retrieval.perception import Perception
from akgp.retrieval.stored.blocks import fill_block
from akgp.retrieval.stored.building import unencoded
from akgp.runs.fitting import setup_of, training_data
from akgp.runs.identity import frozen_models
from akgp.runs.spec import RunSpec
from akgp.systems.settings import Settings
from akgp.systems.variants import Need

T = TypeVar("T")


class Share(NamedTuple):
    """The part of any list that lies from `start / size` to `stop / size` of its length."""

    start: int
    stop: int
    size: int

    def of(self, items: Sequence[T]) -> Sequence[T]:
        return items[len(items) * self.start // self.size : len(items) * self.stop // self.size]


@dataclass(frozen=True)
class Chore:
    title: str
    work: Callable[[RunSpec, Share], None]
    size: int  # the pictures or entities that can be divided. A query goes with its picture.
    inputs: str  # what decides it, so that like runs share one. A run computes whatever that leaves out.
    leads: bool = False  # whether its first item goes alone, to compute what all the others need

    def rounds(self, parts: int) -> Iterator[list[Share]]:
        """Each item is in one share. A round's shares run at once, after those of the round before."""
        alone = int(self.leads and parts > 1)
        if alone:
            yield [Share(0, alone, self.size)]
        cuts = [alone + (self.size - alone) * part // parts for part in range(parts + 1)]
        yield [Share(start, stop, self.size) for start, stop in pairwise(cuts)]


def chores_of(spec: RunSpec) -> Iterator[Chore]:
    """In order: each reads what those before it have cached."""
    variant, models, features = spec.definition, frozen_models(spec), _features(spec)
    dataset, snapshot, shown = str(spec.dataset), str(spec.snapshot), len(_by_picture(spec))
    if "vision" in models:
        inputs = hash_values(dataset, snapshot, features.vision, features.precision, features.crops)
        size = sum(len(source.picture_names) for source in _picture_sources(spec))
        yield Chore("encoding pictures", encode_pictures, size, inputs)
    if spec.snapshot and "text" in models:
        inputs = hash_values(snapshot, features.text, features.precision)
        yield Chore("encoding entities", encode_entities, Snapshot(spec.snapshot).manifest.nodes, inputs)
    if spec.plugin:
        return
    # An endpoint is asked from one machine, or its limit on requests at once would be multiplied.
    asked = min(shown, 1) if is_endpoint(models.get("backbone", "")) else shown
    design, settings = variant.design, spec.settings_read
    if variant.trains:
        blends = Settings(**settings).blends
        if not blends:  # or else it asks only about test rows, as it retrieves
            inputs = hash_values(dataset, models, features.precision)
            yield Chore("reading the questions", perceive, asked, inputs)
        if design.links and Need.SUPPORTING_FACTS not in variant.needs:
            inputs = hash_values(dataset, snapshot, settings, design.facts, design.sees_pictures)
            yield Chore("retrieving", prepare, asked if blends else shown, inputs, leads=True)
    elif Need.BACKBONE in variant.needs:
        inputs = hash_values(dataset, snapshot, settings)
        yield Chore("asking the backbone", prepare, asked, inputs, leads=variant.reads_graph)


def encode_pictures(spec: RunSpec, share: Share) -> None:
    features = _features(spec)
    for source in _picture_sources(spec):
        names = share.of(sorted(source.picture_names))
        picture_encoder(features).fill_pictures(names, source.picture, features.crops)


def encode_entities(spec: RunSpec, share: Share) -> None:
    """As the index would: a large graph's in whole blocks, and a small one's text by text."""
    assert spec.snapshot is not None
    encoder = text_encoder(_features(spec))
    blocks = unencoded(Snapshot(spec.snapshot), encoder)
    if len(blocks) == 1:
        encoder.fill_sentences(share.of(blocks[0]))
    else:
        for block in share.of(blocks):
            fill_block(encoder, block)


def perceive(spec: RunSpec, share: Share) -> None:
    """The questions' vectors, and any backbone's answers to them."""
    dataset = Dataset(spec.dataset)
    perception = Perception(_features(spec), dataset.manifest.task, dataset.manifest.labels)
    perception.fill(_queries(spec, share), dataset.picture)


def prepare(spec: RunSpec, share: Share) -> None:
    data = training_data(spec.dataset, Dataset(spec.dataset).manifest.id)
    spec.build(setup_of(spec)).prepare(data, _queries(spec, share))


def _queries(spec: RunSpec, share: Share) -> list[Query]:
    return [query for group in share.of(_by_picture(spec)) for query in group]


def _by_picture(spec: RunSpec) -> list[list[Query]]:
    """The queries on one picture stay together, so that one machine looks at it."""
    dataset = Dataset(spec.dataset)
    examples = dataset.examples() if spec.definition.trains else dataset.examples(Part.TEST)
    groups: dict[tuple[str, ...], list[Query]] = {}
    for query in dict.fromkeys(example.query for example in examples):
        groups.setdefault(query.pictures, []).append(query)
    return list(groups.values())


def _picture_sources(spec: RunSpec) -> list[Dataset | Snapshot]:
    return [Dataset(spec.dataset), *([Snapshot(spec.snapshot)] if spec.snapshot else [])]


def _features(spec: RunSpec) -> FeatureConfig:
    """As the system gets them: a setting that its variant does not read has its default."""
    return Settings(**spec.definition.settings_read(spec.located_settings)).features
