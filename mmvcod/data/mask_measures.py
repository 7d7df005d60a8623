"""Measuring objects and motion in a dataset. Lengths are shares of the diagonal."""

import math
from itertools import pairwise

import cv2
import numpy as np

from mmvcod.data.sequences import Frame, Sequence
from mmvcod.data.video_sequences import with_video_frames
from mmvcod.media.images import read_frame
from mmvcod.media.masks import read_mask
from mmvcod.media.video_frames import read_video_frame

DENSITY_SIDE = 64
_WORKING_SIDE = 480
_CAMERA_PAIRS = 32  # of a sequence; decoding every frame would take most of the time
_MIN_CORNERS = 8


def measure_masks(sequence: Sequence) -> tuple[np.ndarray, np.ndarray]:
    """Each mask's (area, objects, x, y), and the sum of the masks as a small square."""
    rows = []
    density = np.zeros((DENSITY_SIDE, DENSITY_SIDE))
    for frame in sequence.labelled:
        mask = read_mask(str(sequence.mask_path(frame))).view(np.uint8)
        moments = cv2.moments(mask, binaryImage=True)
        if not (area := moments["m00"]):
            rows.append([0, 0, math.nan, math.nan])
            continue
        x, y = (moments[key] / area / math.hypot(*mask.shape) for key in ("m10", "m01"))
        rows.append([area / mask.size, count_objects(mask), x, y])
        density += cv2.resize(
            mask.astype(np.float32), density.shape, interpolation=cv2.INTER_AREA
        )
    return np.array(rows), density


def count_objects(mask: np.ndarray) -> int:
    """Count regions, leaving out specks and joining the pieces that a twig parts."""
    x, y, width, height = cv2.boundingRect(mask)
    window = mask[y : y + height, x : x + width]
    count = cv2.connectedComponents(window)[0]
    if count <= 2:
        return count - 1
    gap = math.sqrt(np.count_nonzero(window)) / 2
    near = cv2.distanceTransform(1 - window, cv2.DIST_L2, 3) <= gap / 2
    labels = cv2.connectedComponents(near.view(np.uint8))[1]
    areas = np.bincount(labels[window > 0].astype(int))
    return int(np.count_nonzero(areas >= areas.max() / 10))


def measure_camera(sequence: Sequence) -> dict[int, float]:
    """How far the background moves from some labelled frames to the next one."""
    addresses: dict = {}
    if sequence.video:
        sequence, addresses = with_video_frames(sequence)

    def grey_and_background(frame: Frame) -> tuple[np.ndarray, np.ndarray]:
        mask = read_mask(str(sequence.mask_path(frame)))
        if addresses:
            pixels = read_video_frame(addresses[frame])
        else:
            pixels = read_frame(str(sequence.image_path(frame)), mask.shape)
        scale = min(_WORKING_SIDE / max(mask.shape), 1)
        size = [math.ceil(side * scale) for side in mask.shape[::-1]]
        grey, background = (
            cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
            for picture in (
                cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY),
                ~mask * np.uint8(1),
            )
        )
        return grey, cv2.erode(background, np.ones((15, 15), np.uint8))

    pairs = list(enumerate(pairwise(sequence.labelled)))
    shifts = {}
    for step, (first, second) in pairs[:: math.ceil(len(pairs) / _CAMERA_PAIRS) or 1]:
        if first.image and second.image:
            before, background = grey_and_background(first)
            shift = _background_shift(
                before, grey_and_background(second)[0], background
            )
            if shift is not None:
                shifts[step] = shift
    return shifts


def _background_shift(
    before: np.ndarray, after: np.ndarray, background: np.ndarray
) -> float | None:
    """The mean shift of background corners under the best pan, turn and zoom."""
    corners = cv2.goodFeaturesToTrack(before, 300, 0.01, 5, mask=background)
    if corners is None or before.shape != after.shape:
        return None
    moved, found, _ = cv2.calcOpticalFlowPyrLK(before, after, corners, corners.copy())
    corners, moved = corners[found == 1], moved[found == 1]
    if len(corners) < _MIN_CORNERS:
        return None
    motion, fitting = cv2.estimateAffinePartial2D(
        corners, moved, ransacReprojThreshold=1
    )
    if motion is None or fitting.sum() < _MIN_CORNERS:
        return None
    shifts = corners @ motion[:, :2].T + motion[:, 2] - corners
    return float(np.linalg.norm(shifts, axis=1).mean() / math.hypot(*before.shape))
