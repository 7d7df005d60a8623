"""Scoring a folder of prediction maps against a dataset."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from mmvcod.data.attributes import read_attributes
from mmvcod.data.layouts import find_sequences
from mmvcod.data.maps import MapFinder
from mmvcod.data.sequences import Sequence, separate_sets
from mmvcod.data.splits import as_stills, default_split, select_split, unit_of
from mmvcod.errors import InputError, some
from mmvcod.evaluation.flicker import binarise, flicker
from mmvcod.evaluation.protocols import IMAGE_KEYS, Protocol, Tally, get_protocol
from mmvcod.evaluation.result import Example, Result
from mmvcod.evaluation.scorer import score_frame
from mmvcod.media.images import resize_to
from mmvcod.media.maps import are_label_maps, read_prediction
from mmvcod.media.masks import read_mask
from mmvcod.media.parallel import CHUNK, map_chunks

_EXAMPLES = 6

# For each sequence, its folder of maps and the map's name for each mask's name.
Maps = dict[str, tuple[Path, dict[str, str]]]


@dataclass(frozen=True)
class _Chunk:
    """Some (map, mask) file names of one sequence, and the pair before them."""

    sequence: str
    map_dir: Path
    mask_dir: Path
    pairs: list[tuple[str, str]]
    previous: list[tuple[str, str]]
    is_video: bool


def score_folder(
    pred: Path | str,
    gt: Path | str,
    protocol: str | None = None,
    split: str | None = None,
    splits: Path | str | None = None,
    attributes: Path | str | None = None,
    backend: str = "fast",
    workers: int | None = None,
) -> Result:
    """Score one method's maps. No input file is changed.

    Args:
        pred: The maps, in a folder for each sequence.
        gt: The dataset, or its folder of masks.
        protocol: By default ``image`` for images or one flat folder, else ``video``.
        split: By default everything, or the test split if the maps cover only that.
        splits: The user's own split, as for training.
        attributes: A table of the sequences' attributes.
        backend: The scorer's back end.
        workers: By default, one a core.
    """
    pred, gt = Path(pred), Path(gt)
    dataset, rules, groups = read_dataset(gt, protocol, attributes)
    finder = MapFinder(pred)
    maps = {s.name: finder.pair(s, alone=len(dataset) == 1) for s in dataset}
    with_maps = {
        unit_of(sequence, frame)
        for sequence in dataset
        for frame in sequence.labelled
        if frame.mask in maps[sequence.name][1]
    }
    lists = Path(splits) if splits else None
    split = split or default_split(dataset, gt, lists, with_maps=with_maps)
    selection = select_split(dataset, gt, split, lists)

    chunks = _plan(selection.sequences, maps, rules)
    tallies: dict[str, Tally] = defaultdict(Tally)
    sizes = [len(chunk.pairs) for chunk in chunks]
    labels = are_label_maps([c.map_dir / name for c in chunks for name, _ in c.pairs])
    work = partial(_score_chunk, backend=backend, labels=labels)
    scored = map_chunks(work, chunks, sizes, "scoring", workers)
    for chunk, tally in zip(chunks, scored, strict=True):
        tallies[chunk.sequence or gt.resolve().name] += tally
    return Result(
        method=pred.resolve().name,
        dataset=gt.resolve().name,
        protocol=rules,
        split=selection.description,
        backend=backend,
        tallies=dict(tallies),
        attributes=groups,
        examples=_examples(selection.sequences, maps),
        label_maps=labels,
        test_sets=separate_sets(selection.sequences),
    )


def read_dataset(
    gt: Path, protocol: str | None, attributes: Path | str | None = None
) -> tuple[list[Sequence], Protocol, dict[str, list[str]]]:
    """The labelled sequences, their protocol, and their attributes."""
    dataset = [s for s in find_sequences(gt, masks_only=True) if s.labelled]
    only_images = all(sequence.flat or sequence.stills for sequence in dataset)
    rules = get_protocol(protocol or ("image" if only_images else "video"))
    if not rules.by_sequence:
        dataset = as_stills(dataset)
    groups = {}
    if attributes:
        groups = read_attributes(Path(attributes), [s.name for s in dataset])
    return dataset, rules, groups


def _plan(sequences: list[Sequence], maps: Maps, protocol: Protocol) -> list[_Chunk]:
    chunks, missing = [], []
    for sequence in sequences:
        assert sequence.mask_dir is not None
        map_dir, map_of = maps[sequence.name]
        frames = protocol.frames_of(sequence)
        missing += [map_dir / f"{f.name}.png" for f in frames if f.mask not in map_of]
        pairs = [
            (map_of[f.mask], f.mask) for f in frames if f.mask and f.mask in map_of
        ]
        for start in range(0, len(pairs), CHUNK):
            chunks.append(
                _Chunk(
                    sequence.name,
                    map_dir,
                    sequence.mask_dir,
                    pairs[start : start + CHUNK],
                    [] if sequence.stills else pairs[start - 1 : start],
                    is_video=not sequence.stills,
                )
            )
    if missing:
        raise InputError(
            f"Missing {len(missing)} map(s): {some(missing)}. To score a part of the "
            "dataset, give --split; for MoCA-Mask's tables, --protocol moca."
        )
    if not chunks:
        raise InputError(f"The {protocol.name} protocol leaves no frame to score")
    return chunks


def _score_chunk(chunk: _Chunk, backend: str, labels: bool) -> Tally:
    tally, before = Tally(), None
    for position, (map_name, mask_name) in enumerate(chunk.previous + chunk.pairs):
        gt = read_mask(chunk.mask_dir / mask_name)
        stored, peak = read_prediction(chunk.map_dir / map_name, labels)
        pred = resize_to(stored, gt.shape)
        if position >= len(chunk.previous):
            scores = score_frame(pred, gt, backend)
            tally += Tally.of_frame(scores, gt, peak)
            if not chunk.is_video:
                tally.images.append(np.array([scores[key] for key in IMAGE_KEYS]))
            tally.resized += stored.shape != gt.shape
        if chunk.is_video:
            now = binarise(pred), gt
            if before is not None and before[1].shape == gt.shape:
                tally.flicker_total += flicker(before, now)
                tally.steps += 1
            before = now
    return tally


def _examples(sequences: list[Sequence], maps: Maps) -> list[Example]:
    """Evenly spread frames: sequences' middle ones, or any of a single folder's."""
    candidates = [
        (sequence, frame)
        for sequence in sequences
        for frame in (
            sequence.labelled
            if sequence.stills or len(sequences) == 1
            else [sequence.labelled[max(len(sequence.labelled) - 3, 0) // 2]]
        )
    ]
    examples = []
    for sequence, frame in candidates[:: -(-len(candidates) // _EXAMPLES)]:
        map_dir, map_of = maps[sequence.name]
        if frame.mask in map_of and (mask := sequence.mask_path(frame)):
            name = f"{sequence.name}/{frame.name}".lstrip("/")
            pred = map_dir / map_of[str(frame.mask)]
            examples.append(Example(name, sequence.image_path(frame), mask, pred))
    return examples
