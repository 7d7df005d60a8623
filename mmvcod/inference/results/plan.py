"""Which frames of a run keep their saved masks, and which the model must see."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate

from mmvcod.data.footage import ListedFrame
from mmvcod.inference.results.content import digest


@dataclass
class RunPlan:
    """One video, burst or series of frames.

    A mask depends on the frames around it, so a row says where it was computed: its
    ``chain`` is a hash of the run's images up to its own, and its ``run`` of them all.

    Attributes:
        frames: The frames to read. A video's come as they are decoded.
        key: The hash of the whole run.
        marks: By frame name, what an image's row says of its file and place.
        saved: The names of the frames whose saved masks hold.
        first: The position of the first frame that needs the model.
        last: That of the last one.
        slides: Where the run lies in the earlier overlay, if it can stay as drawn.
    """

    frames: Iterable[ListedFrame]
    key: str
    marks: dict[str, dict] = field(default_factory=dict)
    saved: set[str] = field(default_factory=set)
    first: float = math.inf
    last: float = -1
    slides: range | None = None

    @classmethod
    def of_images(cls, frames: list[ListedFrame], hashes: list[str]) -> "RunPlan":
        own = [hashes[frame.number] for frame in frames]
        chains = list(accumulate(own, digest))
        marks = {
            frame.name: dict(hash=each, chain=chain)
            for frame, each, chain in zip(frames, own, chains, strict=True)
        }
        return cls(frames, chains[-1], marks)

    def needs(self, position: float) -> None:
        self.first, self.last = min(self.first, position), max(self.last, position)

    @property
    def needs_model(self) -> bool:
        return self.first < math.inf
