"""Cutting a sequence into clips so that each frame belongs to exactly one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from mmvcod.errors import InputError
from mmvcod.media.limits import check_clip_len

Item = TypeVar("Item")


@dataclass(frozen=True)
class Clip(Generic[Item]):
    """Consecutive items, of which those at the positions ``owned`` are its own.

    The others are context, or repeats that fill up a short sequence.
    """

    items: list[Item]
    owned: range


@dataclass(frozen=True)
class ClipLayout:
    """The frames that a model takes at once.

    Attributes:
        length: Frames in a clip; 1 for an image model.
        stride: The step from one frame of a clip to the next.
        target: The one position that is predicted, or ``None`` for all of them.
    """

    length: int = 1
    stride: int = 1
    target: int | None = None

    def __post_init__(self) -> None:
        check_clip_len(self.length)
        if self.stride < 1:
            raise InputError(f"The clip stride must be at least 1, not {self.stride}")
        if self.target not in (None, *range(self.length)):
            raise InputError(
                f"A clip of {self.length} frames has no position {self.target}"
            )

    def predicted(self, frames: list[Item]) -> list[Item]:
        """Of the frames of whole clips, those that get a prediction."""
        return frames if self.target is None else frames[self.target :: self.length]

    def cut(self, items: Iterable[Item], overlap: int = 0) -> Iterator[Clip[Item]]:
        """Cut items that are already ``stride`` apart into clips."""
        if self.target is None:
            return cut_clips(items, self.length, overlap)
        return _clip_around_each(items, self.length, self.target)


def _clip_around_each(
    items: Iterable[Item], length: int, target: int
) -> Iterator[Clip[Item]]:
    """A clip for each item, which stands at ``target``. The end items repeat."""
    window: list[Item] = []
    for item in items:
        window = [*(window or [item] * target), item]
        if len(window) == length:
            yield Clip(window, range(target, target + 1))
            window = window[1:]
    for start in range(len(window) - target):
        filled = window[start:] + window[-1:] * length
        yield Clip(filled[:length], range(target, target + 1))


def cut_clips(
    items: Iterable[Item], clip_len: int, overlap: int = 0
) -> Iterator[Clip[Item]]:
    """Cut a sequence or a stream into clips, holding one clip's items at a time.

    Neighbouring clips split their overlap, so a frame goes to the clip that
    shows more around it. The last clip moves back to end on the last frame.
    """
    check_clip_len(clip_len)
    if not 0 <= overlap < clip_len:
        raise InputError(
            f"Need 0 <= overlap < clip_len, not overlap={overlap}, clip_len={clip_len}"
        )
    window: list[Item] = []
    waiting = 0  # the newest items, which no clip owns yet
    missing = clip_len  # how many more items complete the next clip
    for item in items:
        if missing == 0:  # only now is it known that this clip is not the last
            yield Clip(window, range(clip_len - waiting, clip_len - overlap // 2))
            waiting, missing = overlap // 2, clip_len - overlap
        window = [*window, item][-clip_len:]
        waiting, missing = waiting + 1, missing - 1
    if window:
        filled = window + window[-1:] * (clip_len - len(window))
        yield Clip(filled, range(len(window) - waiting, len(window)))
