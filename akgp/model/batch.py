"""What goes into a network and what comes out. B is the batch, N its nodes and P its paths."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor


@dataclass(frozen=True)
class Sizes:
    picture: int  # of a picture encoder's vector
    text: int  # of a text encoder's vector
    answers: int  # classes of the task head
    open_answers: bool  # False for a closed set of labels


@dataclass(frozen=True)
class GraphBatch:
    """Subgraphs, padded to one size. See `Subgraph` for the meaning of each part."""

    vectors: Tensor  # [distinct nodes, text]
    nodes: Tensor  # [B, N] into `vectors`
    node_signals: Tensor  # [B, N, NODE_SIGNALS]
    node_mask: Tensor  # [B, N], false on padding
    answers: Tensor  # [B, N]: which training answer a node is, or -1
    paths: Tensor  # [B, P, 3] into N
    relations: Tensor  # [B, P, 2] into twice the `relation_vectors`; -1 for no second hop
    path_signals: Tensor  # [B, P, PATH_SIGNALS]
    path_mask: Tensor  # [B, P]
    relation_vectors: Tensor  # [relations, text]

    @cached_property
    def stops(self) -> Tensor:
        """[B, P, 3]: `paths`, over the batch's nodes laid end to end."""
        examples, nodes = self.nodes.shape
        return self.paths + nodes * torch.arange(examples, device=self.paths.device)[:, None, None]


@dataclass(frozen=True)
class Batch:
    """Pictures and text, and what the frozen models derived from them. It holds no label."""

    views: Tensor  # [B, pictures, views, picture], centred on the training mean
    tokens: Tensor  # [B, tokens, text]; the first is the whole sentence, centred likewise
    token_mask: Tensor  # [B, tokens]
    matches: Tensor | None  # [B, pictures, views]: each view's cosine with a statement
    statement: Tensor | None  # [B, picture]: a label task's text in the pictures' space
    votes: Tensor | None  # [B, answers]: the backbone's log-probability of each label
    graph: GraphBatch | None


@dataclass(frozen=True)
class Output:
    logits: Tensor  # [B, answers], or [B, N] where the network answers with nodes
    over_nodes: bool = False
    relevance: Tensor | None = None  # [B, P]: the logits of Eq. 7
    weights: Tensor | None = None  # [B, P]: each path's share in k*
    nearest: Tensor | None = None  # [B]: k* of Eq. 5 as an entity; it is column 0 of `relevance`
