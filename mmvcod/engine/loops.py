"""Validation and test loops that show any metric each labelled frame once."""

import sys
from collections.abc import Sequence
from itertools import count
from numbers import Real
from pathlib import Path
from statistics import fmean
from typing import Any

from mmengine.dist import get_dist_info
from mmengine.evaluator import Evaluator
from mmengine.model import is_model_wrapper
from mmengine.runner import Runner, TestLoop, ValLoop
from mmseg.registry import LOOPS

from mmvcod.engine.checks import plain_datasets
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
        self.num_clips = num_clips
        self._seen_clips = 0

    def process(self, data_samples: Sequence[Any], data_batch: Any = None) -> None:
        rank, world_size = get_dist_info()
        own_clips = len(range(rank, self.num_clips, world_size))
        inputs = data_batch["inputs"]  # under mmseg's TTA, a batch for each view
        clips = len(inputs[0] if isinstance(inputs[0], list | tuple) else inputs)
        fresh = max(own_clips - self._seen_clips, 0)
        self._seen_clips += clips
        frames = data_samples[: fresh * (len(data_samples) // clips)]
        self._inner.process([f for f in frames if f.get("scored", True)], data_batch)

    def evaluate(self, size: int) -> dict:
        self._seen_clips = 0
        return self._inner.evaluate(sys.maxsize)


class _EachFrameOnce:
    """Scores each member of a ``ConcatDataset`` apart, as ``<its name>/<score>``.

    Attributes:
        set_name: The member that is running; empty if there is one dataset.
    """

    mode: str
    evaluator: Any
    dataloader: Any
    runner: Runner
    run_iter: Any

    def __init__(
        self, runner: Runner, dataloader: Any, *args: Any, **kwargs: Any
    ) -> None:
        super().__init__(runner, dataloader, *args, **kwargs)  # type: ignore[call-arg]
        self.evaluator = FrameEvaluator(self.evaluator, len(self.dataloader.dataset))
        self.set_name = ""
        self._loaders = {}
        members = list(plain_datasets(self.dataloader.dataset))
        if len(members) > 1 and isinstance(dataloader, dict):
            self._loaders = {
                name: runner.build_dataloader(
                    dict(dataloader, dataset=member), runner.seed
                )
                for name, member in zip(_set_names(members), members, strict=True)
            }

    def run(self) -> dict:
        if not self._loaders:
            return super().run()  # type: ignore[misc]
        self.runner.call_hook(f"before_{self.mode}")
        self.runner.call_hook(f"before_{self.mode}_epoch")
        self.runner.model.eval()
        steps, by_set = count(), {}
        for name, loader in self._loaders.items():
            self.set_name = name
            self.evaluator.num_clips = len(loader.dataset)
            for batch in loader:
                self.run_iter(next(steps), batch)
            by_set[name] = self.evaluator.evaluate(len(loader.dataset))
        metrics = {
            f"{name}/{key}": value
            for name, scores in by_set.items()
            for key, value in scores.items()
        }
        if self.mode == "val":  # one number has to pick the best checkpoint
            metrics = _mean_over_sets(list(by_set.values())) | metrics
        self.runner.call_hook(f"after_{self.mode}_epoch", metrics=metrics)
        self.runner.call_hook(f"after_{self.mode}")
        return metrics


def _set_names(datasets: list) -> list[str]:
    """The shortest ends of the datasets' paths that tell them apart."""
    paths = [Path(getattr(d, "data_root", None) or "set").absolute() for d in datasets]
    for depth in range(1, max(len(path.parts) for path in paths)):
        names = ["_".join(path.parts[1:][-depth:]) for path in paths]
        if len(set(names)) == len(names):
            return names
    return [f"{path.name}_{number}" for number, path in enumerate(paths, 1)]


def _mean_over_sets(by_set: list[dict]) -> dict:
    return {
        key: fmean(scores[key] for scores in by_set)
        for key in by_set[0]
        if all(isinstance(scores.get(key), Real) for scores in by_set)
        and not key.endswith("frames")
    }


@LOOPS.register_module()
class ClipValLoop(_EachFrameOnce, ValLoop):
    """``ValLoop`` for clips. Over several datasets, plain keys are the sets' mean."""

    mode = "val"


@LOOPS.register_module()
class ClipTestLoop(_EachFrameOnce, TestLoop):
    """``TestLoop`` for clips."""

    mode = "test"


@LOOPS.register_module()
class FastTestLoop(ClipTestLoop):
    """``ClipTestLoop`` on a ``FastModel``, whose options it takes.

    The precision is fp32 unless it is given, so scores are the same on any machine.
    """

    def __init__(
        self,
        *args: Any,
        precision: str = "fp32",
        compile: bool = False,
        tta: bool | dict = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        self._options: dict = dict(precision=precision, compile=compile, tta=tta)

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
