"""One frame's LabelMe JSON, as X-AnyLabeling and LabelMe read and save it.

Both keep keys that they do not know. Ours holds a digest of the outlines that we
wrote, so the file itself tells whether a person has changed them.
"""

import base64
import io
import json
import re
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from mmvcod.annotation.polygons import fill, outline
from mmvcod.errors import InputError
from mmvcod.media.files import write_text
from mmvcod.media.limits import check_frame_size
from mmvcod.sam.prompts import Prompt, digest

FORMAT_VERSION = 1
_OUTLINES = ("polygon", "quadrilateral", "circle", "mask")
_FAR = 2**15  # pixels; OpenCV's drawing overflows beyond


class LabelFile:
    """What is drawn on a frame. A missing file is one that nobody has touched.

    Attributes:
        content: The JSON.
        masks: By object, what its outlines cover.
        pointers: By object, its rectangle and points.
        edited: A person drew, changed or deleted an outline.
        checked: A person marked the frame as checked.
    """

    def __init__(self, path: Path, shape: tuple[int, int]) -> None:
        self.path, self._shape = path, shape
        self.content: dict = {"shapes": []}
        self.masks: dict[str, np.ndarray] = {}
        self.pointers: dict[str, Prompt] = {}
        self.edited = False
        if path.exists():
            try:
                self._read()
            except (ValueError, KeyError, TypeError, AttributeError, OSError) as error:
                cause = f"no key {error}" if isinstance(error, KeyError) else error
                raise InputError(
                    f"{path}: not usable as LabelMe JSON: {cause}"
                ) from error
        for name in self.pointers.keys() - self.masks.keys():
            self.pointers[name].check(f"{path}, '{name}'")
        self.checked = self.content.get("checked") is True

    def _read(self) -> None:
        self.content = json.loads(self.path.read_bytes())
        stamp = self.content.get("mmvcod", {})
        if stamp.get("format_version", 0) > FORMAT_VERSION:
            raise ValueError("a newer mmvcod wrote it")
        size = int(self.content["imageHeight"]), int(self.content["imageWidth"])
        if size != self._shape:
            height, width = self._shape
            raise ValueError(f"drawn at {size[1]}x{size[0]}, not {width}x{height}")
        for shape in self.content["shapes"]:
            self._add(shape)

        ours, now = stamp.get("outlines", {}), _digests(self.content["shapes"])
        # Deleting a wrong outline and drawing a box in its place asks for a new try.
        retried = self.pointers.keys() - now.keys()
        self.edited = now != {name: ours[name] for name in ours.keys() - retried}
        if not stamp and not self.content["shapes"]:  # saved as having no object
            self.edited = True

    def _add(self, shape: dict) -> None:
        name, kind = _object_of(shape), _kind(shape)
        points = np.array(shape["points"], float).reshape(-1, 2)
        if not len(points) or not (abs(points) < _FAR).all():
            raise ValueError(f"a {kind} of '{name}' has no points, or impossible ones")
        if kind in _OUTLINES:
            self.masks[name] = self._covered(shape, points) | self.masks.get(
                name, False
            )
        elif kind in ("rectangle", "rotation", "oriented_rectangle"):
            prompt = self.pointers.setdefault(name, Prompt())
            if prompt.box:
                raise ValueError(f"'{name}' has two boxes. Give each a group ID.")
            prompt.box = np.append(points.min(axis=0), points.max(axis=0)).tolist()
        elif kind == "point":
            prompt = self.pointers.setdefault(name.removeprefix("not "), Prompt())
            click = [*points[0].tolist(), int(not name.startswith("not "))]
            prompt.clicks = [*(prompt.clicks or []), click]
        else:
            raise ValueError(f"a {kind} is no outline, rectangle or point")

    def _covered(self, shape: dict, points: np.ndarray) -> np.ndarray:
        if _kind(shape) == "circle":
            centre, rim = points
            rows, columns = np.ogrid[: self._shape[0], : self._shape[1]]
            distance = np.hypot(columns - centre[0], rows - centre[1])
            return distance <= np.linalg.norm(rim - centre)
        if _kind(shape) == "mask":  # LabelMe's: a PNG, placed at the first point
            image = Image.open(io.BytesIO(base64.b64decode(shape["mask"])))
            check_frame_size(*image.size, "its mask")
            patch = image.convert("L")
            move = np.column_stack([np.eye(2), points[0].astype(int)])
            return cv2.warpAffine(np.asarray(patch), move, self._shape[::-1]) > 0
        return fill([points], self._shape)

    def write(self, masks: dict[str, np.ndarray], image_name: str, source: str) -> None:
        """Replace the outlines, and keep whatever else a person has added."""
        shapes = [
            _polygon(name, points)
            for name, mask in masks.items()
            for points in outline(mask)
        ]
        stamp = dict(
            format_version=FORMAT_VERSION, source=source, outlines=_digests(shapes)
        )
        if stamp != self.content.get("mmvcod"):
            shapes += [s for s in self.content["shapes"] if _kind(s) not in _OUTLINES]
            self.content |= {"shapes": shapes, "mmvcod": stamp}
            self.save(self.path, image_name)

    def save(self, path: Path, image_name: str) -> None:
        height, width = self._shape
        content: dict = {
            "version": "5.0.0",
            "flags": {},
            "imageData": None,
        } | self.content
        content |= dict(imagePath=image_name, imageHeight=height, imageWidth=width)
        write_text(path, json.dumps(content))


def _kind(shape: dict) -> str:
    return shape.get("shape_type") or "polygon"


def _object_of(shape: dict) -> str:
    """``fox``, or ``fox#2`` for the fox with the group ID 2."""
    group = shape.get("group_id")
    if not (label := (shape["label"] or "").strip()):
        raise ValueError("a shape has no label")
    return label if group is None else f"{label}#{int(group)}"


def _polygon(name: str, points: list) -> dict:
    grouped = re.fullmatch(r"(.*)#(0|[1-9][0-9]*)", name)
    label, group = (grouped[1], int(grouped[2])) if grouped else (name, None)
    return dict(
        label=label, points=points, group_id=group, shape_type="polygon", flags={}
    )


def _digests(shapes: list[dict]) -> dict[str, str]:
    """By object. Editors save integers as floats, and may reorder shapes."""
    outlines: dict[str, list] = {}
    for shape in shapes:
        if _kind(shape) in _OUTLINES:
            points = np.array(shape["points"], float).tolist()
            outlines.setdefault(_object_of(shape), []).append(points)
    return {name: digest(sorted(points)) for name, points in outlines.items()}
