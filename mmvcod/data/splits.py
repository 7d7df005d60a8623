"""Choosing the training, validation and test part of a dataset."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from mmvcod.data.sequences import Frame, Sequence
from mmvcod.data.split_lists import own_lists, read_list, read_splits
from mmvcod.data.split_names import scene_of
from mmvcod.errors import InputError, some

SPLITS = ("train", "val", "test", "trainval", "all")
TEST_SHARE = 0.2
VAL_SHARE = 0.1


@dataclass(frozen=True)
class Selection:
    """Part of a dataset, with words for logs and reports that say which part."""

    sequences: list[Sequence]
    description: str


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


def default_split(
    sequences: list[Sequence],
    root: Path,
    splits: Path | None = None,
    own_split: bool = True,
    with_maps: Collection[Unit] | None = None,
) -> str:
    """The split that is scored when the user names none: ``test``, or else ``all``.

    Args:
        sequences: The whole dataset.
        root: Its folder.
        splits: The user's own split, whose test part is always meant.
        own_split: Whether mmvcod's own test split counts, as it does for a model
            that may have been trained on the rest.
        with_maps: What a method's maps cover. Maps of more than the test split
            are meant to be scored on everything.
    """
    if splits:
        return "test"
    if with_maps is None:
        given = set(_given_splits(sequences, own_lists(root))[0].values())
        return "test" if "test" in given or (own_split and not given) else "all"
    if len(with_maps) == len(units_of(sequences)):
        return "all"
    try:
        test = set(units_of(select_split(sequences, root, "test").sequences))
    except InputError:  # it has none
        return "all"
    # With most of them there, the error should name the few that are not.
    return (
        "test" if test >= set(with_maps) and 2 * len(with_maps) > len(test) else "all"
    )


def select_split(
    sequences: list[Sequence],
    root: Path,
    split: str | Collection[str],
    splits: Path | None = None,
) -> Selection:
    """Select a split. docs/data.md gives the rules.

    Args:
        sequences: The whole dataset.
        root: Its folder.
        split: One of ``SPLITS``, the path of a list of sequences, or their names.
        splits: The user's own split: a folder of lists, or a table.
    """
    if split == "all":
        return Selection(sequences, "all")
    if not isinstance(split, str) or split not in SPLITS:
        return _listed(sequences, root, split)

    lists = splits or own_lists(root)
    assigned, source = _given_splits(sequences, lists)
    if left_out := in_no_split(sequences, root, splits):
        if not lists:
            raise InputError(f"{root}: {describe_strays(left_out)}")
        source += f", which leaves out {len(left_out)}"
    if not assigned:
        units = units_of(sequences)
        test = _draw(units, TEST_SHARE, "test", leave=2)
        assigned = {unit: "test" if unit in test else "train" for unit in units}
        source = "mmvcod's own split"
    elif split == "val" and {sequence.split for sequence in sequences} == {"val"}:
        return Selection(sequences, f"all of {root.resolve().name}")

    if split in ("train", "val") and "val" not in assigned.values():
        training = [unit for unit in assigned if assigned[unit] == "train"]
        assigned |= dict.fromkeys(_draw(training, VAL_SHARE, "val", leave=1), "val")
        source += ", validation held out of training"
    wanted = ("train", "val") if split == "trainval" else (split,)
    chosen = _keep(sequences, {unit for unit in assigned if assigned[unit] in wanted})
    if not chosen:
        scenes = {unit.still or scene_of(unit.sequence) for unit in assigned}
        if len(scenes) == 1 < len(assigned):
            source += f"; by their names, all sequences show the scene '{min(scenes)}'"
        advice = "train with --no-validate" if split == "val" else "use --split all"
        raise InputError(
            f"{root}: its {split} split is empty ({source}). "
            f"Give your own with --splits, or {advice}."
        )
    return Selection(chosen, f"{split} ({source})")


def in_no_split(
    sequences: list[Sequence], root: Path, splits: Path | None = None
) -> list[str]:
    """The labelled sequences or images that a dataset's own division leaves out."""
    assigned = _given_splits(sequences, splits or own_lists(root))[0]
    labelled = units_of([sequence for sequence in sequences if sequence.labelled])
    left_out = [unit for unit in labelled if unit not in assigned] if assigned else []
    return list(dict.fromkeys(unit.sequence or unit.name for unit in left_out))


def describe_strays(names: list[str]) -> str:
    return (
        f"{some(name or 'its top folder' for name in names)} lie(s) beside the "
        "dataset's splits, in none of them. Move each into train/, val/ or test/, or "
        "give --splits."
    )


def _listed(
    sequences: list[Sequence], root: Path, split: str | Collection[str]
) -> Selection:
    # The one sequence of a flat folder goes by the folder's name.
    names = {unit: unit.name or root.name for unit in units_of(sequences)}
    if not isinstance(split, str):
        listed, description = set(split), f"of {len(split)} named"
        if unknown := listed - set(names.values()):
            raise InputError(f"{root}: has no sequence {some(sorted(unknown))}")
    elif Path(split).is_file():
        rows = read_list(Path(split), list(names.values()))
        if len(set(rows.values())) > 1:
            raise InputError(f"{split}: holds several splits. Give it as --splits.")
        listed, description = set(rows), f"listed in {Path(split).name}"
    else:
        raise InputError(
            f"The split '{split}' is neither a file nor one of {', '.join(SPLITS)}"
        )
    chosen = {unit for unit, name in names.items() if name in listed}
    return Selection(_keep(sequences, chosen), description)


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

    A scene's hash depends on its name alone, so it stays on its side of the
    split when other sequences come and go. Only in a tiny dataset does the
    need to pick one, or to ``leave`` some, overrule the hashes.
    """
    hashes = {}
    for unit in units:
        scene = unit.still or scene_of(unit.sequence)
        digest = hashlib.sha256(f"{purpose}:{scene}".encode()).digest()
        hashes[unit] = int.from_bytes(digest[:6], "big") / 2**48
    ranked = sorted(set(hashes.values()))
    count = min(sum(value < share for value in ranked), len(ranked) - leave)
    count = min(max(count, 1), len(ranked) - 1)
    return {unit for unit in units if hashes[unit] < ranked[count]}


def _keep(sequences: list[Sequence], units: set[Unit]) -> list[Sequence]:
    kept = []
    for sequence in sequences:
        frames = [f for f in sequence.frames if unit_of(sequence, f) in units]
        if frames:
            kept.append(replace(sequence, frames=frames))
    return kept
