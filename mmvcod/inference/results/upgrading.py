"""Taking up a results folder of release 0.1.0."""

from contextlib import suppress

from mmvcod.errors import InputError
from mmvcod.inference.frame_result import FrameResult
from mmvcod.inference.results.content import (
    file_hash,
)
from mmvcod.inference.results.folder import ResultsFolder
from mmvcod.inference.results.journal import frame_name
from mmvcod.inference.results.plan import RunPlan
from mmvcod.media.images import read_map


def upgrade(folder: ResultsFolder, plans: list[RunPlan]) -> None:
    """Add the hashes that release 0.1.0 did not keep. Its masks stay as they are."""
    record, rows = folder.record, len(folder.journal)
    marks = {name: (plan, mark) for plan in plans for name, mark in plan.marks.items()}
    if folder.footage.files:
        is_same = folder.released_hashes.keys() == marks.keys() and rows == len(marks)
    else:
        is_same = record["signature"][0] == folder.footage.signature()[0]
    is_final = is_same and record["finished"]

    def upgraded(row: dict) -> dict:
        name, path = frame_name(row), folder.path / row["mask"]
        with suppress(InputError):  # a mask that still fits its row is ours
            result = FrameResult(read_map(path), record["settings"]["threshold"])
            if (result.area, result.boxes) == (row["area"], row["boxes"]):
                row["written"] = file_hash(path)
        if not folder.footage.files:
            return row | dict(run=plans[0].key if is_final else "")
        if name not in folder.released_hashes or name not in marks:
            return row | dict(hash="gone", chain="", run="")
        plan, mark = marks[name]
        is_alone = len(plan.marks) == 1
        return row | mark | dict(run=plan.key if is_final or is_alone else "")

    folder.journal.rewrite(map(upgraded, folder.journal))
    if is_final:
        record |= dict(read=folder.hashes[0], rows=rows)
