"""Telling a cut between two shots from fast motion or a change of light."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby

import cv2
import numpy as np

from mmvcod.media.flow import correlation

_THUMBNAIL = (160, 120)
_CHANGED = 8  # grey levels; at a cut, most pixels change by more
_MIN_CORNERS = 12
_SURVIVING = 0.08  # the share of corners that is found again within one shot


def is_cut(previous: np.ndarray, frame: np.ndarray) -> bool:
    """Whether two RGB frames show different shots.

    They do if most of the picture has changed, and almost none of its corners can
    be followed from one to the other. A pan or a flash changes it too, but keeps them.
    A change of size is always a cut.
    """
    return len(list(split_at_cuts([previous, frame]))) > 1


def split_at_cuts(frames: Iterable[np.ndarray]) -> Iterator[Iterator[np.ndarray]]:
    """Yield each shot's frames. Read a shot to its end before asking for the next."""
    shot, previous, shape = 0, None, ()

    def shot_of(frame: np.ndarray) -> int:
        nonlocal shot, previous, shape
        small = _thumbnail(frame)
        if previous is not None:
            shot += frame.shape != shape or _differ(previous, small)
        previous, shape = small, frame.shape
        return shot

    return (shot_frames for _, shot_frames in groupby(frames, shot_of))


def _thumbnail(frame: np.ndarray) -> np.ndarray:
    step = max(min(frame.shape[:2]) // 360, 1)  # averaging all of 4K would be slow
    return cv2.resize(frame[::step, ::step], _THUMBNAIL, interpolation=cv2.INTER_AREA)


def _differ(first: np.ndarray, second: np.ndarray) -> bool:
    if np.median(cv2.absdiff(first, second).max(axis=2)) <= _CHANGED:
        return False
    first, second = (
        cv2.equalizeHist(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY))
        for small in (first, second)
    )
    has_corners = False
    for share in chain(_surviving(first, second), _surviving(second, first)):
        if share >= _SURVIVING:
            return False
        has_corners = True
    return has_corners


def _surviving(first: np.ndarray, second: np.ndarray) -> Iterator[float]:
    """The share of corners that can be tracked there and back, from two guesses."""
    corners = cv2.goodFeaturesToTrack(first, 150, 0.01, 5)
    if corners is None or len(corners) < _MIN_CORNERS:
        return
    shift = cv2.phaseCorrelate(first.astype(np.float32), second.astype(np.float32))[0]
    for guess in np.array([(0, 0), shift], np.float32):
        there = _track(first, second, corners, guess)
        back = _track(second, first, there, -guess)
        returned = np.linalg.norm(back - corners, axis=2)[:, 0] < 1
        alike = [
            correlation(_patch(first, start), _patch(second, end)) > 0.75
            for start, end in zip(corners[returned, 0], there[returned, 0], strict=True)
        ]
        yield sum(alike) / len(corners)


def _track(
    first: np.ndarray, second: np.ndarray, points: np.ndarray, guess: np.ndarray
) -> np.ndarray:
    flags = cv2.OPTFLOW_USE_INITIAL_FLOW
    return cv2.calcOpticalFlowPyrLK(
        first, second, points, points + guess, winSize=(15, 15), flags=flags
    )[0]


def _patch(picture: np.ndarray, centre: np.ndarray) -> np.ndarray:
    return cv2.getRectSubPix(picture, (15, 15), centre.tolist())
