"""Rewriting a trained model for inference. Its function stays the same."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from mmcv.cnn import ConvModule
from timm.models.pvt_v2 import MlpWithDepthwiseConv, OverlapPatchEmbed
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from mmvcod.engine.allocator import keep_freed_memory
from mmvcod.engine.devices import DTYPES, choose_precision, has_onednn, unfuse_attention
from mmvcod.models.segmentors.adapter import as_clip_model
from mmvcod.models.segmentors.tta import with_tta

_CACHED_PIXELS = 400_000  # the input whose features still fit a CPU's cache
_WORTH_ROUNDING = 1_000_000  # parameters; a smaller model is no faster in 16 bits


class FastModel:
    """A copy of a segmentor that only predicts.

    Args:
        model: Any mmseg segmentor. It is left as it is.
        device: Where the copy runs.
        precision: ``fp32``, ``bf16``, ``fp16``, or ``auto`` for the fastest of
            them that the device has in hardware.
        compile: Use ``torch.compile``, which takes a minute or more to start.
        tta: Average over flips and scales. A dict holds ``AugmentedModel``'s options.

    Attributes:
        model: The copy, to be called under ``running()``.
        precision: The one in use.
    """

    def __init__(
        self,
        model: nn.Module,
        device: torch.device,
        precision: str = "auto",
        compile: bool = False,
        tta: bool | dict = False,
    ) -> None:
        self.device = device
        size = sum(parameter.numel() for parameter in model.parameters())
        if precision == "auto" and size < _WORTH_ROUNDING:
            precision = "fp32"
        self.precision = choose_precision(device, precision)
        self._dtype = dtype = DTYPES[self.precision]
        self.model: Any = copy.deepcopy(model).eval().requires_grad_(False).to(device)

        for part in list(self.model.modules()):
            _fold_norm(part)
        for name, part in self.model.named_modules():
            if type(part) is nn.Conv2d:
                part.to(dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
            elif type(part) is nn.Linear:
                part.to(dtype)
            # Logits stay in fp32, and so does the sum through PVTv2's blocks: that
            # costs no time, and rounding it would more than double B5's error.
            if name.endswith("conv_seg") or type(part) is OverlapPatchEmbed:
                part.register_forward_hook(lambda _, __, out: out.float())
        if compile:
            _compile(self.model)
        if device.type == "cpu":
            self._tune_for_cpu(fuse=has_onednn() and not compile)
        self.model = with_tta(self.model, tta)

    def _tune_for_cpu(self, fuse: bool) -> None:
        keep_freed_memory()
        if self.precision == "bf16":
            unfuse_attention(self.model)
        for part in self.model.modules() if fuse else ():
            if type(part) is nn.Linear:
                _pack(part)
            elif type(part) is MlpWithDepthwiseConv and type(part.act) is nn.GELU:
                _fuse_gelu(part)
        for backbone in as_clip_model(self.model).frame_stages()[:1]:
            backbone.forward = partial(_in_small_batches, backbone.forward)

    @contextmanager
    def running(self) -> Iterator[None]:
        mixed = self.precision != "fp32"
        autocast = torch.autocast(
            self.device.type, self._dtype if mixed else None, mixed
        )
        with torch.inference_mode(), autocast:
            yield

    def test_step(self, data: dict) -> list:
        with self.running():
            return self.model.test_step(data)


def _fold_norm(block: Any) -> None:
    if (
        type(block) is ConvModule
        and block.order[:2] == ("conv", "norm")
        and type(block.conv) is nn.Conv2d
        and isinstance(block.norm, nn.BatchNorm2d | nn.SyncBatchNorm)
        and block.norm.track_running_stats
    ):
        block.conv = fuse_conv_bn_eval(block.conv, block.norm)
        setattr(block, block.norm_name, nn.Identity())


def _pack(linear: Any) -> None:
    """Run on oneDNN with weights in its layout: twice as fast as MKL on AMD."""
    packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), None)
    linear.forward = lambda x: torch.ops.mkldnn._linear_pointwise(
        x.to(packed.dtype).contiguous(), packed, linear.bias, "none", [], ""
    )


def _fuse_gelu(mlp: Any) -> None:
    """Save a pass over the widest tensor of a PVTv2 block."""
    conv, variant = mlp.dwconv, mlp.act.approximate
    shape = conv.padding, conv.stride, conv.dilation, conv.groups
    conv.forward = lambda x: torch.ops.mkldnn._convolution_pointwise(
        x, conv.weight, conv.bias, *shape, "gelu", [], variant
    )
    mlp.act = nn.Identity()


def _in_small_batches(backbone: Callable, frames: Tensor) -> tuple[Tensor, ...]:
    size = max(_CACHED_PIXELS // frames[0, 0].numel(), 1)
    pyramids = [backbone(batch) for batch in frames.split(size)]
    return tuple(torch.cat(level) for level in zip(*pyramids, strict=True))


def _compile(model: nn.Module) -> None:
    """Compile the encoder's repeated blocks, which then share a few graphs.

    A whole B5 would compile 156 blocks, and again for each size of batch.
    """
    for part in model.modules():
        if type(part).__name__.endswith(("Block", "Bottleneck", "EncoderLayer")):
            part.forward = torch.compile(part.forward, dynamic=True)
