"""Footage that costs a codec about as much as a camera's does."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image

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


def walking_frames(height: int, length: int) -> Iterator[tuple[np.ndarray, list[int]]]:
    """``panning_frames`` that a spotted body crosses, each with the body's box."""
    side, rng = height // 4, np.random.default_rng(1)
    spots = cv2.resize(rng.random((12, 24), np.float32), (2 * side, side)) > 0.6
    coat = np.where(spots[..., None], (60, 40, 20), (200, 150, 80)).astype(np.uint8)
    body = np.zeros(spots.shape, np.uint8)
    cv2.ellipse(body, ((side, side / 2), (2 * side, side), 0), [1], cv2.FILLED)
    for time, frame in enumerate(panning_frames(height, length)):
        left = abs((time * height // 300 + height) % (2 * height) - height)
        cv2.copyTo(coat, body, frame[2 * side : 3 * side, left : left + 2 * side])
        yield frame, [left, 2 * side, left + 2 * side, 3 * side]


def write_video(path: Path, height: int, length: int, animal: bool = False) -> Path:
    walking = (frame for frame, _ in walking_frames(height, length))
    with video_writer(path) as video:
        for time, frame in enumerate(
            walking if animal else panning_frames(height, length)
        ):
            video.write(frame, time / 25, 1 / 25)
    return path


def write_card(root: Path, bursts: int) -> Path:
    """A trail camera's 1080p photos, in bursts of three that are a minute apart."""
    root.mkdir()
    for number, (frame, _) in enumerate(walking_frames(1080, 3 * bursts)):
        tags = Image.Exif()
        tags[ExifTags.Base.Make] = "Generated"
        taken = datetime(2024, 1, 1) + timedelta(
            minutes=number // 3, seconds=number % 3
        )
        time = {int(ExifTags.Base.DateTimeOriginal): f"{taken:%Y:%m:%d %H:%M:%S}"}
        tags.get_ifd(ExifTags.IFD.Exif).update(time)
        Image.fromarray(frame).save(root / f"IMG_{number:04d}.JPG", exif=tags)
    return root


def write_dataset(root: Path, height: int, length: int, suffix: str) -> Path:
    for time, frame in enumerate(panning_frames(height, length)):
        mask = np.zeros(frame.shape[:2], np.uint8)
        cv2.circle(mask, (height + time, height // 2), height // 8, [255], cv2.FILLED)
        write_image(root / f"pan/Imgs/{time:05d}{suffix}", frame)
        write_image(root / f"pan/GT/{time:05d}.png", mask)
    return root
