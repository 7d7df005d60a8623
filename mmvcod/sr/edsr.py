"""EDSR (Lim et al., CVPR Workshops 2017), under the official parameter names."""

import re
from collections.abc import Mapping

from torch import Tensor, nn

_LARGE_WIDTH, _LARGE_RES_SCALE = 256, 0.1


def _conv(in_channels: int, out_channels: int) -> nn.Conv2d:
    return nn.Conv2d(in_channels, out_channels, 3, padding=1)


class _Block(nn.Module):
    def __init__(self, width: int, res_scale: float) -> None:
        super().__init__()
        self.res_scale = res_scale
        self.body = nn.Sequential(
            _conv(width, width), nn.ReLU(inplace=True), _conv(width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        return x.add(self.body(x), alpha=self.res_scale)


class EDSR(nn.Module):
    """Enlarges RGB images, ``(B, 3, H, W)``, of values from 0 to 1.

    Args:
        width: The number of feature channels.
        blocks: The number of residual blocks.
        steps: The factor of each pixel shuffle: ``[2, 2]`` for x4.
        res_scale: The weight of each block's residual.
        white: The value of white in training.
    """

    def __init__(
        self,
        width: int,
        blocks: int,
        steps: list[int],
        res_scale: float = 1.0,
        white: float = 255.0,
    ) -> None:
        super().__init__()
        self.steps, self.white = steps, white
        self.sub_mean, self.add_mean = nn.Conv2d(3, 3, 1), nn.Conv2d(3, 3, 1)
        self.head = nn.Sequential(_conv(3, width))
        self.body = nn.Sequential(
            *(_Block(width, res_scale) for _ in range(blocks)), _conv(width, width)
        )
        shuffles = nn.Sequential()
        for step in steps:
            shuffles.append(_conv(width, width * step**2))
            shuffles.append(nn.PixelShuffle(step))
        self.tail = nn.Sequential(shuffles, _conv(width, 3))

    def forward(self, x: Tensor) -> Tensor:
        features = self.head(self.sub_mean(x * self.white))
        return self.add_mean(self.tail(features + self.body(features))) / self.white

    @staticmethod
    def fits(weights: Mapping[str, Tensor]) -> bool:
        keys = ("sub_mean.bias", "head.0.weight", "body.0.body.2.weight")
        return all(key in weights for key in keys)

    @classmethod
    def shaped_like(
        cls, weights: Mapping[str, Tensor], res_scale: float | None = None
    ) -> "EDSR":
        """An untrained network of a state dict's size.

        The file does not hold ``res_scale``. By default it is that of the
        official models: 0.1 at 256 channels, else 1.
        """
        width = len(weights["head.0.weight"])
        blocks = sum(key.endswith(".body.0.weight") for key in weights)
        steps = [
            round((len(tensor) / width) ** 0.5)
            for key, tensor in weights.items()
            if re.fullmatch(r"tail\.0\.\d+\.weight", key)
        ]
        if res_scale is None:
            res_scale = _LARGE_RES_SCALE if width == _LARGE_WIDTH else 1.0
        # The bias is the mean colour, so it shows the range that training used.
        white = 255.0 if weights["sub_mean.bias"].abs().max() > 1 else 1.0
        return cls(width, blocks, steps, res_scale, white)
