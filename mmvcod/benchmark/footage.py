"""Footage that costs a codec about as much as a camera's does."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from mmvcod.media.images import write_image
from mmvcod.media.video_writer import video_writer


def panning_frames(height: int, length: int) -> Iterator[np.ndarray]:
    """16:9 RGB frames of a panning texture, with sensor noise."""
    rng, width = np.random.default_rng(0), height * 16 // 9
    coarse = rng.integers(30, 220, (height // 8, width // 8, 3), np.uint8)
    scene = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    for time in range(length):
        noise = rng.integers(0, 5, scene.shape, np.uint8)
        yield cv2.add(np.roll(scene, 3 * time, axis=1), noise)


def write_video(path: Path, height: int, length: int) -> Path:
    with video_writer(path) as video:
        for time, frame in enumerate(panning_frames(height, length)):
            video.write(frame, time / 25, 1 / 25)
    return path


def write_dataset(root: Path, height: int, length: int, suffix: str) -> Path:
    for time, frame in enumerate(panning_frames(height, length)):
        mask = np.zeros(frame.shape[:2], np.uint8)
        cv2.circle(mask, (height + time, height // 2), height // 8, [255], cv2.FILLED)
        write_image(root / f"pan/Imgs/{time:05d}{suffix}", frame)
        write_image(root / f"pan/GT/{time:05d}.png", mask)
    return root
