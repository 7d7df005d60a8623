"""A model's parameters, FLOPs and speed."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import torch
from mmengine.config import Config
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode, sdpa_flop_count

from mmvcod.engine.devices import find_device
from mmvcod.engine.fast_model import FastModel
from mmvcod.errors import InputError, config_error
from mmvcod.inference.loading import LoadedModel, build_model, load_model
from mmvcod.media.limits import check_frame_size
from mmvcod.models.methods.default.encoder import FrozenEncoder
from mmvcod.models.segmentors.adapter import as_clip_model
from mmvcod.zoo.config_edits import set_options
from mmvcod.zoo.configs import load_config
from mmvcod.zoo.index import model_index

ANY_SIZE = (512, 512)  # for a config that does not resize every frame to one size
_TIMED_SECONDS = 3.0

Size = tuple[int, int]


def build_like(source: str, options: list[str]) -> LoadedModel:
    """An untrained model as in a config, a checkpoint or an entry of the index."""
    if Path(source).suffix == ".py":
        cfg = load_config(source)
    elif source in model_index():  # counting needs no download
        cfg = load_config(model_index()[source].config)
    else:
        cfg = Config(load_model(weights=source).config.to_dict())
    set_options(cfg, options)
    try:
        return build_model(cfg.to_dict())
    except (AssertionError, KeyError, TypeError) as error:
        raise config_error(source, error) from error


def describe(loaded: LoadedModel, size: Size | None = None) -> dict[str, Any]:
    """The input's size, the clip's length, the parameters, and the FLOPs a frame."""
    size = size or loaded.preprocessing.size or ANY_SIZE
    check_frame_size(size[1], size[0], "The input")
    try:
        flops = flops_per_frame(loaded.model, size)
    except RuntimeError as error:
        raise InputError(
            f"The model cannot run on {size[0]} x {size[1]} pixels: "
            f"{str(error).splitlines()[0]}"
        ) from error
    parts = {name: _parameters(part) for name, part in loaded.model.named_children()}
    return dict(
        input_size=list(size),
        clip_length=loaded.clip.length,
        parameters=_parameters(loaded.model),
        parameters_by_part={name: count for name, count in parts.items() if count},
        flops=flops,
    )


@torch.no_grad()
def flops_per_frame(model: nn.Module, size: Size) -> int:
    """Multiply-adds in convolutions, matrix products and attention, for one frame.

    A frame is encoded once, and shares the cost of decoding its clip with the
    other frames that the clip predicts.
    """
    halves = as_clip_model(model)
    encoding, features = _counted(lambda: halves.encode_frames(torch.rand(1, 3, *size)))
    clip = tuple(torch.cat([level] * halves.clip.length) for level in features)
    decoding, logits = _counted(lambda: halves.decode_clip(clip, size))
    return encoding + decoding // len(logits)


def measure_speed(
    model: nn.Module, size: Size, device: str | None = None, **options: Any
) -> dict[str, Any]:
    """Frames a second on the fast path, whose options it takes, without file access."""
    fast = FastModel(model, find_device(device), **options)
    halves = as_clip_model(fast.model)
    new = len(halves.clip.positions)  # the other frames come from earlier clips
    order = [at % new for at in range(halves.clip.length)]
    frames = torch.rand(new, 3, *size, device=fast.device)

    def seconds_for_a_clip() -> float:
        started = time.perf_counter()
        with fast.running():
            clip = tuple(level[order] for level in halves.encode_frames(frames))
            halves.decode_clip(clip, size).sum().item()  # waits for a GPU
        return time.perf_counter() - started

    seconds_for_a_clip()  # the first run also prepares kernels
    times = [seconds_for_a_clip()]
    while sum(times) < _TIMED_SECONDS and len(times) < 20:
        times.append(seconds_for_a_clip())
    return dict(
        frames_per_second=new / median(times),
        device=str(fast.device),
        precision=fast.precision,
    )


def _parameters(module: nn.Module) -> int:
    weights: list[Tensor] = list(module.parameters())
    for part in module.modules():
        if isinstance(part, FrozenEncoder):  # it holds its weights as buffers
            weights += part.buffers()
    return sum(weight.numel() for weight in weights)


def _counted(work: Callable[[], Any]) -> tuple[int, Any]:
    # torch counts attention only in its GPU kernels.
    on_cpu = getattr(torch.ops.aten, "_scaled_dot_product_flash_attention_for_cpu", 0)
    formulas = {on_cpu: _attention_flops} if on_cpu else {}
    with FlopCounterMode(display=False, custom_mapping=formulas) as counter:
        result = work()
    return counter.get_total_flops() // 2, result  # torch counts a multiply-add as 2


def _attention_flops(query: Any, key: Any, value: Any, *_: Any, **__: Any) -> int:
    return sdpa_flop_count(query, key, value)
