"""AKGP: the parts of the method, in the order in which a query meets them."""

from torch import nn

from akgp.model.adaptor import AnswerAdaptor, LabelAdaptor, unadapted
from akgp.model.batch import Batch, Output, Sizes
from akgp.model.config import ModelConfig
from akgp.model.design import Design
from akgp.model.encoder import KnowledgeEncoder
from akgp.model.fusion import Fusion
from akgp.model.gate import Gate
from akgp.model.head import AnswerHead, Head
from akgp.model.retrieval import Retrieval


class Akgp(nn.Module):
    """A part that a design lacks is still built, so that the others start from the same weights."""

    def __init__(self, sizes: Sizes, config: ModelConfig, design: Design) -> None:
        super().__init__()
        self.adapts, self.open_answers = design.adapts, sizes.open_answers
        self.fusion = Fusion(sizes, config)
        self.encoder = KnowledgeEncoder(sizes, config, passes_messages=design.encodes)
        self.retrieval = Retrieval(config, by_query=design.retrieves)
        self.gate = Gate(config)
        self.adaptor = AnswerAdaptor(config) if sizes.open_answers else LabelAdaptor(config)
        self.head = AnswerHead(config) if sizes.open_answers else Head(sizes, config)

    def forward(self, batch: Batch) -> Output:
        graph = batch.graph
        assert graph is not None
        m = self.fusion(batch)  # Eq. 3
        encoded = self.encoder(graph)  # Eq. 4
        retrieved = self.retrieval(m, graph, encoded)  # Eq. 5
        m = self.gate(m, retrieved.best)  # Eq. 6
        h = self.adaptor(m, graph, encoded, retrieved) if self.adapts else None  # Eq. 8
        if self.open_answers:
            logits = self.head(m, encoded, h or unadapted(graph, encoded, retrieved), graph.node_mask)
        else:
            logits = self.head(m if h is None else h, batch.votes)
        return Output(logits, self.open_answers, retrieved.relevance, retrieved.weights)
