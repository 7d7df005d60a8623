"""The whole job in small: generate camouflage, train, test, and show the result."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from mmengine.config import Config

from mmvcod.data.layouts import find_sequences
from mmvcod.datasets.camouflage import write_camouflage
from mmvcod.engine.runs import test_model, train_model
from mmvcod.errors import InputError
from mmvcod.evaluation import SCORE_KEYS
from mmvcod.media.drawing import side_by_side
from mmvcod.media.files import write_json
from mmvcod.media.images import read_frame, read_map, resize_to, write_image
from mmvcod.media.masks import read_mask
from mmvcod.media.records import claim_folder
from mmvcod.media.video_writer import video_writer
from mmvcod.zoo.config_edits import set_data, set_max_iters
from mmvcod.zoo.configs import load_config

_MARKER = ".mmvcod-demo"
_FOLDERS = ("data", "train", "test", "pred")
_FPS = 10
_PANEL = (256, 256)


def run_demo(
    out: str | Path,
    seed: int = 0,
    max_iters: int | None = None,
    train_sequences: int = 300,
    test_sequences: int = 12,
) -> dict:
    """Run the demo in the folder ``out``, and return its ``summary.json``."""
    out = Path(out)
    _check_ours(out)
    with claim_folder(out, "demo"):
        for name in _FOLDERS:
            shutil.rmtree(out / name, ignore_errors=True)
        return _run(out, seed, max_iters, train_sequences, test_sequences)


def _run(
    out: Path,
    seed: int,
    max_iters: int | None,
    train_sequences: int,
    test_sequences: int,
) -> dict:
    started = time.perf_counter()
    rng = np.random.default_rng(seed)
    for split, count, length in (
        ("train", train_sequences, 10),
        ("test", test_sequences, 20),
    ):
        names = [f"{split}_animal_{index:03d}" for index in range(count)]
        write_camouflage(out / "data" / split, names, length, rng)

    cfg = load_config("vcod/demo.py")
    cfg.update(work_dir=str(out / "train"), randomness=dict(seed=seed))
    cfg.log_level = "ERROR"
    cfg.custom_hooks.append(dict(type="ProgressBarHook"))
    set_data(cfg, data_root=out / "data")
    if max_iters is not None:
        set_max_iters(cfg, max_iters)
    shutil.copyfile(train_model(cfg), out / "model.pth")

    cfg.work_dir = str(out / "test")
    video = _scores(cfg, out / "model.pth", out / "pred")
    cfg.test_dataloader.dataset.frozen = True
    frozen = _scores(cfg, out / "model.pth")

    pictures = list(_pictures(out))
    with video_writer(out / "overlay.mp4") as video_file:
        for index, picture in enumerate(pictures):
            video_file.write(picture, index / _FPS, 1 / _FPS)
    write_image(out / "overlay.png", pictures[7])
    seconds = round(time.perf_counter() - started, 1)
    summary = dict(seed=seed, seconds=seconds, video=video, frozen=frozen)
    write_json(out / "summary.json", summary)
    return summary


def _check_ours(out: Path) -> None:
    """Mark a new folder as the demo's, and refuse one that holds anything else."""
    is_used = out.exists() and (not out.is_dir() or any(out.iterdir()))
    if is_used and not (out / _MARKER).exists():
        raise InputError(f"{out} is not empty and holds no demo. Choose another --out.")
    out.mkdir(parents=True, exist_ok=True)
    (out / _MARKER).touch()


def _scores(cfg: Config, checkpoint: Path, maps: Path | None = None) -> dict:
    metrics = test_model(cfg, checkpoint, out_dir=maps)
    return {key: metrics[f"cod/{key}"] for key in (*SCORE_KEYS, "frames")}


def _pictures(out: Path) -> Iterator[np.ndarray]:
    for sequence in find_sequences(out / "data" / "test"):
        for frame in sequence.frames:
            truth = read_mask(str(sequence.mask_path(frame))).astype(np.uint8) * 255
            pred = read_map(out / "pred" / sequence.name / f"{frame.name}.png")
            yield side_by_side(
                resize_to(read_frame(str(sequence.image_path(frame))), _PANEL),
                resize_to(truth, _PANEL) > 127,
                resize_to(pred, _PANEL) > 127,
            )
