"""The largest input that is accepted. Larger input is refused before decoding."""

from mmvcod.errors import InputError

MAX_SIDE = 16384
MAX_PIXELS = 2**27  # 16384 x 8192, which is four times 8K
MAX_CLIP_LEN = 256  # frames in one clip; a video may be of any length

FRAME_LIMIT = (
    f"the limit of {MAX_SIDE} pixels a side and {MAX_PIXELS // 10**6} million in all"
)


def check_frame_size(width: int, height: int, source: object) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise InputError(
            f"{source}: {width}x{height} is past {FRAME_LIMIT}. Scale it down."
        )


def check_clip_len(frames: int, option: str = "clip_len") -> None:
    if not isinstance(frames, int) or not 1 <= frames <= MAX_CLIP_LEN:
        raise InputError(
            f"{option}={frames}: give a clip from 1 to {MAX_CLIP_LEN} frames"
        )
