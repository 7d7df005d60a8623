"""Timing our models side by side with the ZoomNeXt config in plain PyTorch."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from mmengine.device import get_device

from mmvcod.benchmark import workloads
from mmvcod.benchmark.footage import write_dataset, write_video
from mmvcod.benchmark.measuring import Job, timed_rows
from mmvcod.data.table_formats import Table
from mmvcod.engine.devices import choose_precision

# Our config, and the baseline that it is held against.
MODELS = {
    "b2": ("vcod/yuv20k_b2.py", "zoomnext/b2_moca_mask.py"),
    "b5": ("vcod/yuv20k.py", "zoomnext/b5_moca_mask.py"),
    "light": ("vcod/light.py", None),
}


def inference_table(name: str, scratch: Path, compile: bool = False) -> Table:
    ours, peer = MODELS[name]
    best = choose_precision(torch.device(get_device()))
    precisions = list(dict.fromkeys(["fp32", best]))
    # Enough frames for some seconds of work.
    length = 15 if peer and get_device() == "cpu" else 100
    jobs: dict[str, tuple[Job, str, str]] = {}

    def add(label: str, precision: str, work: Any, config: str, *args: Any) -> None:
        jobs[label] = partial(work, config, *args), config, precision

    for each in precisions if peer else ():
        work = workloads.plain_inference
        add(f"ZoomNeXt, plain {each}, 720p", each, work, str(peer), length, each)
    for each in precisions:
        add(f"stream, {each}, 720p", each, workloads.stream, ours, length, each)
    if compile:
        add("stream, compiled, 720p", best, workloads.stream, ours, length, best, True)
    for height, count in ((360, 5), (720, 2 * length), (2160, length)):
        video = write_video(scratch / f"{height}.mp4", height, count)
        label = f"predict, {count} frames of {height}p"
        add(label, best, workloads.predict, ours, video, scratch / "predicted")
    for height, count in ((360, 5), (1080, 2 * length)):
        root = write_dataset(scratch / f"{name}-{height}", height, count, ".jpg")
        label = f"test, {count} frames of {height}p"
        add(label, best, workloads.test, ours, root, scratch / "logs")

    flops, limit = cache(workloads.flops), cache(workloads.matmul_limit)
    rows = timed_rows({label: job for label, (job, _, _) in jobs.items()}, name)
    for row, (_, config, precision) in zip(rows, jobs.values(), strict=True):
        rate = flops(config) / float(str(row[1])) * 1e3
        row += [f"{flops(config) / 1e9:.0f}", f"{rate / limit(precision):.0%}"]
    limits = ", ".join(f"{limit(each) / 1e9:.0f} in {each}" for each in precisions)
    return Table(
        f"{ours} on {get_device()}, by default in {best} (GFLOP/s at most: {limits})",
        ["job", "ms a frame", "ratio", "peak MB", "GFLOP a frame", "of the limit"],
        rows,
    )


def training_table(name: str, scratch: Path) -> Table:
    ours, peer = MODELS[name]
    root = write_dataset(scratch / "clip", 720, workloads.CLIP, ".jpg")
    with_cp = name == "b5" and get_device() == "cpu"  # it would take over 16 GB
    step = partial(workloads.training_step, root=root, with_cp=with_cp)
    jobs: dict[str, Job] = {
        f"{peer or ours}, fp32": partial(step, peer or ours, amp=False)
    }
    if peer and get_device() != "cpu":
        jobs[f"{peer}, --amp"] = partial(step, peer, amp=True)
    jobs[f"{ours}, --amp"] = partial(step, ours, amp=True)
    title = "A training step on one clip" + ", with checkpointing" * with_cp
    return Table(title, ["job", "ms", "ratio", "peak MB"], timed_rows(jobs, name))


def loader_table(suffix: str, scratch: Path) -> Table:
    root = write_dataset(scratch / f"loader{suffix}", 1080, 9, suffix)
    jobs: dict[str, Job] = {
        "augmenting at full size": partial(workloads.loader, root, resize_last=True),
        "ours": partial(workloads.loader, root),
        "ours, from --cache-dir": partial(
            workloads.loader, root, cache=scratch / "cache"
        ),
    }
    title = f"The training loader on 1080p {suffix} frames"
    return Table(
        title, ["job", "ms a clip", "ratio", "peak MB"], timed_rows(jobs, "loader")
    )
