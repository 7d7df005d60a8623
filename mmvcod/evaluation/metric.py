"""The paper's scores as an MMEngine metric."""

import math
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from mmengine.evaluator import BaseMetric
from mmseg.registry import METRICS

from mmvcod.errors import InputError
from mmvcod.evaluation.protocols import Tally, get_protocol
from mmvcod.evaluation.scorer import score_frame
from mmvcod.media.maps import write_prediction
from mmvcod.media.masks import GREY_THRESHOLD, VOID, has_void, read_mask

_NOT_A_NUMBER = (
    "The model's output is NaN: its weights have diverged, or it overflows "
    "and needs --precision fp32."
)


def foreground_probability(seg_logits: torch.Tensor) -> torch.Tensor:
    """From a sample's ``seg_logits``, ``(1 or 2, H, W)``, to ``(H, W)``."""
    # With one channel, mmseg has already applied the sigmoid.
    return seg_logits[0] if len(seg_logits) == 1 else seg_logits.float().softmax(0)[1]


def probability_maps(all_logits: Iterable[torch.Tensor]) -> list[np.ndarray]:
    """Turn samples' ``seg_logits``, each ``(1 or 2, H, W)``, into uint8 maps.

    They leave the device together, so that a GPU is waited for once.
    """
    maps, sums = [], []
    for logits in all_logits:
        probability = foreground_probability(logits)
        sums.append(probability.sum(dtype=torch.float32))
        maps.append(probability.float().mul(255).round_().to(torch.uint8))
    if torch.stack(sums).isnan().any():
        raise InputError(_NOT_A_NUMBER)
    return [each.cpu().numpy() for each in maps]


def probability_map(seg_logits: torch.Tensor) -> np.ndarray:
    return probability_maps([seg_logits])[0]


def published_map(sample: Any) -> tuple[np.ndarray, float, float]:
    """A sample's map as the papers save it: stretched to 0..1, then rounded to uint8.

    A model that stretches over more than one frame says so in the sample's
    ``stretch_range``. Such a map is rounded down, as in ZoomNeXt's script.

    Returns:
        The map, and the frame's lowest and highest probability before the stretch.
    """
    probability = foreground_probability(_field(sample, "seg_logits")).float()
    low, high = torch.stack(probability.aminmax()).tolist()
    if math.isnan(high):
        raise InputError(_NOT_A_NUMBER)
    if (shared := sample.get("stretch_range")) is None:
        stretched = (probability - low).mul_(255 / (high - low + 1e-8)).round_()
    else:
        start, end = shared
        stretched = (probability - start).div_(end - start + 1e-8).mul_(255)
    return stretched.to(torch.uint8).cpu().numpy(), low, high


def save_published_map(path: Path, sample: Any) -> None:
    write_prediction(path, *published_map(sample))


def truth_of(sample: Any) -> np.ndarray:
    """A sample's mask as bool, even where mmseg's loader left it as 0 and 255."""
    labels = _field(sample, "gt_sem_seg")[0].to(torch.uint8).cpu().numpy()
    highest = labels.max()
    if highest <= 1 or has_void(labels):
        return (labels > 0) & (labels < VOID)
    if not (path := sample.get("seg_map_path")):
        return labels > (GREY_THRESHOLD if highest > GREY_THRESHOLD else 0)
    mask = read_mask(path)
    if mask.shape != labels.shape:
        raise InputError(
            f"{path}: was resized, and its labels are not 0 and "
            "1. In the pipeline, replace LoadAnnotations with LoadMask."
        )
    return mask


def _field(sample: Any, name: str) -> torch.Tensor:
    # Hooks get data samples, and metrics get them as dicts.
    return (
        sample[name]["data"] if isinstance(sample, Mapping) else sample.get(name).data
    )


@dataclass
class _Totals:
    """One sequence's tally, with what only the unrounded probabilities can tell."""

    tally: Tally = field(default_factory=Tally)
    selection: float = 0.0  # the sum of ``sm_select``

    def __add__(self, other: "_Totals") -> "_Totals":
        return _Totals(self.tally + other.tally, self.selection + other.selection)


_Key = tuple[str, str]  # the test set, where a root holds several, and the sequence


@METRICS.register_module()
class CamouflageMetric(BaseMetric):
    """S, weighted F, MAE, E, F, Dice and IoU, at each mask's own resolution.

    ``sm_select`` is for choosing checkpoints. It is S, except that a frame with no
    animal is not stretched, since that would turn faint noise into a detection.
    Where there are such frames, ``false_alarms`` and ``misses`` are given too.

    Args:
        protocol: ``video``, ``moca`` or ``image``; see docs/evaluation.md.
        backend: ``fast``, or ``pysodmetrics``, which it matches within 1e-6.
    """

    default_prefix = "cod"

    def __init__(
        self, protocol: str = "video", backend: str = "fast", **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.protocol = get_protocol(protocol)
        self.backend = backend
        self._totals: dict[_Key, _Totals] = defaultdict(_Totals)

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            dropped = sample.get("labelled_after", sys.maxsize) < self.protocol.dropped
            if (dropped and not sample.get("still")) or not sample.get("scored", True):
                continue
            gt, (pred, _, peak) = truth_of(sample), published_map(sample)
            scores = score_frame(pred, gt, self.backend)
            tally, selection = Tally.of_frame(scores, gt, peak), scores["sm"]
            if tally.empty:
                probability = foreground_probability(_field(sample, "seg_logits"))
                selection = 1 - probability.mean(dtype=torch.float32).item()
            key = sample.get("test_set", ""), sample.get("sequence", "")
            self._totals[key] += _Totals(tally, selection)

    def evaluate(self, size: int) -> dict:
        # One result a process, which MMEngine must not cut to the dataset's length.
        self.results.append(self._totals)
        self._totals = defaultdict(_Totals)
        return super().evaluate(sys.maxsize)

    def compute_metrics(self, results: list[dict[_Key, _Totals]]) -> dict[str, float]:
        sets: dict[str, dict[str, _Totals]] = defaultdict(lambda: defaultdict(_Totals))
        for part in results:
            for (test_set, sequence), totals in part.items():
                sets[test_set][sequence] += totals
        if not sets:
            raise InputError(
                f"The {self.protocol.name} protocol left no frame to score."
            )
        scores = {name: self._average(list(sets[name].values())) for name in sets}
        if len(scores) == 1:
            return scores.popitem()[1]
        return {
            **{f"{name}/{k}": v for name in scores for k, v in scores[name].items()},
            "sm_select": fmean(each["sm_select"] for each in scores.values()),
        }

    def _average(self, sequences: list[_Totals]) -> dict[str, float]:
        whole = sum(sequences, _Totals())
        parts = sequences if self.protocol.by_sequence else [whole]
        return {
            **self.protocol.average(part.tally for part in parts),
            "sm_select": fmean(part.selection / part.tally.frames for part in parts),
            **whole.tally.presence,
            "frames": whole.tally.frames,
        }
