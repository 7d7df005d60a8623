"""Rewriting a trained model for inference. Its function stays the same."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

import torch
from timm.models.pvt_v2 import OverlapPatchEmbed
from torch import Tensor, nn

from mmvcod.engine.allocator import keep_freed_memory
from mmvcod.engine.devices import (
    DTYPES,
    choose_precision,
    has_onednn,
    unfuse_attention,
    without_tf32,
)
from mmvcod.engine.folding import CONVOLUTIONS, fold_norms
from mmvcod.engine.onednn import pack_convolutions, use_onednn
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
        size = sum(each.numel() for each in (*model.parameters(), *model.buffers()))
        if precision == "auto" and size < _WORTH_ROUNDING:
            precision = "fp32"
        self.precision = choose_precision(device, precision)
        self._dtype = dtype = DTYPES[self.precision]
        self.model: Any = copy.deepcopy(model).eval().requires_grad_(False).to(device)

        followers = fold_norms(self.model)
        for name, part in self.model.named_modules():
            if name.endswith("conv_seg") or _gives_one_map(part):
                if dtype != torch.float32:
                    part.forward = partial(_in_fp32, part.forward)
            elif type(part) in CONVOLUTIONS:
                part.to(dtype, memory_format=torch.channels_last)
            elif type(part) is nn.Linear:
                part.to(dtype)
            # The sum through PVTv2's blocks stays in fp32: that costs no time, and
            # rounding it would more than double B5's error.
            elif type(part) is OverlapPatchEmbed:
                part.register_forward_hook(lambda _, __, out: out.float())
        if compile:
            _compile(self.model)
        if device.type == "cpu":
            self._tune_for_cpu()
        if device.type == "cpu" and has_onednn() and not compile:
            use_onednn(self.model, dtype)
            pack_convolutions(self.model, followers)
        self.model = with_tta(self.model, tta)

    def _tune_for_cpu(self) -> None:
        keep_freed_memory()
        if self.precision == "bf16":
            unfuse_attention(self.model)
        for backbone in as_clip_model(self.model).frame_stages()[:1]:
            backbone.forward = partial(_in_small_batches, backbone.forward)

    @contextmanager
    def running(self) -> Iterator[None]:
        mixed = self.precision != "fp32"
        autocast = torch.autocast(
            self.device.type, self._dtype if mixed else None, mixed
        )
        exact = nullcontext() if mixed else without_tf32(self.device)
        with torch.inference_mode(), autocast, exact:
            yield

    def test_step(self, data: dict) -> list:
        with self.running():
            return self.model.test_step(data)


def _gives_one_map(part: nn.Module) -> bool:
    """Some decoders add up their logits over several such layers."""
    return type(part) is nn.Conv2d and part.out_channels == 1


def _in_fp32(forward: Callable, x: Tensor) -> Tensor:
    with torch.autocast(x.device.type, enabled=False):
        return forward(x.float())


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
