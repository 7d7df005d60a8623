"""The paper's scores as an MMEngine metric."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from mmengine.evaluator import BaseMetric
from mmseg.registry import METRICS

from mmvcod.errors import InputError
from mmvcod.evaluation.protocols import Tally, get_protocol
from mmvcod.evaluation.scorer import score_frame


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
        raise InputError(
            "The model's output is NaN: its weights have diverged, or it overflows "
            "and needs --precision fp32."
        )
    return [each.cpu().numpy() for each in maps]


def probability_map(seg_logits: torch.Tensor) -> np.ndarray:
    return probability_maps([seg_logits])[0]


@METRICS.register_module()
class CamouflageMetric(BaseMetric):
    """S, weighted F, MAE, E, F, Dice and IoU, at each mask's own resolution.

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
        self._tallies: dict[str, Tally] = defaultdict(Tally)

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            dropped = sample.get("labelled_after", sys.maxsize) < self.protocol.dropped
            if dropped or not sample.get("scored", True):
                continue
            gt = (sample["gt_sem_seg"]["data"][0] == 1).cpu().numpy()
            pred = probability_map(sample["seg_logits"]["data"])
            scores = score_frame(pred, gt, self.backend)
            self._tallies[sample.get("sequence", "")] += Tally.of_frame(scores, gt)

    def evaluate(self, size: int) -> dict:
        # One result a process, which MMEngine must not cut to the dataset's length.
        self.results.append(self._tallies)
        self._tallies = defaultdict(Tally)
        return super().evaluate(sys.maxsize)

    def compute_metrics(self, results: list[dict[str, Tally]]) -> dict[str, float]:
        tallies: dict[str, Tally] = defaultdict(Tally)
        for part in results:
            for name, tally in part.items():
                tallies[name] += tally
        if not tallies:
            raise InputError(
                f"The {self.protocol.name} protocol left no frame to score."
            )
        frames = sum(tally.frames for tally in tallies.values())
        return {**self.protocol.average(tallies.values()), "frames": frames}
