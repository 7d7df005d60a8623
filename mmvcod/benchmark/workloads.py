"""The timed jobs, on untrained models. Each is meant for a process of its own."""

import warnings
from collections import deque
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import torch
from mmengine.config import Config
from mmengine.dataset import Compose, pseudo_collate
from mmengine.device import get_device
from mmengine.optim import build_optim_wrapper
from mmengine.registry import init_default_scope
from mmseg.registry import DATASETS, MODELS
from torch.utils.flop_counter import FlopCounterMode

from mmvcod.apis import VCODInferencer
from mmvcod.benchmark.footage import panning_frames
from mmvcod.benchmark.measuring import seconds
from mmvcod.engine import ClipRunner
from mmvcod.engine.devices import DTYPES
from mmvcod.engine.precision import use_mixed_precision
from mmvcod.evaluation.metric import probability_map
from mmvcod.inference.loading import build_model
from mmvcod.zoo.config_edits import set_data, set_encoder
from mmvcod.zoo.configs import load_config

CLIP = 5


def plain_inference(config: str, length: int, precision: str) -> float:
    """Seconds a 720p frame for mmseg's own ``test_step``, a clip at a time."""
    loaded = build_model(_config(config).to_dict())
    model, pipeline = loaded.model.to(get_device()), Compose(loaded.preprocessing.steps)
    mixed = precision != "fp32"

    @torch.no_grad()
    def run(frames: list) -> None:
        for start in range(0, len(frames), CLIP):
            clip = [
                pipeline(dict(img=frame, ori_shape=frame.shape[:2]))
                for frame in frames[start : start + CLIP]
            ]
            with torch.autocast(
                get_device(), DTYPES[precision] if mixed else None, mixed
            ):
                samples = model.test_step(pseudo_collate(clip))
            for sample in samples:
                probability_map(sample.seg_logits.data)

    return _when_warm(run, length)


def stream(config: str, length: int, precision: str, compile: bool = False) -> float:
    """Seconds a 720p frame for ``VCODInferencer.stream``."""
    inferencer = VCODInferencer(_config(config), precision=precision, compile=compile)
    return _when_warm(lambda frames: deque(inferencer.stream(frames), 0), length)


def predict(config: str, video: Path, out: Path) -> float:
    """Seconds a frame from a video file to all results, once the model is loaded."""
    (outcome,) = VCODInferencer(_config(config))(video, out, overwrite=True)
    return outcome.seconds / outcome.computed


def test(config: str, root: Path, out: Path) -> float:
    """Seconds a frame from a dataset to its scores, once the model is built."""
    cfg = _config(config)
    cfg.update(work_dir=str(out), log_level="ERROR")
    set_data(cfg, data_root=root, split="all")
    runner = ClipRunner.from_cfg(cfg)
    scores: dict = {}
    return seconds(lambda: scores.update(runner.test())) / scores["cod/frames"]


def training_step(config: str, root: Path, amp: bool, with_cp: bool) -> float:
    """Seconds a step on one clip."""
    cfg = _config(config)
    set_encoder(cfg, with_cp=with_cp)
    set_data(cfg, data_root=root, split="all")
    if amp:
        use_mixed_precision(cfg)
    model = MODELS.build(cfg.model).to(get_device())
    optimizer = build_optim_wrapper(model, cfg.optim_wrapper)
    clips = DATASETS.build(cfg.train_dataloader.dataset)
    batches = [pseudo_collate([clips[0]]) for _ in range(3)]
    # The best of three leaves the first, cold step out. item() waits for a GPU.
    return seconds(lambda: model.train_step(batches.pop(), optimizer)["loss"].item(), 3)


def loader(
    root: Path, resize_last: bool = False, cache: Path | None = None, count: int = 60
) -> float:
    """Seconds a clip for the training loader with its workers."""
    cfg = _config("vcod/yuv20k.py")
    set_data(cfg, data_root=root, split="all", cache_dir=cache)
    options = cfg.train_dataloader
    options.batch_size = 1
    options.dataset.update(indices=[0, 1] * (count // 2 + 3))
    if resize_last:
        steps = options.dataset.pipeline
        steps.insert(-1, steps.pop(2))
    batches = iter(ClipRunner.build_dataloader(options, seed=0))
    deque(islice(batches, 6), 0)  # the workers start
    return seconds(lambda: deque(batches, 0)) / count


def flops(config: str) -> float:
    """Operations in a frame's products and convolutions."""
    loaded = build_model(_config(config).to_dict())
    clip = torch.empty(CLIP, 3, *loaded.preprocessing.steps[0]["scale"], device="meta")
    with FlopCounterMode(display=False) as counter:
        loaded.model.to("meta")(clip)
    return counter.get_total_flops() / CLIP


def matmul_limit(precision: str) -> float:
    """Operations a second in one large product, written as a 1x1 convolution.

    On a CPU that takes it to oneDNN, which is faster there than ``matmul``.
    """
    side = 2048 if get_device() == "cpu" else 8192
    x = torch.randn(1, side, 1, side, device=get_device()).to(DTYPES[precision])
    x, weight = x.permute(0, 3, 1, 2), x.view(side, side, 1, 1)
    best = seconds(lambda: torch.conv2d(x, weight)[0, 0, 0, 0].item(), repeats=10)
    return 2 * side**3 / best


def _config(name: str) -> Config:
    warnings.simplefilter("ignore")
    init_default_scope("mmseg")
    cfg = load_config(name)
    set_encoder(cfg, pretrained=False)
    return cfg


def _when_warm(run: Callable[[list], object], length: int) -> float:
    frames = list(panning_frames(720, length))
    run(frames[:CLIP])
    return seconds(lambda: run(frames)) / length
