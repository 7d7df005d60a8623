"""PSNR and SSIM of an enlargement, and the paper's two measures of degradation."""

import math
from collections.abc import Mapping

import cv2
import numpy as np

from mmvcod.errors import InputError

CHANNELS = {"y": "the Y channel (BT.601, 16 to 235)", "rgb": "RGB"}
MAX_PSNR = 100.0  # for identical images, whose infinity would swallow a mean
FALLING = ("sm", "em_mean", "wfm")
_LUMA = np.array([65.481, 128.553, 24.966]) / 255
_WINDOW, _SIGMA = 11, 1.5


def fidelity(
    original: np.ndarray, restored: np.ndarray, channel: str, border: int
) -> tuple[float, float]:
    """PSNR and SSIM of two RGB uint8 images, less ``border`` pixels on each side."""
    height, width = original.shape[:2]
    if min(height, width) < 2 * border + _WINDOW:
        raise InputError(
            f"{width}x{height} is too small for SSIM with a border of {border}"
        )
    inner = np.s_[border : height - border, border : width - border]
    planes = [_planes(image[inner], channel) for image in (original, restored)]
    pairs = list(zip(*planes, strict=True))
    error = np.mean([cv2.norm(a, b, cv2.NORM_L2SQR) / a.size for a, b in pairs])
    psnr = 10 * math.log10(255**2 / error) if error else MAX_PSNR
    return min(psnr, MAX_PSNR), float(np.mean([_ssim(a, b) for a, b in pairs]))


def _planes(rgb: np.ndarray, channel: str) -> list[np.ndarray]:
    if channel == "y":
        return [cv2.transform(rgb.astype(np.float64), _LUMA[None]) + 16]
    return [rgb[..., index].astype(np.float64) for index in range(3)]


def _ssim(a: np.ndarray, b: np.ndarray) -> float:
    """Wang et al. (2004), over the windows that lie wholly inside the image."""

    def local_mean(plane: np.ndarray) -> np.ndarray:
        edge = _WINDOW // 2
        blurred = cv2.GaussianBlur(plane, (_WINDOW, _WINDOW), _SIGMA)
        return blurred[edge:-edge, edge:-edge]

    c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    mean_a, mean_b = local_mean(a), local_mean(b)
    product, squares = mean_a * mean_b, mean_a**2 + mean_b**2
    covariance = local_mean(a * b) - product
    variances = local_mean(a * a + b * b) - squares
    luminance = (2 * product + c1) / (squares + c1)
    return float(np.mean(luminance * (2 * covariance + c2) / (variances + c2)))


def degradation(
    baseline: Mapping[str, float], scores: Mapping[str, float]
) -> dict[str, float | None]:
    """``Avg_D`` and ``DM`` in percent; ``None`` for a change from 0."""

    def rise(key: str) -> float | None:
        change = scores[key] - baseline[key]
        if not baseline[key]:
            return None if change else 0.0
        return 100 * change / baseline[key]

    falls = [-change for key in FALLING if (change := rise(key)) is not None]
    average = sum(falls) / len(falls) if len(falls) == len(FALLING) else None
    return {"Avg_D": average, "DM": rise("mae")}
