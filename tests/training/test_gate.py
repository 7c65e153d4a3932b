import pytest
import torch

from akgp.model.reading import GATE_WEIGHTS, Reading
from akgp.training.few_weights import fit_gate, under_altered_values


@pytest.mark.parametrize(("right", "is_trusted"), [(100, False), (270, True)])
def test_reading_outranks_the_network_on_three_labels_only_beyond_luck(right, is_trusted):
    by_reading, by_network = (torch.arange(300) < right).float(), torch.full((300,), 0.7)
    reading, signals = Reading(), torch.eye(len(GATE_WEIGHTS))[:1].expand(300, -1)
    fit_gate(reading, signals, by_reading, under_altered_values(by_reading, by_network, labels=3))
    trust = reading.trust(signals[:1]).item()
    assert trust > 0.8 if is_trusted else trust < 0.05
