"""UR-COD's encoder, which sees a frame, a guessed mask and edge, and a latent code."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.errors import InputError
from mmvcod.models.layers.receptive_field import conv_norm
from mmvcod.models.methods.ur_cod.edge_net import EdgeNet
from mmvcod.models.segmentors.contract import Features
from mmvcod.models.segmentors.frozen import FrozenModel

Gaussian = tuple[Tensor, Tensor]  # the mean and the log of the variance, each (N, D)


class LatentEncoder(nn.Module):
    """Five halvings of a stack of maps, and from them a Gaussian."""

    def __init__(self, in_channels: int, input_size: int, latent_dim: int) -> None:
        super().__init__()
        widths = in_channels, 32, 64, 128, 256, 256
        self.convs = nn.ModuleList(
            nn.Conv2d(*pair, 4, stride=2, padding=1) for pair in pairwise(widths)
        )
        self.norms = nn.ModuleList(map(nn.BatchNorm2d, widths[1:-1]))
        flat = widths[-1] * (input_size // 32) ** 2
        self.mean = nn.Linear(flat, latent_dim)
        self.log_variance = nn.Linear(flat, latent_dim)

    def forward(self, x: Tensor) -> Gaussian:
        # The published weights were trained with the fourth norm used twice.
        for conv, norm in zip(self.convs, [*self.norms, self.norms[-1]], strict=True):
            x = F.leaky_relu(norm(conv(x)))
        x = x.flatten(1)
        return self.mean(x).float(), self.log_variance(x).float()


@MODELS.register_module()
class URCODBackbone(BaseModule):
    """Encode a frame together with what two other networks guess about it.

    Args:
        guide: The config of the trained segmentor that guesses the mask.
        edge_encoder: The config of the edge network's backbone.
        encoder: The config of the backbone that gives the pyramid.
        input_size: The frames' height and width, which the latent encoders fix.
        latent_dim: The length of the latent code.
        sample_at_test: Draw the code at random in testing too, as the authors do.
            Otherwise it is its distribution's mean, so that maps can be repeated.
    """

    fixed_size = True

    def __init__(
        self,
        guide: dict,
        edge_encoder: dict,
        encoder: dict,
        input_size: int = 352,
        latent_dim: int = 3,
        sample_at_test: bool = False,
    ) -> None:
        super().__init__()
        if input_size < 192 or input_size % 32:
            raise InputError("UR-COD's input_size is a multiple of 32, from 192 up")
        self.input_size = input_size
        self.sample_at_test = sample_at_test
        self.guide = FrozenModel(guide)
        self.edge_net = EdgeNet(edge_encoder)
        self.prior = LatentEncoder(9, input_size, latent_dim)
        self.posterior = LatentEncoder(10, input_size, latent_dim)  # sees the truth too
        self.stem = conv_norm(9 + latent_dim, 3, 3)
        self.encoder = MODELS.build(encoder)

    def forward(self, frames: Tensor) -> Features:
        stack, _ = self.with_guesses(frames)
        return self.encode(stack, self.prior(stack))

    def with_guesses(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """Frame, mask and edge as ``(N, 9, H, W)``, and the edge's logits."""
        size = frames.shape[2:]
        if tuple(size) != (self.input_size,) * 2:
            raise InputError(
                f"UR-COD was built for {self.input_size} pixels a side, not "
                f"{tuple(size)}. Set model.backbone.input_size and the pipelines' "
                "scale to one size."
            )
        mask = self.guide.model.decode_clip(self.guide(frames), size).float().sigmoid()
        # The authors trained on maps that were stretched to 0..1.
        mask = mask - mask.amin((2, 3), keepdim=True)
        mask = mask / (mask.amax((2, 3), keepdim=True) + 1e-8)
        edge = self.edge_net(frames).float()
        stack = torch.cat([frames, mask.expand_as(frames), edge.sigmoid()], 1)
        return stack.contiguous(memory_format=torch.channels_last), edge

    def encode(self, stack: Tensor, latent: Gaussian) -> Features:
        code, log_variance = latent
        if self.training or self.sample_at_test:
            code = code + torch.randn_like(code) * (log_variance / 2).exp()
        everywhere = code[..., None, None].expand(-1, -1, *stack.shape[2:])
        return self.encoder(self.stem(torch.cat([stack, everywhere], 1)))
