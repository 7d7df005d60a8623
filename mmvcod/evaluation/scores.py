"""The scores of one frame, or the mean over many."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

THRESHOLDS = 256
SCALARS = ("sm", "wfm", "mae", "em_adp", "fm_adp", "dice_bin", "iou_bin")
CURVES = ("em", "fm", "dice", "iou", "precision", "recall")
SCORE_KEYS = (
    *("sm", "wfm", "mae"),
    *("em_mean", "em_max", "em_adp", "fm_mean", "fm_max", "fm_adp"),
    *("dice_mean", "dice_max", "dice_bin", "iou_mean", "iou_max", "iou_bin"),
)


class Scores(Mapping[str, float]):
    """A mapping from ``SCORE_KEYS`` to values that keeps its threshold curves.

    Published tables average the curves first and take their mean or maximum
    last, so averages are formed on ``vector`` and reduced only when read.
    """

    def __init__(self, vector: np.ndarray) -> None:
        self.vector = vector

    @classmethod
    def of(
        cls, scalars: Mapping[str, float], curves: Mapping[str, np.ndarray]
    ) -> "Scores":
        """Pack ``SCALARS``, and ``CURVES`` that run from threshold 0 to 255."""
        values = [scalars[name] for name in SCALARS]
        return cls(np.concatenate([values, *(curves[name] for name in CURVES)]))

    @classmethod
    def mean(cls, many: Iterable["Scores"]) -> "Scores":
        return cls(np.mean([scores.vector for scores in many], axis=0))

    def curve(self, name: str) -> np.ndarray:
        start = len(SCALARS) + CURVES.index(name) * THRESHOLDS
        return self.vector[..., start : start + THRESHOLDS]

    def values_of(self, key: str) -> np.ndarray:
        """One score, for each vector where ``vector`` stacks several."""
        if key not in SCORE_KEYS:
            raise KeyError(key)
        if key in SCALARS:
            return self.vector[..., SCALARS.index(key)]
        name, reduction = key.split("_")
        return getattr(self.curve(name), reduction)(axis=-1)

    def __getitem__(self, key: str) -> float:
        return float(self.values_of(key))

    def __iter__(self) -> Iterator[str]:
        return iter(SCORE_KEYS)

    def __len__(self) -> int:
        return len(SCORE_KEYS)

    def __repr__(self) -> str:
        return f"Scores({dict(self)})"
