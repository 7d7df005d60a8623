"""Trajectory-Aware Alignment (YUV20K, Eq. 5-7)."""

from collections.abc import Sequence
from typing import Any

import torch
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.errors import InputError
from mmvcod.models.layers.central_difference import CentralDifferenceConv3d
from mmvcod.models.layers.deformable import TemporalDeformConv
from mmvcod.models.layers.per_level import PerLevel
from mmvcod.models.layers.time import clip_conv3d


class TrajectoryAlignment(nn.Module):
    """``Fout = Ft + Linear(S(Fs, G + dP) * M)`` on one pyramid level."""

    def __init__(
        self,
        channels: int,
        num_frames: int,
        theta: float,
        learn_theta: bool,
        start: str,
        **deform_args: Any,
    ) -> None:
        super().__init__()
        self.num_frames = num_frames
        self.motion = CentralDifferenceConv3d(
            channels, channels, num_frames, theta, learn_theta
        )
        self.align = TemporalDeformConv(channels, channels, num_frames, **deform_args)
        self.trajectory = nn.Conv3d(channels, 3 * self.align.num_samples, 3)

        for parameter in self.parameters():
            if parameter is not self.motion.theta_logit:
                nn.init.zeros_(parameter)
        identity = torch.eye(channels)
        if start == "identity":
            # Ft = 0, dP = 0, M = 1/2 and Linear = 2I give Fout = Fs for every theta.
            frame, centre = self.align.temporal_size // 2, self.align.kernel_size // 2
            by_frame = self.align.weight.data.unflatten(1, (-1, channels))
            by_frame[:, frame, :, centre, centre] = 2 * identity
        else:
            second_difference = torch.tensor([1.0, -2.0, 1.0])
            self.motion.weight.data[..., 1, 1] = identity[..., None] * second_difference

    def forward(self, spatial: Tensor) -> Tensor:
        temporal = self.motion(spatial)
        predicted = clip_conv3d(
            temporal, self.trajectory.weight, self.trajectory.bias, self.num_frames
        )
        offset, mask = predicted.split(2 * self.align.num_samples, dim=1)
        return temporal + self.align(spatial, offset, mask.sigmoid())


@MODELS.register_module()
class TAANeck(BaseModule):
    """Extract motion from a clip, and align each frame's appearance with it.

    Args:
        in_channels: Channels of each pyramid level.
        num_frames: Frames in a clip.
        theta: The weight of the central difference. The paper uses 0.158 for
            YUV20K and 0.458 for MoCA-Mask; 0 is a plain 3D convolution.
        learn_theta: Train theta, one for each level.
        start: ``identity`` keeps what stage one learned. ``motion`` starts as a
            difference over time, for training from scratch on data where
            appearance says nothing and would drown the motion.
        levels: The levels to align; all by default.
        kernel_size: Spatial taps of the deformable sampling; Eq. 7 has one.
        temporal_size: 3 also samples frames t-1 and t+1.
        deform_groups: Channel groups with trajectories of their own.
        backend: ``grid_sample``, or ``mmcv`` for mmcv's compiled op.
        init_cfg: MMEngine's initialisation config.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        num_frames: int = 5,
        theta: float = 0.158,
        learn_theta: bool = False,
        start: str = "identity",
        levels: Sequence[int] | None = None,
        kernel_size: int = 1,
        temporal_size: int = 1,
        deform_groups: int = 1,
        backend: str = "grid_sample",
        init_cfg: dict | None = None,
    ) -> None:
        super().__init__(init_cfg)
        if start not in ("identity", "motion"):
            raise InputError(f"start is identity or motion, not '{start}'")
        self.starts_as_identity = start == "identity"
        self.levels = PerLevel(
            lambda channels: TrajectoryAlignment(
                channels,
                num_frames,
                theta,
                learn_theta,
                start,
                kernel_size=kernel_size,
                temporal_size=temporal_size,
                deform_groups=deform_groups,
                backend=backend,
            ),
            in_channels,
            range(len(in_channels)) if levels is None else levels,
        )

    def forward(self, inputs: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return self.levels(inputs)
