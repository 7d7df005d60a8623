"""Hooks for fine-tuning on clips and for saving what a test predicts."""

import json
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from mmengine.dist import is_main_process, master_only
from mmengine.hooks import Hook, LoggerHook
from mmengine.model import is_model_wrapper
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from mmseg.structures import SegDataSample
from torch import nn
from tqdm import tqdm

from mmvcod.datasets.transforms.loading import load_pixels
from mmvcod.engine.checkpoints import plain
from mmvcod.errors import InputError
from mmvcod.evaluation.metric import probability_map, save_published_map, truth_of
from mmvcod.media.drawing import side_by_side
from mmvcod.media.files import write_text
from mmvcod.media.images import resize_to, write_image


@HOOKS.register_module()
class FreezeNormHook(Hook):
    """Keep the batch-norm statistics that training started with, if it had any.

    A batch of one or two clips shows one or two scenes. Normalising by their
    statistics would tie clips to each other and differ from test time.

    A head that starts afresh has none, and gathers its own.

    Args:
        settle: Statistics that are gathered are kept for this share of the run,
            at its end, so that the weights adapt to them.
    """

    def __init__(self, settle: float = 0.0) -> None:
        self.settle = settle

    def before_train(self, runner: Runner) -> None:
        model = runner.model.module if is_model_wrapper(runner.model) else runner.model
        fresh = tuple(f"{name}." for name in runner.cfg.get("fresh_modules", ()))
        has_start = bool(runner.cfg.get("stage_one"))
        self._is_loaded = {
            module: has_start and not name.startswith(fresh)
            for name, module in model.named_modules()
            if isinstance(module, nn.modules.batchnorm._BatchNorm)
        }

    def before_train_iter(self, runner: Runner, *args: Any, **kwargs: Any) -> None:
        settling = runner.iter >= (1 - self.settle) * runner.max_iters
        for norm, is_loaded in self._is_loaded.items():
            if settling or is_loaded:
                norm.eval()


@HOOKS.register_module()
class ProgressBarHook(Hook):
    """Show training or a test as one bar, for runs whose log level hides the steps."""

    def before_train(self, runner: Runner) -> None:
        self._start("training", total=runner.max_iters, initial=runner.iter)

    def before_test(self, runner: Runner) -> None:
        self._start("scoring", total=len(runner.test_dataloader), leave=False, delay=2)

    def _start(self, title: str, **options: Any) -> None:
        # A log file would keep each redrawn bar as a line.
        interval = 1 if sys.stderr.isatty() else 30
        self._bar = tqdm(
            desc=title,
            mininterval=interval,
            maxinterval=2 * interval,
            disable=not is_main_process(),
            **options,
        )

    def after_train_iter(
        self,
        runner: Runner,
        batch_idx: int,
        data_batch: Any = None,
        outputs: Any = None,
    ) -> None:
        self._bar.set_postfix(loss=f"{outputs['loss'].item():.3f}", refresh=False)
        self._bar.update()

    def after_test_iter(self, runner: Runner, *args: Any, **kwargs: Any) -> None:
        self._bar.update()

    def after_train(self, runner: Runner) -> None:
        self._bar.close()

    after_test = after_train


@HOOKS.register_module()
class SafeLoggerHook(LoggerHook):
    """Writes a test's scores once and whole, where ``LoggerHook``'s ranks race."""

    @master_only
    def after_test_epoch(self, runner: Runner, metrics: dict | None = None) -> None:
        scores, line = runner.log_processor.get_log_after_epoch(
            runner, len(runner.test_dataloader), "test", with_non_scalar=True
        )
        runner.logger.info(line)
        text = json.dumps(self._process_tags(plain(scores)))
        write_text(Path(runner.log_dir, self.json_log_path), text)


@HOOKS.register_module()
class SaveFramesHook(Hook):
    """Save each scored test frame as ``<folder>/<sequence>/<frame>``.

    With several test sets, each has a folder of its own inside.

    Args:
        out_dir: For PNG maps at the mask's size, stretched as the papers save them.
        show_dir: For frame | truth | prediction pictures, as JPEG.
    """

    def __init__(self, out_dir: str | None = None, show_dir: str | None = None) -> None:
        self.out_dir = out_dir
        self.show_dir = show_dir

    def after_test_iter(
        self,
        runner: Runner,
        batch_idx: int,
        data_batch: Any = None,
        outputs: Sequence[SegDataSample] = (),
    ) -> None:
        part = getattr(runner.test_loop, "set_name", "")
        for sample in outputs:
            if not sample.get("scored", True):
                continue
            if self.out_dir:
                path = _target(Path(self.out_dir, part), sample, ".png")
                save_published_map(path, sample)
            if self.show_dir:
                pred = probability_map(sample.seg_logits.data)
                picture = _picture(sample, pred, pred.shape)
                write_image(_target(Path(self.show_dir, part), sample, ".jpg"), picture)


@HOOKS.register_module()
class ShowFramesHook(Hook):
    """Show frame | truth | prediction in a window, for each scored test frame.

    Args:
        wait_time: Seconds for each picture; 0 waits for the space bar.
    """

    def __init__(self, wait_time: float = 2.0) -> None:
        self.wait_time = wait_time

    def before_test(self, runner: Runner) -> None:
        self._has_display = matplotlib.get_backend().lower() != "agg"
        if not self._has_display:
            runner.logger.warning(
                "There is no display to show pictures on. Save them with --show-dir."
            )

    @master_only
    def after_test_iter(
        self,
        runner: Runner,
        batch_idx: int,
        data_batch: Any = None,
        outputs: Sequence[SegDataSample] = (),
    ) -> None:
        for sample in outputs:
            if self._has_display and sample.get("scored", True):
                pred = probability_map(sample.seg_logits.data)
                picture = _picture(sample, pred, pred.shape)
                runner.visualizer.show(picture, sample.img_path, self.wait_time)


@HOOKS.register_module()
class ClipOverlayHook(Hook):
    """Hand the visualizer frame | truth | prediction, a row for each labelled frame.

    Args:
        num_clips: How many validation clips, spread evenly and the same each time.
        width: Of one panel, in pixels.
    """

    def __init__(self, num_clips: int = 4, width: int = 320) -> None:
        self.num_clips = num_clips
        self.width = width

    @master_only
    def after_val_iter(
        self,
        runner: Runner,
        batch_idx: int,
        data_batch: Any = None,
        outputs: Sequence[SegDataSample] = (),
    ) -> None:
        if batch_idx % math.ceil(len(runner.val_dataloader) / self.num_clips):
            return
        clip = outputs[: len(outputs) // len(data_batch["inputs"])]
        labelled = [sample for sample in clip if sample.get("scored", True)]
        height, width = labelled[0].ori_shape
        panel = math.ceil(height * self.width / width), self.width
        rows = [
            _picture(s, probability_map(s.seg_logits.data), panel) for s in labelled
        ]
        runner.visualizer.add_image(f"clip_{batch_idx}", np.vstack(rows), runner.iter)


def _picture(
    sample: SegDataSample, pred: np.ndarray, shape: tuple[int, ...]
) -> np.ndarray:
    truth = truth_of(sample).astype(np.uint8) * 255
    return side_by_side(
        resize_to(load_pixels(sample.metainfo, pred.shape), shape),
        resize_to(truth, shape) > 127,
        resize_to(pred, shape) > 127,
    )


def _target(folder: Path, sample: SegDataSample, suffix: str) -> Path:
    name = sample.get("frame") or Path(sample.img_path).stem
    target = Path(folder, sample.get("sequence", ""), name + suffix)
    for source in (sample.img_path, sample.seg_map_path):
        if target.parent.resolve() == Path(source).parent.resolve():
            raise InputError(
                f"{target.parent} holds the dataset's files. Save elsewhere."
            )
    return target
