"""Setting part of a small dataset aside, to see whether fine-tuning helped."""

import zlib
from pathlib import Path
from typing import NamedTuple

from mmvcod.data.layouts import find_sequences
from mmvcod.data.sequences import Sequence
from mmvcod.data.splits import as_stills, default_split, unit_of
from mmvcod.errors import InputError
from mmvcod.media.masks import read_mask

_FEWEST_CLIPS = 3  # with an animal; below that, no whole clip can be spared
_TRAINING_SPAN = 2 / 3


class HeldOut(NamedTuple):
    """``ClipDataset``'s options for the two parts, and the same in words."""

    train: dict
    test: dict
    description: str


def hold_out(root: Path, splits: str | None = None, stills: bool = False) -> HeldOut:
    """Choose the data's own test split, a quarter of its clips, or their last thirds.

    Clips with and without an animal are drawn apart, so that the held-out part
    shows both misses and false alarms.

    Args:
        root: The dataset's folder.
        splits: The user's own split.
        stills: A flat folder holds unrelated images.
    """
    sequences = [sequence for sequence in find_sequences(root) if sequence.labelled]
    sequences = as_stills(sequences) if stills else sequences
    lists = Path(splits).expanduser() if splits else None
    if default_split(sequences, root, lists, own_split=False) == "test":
        train, test = (dict(split=s, splits=splits) for s in ("trainval", "test"))
        return HeldOut(train, test, "its test split")

    shows_animal = _animals(sequences)
    full = [name for name, seen in shows_animal.items() if seen]
    empty = [name for name, seen in shows_animal.items() if not seen]
    if not full:
        raise InputError(f"{root}: no mask shows an animal, so none can be learned")
    if len(full) >= _FEWEST_CLIPS:
        held = {*_a_quarter(full), *_a_quarter(empty)}
        kind = "images" if all(sequence.stills for sequence in sequences) else "clips"
        return HeldOut(
            dict(split=sorted(shows_animal.keys() - held)),
            dict(split=sorted(held)),
            f"{len(held)} of its {len(shows_animal)} {kind}",
        )
    if max(len(sequence.labelled) for sequence in sequences) < 2:
        raise InputError(
            f"{root}: too few frames have masks to hold any out. Label more, or "
            "train on all of them, with no score, with --no-validate."
        )
    return HeldOut(
        dict(split="all", span=(0, _TRAINING_SPAN)),
        dict(split="all", span=(_TRAINING_SPAN, 1)),
        "the last third of each clip",
    )


def _animals(sequences: list[Sequence]) -> dict[str, bool]:
    """For each clip or still image, whether any of its masks shows an animal."""
    seen: dict[str, bool] = {}
    for sequence in sequences:
        for frame in sequence.labelled:
            name = unit_of(sequence, frame).name
            if not seen.get(name):
                seen[name] = bool(read_mask(str(sequence.mask_path(frame))).any())
    return seen


def _a_quarter(names: list[str]) -> list[str]:
    """At least one of two or more. A hash keeps the choice as clips are added."""
    shuffled = sorted(names, key=lambda name: zlib.crc32(ascii(name).encode()))
    return shuffled[: max(round(len(names) / 4), len(names) > 1)]
