"""Making a low-resolution copy of images, videos or a whole dataset."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmvcod.data.footage import Footage, FrameChoice
from mmvcod.data.layouts import find_sequences, role_and_key
from mmvcod.data.pairing import image_folders
from mmvcod.errors import InputError, some
from mmvcod.media.images import IMAGE_SUFFIXES, read_frame, resize_to, write_image
from mmvcod.media.masks import read_mask
from mmvcod.media.parallel import map_chunks
from mmvcod.media.records import claim_folder
from mmvcod.media.video_reader import VIDEO_SUFFIXES
from mmvcod.sr.resize import check_scale, reduce


class _Source(NamedTuple):
    """An image with its mask, a mask alone, or a video."""

    image: Path | None
    mask: Path | None = None


def downsample(source: Path, out: Path, scale: int = 4, overwrite: bool = False) -> int:
    """Reduce everything at or under ``source``, and return the number of PNGs.

    Folders and stems are kept, and a video becomes a folder of frames. Masks are
    reduced on their images' grid.
    """
    check_scale(scale)
    if not source.exists():
        raise InputError(f"{source}: no such file or folder")
    root = source if source.is_dir() else source.parent
    if root.resolve() == out.resolve() or source.resolve() in out.resolve().parents:
        raise InputError(f"{out} would mix with the originals. Choose another --out.")
    sources = _find(source) if source.is_dir() else [_Source(source)]
    files = {file for pair in sources for file in pair if file}
    counts = Counter(str(_stem(file)).casefold() for file in files)
    if rivals := [file for file in files if counts[str(_stem(file)).casefold()] > 1]:
        raise InputError(f"{some(sorted(rivals))} share a stem. Rename all but one.")
    work = partial(_save, root=root, out=out, scale=scale, overwrite=overwrite)
    with claim_folder(out, "sr downsample"):
        return sum(map_chunks(work, sources, [1] * len(sources), "reducing"))


def _stem(file: Path) -> Path:
    is_video = file.suffix.lower() in VIDEO_SUFFIXES
    return file.with_suffix("") if is_video else file.with_suffix(".png")


def _find(root: Path) -> list[_Source]:
    images, masks = [], []
    for folder, names in image_folders(root, IMAGE_SUFFIXES | VIDEO_SUFFIXES).items():
        role = role_and_key(folder.relative_to(root))[0]
        if role in ("frames", "unnamed"):
            images += [folder / name for name in names]
        elif role != "other labels":
            masks += [folder / name for name in names]
    if not images:
        raise InputError(f"{root}: holds no images or videos")
    mask_of = {
        image: sequence.mask_path(frame)
        for sequence in (find_sequences(root, masks_only=True) if masks else [])
        for frame in sequence.frames
        if (image := sequence.image_path(frame))
    }
    lone = sorted(set(masks) - set(mask_of.values()))
    return [
        *(_Source(image, mask_of.get(image)) for image in images),
        *(_Source(None, mask) for mask in lone),
    ]


def _reduced(source: _Source, scale: int) -> Iterator[tuple[Path, np.ndarray]]:
    """Each reduced picture, with the path that it would have beside its source."""
    mask = read_mask(source.mask).astype(np.uint8) * 255 if source.mask else None
    if source.image and source.image.suffix.lower() in VIDEO_SUFFIXES:
        for frame in Footage(Path(), source.image).frames(FrameChoice()):
            yield _stem(source.image) / f"{frame.name}.png", reduce(frame.pixels, scale)
    elif source.image:
        pixels = read_frame(source.image, None if mask is None else mask.shape)
        mask = None if mask is None else resize_to(mask, pixels.shape)
        yield _stem(source.image), reduce(pixels, scale)
    if source.mask and mask is not None:
        yield _stem(source.mask), (reduce(mask, scale) > 127).astype(np.uint8) * 255


def _save(source: _Source, root: Path, out: Path, scale: int, overwrite: bool) -> int:
    count = 0
    for path, pixels in _reduced(source, scale):
        target = out / path.relative_to(root)
        if overwrite or not target.exists():
            write_image(target, pixels)
        elif not _holds(target, pixels):
            raise InputError(
                f"{target} holds another picture. "
                "Choose another --out, or replace it with --overwrite."
            )
        count += 1
    return count


def _holds(path: Path, pixels: np.ndarray) -> bool:
    saved = read_frame(path)
    return np.array_equal(saved if pixels.ndim == 3 else saved[..., 0], pixels)
