"""EDSR (Lim et al., CVPR Workshops 2017), under the official parameter names."""

import math

from spandrel import Architecture, ImageModelDescriptor, StateDict
from spandrel.util import KeyCondition
from torch import Tensor, nn

from mmvcod.sr.architectures.common import (
    conv3x3,
    describe,
    pixel_shuffles,
    shuffle_steps,
)

_LARGE_WIDTH, _LARGE_RES_SCALE = 256, 0.1


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv3x3(width, width), nn.ReLU(inplace=True), conv3x3(width, width)
        )

    def forward(self, x: Tensor, res_scale: float) -> Tensor:
        return x.add(self.body(x), alpha=res_scale)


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
        self, width: int, blocks: int, steps: list[int], res_scale: float, white: float
    ) -> None:
        super().__init__()
        self.scale, self.res_scale, self.white = math.prod(steps), res_scale, white
        self.sub_mean, self.add_mean = nn.Conv2d(3, 3, 1), nn.Conv2d(3, 3, 1)
        self.head = nn.Sequential(conv3x3(3, width))
        self.body = nn.ModuleList(_Block(width) for _ in range(blocks))
        self.body.append(conv3x3(width, width))
        self.tail = nn.Sequential(pixel_shuffles(width, steps), conv3x3(width, 3))

    def forward(self, x: Tensor) -> Tensor:
        x = shallow = self.head(self.sub_mean(x * self.white))
        *blocks, last = self.body
        for block in blocks:
            x = block(x, self.res_scale)
        return self.add_mean(self.tail(shallow + last(x))) / self.white


class EDSRArchitecture(Architecture[EDSR]):
    def __init__(self) -> None:
        keys = ("sub_mean.bias", "head.0.weight", "body.0.body.2.weight")
        super().__init__(id="EDSR", detect=KeyCondition.has_all(*keys))

    def load(self, state_dict: StateDict) -> ImageModelDescriptor[EDSR]:
        width = len(state_dict["head.0.weight"])
        model = EDSR(
            width,
            blocks=sum(key.endswith(".body.0.weight") for key in state_dict),
            steps=shuffle_steps(state_dict, "tail.0"),
            # The file does not hold it, so it is that of the official models.
            res_scale=_LARGE_RES_SCALE if width == _LARGE_WIDTH else 1.0,
            # The bias is the mean colour, so it shows the range that training used.
            white=255.0 if state_dict["sub_mean.bias"].abs().max() > 1 else 1.0,
        )
        return describe(self, model, state_dict)
