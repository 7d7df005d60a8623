"""Rewriting transformers' SAM 2 for a CPU. Its function and its weights stay."""

from functools import lru_cache, partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from mmvcod.engine.allocator import keep_freed_memory
from mmvcod.models.layers.attention import attend


def speed_up(model: Any) -> None:
    """Replace the slow ``forward`` methods of a ``Sam2VideoModel``, in place."""
    keep_freed_memory()
    backbone, neck = model.vision_encoder.backbone, model.vision_encoder.neck
    backbone._get_pos_embed = lru_cache(1)(backbone._get_pos_embed)
    for encoding in (neck.position_encoding, model.memory_encoder.position_encoding):
        encoding.forward = lru_cache(len(neck.convs))(encoding.forward)
    for block in backbone.blocks:
        block.forward = partial(_hiera_block, block)
    for level, narrow in enumerate(
        (model.mask_decoder.conv_s0, model.mask_decoder.conv_s1)
    ):
        if level not in neck.fpn_top_down_levels:
            _merge(neck.convs[-1 - level], narrow)
    for layer in model.memory_attention.layers:
        for attention in (layer.self_attn, layer.cross_attn_image):
            if attention.num_attention_heads == 1:
                attention.forward = partial(_memory_attention, attention)


def _merge(wide: Any, narrow: Any) -> None:
    """The neck widens its finest maps to 256 channels, only for them to be narrowed."""
    with torch.no_grad():
        mixing = narrow.weight.flatten(1)
        weight = torch.einsum("om,mihw->oihw", mixing, wide.weight)
        bias = mixing @ wide.bias + narrow.bias
    wide.forward = lambda x: wide._conv_forward(x, weight, bias)
    narrow.forward = lambda x: x


def _hiera_block(block: Any, x: Tensor, **unused: Any) -> Tensor:
    """``(B, H, W, C)``. Windows are padded after the projections, not before them."""
    attention, stride, window = block.attn, block.query_stride, block.window_size
    x = x.contiguous()
    normed = block.layer_norm1(x)
    if block.dim != block.dim_out:
        x = _pooled(block.proj(normed), stride)
    projected = attention.qkv(normed)
    if window:
        projected = _padded(projected, window, attention.qkv.bias)
    query, key, value = projected.chunk(3, dim=-1)
    query = _pooled(query, stride)
    rows, columns = (side // (window or side) for side in key.shape[1:3])

    def windows(part: Tensor) -> Tensor:  # (B*rows*columns, heads, tokens, C)
        part = part.unflatten(2, (columns, -1)).unflatten(1, (rows, -1))
        tokens = part.transpose(2, 3).flatten(3, 4).flatten(0, 2)
        return tokens.unflatten(2, (attention.num_attention_heads, -1)).transpose(1, 2)

    mixed = attend(windows(query), windows(key), windows(value)).transpose(1, 2)
    mixed = mixed.reshape(
        len(x), rows, columns, query.shape[1] // rows, -1, x.shape[-1]
    )
    mixed = mixed.transpose(2, 3).reshape(query.shape)
    x = x + attention.proj(mixed[:, : x.shape[1], : x.shape[2]])
    return x + block.mlp(block.layer_norm2(x))


def _pooled(x: Tensor, stride: list[int] | None) -> Tensor:
    if stride is None:
        return x
    return F.max_pool2d(x.contiguous().permute(0, 3, 1, 2), stride).permute(0, 2, 3, 1)


def _padded(x: Tensor, window: int, filling: Tensor) -> Tensor:
    height, width = x.shape[1:3]
    size = height + -height % window, width + -width % window
    if size == (height, width):
        return x
    padded = filling.to(x.dtype).repeat(len(x), *size, 1)
    padded[:, :height, :width] = x
    return padded


def _memory_attention(
    attention: Any,
    query: Tensor,  # (B, 1, tokens, C), like key and value
    key: Tensor,
    value: Tensor,
    position_embeddings: tuple[Tensor, Tensor],
    num_k_exclude_rope: int = 0,
) -> tuple[Tensor, None]:
    """A memory has 64 channels, so it is cheaper to mix it first and widen it after."""
    turns = torch.complex(*(part[0, :, ::2] for part in position_embeddings))
    query, key = attention.q_proj(query), attention.k_proj(key)
    query, key, value = query.float(), key.float(), value.to(key.dtype)
    for pictures in (query, key[:, :, : key.shape[2] - num_k_exclude_rope]):
        pairs = pictures.unflatten(2, (-1, len(turns))).unflatten(-1, (-1, 2))
        torch.view_as_complex(pairs).mul_(turns)
    return attention.o_proj(attention.v_proj(attend(query, key, value))), None
