"""Every variant, as the parts of the method that it switches on."""

from dataclasses import dataclass, replace
from typing import Literal

from akgp.errors import InputError

Architecture = Literal["backbone", "baseline", "paper", "krisp", "gkn", "akgp"]


@dataclass(frozen=True)
class Variant:
    summary: str
    architecture: Architecture = "akgp"
    facts: Literal["graph", "none", "shuffled", "oracle"] = "graph"
    sees_pictures: bool = True
    retrieves: bool = True  # Eq. 5: weigh facts by the query, not evenly
    aligns: bool = True  # Eq. 7
    adapts: bool = True  # Eq. 8: answer with entities and backbone answers too
    generates: bool = False  # Eq. 10

    @property
    def reads_graph(self) -> bool:
        return self.architecture not in ("backbone", "baseline")

    @property
    def links(self) -> bool:
        """Whether each query comes with its subgraph."""
        return self.reads_graph and self.architecture != "paper"

    @property
    def pretrains(self) -> bool:
        """Whether there is an alignment loss, and so a first stage."""
        return self.architecture in ("akgp", "paper") and self.aligns and self.facts != "none"

    @property
    def answers_with_nodes(self) -> bool:
        """Whether an open answer is a node of the subgraph, and not a class of the task head."""
        return self.architecture == "akgp" and self.adapts

    @property
    def uses_backbone(self) -> bool:
        """Whether the backbone's answers reach this variant, where one is set."""
        return self.needs_backbone or (self.answers_with_nodes and self.sees_pictures)

    @property
    def needs_backbone(self) -> bool:
        return self.generates or self.architecture == "backbone"


_FULL = Variant("Every part of the method")
_NO_GRAPH = replace(_FULL, summary="`full` without the facts", facts="none")

VARIANTS = {
    "backbone": Variant("The generative model, untuned", "backbone", "none"),
    "baseline": Variant("Cross-modal fusion and a task head, no knowledge", "baseline", "none"),
    "encoder": Variant("+ knowledge encoder", retrieves=False, aligns=False, adapts=False),
    "retrieval": Variant("+ knowledge retrieval", aligns=False, adapts=False),
    "alignment": Variant("+ contrastive alignment loss", adapts=False),
    "full": _FULL,
    "paper": Variant("Eq. 1-11 exactly as printed", "paper"),
    "krisp": Variant("`baseline` and a relational graph network, fused late", "krisp"),
    "gkn": Variant("A graph network pooled into the fusion", "gkn"),
    "generative": replace(_FULL, summary="`full` with the generation head", generates=True),
    "no-graph": _NO_GRAPH,
    "generative-no-graph": replace(_NO_GRAPH, summary="`generative` without the facts", generates=True),
    "no-image": replace(_FULL, summary="`full` without the picture", sees_pictures=False),
    "shuffled-graph": replace(_FULL, summary="`full` on facts with shuffled tails", facts="shuffled"),
    "oracle": replace(_FULL, summary="`full`, handed the supporting fact", facts="oracle"),
}


def variant_named(name: str) -> Variant:
    if name not in VARIANTS:
        raise InputError(f"There is no variant {name!r}. Choose from: {', '.join(VARIANTS)}.")
    return VARIANTS[name]
