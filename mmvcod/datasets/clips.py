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
