"""Cutting a sequence into clips so that each frame belongs to exactly one."""

from collections.abc import Iterable, Iterator, Sequence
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
        context: Or else how many frames, at a clip's start and at its end, are
            only looked at.
        last_clip_wins: A sequence's last clip, which moves back over frames of the
            clip before it, owns those frames too.
    """

    length: int = 1
    stride: int = 1
    target: int | None = None
    context: Sequence[int] = (0, 0)
    last_clip_wins: bool = False

    def __post_init__(self) -> None:
        check_clip_len(self.length)
        if self.stride < 1:
            raise InputError(f"The clip stride must be at least 1, not {self.stride}")
        if self.target not in (None, *range(self.length)):
            raise InputError(
                f"A clip of {self.length} frames has no position {self.target}"
            )
        if min(self.context) < 0 or not self.positions:
            raise InputError(
                f"A clip of {self.length} frames cannot have context={self.context}"
            )

    @property
    def positions(self) -> range:
        """Those that are predicted."""
        if self.target is not None:
            return range(self.target, self.target + 1)
        before, after = self.context
        return range(before, self.length - after)

    def predicted(self, frames: list[Item]) -> list[Item]:
        """Of the frames of whole clips, those that get a prediction."""
        positions = self.positions
        return [each for at, each in enumerate(frames) if at % self.length in positions]

    def period(self, overlap: int = 0) -> int:
        """After how many frames of a video the clips start in the same way again."""
        return self.stride * max(len(self.positions) - overlap, 1)

    def cut(self, items: Iterable[Item], overlap: int = 0) -> Iterator[Clip[Item]]:
        """Cut items that are already ``stride`` apart into clips.

        The overlap is that of the predicted positions, so one target has none.
        """
        first, count = self.positions.start, len(self.positions)
        overlap = overlap if self.target is None else 0
        windows = _window_around_each(items, self.length - count + 1, first)
        clips = cut_clips(windows, count, overlap)
        for clip in _yielding_to_later(clips) if self.last_clip_wins else clips:
            head, *others = clip.items
            owned = range(first + clip.owned.start, first + clip.owned.stop)
            yield Clip([*head, *(window[-1] for window in others)], owned)


def _window_around_each(
    items: Iterable[Item], length: int, position: int
) -> Iterator[list[Item]]:
    """A new list for each item, which stands at ``position``. The end items repeat."""
    window: list[Item] = []
    for item in items:
        window = [*(window or [item] * position), item]
        if len(window) == length:
            yield window
            window = window[1:]
    for start in range(len(window) - position):
        yield (window[start:] + window[-1:] * length)[:length]


def _yielding_to_later(clips: Iterator[Clip[Item]]) -> Iterator[Clip[Item]]:
    """Give the items that the last two clips share to the last one."""
    held: list[Clip[Item]] = []
    for clip in clips:
        if len(held) == 2:
            yield held.pop(0)
        held.append(clip)
    if len(held) == 2:
        earlier, last = held
        taken = min(last.owned.start, len(earlier.owned))
        yield Clip(earlier.items, earlier.owned[: len(earlier.owned) - taken])
        held = [Clip(last.items, range(last.owned.start - taken, last.owned.stop))]
    yield from held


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
