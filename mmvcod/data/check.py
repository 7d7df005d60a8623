"""Finding what is wrong with a dataset before a long run does."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mmvcod.data.benchmarks import Benchmark, identify
from mmvcod.data.layouts import find_sequences, role_and_key
from mmvcod.data.pairing import broken_links, image_folders
from mmvcod.data.sequences import Sequence
from mmvcod.data.split_lists import own_lists
from mmvcod.data.splits import describe_strays, in_no_split
from mmvcod.data.video_sequences import with_video_frames
from mmvcod.errors import InputError, some
from mmvcod.media.images import read_frame
from mmvcod.media.masks import read_mask
from mmvcod.media.parallel import CHUNK, map_chunks
from mmvcod.media.video_reader import VIDEO_SUFFIXES


class Finding(NamedTuple):
    """One thing to look at. A fault stops a run, or loses it data."""

    kind: str
    message: str
    fault: bool = False


def check_dataset(
    root: Path, workers: int | None = None
) -> tuple[list[Sequence], list[Finding]]:
    """Read every frame and mask under ``root``."""
    sequences = find_sequences(root, check_links=False)
    findings = [
        finding
        for sequence in sequences
        for finding in (_video_faults if sequence.video else _unpaired)(sequence)
    ]
    chunks = [
        replace(sequence, frames=sequence.frames[start : start + CHUNK])
        for sequence in sequences
        for start in range(0, len(sequence.frames), CHUNK)
    ]
    sizes = [len(chunk.frames) for chunk in chunks]
    for found in map_chunks(_read_files, chunks, sizes, "reading", workers):
        findings += found
    return sequences, [
        *findings,
        *_left_out(root, sequences),
        *_counts(root, sequences),
    ]


def _left_out(root: Path, sequences: list[Sequence]) -> Iterator[Finding]:
    for message in broken_links(root, VIDEO_SUFFIXES):
        yield Finding("link", message, True)
    for folder, names in image_folders(root).items():
        if role_and_key(folder.relative_to(root))[0] == "unnamed":
            yield Finding(
                "unread",
                f"{folder}: its name says neither frames nor masks, so its "
                f"{len(names)} image(s) are not used",
            )
    try:
        strays = in_no_split(sequences, root)
    except InputError as error:
        yield Finding("split", str(error), True)
        return
    if strays and (lists := own_lists(root)):
        yield Finding("split", f"{lists}: no list names {some(strays)}")
    elif strays:
        yield Finding("split", describe_strays(strays), True)


def _video_faults(sequence: Sequence) -> Iterator[Finding]:
    try:
        with_video_frames(sequence)
    except InputError as error:
        yield Finding("video", str(error), True)


def _unpaired(sequence: Sequence) -> Iterator[Finding]:
    for frame in sequence.frames:
        if frame.image is None:
            yield Finding(
                "unpaired", f"{sequence.mask_path(frame)}: has no frame", True
            )
    bare = [frame for frame in sequence.frames if frame.mask is None]
    # Video may be labelled every few frames; a gap in full labelling is a loss.
    if sequence.stills or len(bare) * 2 < len(sequence.labelled):
        for frame in bare:
            yield Finding(
                "unpaired", f"{sequence.image_path(frame)}: has no mask", True
            )
    elif bare:
        yield Finding(
            "unlabelled",
            f"{sequence.image_dir}: {len(bare)} of {len(sequence.frames)} frames have "
            f"no mask ({some((frame.image for frame in bare), 3)})",
        )


def _read_files(sequence: Sequence) -> list[Finding]:
    findings = []
    for frame in sequence.frames:
        mask_path, mask_shape = sequence.mask_path(frame), None
        try:
            if mask_path:
                mask = read_mask(mask_path)
                mask_shape = mask.shape
                if not mask.any():
                    findings.append(Finding("empty", f"{mask_path}: has no object"))
        except InputError as error:
            findings.append(Finding("unreadable", str(error), True))
        try:
            if image_path := sequence.image_path(frame):
                height, width = read_frame(image_path, mask_shape).shape[:2]
                if mask_shape and mask_shape != (height, width):
                    sizes = (
                        f"{mask_shape[1]}x{mask_shape[0]}, its frame {width}x{height}"
                    )
                    findings.append(Finding("size", f"{mask_path}: is {sizes}"))
        except InputError as error:
            findings.append(Finding("unreadable", str(error), True))
    return findings


def _counts(root: Path, sequences: list[Sequence]) -> Iterator[Finding]:
    benchmarks: dict[str, Benchmark] = {}
    found: Counter[tuple[str, str, str]] = Counter()
    for sequence in sequences:
        folder = sequence.image_dir or sequence.mask_dir or root
        # File by file, since the common repack mixes two sets in one folder.
        for position, frame in enumerate(sequence.labelled):
            if benchmark := identify(
                folder, frame.image or frame.name, len(sequence.frames)
            ):
                benchmarks[benchmark.name] = benchmark
                split = sequence.split or "all"
                if "all" in benchmark.masks:
                    split = "all"
                found[benchmark.name, split, "masks"] += 1
                found[benchmark.name, split, "sequences"] += position == 0
    for (name, split, what), count in found.items():
        published = getattr(benchmarks[name], what).get(split)
        if published not in (None, count):
            part = "" if split == "all" else f" {split}"
            yield Finding(
                "count", f"{name}{part} has {published} {what}; found {count}"
            )
