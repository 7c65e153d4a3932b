"""Each equation, against a value worked out by hand or by PyG's own layer."""

import math

import pytest
import torch
from torch_geometric.nn import RGCNConv

from akgp.model.alignment import alignment_loss
from akgp.model.config import ModelConfig
from akgp.model.encoder import RelationalConv
from akgp.model.gate import Gate
from akgp.model.head import task_loss
from akgp.model.layers import Standardise, pick


@pytest.mark.parametrize("seed", range(3))
def test_the_graph_layer_is_an_rgcn_with_diagonal_relations(seed):
    torch.manual_seed(seed)
    x, gains = torch.randn(20, 8), torch.randn(5, 8)
    edges, kinds = torch.randint(20, (2, 60)), torch.randint(5, (60,))
    ours, theirs = RelationalConv(8, aggr="add"), RGCNConv(8, 8, 5, aggr="add")
    weights = {
        "weight": ours.sent.weight.T * gains[:, None],
        "root": ours.own.weight.T,
        "bias": ours.own.bias,
    }
    theirs.load_state_dict(weights)
    torch.testing.assert_close(ours(x, edges, kinds, gains), theirs(x, edges, kinds))


def test_the_gate_leaves_the_representation_alone_when_nothing_is_retrieved():
    gate, m = Gate(ModelConfig(width=8, knowledge_width=4)), 10 * torch.randn(3, 8)
    assert torch.equal(gate(m, torch.zeros(3, 4)), m)
    assert not torch.allclose(gate(m, torch.ones(3, 4)), m)


def test_alignment_sums_the_positives_and_skips_examples_that_have_none():
    relevance = torch.tensor([[1.0, 2.0, 5.0], [3.0, 1.0, 4.0]]).log()
    positives = torch.tensor([[True, True, False], [False, False, False]])
    assert alignment_loss(relevance, positives).item() == pytest.approx(-math.log(3 / 8))
    assert alignment_loss(relevance, positives & False).item() == 0


def test_the_task_loss_weighs_each_candidate_by_its_credit():
    logits = torch.tensor([[1.0, 1.0, 2.0], [5.0, 1.0, 1.0]]).log()
    credits = torch.tensor([[0.6, 0.0, 1.0], [0.0, 0.0, 0.0]])
    assert task_loss(logits, credits).item() == pytest.approx((0.6 * math.log(4) + math.log(2)) / 1.6)
    assert task_loss(logits, 0 * credits).item() == 0


def test_pick_reads_each_example_from_its_own_row():
    values, positions = torch.randn(3, 5, 2), torch.randint(5, (3, 4, 3))
    assert torch.equal(
        pick(values, positions), torch.stack([v[p] for v, p in zip(values, positions, strict=True)])
    )


def test_signals_keep_the_scale_of_the_first_batch_without_its_padding():
    standardise, mask = Standardise(1), torch.tensor([True, True, False])
    assert standardise(torch.tensor([[1.0], [3.0], [99.0]]), mask)[:2, 0].tolist() == [-1, 1]
    assert standardise(torch.tensor([[5.0], [7.0], [0.0]]), mask)[:2, 0].tolist() == [3, 5]
