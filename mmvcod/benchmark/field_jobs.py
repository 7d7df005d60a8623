"""Timing the default detector, SAM 2 and the study, with their real weights."""

from collections import deque
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.config import Config

from mmvcod.annotation import AnnotationFolder, Refiner, annotate
from mmvcod.apis import VCODInferencer
from mmvcod.benchmark import workloads
from mmvcod.benchmark.footage import (
    walking_frames,
    write_card,
    write_dataset,
    write_video,
)
from mmvcod.benchmark.measuring import Job, seconds, timed_rows
from mmvcod.data.table_formats import Table
from mmvcod.engine.devices import choose_precision, find_device
from mmvcod.sam.model import DEFAULT_SAM
from mmvcod.sam.prompts import DEFAULT_OBJECT, Prompt
from mmvcod.sr.plan import Plan
from mmvcod.sr.study import run_study

_COLUMNS = ["job", "ms a frame", "ratio", "peak MB"]


def detector_table(
    scratch: Path, video: Path | None = None, length: int = 139
) -> Table:
    """``predict`` with no weights, from files to all results, once it has loaded."""
    source = video.name if video else "generated 720p video"
    video = video or write_video(scratch / "animal.mp4", 720, length, animal=True)
    empty = write_video(scratch / "empty.mp4", 720, 2 * length)
    card = write_card(scratch / "card", bursts=max(length // 40, 1))
    predict = partial(_predict, out=scratch / "found")
    jobs: dict[str, Job] = {
        "ZoomNeXt-B2, plain fp32": partial(
            workloads.plain_inference, "zoomnext/b2_moca_mask.py", 10, "fp32"
        ),
        "predict": partial(predict, video),
        "predict --no-refine": partial(predict, video, refine=False),
        "an empty video, --every 1 (a second)": partial(predict, empty, every=1),
        "a card of 1080p photos (a photo)": partial(predict, card),
    }
    title = f"The default detector on {source}"
    return Table(title, _COLUMNS, timed_rows(jobs, "detector"))


def sam_table(scratch: Path, length: int = 24) -> Table:
    video = write_video(scratch / "tracked.mp4", 720, length, animal=True)
    jobs: dict[str, Job] = {
        "transformers' SAM 2 at 1024": partial(_stock_sam, min(length, 10)),
        "annotate": partial(_annotate, video, scratch / "labelled"),
        "refine": partial(_refine, length),
    }
    return Table("SAM 2 on one object in 720p", _COLUMNS, timed_rows(jobs, "sam"))


def study_table(scratch: Path, length: int = 4) -> Table:
    root = write_dataset(scratch / "study-data", 360, length, ".png")
    study = partial(_study, root, scratch / "study", length)
    jobs: dict[str, Job] = {"first run": study, "again, from its cache": study}
    title = "A study of the default detector on originals and bicubic, with its report"
    return Table(title, _COLUMNS, timed_rows(jobs, "study"))


def _predict(
    source: Path, out: Path, every: float | None = None, **options: Any
) -> float:
    (outcome,) = VCODInferencer(**options)(source, out, overwrite=True, every=every)
    return outcome.seconds / outcome.computed


def _stock_sam(length: int) -> float:
    """Seconds a frame for transformers' own loop, in our precision, once loaded."""
    from transformers import Sam2VideoModel, Sam2VideoProcessor

    device = find_device(None)
    model: Any = Sam2VideoModel.from_pretrained(DEFAULT_SAM)
    model.to(device)
    processor = Sam2VideoProcessor.from_pretrained(DEFAULT_SAM)
    frames, boxes = zip(*walking_frames(720, length), strict=True)
    session = processor.init_video_session(np.stack(frames), inference_device=device)
    processor.add_inputs_to_inference_session(session, 0, 1, input_boxes=[[boxes[0]]])
    outputs = model.propagate_in_video_iterator(session, 0)
    with torch.autocast(
        device.type, torch.bfloat16, choose_precision(device) == "bf16"
    ):
        return seconds(lambda: [out.pred_masks.cpu() for out in outputs]) / length


def _annotate(video: Path, out: Path) -> float:
    """Seconds a frame from a box to all files, loading SAM 2 included."""
    from transformers import Sam2VideoModel  # noqa: F401  # the import is not timed

    folder = AnnotationFolder.create(video, out)
    ((_, box),) = walking_frames(720, 1)
    folder.given = {0: {DEFAULT_OBJECT: Prompt(box=list(box))}}
    return seconds(lambda: annotate(folder)) / len(folder.frames)


def _refine(length: int) -> float:
    refiner, pairs = Refiner(), []
    for frame, (left, top, right, bottom) in walking_frames(720, length):
        pairs.append((frame, np.zeros(frame.shape[:2], np.uint8)))
        pairs[-1][1][top:bottom, left:right] = 255
    return seconds(lambda: deque(refiner(pairs), 0)) / length


def _study(root: Path, work_dir: Path, length: int) -> float:
    grid = dict(
        work_dir=str(work_dir),
        datasets=dict(generated=dict(root=str(root), split="all")),
        upscalers=dict(bicubic=dict(type="Bicubic")),
        detectors=dict(default=dict(type="Model", weights="default")),
    )
    return seconds(lambda: run_study(Plan(Config(grid), None))) / length
