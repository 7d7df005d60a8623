import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from mmvcod.models.layers.attention import attend


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@settings(max_examples=12)
@given(st.integers(1, 600), st.sampled_from([4, 8]), st.sampled_from([0, 1, None]))
def test_attention_is_the_softmax_of_scaled_products(dtype, queries, width, masked):
    torch.manual_seed(queries)
    shapes = (queries, 8), (19, 8), (19, width)
    query, key, value = (torch.randn(2, 3, *shape).to(dtype) for shape in shapes)
    scores, mask = query.double() @ key.double().mT / 8**0.5, None
    if masked is not None:  # one row for all queries, or one for each
        mask = (torch.rand(2, 1, queries if masked else 1, 19) > 0.4).to(dtype).log()
        mask[..., 0] = 0
        scores += mask
    expected = scores.softmax(-1) @ value.double()
    with torch.no_grad():
        found = attend(query, key, value, mask)
    limit = 1e-5 if dtype == torch.float32 else 0.015
    assert (found - expected).norm() < limit * expected.norm()
