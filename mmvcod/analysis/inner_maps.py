"""What MFS and TAA compute for a clip, read through forward hooks."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mmvcod.engine.devices import find_device
from mmvcod.engine.fast_model import FastModel
from mmvcod.errors import InputError
from mmvcod.inference.loading import LoadedModel
from mmvcod.inference.streaming import ClipStreamer
from mmvcod.models import MFSNeck, TAANeck


@dataclass
class Attention:
    """MFS's attention on one level of ``(h, w)`` cells, averaged over its heads.

    Attributes:
        from_peak: ``(T, h, w)``, from the cell where the animal is most probable.
        to_concepts: ``(T, h, w)``, the share that each cell gives to the concepts.
        peaks: ``(T, 2)``, that cell's row and column.
    """

    from_peak: np.ndarray
    to_concepts: np.ndarray
    peaks: np.ndarray


@dataclass
class Alignment:
    """TAA's maps on one level, averaged over its sampling points if it has several.

    Attributes:
        motion: ``(T, h, w)``, the length of the motion feature ``Ft``.
        offsets: ``(T, 2, h, w)``, as (dy, dx) in cells.
        mask: ``(T, h, w)``, the modulation ``M``, from 0 to 1.
    """

    motion: np.ndarray
    offsets: np.ndarray
    mask: np.ndarray


@dataclass
class InnerMaps:
    """A uint8 probability map for each frame, and the maps of the necks present."""

    probabilities: list[np.ndarray]
    attention: Attention | None = None
    alignment: Alignment | None = None


def frames_to_show(loaded: LoadedModel) -> int:
    """Up to ten that one clip predicts, or five where each has a clip of its own."""
    count = len(loaded.clip.positions)
    return min(count, 10) if count > 1 else 5


def inner_maps(
    loaded: LoadedModel,
    frames: list[np.ndarray],
    level: int | None = None,
    device: str | None = None,
) -> InnerMaps:
    """Run a model on consecutive frames, and keep what its necks compute.

    Args:
        loaded: The model.
        frames: RGB uint8, at most ``frames_to_show`` of them.
        level: The pyramid level, 0 being the finest. By default each neck's finest.
        device: By default a GPU if there is one.
    """
    fast = FastModel(loaded.model, find_device(device), "fp32")  # a copy, to hook
    mfs, taa = (_block(fast.model, kind, level) for kind in (MFSNeck, TAANeck))
    if level is not None and mfs is None and taa is None:
        raise InputError(f"The model has no MFSNeck or TAANeck on level {level}")
    calls: dict[nn.Module, list] = defaultdict(list)
    watched = [mfs, mfs.query, mfs.key] if mfs else []
    for module in watched + ([taa.motion, taa.align] if taa else []):
        module.register_forward_hook(
            lambda module, args, output: calls[module].append((*args, output))
        )
    streamer = ClipStreamer(loaded, fast, 0, None)
    streamer.clip = replace(streamer.clip, stride=1)  # the caller has spaced the frames
    maps = InnerMaps(list(streamer(frames)))

    def seen(module: nn.Module, position: int = -1) -> Tensor:
        """A module's output, or an argument, with one row for each frame."""
        rows = list(torch.cat([call[position] for call in calls[module]]).cpu())
        if len(rows) > len(frames):  # whole clips, with context or repeats
            rows = loaded.clip.predicted(rows)[: len(frames)]
        return torch.stack(rows)

    if mfs:
        tokens = seen(mfs.query), seen(mfs.key)
        size = seen(mfs).shape[2:]
        maps.attention = _attention(*tokens, mfs.num_heads, size, maps.probabilities)
    if taa:
        maps.alignment = Alignment(
            motion=seen(taa.motion).norm(dim=1).numpy(),
            offsets=seen(taa.align, 1).unflatten(1, (-1, 2)).mean(1).numpy(),
            mask=seen(taa.align, 2).mean(1).numpy(),
        )
    return maps


def _block(model: nn.Module, kind: type, level: int | None) -> Any:
    neck: Any = next((part for part in model.modules() if isinstance(part, kind)), None)
    blocks = dict(neck.levels.items()) if neck else {}
    return blocks.get(min(blocks, key=int, default="") if level is None else str(level))


def _attention(
    queries: Tensor,
    keys: Tensor,
    num_heads: int,
    size: Any,
    probabilities: list[np.ndarray],
) -> Attention:
    cells = size.numel()
    from_peak, to_concepts, peaks = [], [], []
    for query, key, probability in zip(queries, keys, probabilities, strict=True):
        query, key = (x.unflatten(1, (num_heads, -1)) for x in (query, key))
        scores = torch.einsum("qhd,khd->hqk", query, key) / query.shape[2] ** 0.5
        weights = scores.softmax(2).mean(0)  # (cells, cells + concepts)
        pooled = F.adaptive_avg_pool2d(torch.tensor(probability)[None].float(), size)
        peak = int(pooled.argmax())
        from_peak.append(weights[peak, :cells].view(size))
        to_concepts.append(weights[:, cells:].sum(1).view(size))
        peaks.append(divmod(peak, size[1]))
    return Attention(np.stack(from_peak), np.stack(to_concepts), np.array(peaks))
