"""Pairing the frames of a video file with their masks."""

from dataclasses import replace

from mmvcod.data.pairing import frame_number
from mmvcod.data.sequences import Frame, Sequence
from mmvcod.errors import InputError
from mmvcod.media.video_frames import FrameAddress, index_video


def with_video_frames(
    sequence: Sequence, backend: str = "pyav"
) -> tuple[Sequence, dict[Frame, FrameAddress]]:
    """Give a video's sequence all of its frames. Masks are numbered from 0."""
    assert sequence.video is not None
    addresses = index_video(sequence.video, backend)
    masks: dict[int | None, str | None] = {}
    for frame in sequence.labelled:
        number = frame_number(str(frame.mask))
        if number not in range(len(addresses)) or number in masks:
            raise InputError(
                f"{sequence.mask_path(frame)}: needs a frame number of its own, from 0 "
                f"to {len(addresses) - 1}, to pair with {sequence.video}"
            )
        masks[number] = frame.mask
    if 1 in masks and 0 not in masks:
        raise InputError(
            f"{sequence.mask_dir}: its masks start at 1, but a video's frames count "
            f"from 0. If {masks[1]} shows the first frame, lower every number by 1. If "
            "it shows the second, add a mask for frame 0 or remove this one."
        )
    frames = [
        Frame(masks.get(number) or f"{number:06d}.png", masks.get(number))
        for number in range(len(addresses))
    ]
    return replace(sequence, frames=frames), dict(zip(frames, addresses, strict=True))
