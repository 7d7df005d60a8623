"""Following one object with SAM 2, on a crop that moves with it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mmvcod.media.regions import bounding_box
from mmvcod.sam.crops import Crop, Shape
from mmvcod.sam.features import FeatureStore
from mmvcod.sam.memory import Answer, ObjectMemory
from mmvcod.sam.model import Features
from mmvcod.sam.prompts import Prompt, from_runs, to_runs

_TOUCHING = 0.01  # of a crop's side


class Estimate(NamedTuple):
    """SAM 2's answer for one frame.

    Attributes:
        logits: A small square that covers the crop, positive on the object.
        confidence: From 0 to 1, in the mask or, if it is empty, in the absence.
        crop: What SAM 2 was shown.
    """

    logits: np.ndarray
    confidence: float
    crop: Crop

    def mask(self, shape: Shape) -> np.ndarray:
        return self.crop.paste(self.logits, shape) > 0

    def box(self) -> list[float] | None:
        """Around the mask, in the frame's pixels, unless it is empty."""
        if self.logits.max() <= 0:
            return None
        scale = np.divide(self.crop.shape, self.logits.shape)[::-1]
        corners = np.reshape(bounding_box(self.logits > 0), (2, 2))
        return (corners * scale + self.crop[:2]).ravel().tolist()


class Tracker:
    """Takes prompted frames, then the frames that follow them (or precede them).

    The crop stays while the object is well inside it. A frame on which the object
    runs over the crop's edge, or vanishes, is looked at again on a wider crop.

    Args:
        features: The frames.
        recent: How many of the latest frames SAM 2 attends to.
    """

    def __init__(self, features: FeatureStore, recent: int = 6) -> None:
        self._features = features
        self._memory = ObjectMemory(features.sam, recent)
        self._crop = Crop.whole(features.shape)
        self._box: Sequence[float] | None = None

    def prompt(self, position: int, prompt: Prompt, lasting: bool = True) -> Estimate:
        """Segment a prompted frame, and remember it, by default for good."""

        def segment(features: Features, crop: Crop) -> Answer:
            shown = _within(prompt, crop)
            return self._memory.prompt(features, shown, crop.shape, lasting)

        box = _extent(prompt, self._features.shape)
        if box is None:  # the object is nowhere
            return self._look(position, Crop.whole(self._features.shape), segment)
        return self._look(position, self._crop_for(position, box), segment)

    def follow(self, position: int) -> Estimate:
        """Segment the next frame."""
        crop = self._crop_for(position, self._box) if self._box else self._crop
        return self._look(position, crop, lambda seen, _: self._memory.follow(seen))

    def _crop_for(self, position: int, box: Sequence[float]) -> Crop:
        known = (*self._features.crops(position), self._crop)
        context = self._features.sam.view.context
        fitting = (crop for crop in known if crop.suits(box, context))
        return next(fitting, None) or Crop.around(box, self._features.shape, context)

    def _look(
        self, position: int, crop: Crop, segment: Callable[[Features, Crop], Answer]
    ) -> Estimate:
        while True:
            estimate = Estimate(*segment(self._features(position, crop), crop), crop)
            box, wider = estimate.box(), crop.widened()
            if wider == crop or (box and crop.holds(box, _TOUCHING)):
                self._crop, self._box = crop, box
                return estimate
            self._memory.undo()
            crop = wider


def _extent(prompt: Prompt, shape: Shape) -> list[float] | None:
    """The box around all that a prompt marks."""
    if prompt.runs is not None:
        return bounding_box(from_runs(prompt.runs, shape)) if prompt.runs else None
    points = [
        *np.reshape(prompt.box or [], (-1, 2)),
        *(c[:2] for c in prompt.clicks or []),
    ]
    # Clicks do not tell the object's size, so it gets a generous guess.
    reach = 0 if prompt.box else max(shape) / 10
    return [*(np.min(points, axis=0) - reach), *(np.max(points, axis=0) + reach)]


def _within(prompt: Prompt, crop: Crop) -> Prompt:
    """The prompt in the crop's own pixels."""
    if prompt.runs is not None:
        return Prompt(to_runs(crop.cut(from_runs(prompt.runs, crop.frame))))
    return Prompt(
        box=prompt.box and np.subtract(prompt.box, crop[:2] * 2).tolist(),
        clicks=[[x - crop.left, y - crop.top, on] for x, y, on in prompt.clicks or []],
    )
