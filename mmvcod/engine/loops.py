"""Validation and test loops that show any metric each labelled frame once."""

import sys
from collections.abc import Sequence
from typing import Any

from mmengine.dist import get_dist_info
from mmengine.evaluator import Evaluator
from mmengine.model import is_model_wrapper
from mmengine.runner import TestLoop, ValLoop
from mmseg.registry import LOOPS

from mmvcod.engine.fast_model import FastModel


class FrameEvaluator(Evaluator):
    """Stands between a loop, which counts clips, and metrics, which count frames.

    It withholds context frames and the clips that a distributed sampler repeats
    to fill its last round, and keeps MMEngine from cutting the results to the
    number of clips.
    """

    def __init__(self, evaluator: Evaluator, num_clips: int) -> None:
        self._inner = evaluator
        self.metrics = evaluator.metrics
        for metric in self.metrics:
            # Through the process group, even gloo's, and not through pickles in a
            # folder that every node must share.
            metric.collect_device = "gpu"
        self._dataset_meta = evaluator.dataset_meta
        rank, world_size = get_dist_info()
        self._own_clips = len(range(rank, num_clips, world_size))
        self._seen_clips = 0

    def process(self, data_samples: Sequence[Any], data_batch: Any = None) -> None:
        clips = len(data_batch["inputs"])
        fresh = max(self._own_clips - self._seen_clips, 0)
        self._seen_clips += clips
        frames = data_samples[: fresh * (len(data_samples) // clips)]
        self._inner.process([f for f in frames if f.get("scored", True)], data_batch)

    def evaluate(self, size: int) -> dict:
        self._seen_clips = 0
        return self._inner.evaluate(sys.maxsize)


class _EachFrameOnce:
    evaluator: Evaluator
    dataloader: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.evaluator = FrameEvaluator(self.evaluator, len(self.dataloader.dataset))


@LOOPS.register_module()
class ClipValLoop(_EachFrameOnce, ValLoop):
    """``ValLoop`` for clips."""


@LOOPS.register_module()
class ClipTestLoop(_EachFrameOnce, TestLoop):
    """``TestLoop`` for clips."""


@LOOPS.register_module()
class FastTestLoop(ClipTestLoop):
    """``ClipTestLoop`` on a ``FastModel``, whose options it takes."""

    def __init__(
        self, *args: Any, precision: str = "auto", compile: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self._options: dict = dict(precision=precision, compile=compile)

    def run(self) -> dict:
        try:
            return super().run()
        finally:
            vars(self.runner.model).pop("test_step", None)

    def run_iter(self, idx: int, data_batch: Any) -> None:
        if idx == 0:  # only now have hooks, such as EMA's, settled the weights
            model = self.runner.model
            bare = model.module if is_model_wrapper(model) else model
            fast = FastModel(bare, next(bare.parameters()).device, **self._options)
            model.test_step = fast.test_step
            self.runner.logger.info(f"Testing in {fast.precision}")
        super().run_iter(idx, data_batch)
