"""Listing the images and videos under a folder, and all else that is in it."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmvcod.data import results_records as records
from mmvcod.data.layouts import role_and_key
from mmvcod.data.pairing import natural_key
from mmvcod.errors import InputError
from mmvcod.media.images import IMAGE_SUFFIXES, open_image
from mmvcod.media.masks import MAX_LABELS
from mmvcod.media.video_reader import VIDEO_SUFFIXES

_FRAME_ROLES = ("frames", "unnamed")


class LeftOut(NamedTuple):
    """A file or folder that is not looked at. ``failed`` if it should have been."""

    path: Path
    reason: str
    failed: bool = False


@dataclass
class Listing:
    """What is under ``root``: the images by folder, the videos, and the rest."""

    root: Path
    images: dict[Path, list[Path]] = field(default_factory=dict)
    videos: list[Path] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    def key(self, folder: Path) -> tuple[str, ...]:
        """A folder's names below the root, less such names as ``Imgs``."""
        relative = folder.relative_to(self.root)
        role, key = role_and_key(relative)
        return key if role in _FRAME_ROLES else relative.parts


def list_folder(root: Path) -> Listing:
    """Account for everything under a folder, except the results that we wrote."""
    listing = Listing(root)
    _add_folder(listing, root)
    for folder in _mask_folders(listing):
        reason = "a mask of the frames beside it"
        listing.left_out += [
            LeftOut(file, reason) for file in listing.images.pop(folder)
        ]
    return listing


def _add_folder(listing: Listing, folder: Path) -> None:
    try:
        with os.scandir(folder) as found:
            entries = sorted(
                found, key=lambda each: (natural_key(each.name), each.name)
            )
    except OSError as error:
        listing.left_out.append(LeftOut(folder, str(error.strerror), failed=True))
        return
    ours = _written_by_us(folder, {entry.name for entry in entries})
    for entry in entries:
        path = folder / entry.name
        if entry.name in ours or entry.name.startswith(".mmvcod"):
            continue
        if entry.name.startswith(".") or entry.name == "__MACOSX":
            if not ours:
                listing.left_out.append(LeftOut(path, "hidden"))
        elif os.path.isdir(path):  # noqa: PTH112 - it raises for no broken link
            if entry.is_symlink() and path.resolve() in map(Path.resolve, path.parents):
                listing.left_out.append(LeftOut(path, "a link to a folder above it"))
            else:
                _add_folder(listing, path)
        elif not os.path.isfile(path):  # noqa: PTH113
            reason = "a broken link" if entry.is_symlink() else "not an ordinary file"
            listing.left_out.append(LeftOut(path, reason, failed=entry.is_symlink()))
        elif path.suffix.lower() in IMAGE_SUFFIXES:
            listing.images.setdefault(folder, []).append(path)
        elif path.suffix.lower() in VIDEO_SUFFIXES:
            listing.videos.append(path)
        else:
            listing.left_out.append(LeftOut(path, "not named as a photo or video"))


def _written_by_us(folder: Path, names: set[str]) -> set[str]:
    ours: set[str] = set()
    if records.RECORD in names and records.results_record(folder):
        ours |= {records.RECORD, *records.RESULT_FILES, *records.RESULT_FOLDERS}
    if records.REPORT_RECORD in names:
        ours |= {*records.REPORT_FILES, records.EARLIER_REPORTS}
    if records.ANNOTATION_RECORD in names:
        ours |= {records.ANNOTATION_RECORD, "review.mp4"}
    return ours


def _mask_folders(listing: Listing) -> list[Path]:
    """Those named for masks that have frames or a video to go with, and look it.

    The name alone proves nothing: a camera may stand at a site called Edge.
    """
    roles = {
        folder: role_and_key(folder.relative_to(listing.root))
        for folder in listing.images
    }
    partners = set()
    for role, key in roles.values():
        if role in _FRAME_ROLES:  # CAMO keeps the masks of Images/Train in GT
            partners |= {key, key[:-1]} if role == "frames" else {key}
    for video in listing.videos:
        key = role_and_key(video.parent.relative_to(listing.root))[1]
        partners |= {key, (*key, video.stem)}
    return [
        folder
        for folder, (role, key) in roles.items()
        if role not in _FRAME_ROLES
        and (key[:-1] if role == "other labels" else key) in partners
        and _looks_like_a_mask(listing.images[folder][0])
    ]


def _looks_like_a_mask(path: Path) -> bool:
    with suppress(InputError), open_image(path) as image:
        if image.format != "JPEG" and image.convert("RGB").getcolors(MAX_LABELS):
            return True
        grey = np.asarray(image.convert("L"))
        is_extreme = ((grey < 16) | (grey > 239)).mean() > 0.9
        return bool(is_extreme and not image.getexif())
    return False
