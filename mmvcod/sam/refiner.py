"""Sharpening a detector's maps with SAM 2. docs/annotation.md gives the reasoning."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from mmvcod.media.regions import bounding_box, iou
from mmvcod.sam.features import FeatureStore
from mmvcod.sam.fusion import TRUST, Detections, Track, credible, fuse
from mmvcod.sam.model import Sam
from mmvcod.sam.prompts import Prompt, digest
from mmvcod.sam.tracker import Estimate, Tracker

_METHOD = 1  # raise it with any change to the maps, so that old ones are not resumed
_TRACKS = 3
_RECENT = 2  # half the time of SAM 2's own 6, for about 0.01 of IoU


class _Seed(NamedTuple):
    """A detected region's box, and the mask that SAM 2 makes of it."""

    trust: float
    position: int
    prompt: Prompt
    mask: np.ndarray


class Refiner:
    """Refines maps from their frames alone.

    Args:
        sam: SAM 2's name on the Hugging Face hub, its folder, or a loaded one.
        device: Such as ``cpu`` or ``cuda:1``. By default a GPU if there is one.

    Attributes:
        window: Each run of this many frames is refined on its own.
    """

    window = 48

    def __init__(self, sam: str | Sam | None = None, device: str | None = None) -> None:
        self.sam = sam if isinstance(sam, Sam) else Sam(sam, device)
        self._shape = (self.sam.side // 4, self.sam.side // 4)  # of SAM 2's logits

    def fingerprint(self) -> str:
        return digest([_METHOD, self.window, self.sam.fingerprint()])

    def __call__(
        self, pairs: Iterable[tuple[np.ndarray, np.ndarray]]
    ) -> Iterator[np.ndarray]:
        """Yield a map for each (RGB uint8 frame, uint8 map) pair, in order."""
        pairs = iter(pairs)
        while window := list(islice(pairs, self.window)):
            detections = [Detections(values, self._shape) for _, values in window]
            with closing(FeatureStore(self.sam, lambda at: window[at][0])) as features:
                tracks = credible(self._tracks(features, detections))
            for position, found in enumerate(detections):
                yield fuse(window[position][1], found, tracks, position)
            window.clear()  # before the next is read

    def _tracks(self, features: FeatureStore, frames: list[Detections]) -> list[Track]:
        """Follow the most trusted detection, then those that no track yet explains."""
        seeds = sorted(self._seeds(features, frames), key=lambda seed: -seed.trust)
        tracks: list[Track] = []
        for seed in seeds:
            masks = (track.estimates[seed.position].logits > 0 for track in tracks)
            explained = any(iou(mask, seed.mask) > 0.5 for mask in masks)
            if len(tracks) < _TRACKS and not explained:
                estimates = self._follow(features, seed, len(frames))
                tracks.append(Track.of(estimates, frames))
        return tracks

    def _seeds(
        self, features: FeatureStore, frames: list[Detections]
    ) -> Iterator[_Seed]:
        """The regions that are objects: given the box, SAM 2 draws the same shape."""
        for position, frame in enumerate(tqdm(frames, "SAM 2: checking", leave=False)):
            for region in frame.largest(_TRACKS):
                prompt = Prompt(box=bounding_box(region))
                tracker = Tracker(self.sam, self._shape)
                estimate = tracker.prompt(features(position), prompt)
                mask = estimate.logits > 0
                certainty = estimate.confidence * frame.probability[region].mean()
                if (trust := iou(mask, region) * certainty) >= TRUST:
                    frame.trusted.append(region)
                    yield _Seed(trust, position, prompt, mask)

    def _follow(
        self, features: FeatureStore, seed: _Seed, length: int
    ) -> list[Estimate]:
        found = {}
        start = seed.position
        with tqdm(None, "SAM 2: tracking", length - 1, leave=False) as bar:
            for positions in (range(start + 1, length), range(start - 1, -1, -1)):
                tracker = Tracker(self.sam, self._shape, _RECENT)
                found[start] = tracker.prompt(features(start), seed.prompt)
                for position in positions:
                    found[position] = tracker.follow(features(position))
                    bar.update()
        return [found[position] for position in range(length)]
