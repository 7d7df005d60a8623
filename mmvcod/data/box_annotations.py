"""Reading MoCA's boxes, which were exported from the VGG Image Annotator."""

import re
from pathlib import Path
from typing import NamedTuple

from mmvcod.data.pairing import natural_key
from mmvcod.data.tables import read_lines
from mmvcod.errors import InputError

# Copies of the file have different columns, so cells are known by their content.
_FRAME = re.compile(r'([^/\\",;|\t\[]+)[/\\]+([^/\\",;|\t]+\.(?:jpe?g|png))', re.I)
_SHAPE = re.compile(r"\[\s*([-\d.][^\]]*)\]")
_RECTANGLE = 2  # the annotator's number for the shape


class Box(NamedTuple):
    """Edges in pixels. ``right`` and ``bottom`` lie just outside the box."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def area(self) -> float:
        return max(self.right - self.left, 0) * max(self.bottom - self.top, 0)

    def iou(self, other: "Box") -> float:
        shared = Box(
            *map(max, self[:2], other[:2]), *map(min, self[2:], other[2:])
        ).area
        return shared / (self.area + other.area - shared) if shared else 0.0


def find_annotations(path: Path) -> Path:
    """The file itself, or the one in MoCA's folder."""
    for file in (path, path / "annotations.csv", path / "Annotations/annotations.csv"):
        if file.is_file():
            return file
    raise InputError(f"{path}: is not MoCA's annotations.csv, and holds none")


def read_boxes(path: Path) -> dict[str, dict[str, Box]]:
    """Map each sequence to the box of each annotated frame, by file name and in order.

    As in the published scoring script, a frame's last box counts, and a box that
    starts outside the frame is moved in, keeping its size.
    """
    boxes: dict[str, dict[str, Box]] = {}
    for line, text in enumerate(read_lines(path), start=1):
        if text.lstrip('" ').startswith("#") or not (shape := _SHAPE.search(text)):
            continue  # a comment, the header, or a row that only gives the motion
        frame = _FRAME.search(text)
        try:
            kind, left, top, width, height = map(float, shape[1].split(","))
            is_box = kind == _RECTANGLE and width >= 0 and height >= 0
        except ValueError:
            is_box = False
        if not frame or not is_box:
            raise InputError(
                f"{path}, line {line}: needs a frame, as in /crab/00005.jpg, and a "
                "box, as in [2,left,top,width,height]"
            )
        left, top = max(left, 0), max(top, 0)
        sequence = boxes.setdefault(frame[1].strip(), {})
        sequence[frame[2]] = Box(left, top, left + width, top + height)
    if not boxes:
        raise InputError(f"{path}: holds no box, as in [2,left,top,width,height]")
    return {
        name: {
            frame: boxes[name][frame] for frame in sorted(boxes[name], key=natural_key)
        }
        for name in sorted(boxes, key=natural_key)
    }
