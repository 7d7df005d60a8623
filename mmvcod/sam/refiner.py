"""Sharpening a detector's maps with SAM 2. docs/annotation.md gives the reasoning."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from tqdm import tqdm

from mmvcod.media.regions import bounding_box, iou
from mmvcod.media.scene_cuts import split_at_cuts
from mmvcod.sam.detections import Detections
from mmvcod.sam.features import FeatureStore
from mmvcod.sam.fusion import Track, credible, fuse, needed_support, overlap, untracked
from mmvcod.sam.model import Sam
from mmvcod.sam.prompts import Prompt, digest
from mmvcod.sam.tracker import Tracker

_METHOD = 3  # raise it with any change to the maps, so that old ones are not resumed
_TRACKS = 3
_TRIAL = 7  # frames, after which the track of a further object may be given up
_KEPT_REGIONS = 16
_CHECKED_FRAMES = 12  # of a window, on which detections are tried as prompts
_WORTH_A_LOOK = 0.1  # the probability below which a window is left as it is
_OBJECT = 0.3  # the IoU of a region with SAM 2's mask, times SAM 2's confidence
_EXPLAINED = 0.8  # the IoU with a track, above which another would add nothing
_AGREED = 0.75  # the support that is about as much as a coarse map can give
_RECENT = 2  # half the time of SAM 2's own 6, for about 0.01 of IoU


@dataclass(eq=False)
class _Seed:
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
        coarse_maps: The maps have no fine edges, so SAM 2 alone draws them.

    Attributes:
        window: Each run of this many frames is refined on its own.
    """

    window = 48

    def __init__(
        self,
        sam: str | Sam | None = None,
        device: str | None = None,
        coarse_maps: bool = False,
    ) -> None:
        self.coarse_maps = coarse_maps
        self.sam = sam if isinstance(sam, Sam) else Sam(sam, device)

    def fingerprint(self) -> str:
        return digest(
            [
                _METHOD,
                self.window,
                self.coarse_maps,
                self.sam.view,
                self.sam.fingerprint(),
            ]
        )

    def __call__(
        self, pairs: Iterable[tuple[np.ndarray, np.ndarray]]
    ) -> Iterator[np.ndarray]:
        """Yield a map for each (RGB uint8 frame, uint8 map) pair, in order."""
        pairs = iter(pairs)
        while window := list(islice(pairs, self.window)):
            maps = (values for _, values in window)
            for shot in split_at_cuts(frame for frame, _ in window):
                frames = list(shot)
                yield from self._refine(frames, list(islice(maps, len(frames))))
            window.clear()  # before the next is read

    def _refine(
        self, frames: list[np.ndarray], maps: list[np.ndarray]
    ) -> Iterator[np.ndarray]:
        detections, tracks = [Detections(values) for values in maps], []
        if max(found.peak for found in detections) >= _WORTH_A_LOOK:
            shape = frames[0].shape[:2]
            features = FeatureStore(
                self.sam, frames.__getitem__, shape, 2 * self.window
            )
            agreed = _AGREED if self.coarse_maps else 1
            tracks = credible(_tracks(features, detections, agreed))
            _trust_what_lasts(detections)
        for position, found in enumerate(detections):
            yield fuse(maps[position], found, tracks, position, self.coarse_maps)


def _tracks(
    features: FeatureStore, frames: list[Detections], agreed: float
) -> list[Track]:
    """Follow the most trusted detection, then those that no track yet explains.

    An object whose track has a support above ``agreed`` gets no second one.
    """
    tracks: dict[_Seed, Track] = {}
    tries = 0
    for seed in sorted(_seeds(features, frames), key=lambda seed: -seed.trust):
        is_new, is_another = tries < _TRACKS, bool(tracks)
        for earlier, track in tracks.items():
            mask = track.estimates[seed.position].mask(frames[seed.position].shape)
            is_same = mask.any() and overlap(mask, seed.mask)
            is_near = abs(seed.position - earlier.position) < len(frames) / 4
            is_new &= iou(mask, seed.mask) <= _EXPLAINED
            is_new &= not (is_same and (is_near or track.support > agreed))
            is_another &= not is_same
        needed = needed_support(tracks.values()) if is_another else 0
        if is_new and is_another:
            is_new = untracked([*tracks.values()], frames) >= needed
        if is_new:
            tries += 1
            if new := _follow(features, seed, frames, needed):
                tracks[seed] = new
    return list(tracks.values())


def _seeds(features: FeatureStore, frames: list[Detections]) -> Iterator[_Seed]:
    """The regions that are objects: given the box, SAM 2 draws much the same shape."""
    parts = np.array_split(np.arange(len(frames)), min(_CHECKED_FRAMES, len(frames)))
    for part in tqdm(parts, "SAM 2: checking", leave=False, delay=1):
        position = int(max(part, key=lambda at: frames[at].peak))
        frame = frames[position]
        scale = np.tile(np.divide(features.shape, frame.shape)[::-1], 2)
        for region in frame.largest(_TRACKS):
            prompt = Prompt(box=(scale * bounding_box(region)).tolist())
            estimate = Tracker(features).prompt(position, prompt)
            mask = estimate.mask(frame.shape)
            if (fit := iou(mask, region) * estimate.confidence) >= _OBJECT:
                trust = fit * float(frame.probability[region].mean())
                if trust >= 0.5:
                    frame.trusted.append(region)
                yield _Seed(trust, position, prompt, mask)


def _follow(
    features: FeatureStore, seed: _Seed, frames: list[Detections], needed: float
) -> Track | None:
    """Track outwards from a seed, or give up if it starts far below ``needed``."""
    start = seed.position
    backward, forward = (Tracker(features, _RECENT) for _ in range(2))
    backward.prompt(start, seed.prompt)
    found = {start: forward.prompt(start, seed.prompt)}

    def so_far() -> Track:
        done = sorted(found)
        return Track.of([found[at] for at in done], [frames[at] for at in done])

    outwards = sorted(range(len(frames)), key=lambda at: abs(at - start))[1:]
    for position in tqdm(outwards, "SAM 2: tracking", leave=False, delay=1):
        if len(found) == _TRIAL and so_far().support < needed / 2:
            return None
        found[position] = (forward if position > start else backward).follow(position)
    return so_far()


def _trust_what_lasts(frames: list[Detections]) -> None:
    """Keep a confident region that the frames on both sides show too."""
    for at, frame in enumerate(frames):
        sides = [*frames[max(at - 1, 0) : at], *frames[at + 1 : at + 2]]
        for region in frame.largest(_KEPT_REGIONS):
            if all(
                side.shape == frame.shape and side.probability[region].max() > 0.5
                for side in (frame, *sides)
            ):
                frame.trusted.append(region)
