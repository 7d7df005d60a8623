"""Spreading prompts through a video.

A frame takes an object from the nearest frame on which that object is prompted,
forward or backward. So a correction mends frames on both of its sides, and the
next run tracks only those again.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from tqdm import tqdm

from mmvcod.annotation.folder import AnnotationFolder, Tracked
from mmvcod.sam.features import FeatureStore
from mmvcod.sam.model import Sam
from mmvcod.sam.prompts import Prompt, digest, to_runs
from mmvcod.sam.tracker import Tracker

_HELD_CROPS = 32
_RECENT = 4  # frames that SAM 2 attends to; its own 6 take longer


@dataclass(frozen=True, eq=False)
class Span:
    """The frames that take one object from one prompt, in one direction.

    Attributes:
        name: The object.
        prompts: What SAM 2 is shown first, by position. The last is the span's own.
        frames: Their positions, leading away from the prompt.
        key: Changes with anything that the masks depend on.
    """

    name: str
    prompts: dict[int, Prompt]
    frames: range
    key: str

    @property
    def anchor(self) -> int:
        return next(reversed(self.prompts))

    @property
    def recalled(self) -> list[int]:
        """The tracked frame before the first, where a span is taken up midway."""
        midway = abs(self.frames[0] - self.anchor) > 1
        return [self.frames[0] - self.frames.step] if midway else []


def plan(
    name: str, prompts: dict[int, Prompt], length: int, reach: int, model: str
) -> Iterator[Span]:
    """Give each frame within ``reach`` of an object's prompts to the nearest one."""
    anchors = sorted(prompts)
    visible = [anchor for anchor in anchors if not prompts[anchor].absent]
    if not visible:
        return
    cuts = [0, *((left + right) // 2 + 1 for left, right in pairwise(anchors)), length]
    for anchor, (start, stop) in zip(anchors, pairwise(cuts), strict=True):
        first = anchor + (prompts[anchor].runs is not None)  # a mask needs no model
        ahead = range(first, min(stop, anchor + reach + 1))
        behind = range(anchor - 1, max(start, anchor - reach) - 1, -1)
        if not (ahead or behind):
            continue
        shown = {anchor: prompts[anchor]}
        if prompts[anchor].absent:  # which does not say what to look out for
            nearest = min(visible, key=lambda other: abs(other - anchor))
            shown = {nearest: prompts[nearest]} | shown
        key = digest([model, [[at, vars(prompt)] for at, prompt in shown.items()]])
        yield from (Span(name, shown, run, key) for run in (ahead, behind) if run)


def propagate(folder: AnnotationFolder, sam: Sam, spans: list[Span]) -> int:
    """Track and store what is missing or out of date, and count those masks."""
    spans = [span for span in (_rest_of(folder, span) for span in spans) if span.frames]
    # One sweep each way, in which all objects take their turn on a frame together.
    steps = sorted(
        ((position, span) for span in spans for position in span.frames),
        key=lambda step: (-step[1].frames.step, step[0] * step[1].frames.step),
    )
    trackers: dict[Span, Tracker] = {}
    features = FeatureStore(sam, folder.read_frame, folder.shape, _HELD_CROPS)
    for position, span in tqdm(steps, "tracking", leave=False, unit="mask", delay=1):
        if position == span.frames[0]:
            trackers[span] = Tracker(features, _RECENT)
            for at, prompt in span.prompts.items():
                estimate = trackers[span].prompt(at, prompt)
            for at in span.recalled:
                last = Prompt(folder.tracked(at)[span.name].runs)
                trackers[span].prompt(at, last, lasting=False)
        if position != span.anchor:
            estimate = trackers[span].follow(position)
        runs = to_runs(estimate.mask(folder.shape))
        folder.store(position, span.name, Tracked(span.key, runs, estimate.confidence))
        if position == span.frames[-1]:
            del trackers[span]
    return len(steps)


def _rest_of(folder: AnnotationFolder, span: Span) -> Span:
    done = 0
    for position in span.frames:
        tracked = folder.tracked(position).get(span.name)
        if tracked is None or tracked.key != span.key:
            break
        done += 1
    return replace(span, frames=span.frames[done:])
