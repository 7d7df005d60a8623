"""When a photo or video was taken, and by which camera, as its own tags say."""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image

from mmvcod.errors import InputError
from mmvcod.media.images import open_image
from mmvcod.media.video_reader import open_video

_TIME = re.compile(
    r"\s*(\d{4})[-:/.](\d\d)[-:/.](\d\d)[T ](\d\d):(\d\d):(\d\d)(?:\.\d*)?"
    r"\s*(?:([+-]\d\d):?(\d\d))?"
)
# What a file holds when nobody has set its time.
_UNSET = ("1904-01-01T00:00:00", "1970-01-01T00:00:00")
_VIDEO_TAGS = ("com.apple.quicktime.creationdate", "creation_time", "date")
_TAG = ExifTags.Base


class PhotoTags(NamedTuple):
    """An image's header. All is empty for a file that cannot be opened.

    Attributes:
        size: The stored width and height.
        camera: Its make, model and serial number, as far as they are given.
        captured: ISO 8601, with a zone only where the file names one.
        pages: How many pictures the file holds.
    """

    size: tuple[int, int] | None = None
    camera: str = ""
    captured: str = ""
    pages: int = 1

    @property
    def clock(self) -> float:
        """The capture time in seconds, on the camera's own clock."""
        moment = datetime.fromisoformat(self.captured).replace(tzinfo=None)
        return (moment - datetime.min).total_seconds()


def photo_tags(path: Path) -> PhotoTags:
    with suppress(InputError), open_image(path) as image:
        exif = Image.Image.getexif(image)  # a PNG's own method would decode it
        tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
        names = (
            tags.get(key) for key in (_TAG.Make, _TAG.Model, _TAG.BodySerialNumber)
        )
        camera = " ".join(str(name).strip("\0 ") for name in names if name).strip()
        times = [
            f"{tags.get(_TAG.DateTimeOriginal)}{tags.get(_TAG.OffsetTimeOriginal, '')}",
            tags.get(_TAG.DateTimeDigitized),
            camera and tags.get(_TAG.DateTime),  # editors write this one too
        ]
        # A camera's further JPEG pictures are previews.
        pages = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
        return PhotoTags(image.size, camera, _first_time(times), pages)
    return PhotoTags()


def video_captured(path: Path) -> str:
    """ISO 8601, or empty. MP4's time counts as local: cameras write their clock's."""
    with suppress(InputError), open_video(path) as container:
        tags = {key.lower(): value for key, value in container.metadata.items()}
        return _first_time([tags.get(key) for key in _VIDEO_TAGS])
    return ""


def _first_time(texts: list) -> str:
    for text in texts:
        if match := _TIME.match(str(text)):
            time = "{}-{}-{}T{}:{}:{}".format(*match.groups())
            zone = f"{match[7]}:{match[8]}" if match[7] else ""
            with suppress(ValueError):  # such as 0000:00:00
                if datetime.fromisoformat(time + zone) and time not in _UNSET:
                    return time + zone
    return ""
