"""Weighing SAM 2's tracks against a detector's maps."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mmvcod.media.images import resize_to
from mmvcod.sam.detections import Detections, grown
from mmvcod.sam.tracker import Estimate

_HELD = 0.3  # SAM 2's confidence, below which it has lost the object
_MIN_SUPPORT = 0.2  # below it, a track is the echo of a few stray detections
_COARSE_SHARE = 0.35  # a coarse map shades the result, and SAM 2 decides its outline
_HAZE, _SOLID = 0.1, 0.85  # shares of a mixed map that become 0 and 1


class Track(NamedTuple):
    """One object on every frame of a window.

    Attributes:
        estimates: SAM 2's, for each frame.
        support: The mean agreement with the detector, over the frames where either
            sees something. A frame counts as much as the detector is sure of it.
        level: The probability that the detector usually gives the object.
    """

    estimates: list[Estimate]
    support: float
    level: float

    @classmethod
    def of(cls, estimates: list[Estimate], frames: list[Detections]) -> "Track":
        surest = max(frame.peak for frame in frames)
        agreements, weights, levels = [], [], []
        for estimate, frame in zip(estimates, frames, strict=True):
            mask = estimate.mask(frame.shape) & holds(estimate)
            agreements.append(frame.agreement(mask))
            weights.append(frame.peak if frame.regions.any() else surest * mask.any())
            if agreements[-1]:
                levels.append(frame.probability[mask].max())
        if not levels:
            return cls(estimates, 0.0, 0.0)
        support = np.average(agreements, weights=weights)
        return cls(estimates, float(support), float(np.median(levels)))


def holds(estimate: Estimate) -> bool:
    """Whether SAM 2 has the object, as against having lost it."""
    return estimate.confidence >= _HELD and bool((estimate.logits > 0).any())


def credible(tracks: list[Track]) -> list[Track]:
    return [track for track in tracks if track.support >= needed_support(tracks)]


def untracked(tracks: list[Track], frames: list[Detections]) -> float:
    """The share of frames that show something else: the most support it could get."""
    shown, peaks = 0.0, sum(frame.peak for frame in frames if frame.regions.any())
    for position, frame in enumerate(frames):
        rest = frame.regions > 0
        for track in credible(tracks):
            rest &= ~frame.touched_by(track.estimates[position].mask(frame.shape))
        shown += frame.peak * rest.any()
    return shown / peaks


def needed_support(tracks: Iterable[Track]) -> float:
    return max([_MIN_SUPPORT, *(track.support / 2 for track in tracks)])


def fuse(
    values: np.ndarray,
    detections: Detections,
    tracks: list[Track],
    position: int,
    is_coarse: bool,
) -> np.ndarray:
    """One frame's uint8 map, refined by the credible tracks of its window."""
    live = [track for track in tracks if holds(track.estimates[position])]
    if not live:
        return values
    masks = [track.estimates[position].mask(detections.shape) for track in live]
    tracked = np.any(masks, axis=0)
    # SAM 2 draws, and the detector says how sure it is that this is an animal.
    level = max(detections.peak, *(track.level for track in live))
    drawn = _merged(live, masks, position, values.shape)

    share = _COARSE_SHARE
    if not is_coarse:
        # Where the two nearly agree, a good detector's edges are better than SAM 2's.
        # Where they seldom do, SAM 2 may well be following something else.
        doubt = 1 - max(track.support for track in tracks)
        share = max(detections.agreement(tracked), doubt * detections.peak / level)
    mixed = drawn + share * (values / np.float32(255 * level) - drawn)
    fused = ((mixed - _HAZE) / (_SOLID - _HAZE)).clip(0, 1) * (255 * level)
    for region in detections.trusted:
        if not (region & tracked).any():  # such as an animal that no track follows
            fused = np.maximum(fused, values * resize_to(grown(region), values.shape))
    return np.rint(fused).astype(np.uint8)


def _merged(
    tracks: list[Track], masks: list[np.ndarray], position: int, shape: tuple
) -> np.ndarray:
    """Tracks of one object share a vote. Separate objects each keep their own."""
    estimates = [track.estimates[position] for track in tracks]
    support = np.array([track.support for track in tracks])
    votes = support * [estimate.confidence for estimate in estimates]
    strength = support * [track.level for track in tracks]
    merged = np.zeros(shape, np.float32)
    for estimate, mask, vote in zip(estimates, masks, votes, strict=True):
        peers = [overlap(mask, other) for other in masks]
        weight = vote / votes[peers].sum() * strength[peers].max() / strength.max()
        logits = estimate.crop.paste(estimate.logits, shape)
        merged += weight * (1 + np.tanh(logits / 2)) / 2  # a sigmoid with no overflow
    return merged.clip(0, 1)


def overlap(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether half of the smaller mask lies in the other."""
    return bool(2 * (first & second).sum() >= min(first.sum(), second.sum()))
