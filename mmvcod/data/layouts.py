"""Finding the sequences of a dataset, however its folders are arranged.

One rule covers the published layouts. Some folder names give a role (``Imgs``,
``GT``), and a folder of frames belongs with the folder of masks whose path is
the same once those names are struck out.
"""

import os
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from mmvcod.data.benchmarks import identify
from mmvcod.data.pairing import (
    broken_links,
    image_folders,
    natural_key,
    pair_names,
    stem,
)
from mmvcod.data.sequences import Frame, Sequence
from mmvcod.data.split_names import enclosing_split, split_of
from mmvcod.errors import InputError, some
from mmvcod.media.video_reader import VIDEO_SUFFIXES

FRAME_FOLDERS = {"img", "imgs", "image", "images", "frame", "frames", "jpegimages"}
MASK_FOLDERS = {
    *("gt", "gts", "gt_object", "groundtruth", "ground_truth"),
    *("mask", "masks", "label", "labels", "annotation", "annotations"),
}
# CAD's repacks keep mended masks beside the original ones.
_MENDED_MASK_FOLDERS = {"converted_mask", "new_gt"}
_NAMELESS_FOLDERS = {"original_data", "480p", "video", "videos"}
_ROLE_FOLDERS = FRAME_FOLDERS | MASK_FOLDERS | _MENDED_MASK_FOLDERS | _NAMELESS_FOLDERS
_OTHER_LABEL_FOLDERS = {"gt_edge", "gt_instance", "edge", "instance"}
_OTHER_RESOLUTIONS = {"1080p", "full-resolution"}

Key = tuple[str, ...]


def find_sequences(
    root: Path | str, masks_only: bool = False, check_links: bool = True
) -> list[Sequence]:
    """Find and pair the frames and masks under ``root``.

    Args:
        root: The dataset's folder, or any folder in it above frames and masks.
        masks_only: Frames are not needed, as in scoring. If no folder is then
            named for masks, every folder not named for frames holds masks.
        check_links: Refuse a link to a sequence that is gone.
    """
    root = Path(root)
    if check_links and (broken := broken_links(root, VIDEO_SUFFIXES)):
        raise InputError(f"{some(broken, 3)}. Restore the target, or remove the link.")
    files = _without_other_resolutions(image_folders(root), root)
    frame_dirs, mask_dirs = _folders_by_role(root, list(files), masks_only)
    videos = {} if masks_only else _videos_for(root, set(mask_dirs) - set(frame_dirs))
    if not mask_dirs or not (frame_dirs or videos or masks_only):
        raise InputError(
            f"{root}: found no folder of {'frames' if mask_dirs else 'masks'}. "
            "Expected <sequence>/Imgs beside <sequence>/GT, or Imgs beside GT; "
            "docs/data.md lists the other layouts."
        )

    found: dict[Key, tuple[Path | None, Path | None]] = {}
    shared = set()
    for key, image_dir in frame_dirs.items():
        mask_dir = mask_dirs.get(key)
        # CAMO keeps the masks of Images/Train and Images/Test in one folder.
        if mask_dir is None and key and split_of(key[-1]) and key[:-1] in mask_dirs:
            mask_dir = mask_dirs[key[:-1]]
            shared.add(mask_dir)
        found[key] = image_dir, mask_dir
    for key, mask_dir in mask_dirs.items():
        if key not in found and mask_dir not in shared:
            found[key] = None, mask_dir

    named_at = {key[:-1] for key in found if key and not split_of(key[-1])}
    sequences, has_split_folders = {}, False
    for key, (frame_dir, mask_dir) in sorted(
        found.items(), key=lambda item: [natural_key(part) for part in item[0]]
    ):
        folder = frame_dir or mask_dir
        assert folder is not None
        frames = _pair(files, frame_dir, mask_dir, mask_dir in shared)
        # DAVIS has a video called "train", among siblings that are no splits.
        flat = not key or (bool(split_of(key[-1])) and key[:-1] not in named_at)
        splits = [split_of(part) for part in (key if flat else key[:-1])]
        benchmark = identify(folder, files[folder][0], len(frames))
        split = next(filter(None, reversed(splits)), None)
        if benchmark and (benchmark.test_only or not split):
            split = benchmark.split_with(len(frames))
        stills = bool(benchmark and benchmark.stills)
        name = key[-1] if key and (len(found) > 1 or not flat) else ""
        sequences[key] = Sequence(
            name,
            frames,
            frame_dir,
            mask_dir,
            split,
            flat,
            stills,
            videos.get(key),
            benchmark.name if benchmark else None,
        )
        has_split_folders |= any(splits)
    if not has_split_folders and (outer := _split_of_root(root)):
        for key, sequence in sequences.items():
            sequences[key] = replace(sequence, split=sequence.split or outer)

    taken = Counter(sequence.name for sequence in sequences.values())
    return [
        replace(sequence, name="/".join(key)) if taken[sequence.name] > 1 else sequence
        for key, sequence in sequences.items()
    ]


def _split_of_root(root: Path) -> str | None:
    """The split that holds the whole root, as ``TestDataset`` holds ``CAMO/GT``."""
    for folder in (Path(os.path.abspath(root)), root.resolve()):  # noqa: PTH100
        while folder.name.lower() in _ROLE_FOLDERS:
            folder = folder.parent
        if split := enclosing_split(folder):
            return split
    return None


def role_and_key(folder: Path) -> tuple[str, Key]:
    """What a relative path's names say that it holds, and its other names.

    The role is ``frames``, ``masks``, ``mended``, ``other labels`` or ``unnamed``.
    """
    role = "unnamed"
    for part in map(str.lower, folder.parts):  # the innermost name decides
        if part in FRAME_FOLDERS:
            role = "frames"
        elif part in _MENDED_MASK_FOLDERS:
            role = "mended"
        elif part in MASK_FOLDERS and role != "mended":
            role = "masks"
    if folder.name.lower() in _OTHER_LABEL_FOLDERS:
        role = "other labels"
    return role, tuple(p for p in folder.parts if p.lower() not in _ROLE_FOLDERS)


def _videos_for(root: Path, keys: set[Key]) -> dict[Key, Path]:
    """The video named like each sequence, or the only one in its folder."""
    named: dict[Key, list[Path]] = defaultdict(list)
    inside: dict[Key, list[Path]] = defaultdict(list)
    for folder, names in image_folders(root, VIDEO_SUFFIXES).items() if keys else ():
        key = role_and_key(folder.relative_to(root))[1]
        for name in names:
            is_named = (*key, stem(name)) in keys
            (named[(*key, stem(name))] if is_named else inside[key]).append(
                folder / name
            )
    videos = {}
    for key in keys:
        if len(found := named[key] or inside[key]) > 1:
            raise InputError(f"{some(found)} could each be one sequence's. Keep one.")
        if found:
            videos[key] = found[0]
    return videos


def _without_other_resolutions(
    files: dict[Path, list[str]], root: Path
) -> dict[Path, list[str]]:
    """Keep DAVIS's 480p, which its tables use, where a download has two sizes."""
    parts = {
        folder: {part.lower() for part in folder.relative_to(root).parts}
        for folder in files
    }
    if not any("480p" in names for names in parts.values()):
        return files
    return {
        folder: names
        for folder, names in files.items()
        if not parts[folder] & _OTHER_RESOLUTIONS
    }


def _folders_by_role(
    root: Path, folders: list[Path], masks_only: bool
) -> tuple[dict[Key, Path], dict[Key, Path]]:
    by_role: dict[str, dict[Key, list[Path]]] = defaultdict(dict)
    for folder in folders:
        role, key = role_and_key(folder.relative_to(root))
        by_role[role].setdefault(key, []).append(folder)

    masks = by_role["masks"] | by_role["mended"]
    if masks_only and not masks:
        masks = by_role["unnamed"]
    for rivals in (*by_role["frames"].values(), *masks.values()):
        if len(rivals) > 1:
            raise InputError(
                f"{some(rivals)} could each be the same sequence's. "
                f"Keep one of them under {root}."
            )
    return (
        {key: found[0] for key, found in by_role["frames"].items()},
        {key: found[0] for key, found in masks.items()},
    )


def _pair(
    files: dict[Path, list[str]],
    image_dir: Path | None,
    mask_dir: Path | None,
    masks_are_shared: bool,
) -> list[Frame]:
    # COD10K's NonCAM images have no object, and published scores leave them out.
    images, masks = (
        [name for name in files[folder] if "-noncam-" not in name.lower()]
        if folder
        else []
        for folder in (image_dir, mask_dir)
    )
    mask_of = pair_names(images, masks, mask_dir) if mask_dir and images else {}
    frames = [Frame(image, mask_of.get(image)) for image in images]
    paired = set(mask_of.values())
    if masks_are_shared or len(paired) == len(masks):
        return frames
    # A mask that lacks its frame is still scored, in its place among the masks.
    image_of = {mask: image for image, mask in mask_of.items()}
    unlabelled = [frame for frame in frames if frame.mask is None]
    return [Frame(image_of.get(mask), mask) for mask in masks] + unlabelled
