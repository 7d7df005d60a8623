"""Motion Feature Stabilization (YUV20K, Eq. 1-4)."""

from collections.abc import Sequence

import torch
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.models.layers.attention import attend
from mmvcod.models.layers.per_level import PerLevel


class ConceptAttention(nn.Module):
    """Self-attention over one frame's tokens and the concept tokens (Eq. 2-4)."""

    def __init__(self, channels: int, concept_dim: int, num_heads: int) -> None:
        super().__init__()
        self.num_heads = num_heads
        self.concept = nn.Linear(concept_dim, channels)
        self.query = nn.Linear(channels, channels, bias=False)
        self.key = nn.Linear(channels, channels, bias=False)
        self.value = nn.Linear(channels, channels, bias=False)
        self.out = nn.Linear(channels, channels)
        nn.init.zeros_(self.out.weight)
        nn.init.zeros_(self.out.bias)

    def forward(self, x: Tensor, concepts: Tensor) -> Tensor:
        tokens = x.flatten(2).transpose(1, 2)  # (N, HW, C)
        extra = self.concept(concepts).expand(x.shape[0], -1, -1)
        extended = torch.cat([tokens, extra], dim=1)
        # The concepts' own outputs would be dropped, so they need no queries.
        query, key, value = (
            part.unflatten(2, (self.num_heads, -1)).transpose(1, 2)  # (N, heads, L, D)
            for part in (self.query(tokens), self.key(extended), self.value(extended))
        )
        attended = attend(query, key, value)
        update = self.out(attended.transpose(1, 2).flatten(2))
        return x + update.transpose(1, 2).unflatten(2, x.shape[2:])


@MODELS.register_module()
class MFSNeck(BaseModule):
    """Anchor each frame's features on learned semantic basis primitives.

    Args:
        in_channels: Channels of each pyramid level.
        levels: The levels to stabilise. Cost grows with the square of a level's
            pixels, so the default is the two coarsest.
        num_primitives: N, the number of positive and negative pairs.
        primitive_dim: The primitives' dimension.
        sum_concepts: Sum the pairs to one token, as Eq. 1 is printed, instead
            of a token each, as its text says.
        num_heads: Attention heads.
        init_cfg: MMEngine's initialisation config.
    """

    starts_as_identity = True

    def __init__(
        self,
        in_channels: Sequence[int],
        levels: Sequence[int] | None = None,
        num_primitives: int = 16,
        primitive_dim: int = 384,
        sum_concepts: bool = False,
        num_heads: int = 1,
        init_cfg: dict | None = None,
    ) -> None:
        super().__init__(init_cfg)
        self.sum_concepts = sum_concepts
        self.positive = nn.Parameter(torch.randn(num_primitives, primitive_dim))
        self.negative = nn.Parameter(torch.randn(num_primitives, primitive_dim))
        self.gate_logits = nn.Parameter(torch.zeros(num_primitives, 1))
        self.levels = PerLevel(
            lambda channels: ConceptAttention(channels, primitive_dim, num_heads),
            in_channels,
            range(len(in_channels))[-2:] if levels is None else levels,
        )

    def concepts(self) -> Tensor:
        """Eq. 1: ``(N or 1, primitive_dim)``."""
        mixed = torch.lerp(self.negative, self.positive, self.gate_logits.sigmoid())
        return mixed.sum(0, keepdim=True) if self.sum_concepts else mixed

    def forward(self, inputs: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return self.levels(inputs, self.concepts())
