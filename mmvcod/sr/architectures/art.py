"""ART, the Attention Retractable Transformer (Zhang et al., ICLR 2023), and ART-S."""

from itertools import product

import torch
import torch.nn.functional as F
from spandrel import Architecture, ImageModelDescriptor, ModelTiling, StateDict
from spandrel.util import KeyCondition
from torch import Tensor, nn

from mmvcod.sr.architectures.attention import WindowAttention
from mmvcod.sr.architectures.common import describe
from mmvcod.sr.architectures.transformer import TransformerUpscaler, TrunkSize

_WINDOW = 8
# No file holds the interval, but the two official models differ in their MLP ratio.
_INTERVAL_BY_MLP_RATIO = {4: 4, 2: 8}
_TILE_LIMIT = 200


class RetractableAttention(nn.Module):
    """Attends within small windows, or among the pixels that lie an interval apart."""

    def __init__(self, width: int, heads: int, interval: int | None) -> None:
        super().__init__()
        self.interval = interval
        self.qkv, self.proj = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.pos = WindowAttention(width, heads)

    def forward(self, x: Tensor) -> Tensor:
        qkv = self.qkv(x).unflatten(3, (3, -1))
        side = min(x.shape[1:3])
        if self.interval is None or side <= _WINDOW:
            return self.proj(self.pos(qkv, (min(side, _WINDOW),) * 2))
        mixed = torch.empty_like(x)
        starts = [slice(start, None, self.interval) for start in range(self.interval)]
        for rows, columns in product(starts, starts):
            spread = qkv[:, rows, columns]
            mixed[:, rows, columns] = self.pos(spread, spread.shape[1:3])
        return self.proj(mixed)


class ART(TransformerUpscaler):
    """Every second block attends sparsely, at ``interval``."""

    def __init__(self, size: TrunkSize, heads: int, interval: int) -> None:
        def attention(block: int) -> nn.Module:
            sparse = interval if block % 2 else None
            return RetractableAttention(size.width, heads, sparse)

        super().__init__(size, [[*map(attention, range(n))] for n in size.depths])


def in_official_tiles(model: ART, image: Tensor) -> Tensor:
    """Enlarge equal tiles, each with a tenth more on every side, as the authors test.

    Sparse attention spans a whole tile, so any other tiling gives other values.
    """
    sides = height, width = image.shape[2:]
    counts = [side // _TILE_LIMIT + 1 for side in sides]
    image = F.pad(image, (0, -width % counts[1], 0, -height % counts[0]), "reflect")
    tall, wide = image.shape[2] // counts[0], image.shape[3] // counts[1]

    def enlarge(y: int, x: int) -> Tensor:
        top, left = max(y - tall // 10, 0), max(x - wide // 10, 0)
        bottom, right = y + tall + tall // 10, x + wide + wide // 10
        large = model(image[..., top:bottom, left:right])
        large = large.narrow(2, (y - top) * model.scale, tall * model.scale)
        return large.narrow(3, (x - left) * model.scale, wide * model.scale)

    strips = [
        torch.cat([enlarge(y, x) for x in range(0, image.shape[3], wide)], 3)
        for y in range(0, image.shape[2], tall)
    ]
    return torch.cat(strips, 2)[..., : height * model.scale, : width * model.scale]


class ARTArchitecture(Architecture[ART]):
    def __init__(self) -> None:
        key = "layers.0.residual_group.blocks.0.attn.pos.pos_proj.weight"
        detect = KeyCondition.has_all(key, "upsample.0.weight")
        super().__init__(id="ART", detect=detect)

    def load(self, state_dict: StateDict) -> ImageModelDescriptor[ART]:
        weights = {_our_name(key): tensor for key, tensor in state_dict.items()}
        size = TrunkSize.of(weights)
        interval = _INTERVAL_BY_MLP_RATIO.get(size.hidden // size.width)
        if interval is None:
            raise ValueError("it is neither ART nor ART-S, so its interval is unknown")
        heads = len(weights["layers.0.blocks.0.attn.pos.pos3.2.weight"])
        return describe(
            self,
            ART(size, heads, interval),
            weights,
            tiling=ModelTiling.INTERNAL,
            call_fn=in_official_tiles,
        )


def _our_name(key: str) -> str:
    return key.replace("residual_group.", "").replace("patch_embed.norm", "norm_first")
