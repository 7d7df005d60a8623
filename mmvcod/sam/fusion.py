"""Weighing SAM 2's tracks against a detector's maps. Masks are small squares."""

from typing import NamedTuple

import cv2
import numpy as np

from mmvcod.media.images import resize_to
from mmvcod.media.regions import iou
from mmvcod.sam.tracker import Estimate

TRUST = 0.5  # of a detection, and of a tracked mask: more likely right than wrong
MIN_SUPPORT = 0.2  # below it, a track is the echo of a few stray detections


class Detections:
    """A detector's map of one frame, as regions.

    Attributes:
        probability: From 0 to 1.
        regions: Numbered from 1. Pieces that nearly touch are one region.
        trusted: The regions that SAM 2 has confirmed as objects.
    """

    def __init__(self, values: np.ndarray, shape: tuple[int, int]) -> None:
        small = cv2.resize(values, shape, interpolation=cv2.INTER_AREA)
        self.probability = small / np.float32(255)
        self.regions = cv2.connectedComponents(_grown(small > 127))[1] * (small > 127)
        self.trusted: list[np.ndarray] = []

    def largest(self, count: int) -> list[np.ndarray]:
        areas = np.bincount(self.regions.ravel())[1:]
        return [
            self.regions == at + 1 for at in np.argsort(-areas)[:count] if areas[at]
        ]

    def agreement(self, mask: np.ndarray) -> float:
        """A mask's IoU with the regions that it touches, whatever else is seen."""
        touched = np.isin(self.regions, self.regions[mask]) & (self.regions > 0)
        return iou(mask, touched) if touched.any() else 0.0


class Track(NamedTuple):
    """One object on every frame of a window, and how far the detector bears it out."""

    estimates: list[Estimate]
    support: float

    @classmethod
    def of(cls, estimates: list[Estimate], frames: list[Detections]) -> "Track":
        """Support is the mean agreement over the frames where either sees something."""
        agreements = [
            frame.agreement(estimate.logits > 0) * holds(estimate)
            for estimate, frame in zip(estimates, frames, strict=True)
            if holds(estimate) or frame.regions.any()
        ]
        return cls(estimates, float(np.mean(agreements)))


def holds(estimate: Estimate) -> bool:
    """Whether SAM 2 has the object, as against having lost it."""
    return estimate.confidence >= TRUST and bool((estimate.logits > 0).any())


def credible(tracks: list[Track]) -> list[Track]:
    best = max((track.support for track in tracks), default=0)
    return [track for track in tracks if track.support >= max(best / 2, MIN_SUPPORT)]


def fuse(
    values: np.ndarray, detections: Detections, tracks: list[Track], position: int
) -> np.ndarray:
    """One frame's uint8 map, refined by the credible tracks of its window."""
    live = [track for track in tracks if holds(track.estimates[position])]
    if not live:
        return values
    estimates = [track.estimates[position] for track in live]
    masks = [estimate.logits > 0 for estimate in estimates]
    support = np.array([track.support for track in live])
    votes = support * [estimate.confidence for estimate in estimates]

    # Tracks of one object share their vote. Separate objects each keep their own,
    # as strong as their support.
    fused = np.zeros(values.shape, np.float32)
    for estimate, mask, vote in zip(estimates, masks, votes, strict=True):
        peers = [_overlap(mask, other) for other in masks]
        weight = vote / votes[peers].sum() * support[peers].max() / support.max()
        logits = resize_to(estimate.logits, values.shape)
        fused += weight * (1 + np.tanh(logits / 2)) / 2  # a sigmoid with no overflow
    fused = fused.clip(0, 1) * 255

    # Where the two nearly agree, a good detector's edges are better than SAM 2's.
    tracked = np.any(masks, axis=0)
    fused += detections.agreement(tracked) ** 2 * (values - fused)
    for region in detections.trusted:
        if not _overlap(region, tracked):  # such as an animal that no track follows
            around = resize_to(_grown(region), values.shape)
            fused = np.maximum(fused, values * around)
    return np.rint(fused).astype(np.uint8)


def _overlap(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether half of the smaller mask lies in the other."""
    return bool(2 * (first & second).sum() >= min(first.sum(), second.sum()))


def _grown(mask: np.ndarray) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), np.ones((5, 5), np.uint8))
