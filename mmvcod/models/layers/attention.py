"""Scaled dot-product attention, by the method that is fastest on the device."""

import torch
import torch.nn.functional as F
from torch import Tensor

_QUERY_BLOCK = 256  # whose scores fit the cache


def attend(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None = None
) -> Tensor:
    """As ``F.scaled_dot_product_attention``, on ``(N, heads, tokens, C)``.

    On a CPU, torch's fused kernel is slow in bf16, and needs values as wide as keys.
    Training still uses it, since it keeps no scores for the backward pass.
    ``mask`` is added to the scores.
    """
    is_slow = value.dtype == torch.bfloat16 or key.shape != value.shape
    if not (is_slow and value.is_cpu) or torch.is_grad_enabled():
        return F.scaled_dot_product_attention(query, key, value, mask)
    columns, value = (part.to(value.dtype).contiguous() for part in (key.mT, value))
    query, blocks = query * query.shape[-1] ** -0.5, []
    for start in range(0, query.shape[2], _QUERY_BLOCK):
        rows = slice(start, start + _QUERY_BLOCK)
        scores = query[:, :, rows] @ columns
        if mask is not None:
            scores += mask.expand(*query.shape[:3], -1)[:, :, rows]
        blocks.append(scores.softmax(-1) @ value)
    return torch.cat(blocks, dim=2)
