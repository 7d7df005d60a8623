"""Deciding which saved results still hold for an input, before the model runs."""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from tempfile import mkdtemp

from mmvcod.data.footage import FrameChoice
from mmvcod.inference.results.files import (
    clear,
    frame_files,
    overlay_file,
    preview_files,
)
from mmvcod.inference.results.folder import ResultsFolder
from mmvcod.inference.results.journal import frame_name, mask_file
from mmvcod.inference.results.pictures import OVERLAY
from mmvcod.inference.results.plan import RunPlan
from mmvcod.inference.results.upgrading import upgrade
from mmvcod.media.files import remove_partial_files


def start_runs(
    folder: ResultsFolder,
    choice: FrameChoice,
    settings: dict,
    overwrite: bool,
    reach: Callable[[], int],
) -> list[RunPlan]:
    """Bring the saved files in line with the input, and plan each of its runs.

    Args:
        choice: The frames to look at.
        settings: What the masks depend on, and the threshold.
        overwrite: Keep no saved mask.
        reach: Gives how many frames away a frame can change a mask.
    """
    runs = folder.footage.chosen_runs(choice)
    if folder.footage.files:
        plans = [RunPlan.of_images(list(run), folder.hashes) for run in runs]
    else:
        plans = [RunPlan(runs[0], folder.hashes[0])]
    keeps_slides = folder.footage.photos and folder.is_drawn(settings)
    if folder.record:
        if "files" not in folder.record:
            upgrade(folder, plans)
        folder.update(finished=False, layout=None)
    if overwrite:
        _keep(folder, 0)
    elif folder.same_frames is not None:
        _keep(folder, folder.same_frames)
    slides = _follow_images(folder, plans) if folder.footage.files else {}
    folder.update(
        **folder.origin(),
        signature=folder.footage.signature(),
        settings=asdict(FrameChoice()) | settings | dict(stills=folder.footage.stills),
        files=folder.files,
        is_video=not folder.footage.files,
        updated=time.time_ns(),
        finished=False,
    )
    for part in ("", "masks", "overlays", "previews"):
        remove_partial_files(folder.path / part, "")
    for plan in plans:
        _plan(folder, plan, reach)
        if keeps_slides and not plan.needs_model and not overwrite:
            plan.slides = _drawn_slides(folder, plan, slides)
    if not any(plan.slides for plan in plans):
        (folder.path / OVERLAY).unlink(missing_ok=True)
    return plans


def _keep(folder: ResultsFolder, count: int) -> None:
    """Forget all but the first rows."""
    if count < len(folder.journal):
        folder.update(read=None)
        for at, row in enumerate(folder.journal):
            if at >= count:
                _discard(folder, row)
        folder.journal.rewrite(r for at, r in enumerate(folder.journal) if at < count)


def _discard(folder: ResultsFolder, row: dict) -> None:
    mask, *pictures = frame_files(frame_name(row))
    if "error" not in row:
        clear(folder.path, mask, row.get("written"))
        for file in pictures:
            (folder.path / file).unlink(missing_ok=True)


def _follow_images(folder: ResultsFolder, plans: list[RunPlan]) -> dict[str, int]:
    """Rename or drop the results of images that were renamed or are gone.

    Returns:
        By frame name, its place in the earlier overlay.
    """
    wanted = {n: mark["hash"] for plan in plans for n, mark in plan.marks.items()}
    stays = {n for r in folder.journal if wanted.get(n := frame_name(r)) == r["hash"]}
    waiting = defaultdict(list)
    for name in reversed(wanted):
        if name not in stays:
            waiting[wanted[name]].append(name)
    names, slides, shown = {}, {}, 0
    for row in folder.journal:
        name = frame_name(row)
        if name in stays or waiting[row["hash"]]:
            names[name] = name if name in stays else waiting[row["hash"]].pop()
            slides[names[name]] = shown
        else:
            _discard(folder, row)
        shown += "error" not in row
    if len(stays) < len(folder.journal):
        _rename(folder, names)
    return slides


def _rename(folder: ResultsFolder, names: dict[str, str]) -> None:
    """Files leave their names before the journal changes, so none is mistaken."""
    moves = [
        pair
        for old, new in names.items()
        for pair in zip(frame_files(old), frame_files(new), strict=True)
        if old != new and (folder.path / pair[0]).exists()
    ]
    holding = Path(mkdtemp(prefix=".renaming", dir=folder.path))
    for at, (old, _) in enumerate(moves):
        (folder.path / old).replace(holding / str(at))
    folder.journal.rewrite(
        row | {"mask": mask_file(names[frame_name(row)])}
        for row in folder.journal
        if frame_name(row) in names
    )
    for at, (_, new) in enumerate(moves):
        clear(folder.path, new, None)
        (holding / str(at)).replace(folder.path / new)
    holding.rmdir()


def _plan(folder: ResultsFolder, plan: RunPlan, reach: Callable[[], int]) -> None:
    if folder.footage.files:
        rows = {
            f.name: folder.journal.get(mask_file(f.name)) or {} for f in plan.frames
        }
        plan.frames = [f for f in plan.frames if "error" not in rows[f.name]]
        listed = ((frame.name, rows[frame.name]) for frame in plan.frames)
    else:
        listed = ((frame_name(row), row) for row in folder.journal)
    states = []  # name, has a mask of the same frames so far, and of the same run
    for name, row in listed:
        in_place = row.get("chain") == plan.marks.get(name, {}).get("chain")
        states.append((name, bool(row) and in_place, row.get("run") == plan.key))
    same_start = [in_place for _, in_place, _ in [*states, ("", False, 0)]].index(False)
    for position, (name, in_place, same_run) in enumerate(states):
        holds = in_place and (same_run or position < same_start - reach())
        if holds and (folder.path / mask_file(name)).exists():
            plan.saved.add(name)
        else:
            plan.needs(position)
    is_read = folder.record.get("read") == plan.key and folder.record["rows"] == len(
        states
    )
    if not folder.footage.files and not is_read:
        plan.needs(len(states))
        plan.needs(math.inf)


def _drawn_slides(
    folder: ResultsFolder, plan: RunPlan, slides: dict[str, int]
) -> range | None:
    names = [frame.name for frame in plan.frames]
    if not names:
        return None
    files = [*map(overlay_file, names), *preview_files(names[0])]
    run = range(slides[names[0]], slides[names[0]] + len(names))
    in_order = [slides[name] for name in names] == list(run)
    is_whole = in_order and all((folder.path / file).exists() for file in files)
    return run if is_whole else None
