import pytest
import torch
from torch.nn import functional

from akgp.encoders.attention import attend


@pytest.mark.parametrize("shift", [0, 512, -512], ids=["ordinary", "overflowing", "vanishing"])
def test_attention_in_bf16_is_that_in_floats_whatever_the_scores(shift, monkeypatch):
    monkeypatch.setattr("akgp.encoders.attention.SCORES_AT_ONCE", 4 * 9 * 9)
    torch.manual_seed(0)
    queries, keys, values = torch.randint(-1, 2, (3, 2, 9, 3, 16)).bfloat16().transpose(2, 3)
    queries, keys[..., 0] = 4 * queries, 1
    queries[0, 1, 2, 0] = shift  # adds the same to each of one token's scores
    expected = functional.scaled_dot_product_attention(queries.float(), keys.float(), values.float())
    found = attend(queries, keys, values, scale=0.25)
    torch.testing.assert_close(found.float(), expected.transpose(1, 2), atol=0.03, rtol=0)
