"""Writing the masks, outlines, tables and review video of a labelled sequence."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from mmvcod.annotation.corrections import FrameFiles
from mmvcod.annotation.folder import AnnotationFolder
from mmvcod.annotation.proposals import PROPOSAL
from mmvcod.annotation.review import Doubt, Sighting, doubts, shortlist
from mmvcod.data.table_formats import write_csv
from mmvcod.media.drawing import PREDICTION_COLOUR, TRUTH_COLOUR, captioned, overlay
from mmvcod.media.video_writer import video_writer
from mmvcod.sam.prompts import from_runs

_COLOURS = (
    PREDICTION_COLOUR,
    (60, 170, 255),
    (255, 190, 40),
    TRUTH_COLOUR,
    (170, 110, 255),
)


@dataclass
class Summary:
    """How a sequence stands.

    Attributes:
        objects: Their names.
        sources: How many masks are ``model``, ``given``, ``corrected``, ``checked``.
        review: The frames that most need a look, by number, worst first.
    """

    objects: list[str]
    sources: Counter[str]
    review: dict[int, Doubt]


def write_outputs(folder: AnnotationFolder, tracked: dict[str, set[int]]) -> Summary:
    """Write everything. ``tracked`` holds the positions of each object's spans."""
    sightings, sources = [], []
    with video_writer(folder.path / "review.mp4") as video:
        for position, frame in enumerate(tqdm(folder.frames, "saving", leave=False)):
            picture = folder.read_frame(position)
            # Read again, just before writing: it may have been corrected meanwhile.
            files = FrameFiles(folder, position)
            masks, seen = _masks(folder, position, files, tracked)
            source = files.review or "given"
            if any(sighting.confidence is not None for sighting in seen.values()):
                source = "model"
            files.write(masks, source)
            sightings.append(seen)
            sources.append(source)
            for at, mask in enumerate(masks.values()):
                picture = overlay(picture, mask, _COLOURS[at % len(_COLOURS)])
            picture = captioned(picture, f"{frame.number}  {source}")
            moment = frame.time - folder.frames[0].time
            video.write(picture, moment, frame.duration, folder.pixel_aspect)

    write_csv(
        folder.path / "boxes.csv",
        ("frame", "object", "left", "top", "right", "bottom"),
        (
            [frame.number, name, *sighting.box]
            for frame, seen in zip(folder.frames, sightings, strict=True)
            for name, sighting in seen.items()
            if sighting.area
        ),
    )
    found = doubts(sightings)
    review = shortlist(found)
    write_csv(
        folder.path / "frames.csv",
        ("frame", "image", "source", "review", "doubt", "reason"),
        (
            [
                *(frame.number, frame.image, sources[at]),
                review.index(at) + 1 if at in review else None,
                *(round(found[at].level, 2), found[at].reason),
            ]
            for at, frame in enumerate(folder.frames)
        ),
    )
    listed = {folder.frames[at].number: found[at] for at in review}
    return Summary(list(tracked), Counter(sources), listed)


def _masks(
    folder: AnnotationFolder,
    position: int,
    files: FrameFiles,
    tracked: dict[str, set[int]],
) -> tuple[dict[str, np.ndarray], dict[str, Sighting]]:
    stored = folder.tracked(position)
    masks, sightings = {}, {}
    for name in dict.fromkeys([*tracked, *files.prompts]):
        prompt = files.prompts.get(name)
        runs = ""
        confidence = None
        if prompt and prompt.runs is not None:
            runs = prompt.runs
        elif prompt or not files.review:
            confidence = 1.0  # nothing says that it is here
            if position in tracked.get(name, ()):
                _, runs, confidence = stored[name]
            elif folder.detector and name == folder.main:
                _, runs, confidence = stored[PROPOSAL]
        masks[name] = from_runs(runs, folder.shape)
        sightings[name] = Sighting.of(masks[name], confidence)
    return masks, sightings
