"""The 3D central-difference convolution (3D-CDCST; YUV20K, Eq. 5)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mmvcod.errors import InputError
from mmvcod.models.layers.time import clip_conv3d


class CentralDifferenceConv3d(nn.Conv3d):
    """``y(p0) = sum w(pn) x(p0 + pn) - theta x(p0) sum w(pn)`` over 3x3x3.

    Args:
        in_channels: Channels of the input, ``(B*T, C, H, W)``.
        out_channels: Channels of the output.
        num_frames: T.
        theta: 0 is a plain 3D convolution, and 1 sees only differences.
        learn_theta: Train theta, kept within 0 to 1 by a sigmoid.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        num_frames: int,
        theta: float,
        learn_theta: bool = False,
    ) -> None:
        if not 0 <= theta <= 1:
            raise InputError(f"theta must lie in 0..1, not {theta}")
        super().__init__(in_channels, out_channels, kernel_size=3, bias=False)
        self.num_frames = num_frames
        self.fixed_theta = theta
        self.theta_logit = (
            nn.Parameter(torch.tensor(float(theta)).logit(eps=1e-3))
            if learn_theta
            else None
        )

    @property
    def theta(self) -> Tensor | float:
        if self.theta_logit is None:
            return self.fixed_theta
        return self.theta_logit.sigmoid()

    def forward(self, x: Tensor) -> Tensor:
        # The difference term reads only x(p0), so it folds into the centre tap.
        centre = self.theta * self.weight.sum((2, 3, 4), keepdim=True)
        folded = self.weight - F.pad(centre, (1,) * 6)
        return clip_conv3d(x, folded, None, self.num_frames)
