"""Whether one method's gain over another could be chance."""

from typing import NamedTuple

import numpy as np


class Difference(NamedTuple):
    """A mean difference, with its 95% interval and two-sided p-value."""

    mean: float
    low: float
    high: float
    p: float
    pairs: int


def paired_difference(ours: np.ndarray, theirs: np.ndarray) -> Difference:
    """Student's paired t-test on two methods' scores for two or more sequences."""
    from scipy.special import stdtr, stdtrit  # scipy.stats takes a second to import

    differences = ours - theirs
    count, mean = len(differences), float(differences.mean())
    error = float(differences.std(ddof=1)) / count**0.5
    if error == 0:
        return Difference(mean, mean, mean, float(mean == 0), count)
    reach = float(stdtrit(count - 1, 0.975)) * error
    p = 2 * float(stdtr(count - 1, -abs(mean) / error))
    return Difference(mean, mean - reach, mean + reach, p, count)
