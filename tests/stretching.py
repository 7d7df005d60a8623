import numpy as np


def assert_stretched(saved, probabilities):
    """``test`` saves each map stretched to 0..255. Three roundings lie between."""
    probabilities = np.asarray(probabilities, float)
    low, high = (f(probabilities, (1, 2), keepdims=True) for f in (np.min, np.max))
    restored = low + np.asarray(saved) / 255 * (high - low)
    np.testing.assert_allclose(restored, probabilities, atol=1.5)
