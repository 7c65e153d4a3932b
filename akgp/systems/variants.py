"""Every variant: a kind of system, what it needs, and the settings that it reads."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from akgp.errors import InputError
from akgp.model.design import Design
from akgp.systems.settings import Settings

if TYPE_CHECKING:
    from akgp.systems.system import Setup, System


class Need(StrEnum):
    """What a variant cannot run without, in the words that tell a user why it is skipped."""

    GRAPH = "a graph under `graphs`"
    BACKBONE = "a backbone under `backbones` or `features.backbone`"
    TRAINING_ROWS = "training rows"
    SUPPORTING_FACTS = "examples with supporting facts"


@dataclass(frozen=True)
class Variant:
    summary: str
    system: str  # `module:Class`, imported when a run needs it, since most commands need no torch
    needs: tuple[Need, ...] = ()
    reads: tuple[str, ...] = ()  # sections of `Settings`, or single keys such as `features.backbone`
    design: Design = field(default_factory=Design)
    control: str | None = None  # the variant that is this one without the facts

    @property
    def reads_graph(self) -> bool:
        return Need.GRAPH in self.needs

    @property
    def trains(self) -> bool:
        return "training" in self.reads

    def unmet(self, available: Collection[Need]) -> list[Need]:
        return [need for need in self.needs if need not in available]

    def settings_read(self, settings: Settings) -> dict[str, Any]:
        """A change to any other setting leaves this variant's runs as they are."""
        wanted: dict[str, Any] = {}
        for section, _, key in (path.partition(".") for path in self.reads):
            wanted[section] = {key, *wanted.get(section, ())} if key else True
        return settings.model_dump(mode="json", include=wanted)

    def build(self, setup: "Setup") -> "System":
        settings = Settings(**self.settings_read(setup.settings))
        return resolve_name(self.system)(replace(setup, settings=settings, design=self.design))


ENCODERS = ("features.vision", "features.text", "features.precision", "features.crops")
RECOGNITION = ("features.concepts", "features.prompt", "features.exact_entities")
BACKBONE = ("features.backbone", "features.precision")
RERANKER = "features.reranker"


def _trained(summary: str, design: Design, *needs: Need, control: str | None = None) -> Variant:
    guessing = (*BACKBONE, RERANKER) * design.uses_backbone
    reads = (*ENCODERS, *RECOGNITION * design.links, *guessing, "model", "training")
    needs_rows = not (design.reads_facts or design.pretrains_on_graph)
    needs = (*(Need.GRAPH,) * design.reads_graph, *(Need.TRAINING_ROWS,) * needs_rows, *needs)
    return Variant(summary, "akgp.systems.trained:Trained", needs, reads, design, control)


def _generative(summary: str, design: Design, control: str | None = None) -> Variant:
    retriever = _trained(summary, design, Need.BACKBONE, Need.TRAINING_ROWS, control=control)
    reads = [key for key in retriever.reads if key != RERANKER]  # it reads the evidence, not the answer
    return replace(retriever, system="akgp.systems.generative:Generative", reads=(*reads, "generation"))


# Table 2 starts with the answer head alone, and each step changes one field of the design.
_HEAD = Design(
    facts="none", encodes=False, retrieves=False, aligns=False, adapts=False, pretrains=False, reads=False
)
_FACTS = replace(_HEAD, facts="graph")
_ENCODER = replace(_FACTS, encodes=True)
_RETRIEVAL = replace(_ENCODER, retrieves=True)
_ALIGNMENT = replace(_RETRIEVAL, aligns=True)
_ADAPTOR = replace(_ALIGNMENT, adapts=True)

VARIANTS = {
    "backbone": Variant(
        "The generative model, untuned", "akgp.systems.prompted:Untuned", (Need.BACKBONE,), BACKBONE
    ),
    "prompted": Variant(
        "The generative model, untuned, with retrieved facts in its prompt",
        "akgp.systems.prompted:Prompted",
        (Need.GRAPH, Need.BACKBONE),
        (*ENCODERS, *RECOGNITION, *BACKBONE, "prompting"),
        control="backbone",
    ),
    "lookup": Variant(
        "The best entity and its best fact, untrained",
        "akgp.systems.lookup:Lookup",
        (Need.GRAPH,),
        (*ENCODERS, *RECOGNITION),
    ),
    "baseline": _trained("Cross-modal fusion and a task head, no knowledge", Design("baseline", "none")),
    "head": _trained("`full`'s answer head, memory and backbone, with no facts and no other part", _HEAD),
    "facts": _trained("`head`, and the paths that the search finds, all weighed alike", _FACTS),
    "encoder": _trained("`facts` with the knowledge encoder", _ENCODER),
    "retrieval": _trained("`encoder`, with paths weighed by the query", _RETRIEVAL),
    "alignment": _trained("`retrieval` with the contrastive alignment loss", _ALIGNMENT),
    "adaptor": _trained("`alignment` with the adaptor", _ADAPTOR),
    "full": _trained("Every part of the method", Design(), control="no-graph"),
    "paper": _trained("Eq. 1-11 exactly as printed", Design("paper")),
    "krisp": _trained("`baseline` and a relational graph network, fused late", Design("krisp")),
    "gkn": _trained("A graph network pooled into the fusion", Design("gkn")),
    "generative": _generative("`full` with the generation head", Design(), "generative-no-graph"),
    "no-graph": _trained("`full` without the facts", Design(facts="none")),
    "generative-no-graph": _generative("`generative` without the facts", Design(facts="none")),
    "no-encoder": _trained("`full` without the knowledge encoder's messages", Design(encodes=False)),
    "no-retrieval": _trained("`full` with its paths weighed alike", Design(retrieves=False)),
    "no-alignment": _trained("`full` without the contrastive alignment loss", Design(aligns=False)),
    "no-adaptor": _trained("`full` without the adaptor", Design(adapts=False)),
    "no-pretraining": _trained("`full` without the first stage", Design(pretrains=False)),
    "no-reading": _trained("`full` with only its network to answer", Design(reads=False)),
    "no-memory": _trained(
        "`full` without its memory of the training rows and their answers", Design(remembers=False)
    ),
    "no-backbone": _trained(
        "`full` without the backbone's guesses", Design(asks_backbone=False), Need.BACKBONE
    ),
    "no-image": _trained("`full` without the picture", Design(sees_pictures=False)),
    "shuffled-graph": _trained(
        "`full` on facts whose tails are shuffled within each relation", Design(facts="shuffled")
    ),
    "oracle": _trained("`full`, handed the supporting fact", Design(facts="oracle"), Need.SUPPORTING_FACTS),
}


def variant_named(name: str) -> Variant:
    if name not in VARIANTS:
        raise InputError(f"There is no variant {name!r}. Choose from: {', '.join(VARIANTS)}.")
    return VARIANTS[name]
