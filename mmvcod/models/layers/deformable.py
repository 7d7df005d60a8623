"""Modulated deformable convolution that can reach into neighbouring frames."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mmvcod.errors import InputError
from mmvcod.models.layers.sampling import sample_taps
from mmvcod.models.layers.time import stack_neighbours


class TemporalDeformConv(nn.Module):
    """mmcv's ``ModulatedDeformConv2d`` over a frame and its neighbours in time.

    The neighbours are stacked as channels and each gets deformable groups of
    its own, so parameters, offsets and masks keep mmcv's layout.

    Args:
        in_channels: Channels of one frame.
        out_channels: Channels of the output.
        num_frames: Frames in a clip.
        kernel_size: Taps along height and width; odd.
        temporal_size: Frames tapped; 3 is t-1, t and t+1.
        deform_groups: Channel groups of one frame that move independently.
        backend: ``grid_sample``, or ``mmcv`` for mmcv's compiled op.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        num_frames: int,
        kernel_size: int = 1,
        temporal_size: int = 1,
        deform_groups: int = 1,
        backend: str = "grid_sample",
    ) -> None:
        super().__init__()
        if kernel_size % 2 == 0 or temporal_size % 2 == 0:
            raise InputError("kernel_size and temporal_size must be odd")
        if in_channels % deform_groups:
            raise InputError(f"{in_channels} channels are not {deform_groups} groups")
        if backend not in ("grid_sample", "mmcv"):
            raise InputError(f"backend is grid_sample or mmcv, not '{backend}'")
        self.num_frames = num_frames
        self.kernel_size = kernel_size
        self.temporal_size = temporal_size
        self.groups = deform_groups * temporal_size
        self.num_samples = self.groups * kernel_size**2
        self.backend = backend

        shape = out_channels, in_channels * temporal_size, kernel_size, kernel_size
        bound = 1 / math.sqrt(math.prod(shape[1:]))
        self.weight = nn.Parameter(torch.empty(shape).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(out_channels))

    def forward(self, x: Tensor, offset: Tensor, mask: Tensor) -> Tensor:
        """Sample, modulate and mix.

        Args:
            x: ``(B*T, C, H, W)``.
            offset: ``(B*T, 2*num_samples, H, W)``, as (dy, dx) pairs in pixels.
            mask: ``(B*T, num_samples, H, W)``.
        """
        x = stack_neighbours(x, self.num_frames, self.temporal_size)
        if self.backend == "mmcv":
            return self._compiled(x, offset, mask)
        taps = self._sample(x, offset)  # (N, G, C/G, K, H, W)
        taps = taps * mask.unflatten(1, (self.groups, 1, -1))
        weight = self.weight.flatten(1)[..., None, None]  # (O, C*K, 1, 1)
        return F.conv2d(taps.flatten(1, 3).to(x.dtype), weight, self.bias)

    def _sample(self, x: Tensor, offset: Tensor) -> Tensor:
        batch, _, height, width = x.shape
        size = self.kernel_size
        reach = torch.arange(size, device=x.device) - size // 2
        shift = offset.reshape(-1, size, size, 2, height, width)
        grouped = x.reshape(batch * self.groups, -1, height, width)
        taps = sample_taps(grouped, shift, reach, reach)
        return taps.reshape(batch, self.groups, -1, size * size, height, width)

    def _compiled(self, x: Tensor, offset: Tensor, mask: Tensor) -> Tensor:
        try:
            from mmcv.ops import modulated_deform_conv2d
        except ImportError as error:
            raise InputError(
                "backend='mmcv' needs mmcv's compiled ops. Use backend='grid_sample'."
            ) from error
        precise = torch.promote_types(x.dtype, torch.float32)
        tensors = (x, offset, mask, self.weight, self.bias)
        stride, padding, dilation, groups = 1, self.kernel_size // 2, 1, 1
        with torch.autocast(x.device.type, enabled=False):
            return modulated_deform_conv2d(
                *(tensor.to(precise).contiguous() for tensor in tensors),
                *(stride, padding, dilation, groups, self.groups),
            ).to(x.dtype)
