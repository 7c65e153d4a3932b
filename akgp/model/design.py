"""Which parts of the method a network has, and what it is given."""

from dataclasses import dataclass
from typing import Literal

Architecture = Literal["baseline", "paper", "krisp", "gkn", "akgp"]


@dataclass(frozen=True)
class Design:
    """Each switch from `encodes` on is one part of the method. The ablation turns one at a time."""

    architecture: Architecture = "akgp"
    facts: Literal["graph", "none", "shuffled", "oracle"] = "graph"
    sees_pictures: bool = True
    encodes: bool = True  # Eq. 4: a node hears from its neighbours
    retrieves: bool = True  # Eq. 5: weigh paths by the query, not evenly
    aligns: bool = True  # Eq. 7
    adapts: bool = True  # Eq. 8: learn what in a retrieved path answers the question
    pretrains: bool = True  # the first stage of section 3.4
    reads: bool = True  # also answer by recognising an entity and reading its facts
    remembers: bool = True  # like training rows vote for their answers
    asks_backbone: bool = True

    @property
    def reads_graph(self) -> bool:
        return self.architecture != "baseline"

    @property
    def links(self) -> bool:
        """Whether each query comes with its subgraph."""
        return self.reads_graph and self.architecture != "paper"

    @property
    def has_alignment(self) -> bool:
        """Whether Eq. 7 is part of its loss."""
        return self.architecture in ("akgp", "paper") and self.aligns and self.facts != "none"

    @property
    def answers_with_nodes(self) -> bool:
        """Whether an open answer is a node of the subgraph, and not one of a classifier's classes."""
        return self.architecture == "akgp"

    @property
    def pretrains_on_graph(self) -> bool:
        """Whether its first stage is made from the snapshot, so that it needs no labels."""
        return self.pretrains and self._recognises

    @property
    def reads_facts(self) -> bool:
        return self.reads and self._recognises

    @property
    def uses_backbone(self) -> bool:
        """Whether the backbone's answers reach the network, where a backbone is set."""
        return self.asks_backbone and self.answers_with_nodes and self.sees_pictures

    @property
    def _recognises(self) -> bool:
        return self.answers_with_nodes and self.sees_pictures and self.facts != "oracle"
