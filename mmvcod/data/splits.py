"""Choosing the training, validation and test part of a dataset."""

import hashlib
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from mmvcod.data.layouts import split_of
from mmvcod.data.sequences import Frame, Sequence
from mmvcod.data.split_lists import own_lists, read_list, read_splits
from mmvcod.data.tables import name_key
from mmvcod.errors import InputError

SPLITS = ("train", "val", "test", "trainval", "all")
TEST_SHARE = 0.2
VAL_SHARE = 0.1


@dataclass(frozen=True)
class Selection:
    """Part of a dataset, with words for logs and reports that say which part."""

    sequences: list[Sequence]
    description: str


def scene_of(name: str) -> str:
    """``snow_leopard_4.1`` and ``Snow leopard 5`` are both ``snow leopard``."""
    return re.sub(r"[-\s.\d]+$", "", name_key(name)) or name


class Unit(NamedTuple):
    """What goes into a split whole: a sequence, or one of a folder's stills."""

    sequence: str
    still: str | None

    @property
    def name(self) -> str:
        return self.still or self.sequence


def unit_of(sequence: Sequence, frame: Frame) -> Unit:
    return Unit(sequence.name, frame.name if sequence.stills else None)


def units_of(sequences: list[Sequence]) -> list[Unit]:
    return [
        unit_of(sequence, frame)
        for sequence in sequences
        for frame in (sequence.frames if sequence.stills else sequence.frames[:1])
    ]


def as_stills(sequences: list[Sequence]) -> list[Sequence]:
    """Treat flat folders as unrelated images, as image models and protocols do."""
    return [replace(s, stills=s.stills or (s.flat and not s.video)) for s in sequences]


def select_split(
    sequences: list[Sequence], root: Path, split: str, splits: Path | None = None
) -> Selection:
    """Select a split. docs/data.md gives the rules.

    Args:
        sequences: The whole dataset.
        root: Its folder.
        split: One of ``SPLITS``, or the path of a list of sequences.
        splits: The user's own split: a folder of lists, or a table.
    """
    if split == "all":
        return Selection(sequences, "all")
    units = units_of(sequences)
    if split not in SPLITS:
        if not Path(split).is_file():
            raise InputError(
                f"The split '{split}' is neither a file nor one of {', '.join(SPLITS)}"
            )
        listed = read_list(Path(split), [unit.name for unit in units])
        if len(set(listed.values())) > 1:
            raise InputError(f"{split}: holds several splits. Give it as --splits.")
        chosen = _keep(sequences, {unit for unit in units if unit.name in listed})
        return Selection(chosen, f"listed in {Path(split).name}")

    assigned, source = _given_splits(sequences, splits or own_lists(root))
    folder_name = root.resolve().name
    if not assigned and split_of(folder_name):
        # The user named one split's own folder, so all of it is meant.
        if split == "test":
            return Selection(sequences, f"all of {folder_name}")
        assigned, source = dict.fromkeys(units, "train"), folder_name
    elif not assigned:
        test = _draw(units, TEST_SHARE, "test", leave=2)
        assigned = {unit: "test" if unit in test else "train" for unit in units}
        source = "mmvcod's own split"

    if split in ("train", "val") and "val" not in assigned.values():
        training = [unit for unit in assigned if assigned[unit] == "train"]
        assigned |= dict.fromkeys(_draw(training, VAL_SHARE, "val", leave=1), "val")
        source += ", validation held out of training"
    wanted = ("train", "val") if split == "trainval" else (split,)
    chosen = _keep(sequences, {unit for unit in assigned if assigned[unit] in wanted})
    if not chosen:
        mend = "train with --no-validate" if split == "val" else "use --split all"
        raise InputError(
            f"{root}: its {split} split is empty ({source}). "
            f"Give your own with --splits, or {mend}."
        )
    return Selection(chosen, f"{split} ({source})")


def _given_splits(
    sequences: list[Sequence], lists: Path | None
) -> tuple[dict[Unit, str], str]:
    assigned: dict[Unit, str] = {}
    if lists:
        source = f"from {lists.name}"
        units = units_of(sequences)
        listed = read_splits(lists, [unit.name for unit in units])
        if "train" not in listed.values():
            assigned = dict.fromkeys(units, "train")
        assigned |= {unit: listed[unit.name] for unit in units if unit.name in listed}
    else:
        source = "from the dataset's layout"
        for sequence in sequences:
            if sequence.split:
                assigned |= dict.fromkeys(units_of([sequence]), sequence.split)
    if "val" in assigned.values() and "test" not in assigned.values():
        # As in DAVIS, results are reported on val, so it must not pick checkpoints.
        assigned |= {unit: "test" for unit in assigned if assigned[unit] == "val"}
        source += ", its val serving as test"
    return assigned, source


def _draw(units: list[Unit], share: float, purpose: str, leave: int) -> set[Unit]:
    """Pick about ``share`` of the scenes, and at least one of two or more.

    A scene's lot depends on its name alone, so it stays on its side of the
    split when other sequences come and go. Only in a tiny dataset does the
    need to pick one, or to ``leave`` some, overrule the lots.
    """
    lots = {}
    for unit in units:
        scene = unit.still or scene_of(unit.sequence)
        digest = hashlib.sha256(f"{purpose}:{scene}".encode()).digest()
        lots[unit] = int.from_bytes(digest[:6], "big") / 2**48
    ranked = sorted(set(lots.values()))
    count = min(sum(lot < share for lot in ranked), len(ranked) - leave)
    count = min(max(count, 1), len(ranked) - 1)
    return {unit for unit in units if lots[unit] < ranked[count]}


def _keep(sequences: list[Sequence], units: set[Unit]) -> list[Sequence]:
    kept = []
    for sequence in sequences:
        frames = [f for f in sequence.frames if unit_of(sequence, f) in units]
        if frames:
            kept.append(replace(sequence, frames=frames))
    return kept
