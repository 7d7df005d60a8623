"""Training on each batch at several sizes, as C2FNet and FAPNet do."""

from collections.abc import Sequence
from typing import Any

import torch.nn.functional as F
from mmengine.structures import PixelData
from mmseg.registry import LOOPS
from mmseg.structures import SegDataSample
from torch import Tensor

from mmvcod.engine.train_loop import ResumableTrainLoop

_SIZE_DIVISOR = 32


@LOOPS.register_module()
class MultiScaleTrainLoop(ResumableTrainLoop):
    """Takes one optimizer step at each scale of a batch, which is one iteration.

    Args:
        scales: Factors of the batch's size. Each side is rounded to a multiple of 32.
            The log shows the losses at the scale that is nearest to 1.
        **kwargs: For ``ResumableTrainLoop``.
    """

    def __init__(self, scales: Sequence[float] = (0.75, 1, 1.25), **kwargs: Any):
        super().__init__(**kwargs)
        self.scales = scales

    def run_iter(self, idx: int, data_batch: Any) -> None:
        runner, step = self.runner, dict(batch_idx=idx, data_batch=data_batch)
        runner.call_hook("before_train_iter", **step)
        losses = {}
        for scale in self.scales:
            batch = {key: rescaled(part, scale) for key, part in data_batch.items()}
            losses[abs(scale - 1)] = runner.model.train_step(
                batch, optim_wrapper=runner.optim_wrapper
            )
        runner.call_hook("after_train_iter", **step, outputs=losses[min(losses)])
        self._iter += 1


def rescaled(part: Any, scale: float) -> Any:
    """A resized copy of frames, of a sample with all its targets, or of their lists."""
    if isinstance(part, SegDataSample):
        sample = SegDataSample(metainfo=part.metainfo)
        for name, target in part.items():
            labels = _resize(target.data, scale, mode="nearest-exact")
            sample.set_data({name: PixelData(data=labels.to(target.data.dtype))})
        return sample
    if isinstance(part, Tensor):
        return _resize(part, scale, mode="bilinear", align_corners=True)
    return [rescaled(one, scale) for one in part]


def _resize(x: Tensor, scale: float, **options: Any) -> Tensor:
    size = [
        max(round(side * scale / _SIZE_DIVISOR), 1) * _SIZE_DIVISOR
        for side in x.shape[-2:]
    ]
    planes = x.float().flatten(0, -3)[None]
    return F.interpolate(planes, size, **options).view(*x.shape[:-2], *size)
