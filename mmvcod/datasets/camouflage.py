"""Generated video in which only motion gives the animal away."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from mmvcod.media.images import write_image

_TEXTURE_SIZE = 256
_SEAM_WIDTH = 6  # pixels; a narrower seam shows as a ring of steeper gradients
_LOBES = np.arange(2, 5)  # the harmonics of the outline


def camouflage_frames(
    rng: np.random.Generator, length: int, size: int = 64
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the RGB frames and bool masks of one sequence.

    Animal and ground are two samples of one Gaussian texture. They are joined
    with weights whose squares sum to 1, so the seam has the same statistics as
    the rest. The animal swims and changes its outline while the camera drifts.
    """
    grain = rng.uniform(1.2, 1.8)
    ground, skin = _texture(rng, grain), _texture(rng, grain)
    tint, contrast = rng.uniform(90, 160, 3), rng.uniform(28, 40, 3)

    radius = rng.uniform(0.19, 0.26) * size
    amplitude = rng.uniform(0.04, 0.13, len(_LOBES))
    phase = rng.uniform(0, 2 * np.pi, len(_LOBES))
    wriggle = rng.uniform(-0.3, 0.3, len(_LOBES))
    margin = 0.6 * radius
    centre = rng.uniform(margin, size - margin, 2)
    velocity = _heading(rng) * rng.uniform(1.5, 2.5)
    camera = _heading(rng) * rng.uniform(0.1, 0.5)

    pixels = np.stack(np.meshgrid(np.arange(size), np.arange(size)), -1)  # (H, W, xy)
    for time in range(length):
        local = pixels - centre
        angle = np.arctan2(local[..., 1], local[..., 0])[..., None]
        waves = amplitude * np.cos(_LOBES * angle + phase + wriggle * time)
        depth = radius * (1 + waves.sum(-1)) - np.linalg.norm(local, axis=-1)
        blend = (np.clip(depth / _SEAM_WIDTH + 0.5, 0, 1) * np.pi / 2)[..., None]
        field = np.sin(blend) * _sample(skin, local)
        field += np.cos(blend) * _sample(ground, pixels + camera * time)
        yield np.clip(tint + contrast * field, 0, 255).astype(np.uint8), depth > 0

        leaving = np.abs(centre + velocity - size / 2) > size / 2 - margin
        velocity = np.where(leaving, -velocity, velocity)
        centre = centre + velocity


def write_camouflage(
    root: Path, names: list[str], length: int, rng: np.random.Generator
) -> None:
    """Write one generated sequence for each name, as ``root/<name>/{Imgs,GT}``."""
    for name in names:
        for index, (frame, mask) in enumerate(camouflage_frames(rng, length)):
            file = f"{index:05d}.png"
            write_image(root / name / "Imgs" / file, frame)
            write_image(root / name / "GT" / file, mask.astype(np.uint8) * 255)


def _heading(rng: np.random.Generator) -> np.ndarray:
    angle = rng.uniform(0, 2 * np.pi)
    return np.array([np.cos(angle), np.sin(angle)])


def _texture(rng: np.random.Generator, grain: float) -> np.ndarray:
    """Smooth noise of unit variance, mostly in brightness: ``(S, S, 3)``."""
    noise = rng.standard_normal((_TEXTURE_SIZE, _TEXTURE_SIZE, 4), np.float32)
    smooth = cv2.GaussianBlur(noise[..., :1] + 0.4 * noise[..., 1:], (0, 0), grain)
    return smooth / smooth.std()


def _sample(texture: np.ndarray, positions: np.ndarray) -> np.ndarray:
    # Bicubic, since bilinear sampling would blur each layer by its own sub-pixel
    # offset, and that would show in a single frame.
    grid = (positions + _TEXTURE_SIZE / 2).astype(np.float32)
    return cv2.remap(
        texture, grid[..., 0], grid[..., 1], cv2.INTER_CUBIC, None, cv2.BORDER_REFLECT
    )
