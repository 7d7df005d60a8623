"""Running the model on only those frames of a run that lack a mask."""

from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from mmvcod.data.footage import SourceFrame
from mmvcod.inference.results.plan import RunPlan
from mmvcod.media.scene_cuts import is_cut

if TYPE_CHECKING:
    from mmvcod.inference.predictor import Predictor


def missing_maps(
    predictor: "Predictor", frames: Iterator[SourceFrame], plan: RunPlan
) -> Iterator[tuple[SourceFrame, np.ndarray | None]]:
    """Yield each frame with its new map, or ``None`` where its saved one holds.

    The maps are those of an unbroken run. The model starts early enough to see all
    that can change the first of them, in step with that run's clips, which are
    counted from the last scene cut.
    """
    reach, period = predictor.reach, predictor.period
    shot_start, previous = 0, None
    for position, frame in enumerate(frames):
        if previous is not None and is_cut(previous, frame.pixels):
            shot_start = position
        is_in_step = (position - shot_start) % period == 0
        if is_in_step and position + period > plan.first - reach:
            break
        previous = frame.pixels
        yield frame, None
    else:
        return

    waiting: deque[SourceFrame] = deque()

    def pixels(start: SourceFrame) -> Iterator[np.ndarray]:
        for at, each in enumerate(chain([start], frames), position):
            waiting.append(each)
            yield each.pixels
            if at >= plan.last + reach:
                return

    for result in predictor.stream(pixels(frame), stills=len(plan.marks) == 1):
        frame = waiting.popleft()
        yield frame, None if frame.name in plan.saved else result.probability
    for frame in frames:
        yield frame, None
