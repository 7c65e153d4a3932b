import platform

import pytest
import torch

from akgp.encoders.int8 import BLOCK, LARGEST, ZERO, Int8Linear, Rounding

pytestmark = pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="int8 is for x86")


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_outliers_do_not_drown_the_other_inputs(dtype):
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(256, 96).requires_grad_(False), torch.randn(2, 5, 256)
    inputs[..., 7], linear.weight[:, 7] = 40, 0  # unrotated, rounding would leave errors of 9%
    inputs[0, 0] = 0
    expected = linear(inputs)
    layer = Int8Linear(linear.weight.to(dtype), linear.bias, Rounding(dtype))
    outputs = layer(inputs.to(dtype))
    assert (outputs - expected).norm() / expected.norm() < 0.05
    assert torch.equal(layer(inputs[1:].to(dtype)), outputs[1:])


def test_layers_that_share_their_rounding_give_what_they_give_alone():
    torch.manual_seed(0)
    weights, inputs = torch.randn(2, 48, 128), torch.randn(2, 7, 128)
    alone = [Int8Linear(weight, None, Rounding(torch.float32)) for weight in weights]
    expected = [layer(rows) for rows in inputs for layer in alone]
    rounding = Rounding(torch.float32)
    shared = [Int8Linear(weight, None, rounding) for weight in weights]
    found = [layer(rows) for rows in inputs for layer in shared]
    assert torch.equal(torch.stack(found), torch.stack(expected))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
@pytest.mark.parametrize("size", [64, 192])
def test_each_input_becomes_its_nearest_byte_under_a_rotation(dtype, size):
    torch.manual_seed(0)
    rounding = Rounding(torch.float32)
    rotation = (rounding(torch.eye(size))[0].float() - ZERO) / LARGEST
    assert torch.equal(rotation @ rotation.T, BLOCK * torch.eye(size))
    inputs = (torch.randn(6, size) * torch.logspace(-3, 3, 6)[:, None]).to(dtype)
    integers, scales = rounding(inputs)
    assert (integers.float() - ZERO - inputs.float() @ rotation / scales).abs().max() < 0.501
    assert (integers.float() - ZERO).abs().amax(dim=1).tolist() == [LARGEST] * 6
