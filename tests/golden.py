"""Seeded weights and frames, and the values that a reference computed from them.

A tensor depends only on its name and shape, so a reference program can be given
the same weights without any file passing between the two.
"""

import json
import re
import zlib
from pathlib import Path

import numpy as np
import torch

from tests.helpers import blob

FOLDER = Path(__file__).with_name("golden_values")


def _random(name):
    return np.random.RandomState(zlib.crc32(name.encode()))  # a frozen stream


def seeded_tensor(name, shape, gain=1.0):
    """No branch is left at zero, and no norm is the identity."""
    if name.endswith("num_batches_tracked"):
        return torch.tensor(1)
    if len(shape) > 1:
        bound = gain * (3 / np.prod(shape[1:])) ** 0.5
        low, high = -bound, bound
    elif name.endswith(("weight", "running_var")):
        low, high = 0.7, 1.3
    else:
        low, high = -0.2, 0.2
    return torch.tensor(_random(name).uniform(low, high, tuple(shape))).float()


def seeded_state(state, gain=1.0):
    return {key: seeded_tensor(key, value.shape, gain) for key, value in state.items()}


def seeded_frames(count, height, width):
    """RGB from 0 to 1, ``(count, 3, height, width)``, with coarse and fine detail."""
    rng = _random("frames")
    coarse = torch.tensor(rng.uniform(0, 0.8, (count, 3, 6, 6))).float()
    fine = torch.tensor(rng.uniform(0, 0.2, (count, 3, height, width))).float()
    return torch.nn.functional.interpolate(coarse, (height, width)) + fine


def sampled(values, count=48):
    """The values at fixed random positions, which is what a golden file holds."""
    flat = np.asarray(values, np.float64).ravel()
    return flat[_random("positions").randint(0, flat.size, count)]


def golden(method, case):
    return np.array(json.loads((FOLDER / f"{method}.json").read_text())[case])


def assert_golden(values, method, case, tolerance=1e-4):
    """The values agree with the reference within a share of its range."""
    expected = golden(method, case)
    assert np.ptp(expected) > 0
    np.testing.assert_allclose(
        sampled(values, len(expected)), expected, 0, tolerance * np.ptp(expected)
    )


def seeded_inputs(count, height, width):
    """``seeded_frames`` over the range that normalised frames have."""
    return 4 * seeded_frames(count, height, width) - 2


def seeded_masks(count, height, width):
    """An ellipse of 1 on 0 for each frame, ``(count, 1, height, width)``."""
    masks = [blob(seed, (height, width)) for seed in range(count)]
    return torch.tensor(np.stack(masks))[:, None].float()


def sample_jpegs(shared_data, count):
    """Real pictures. A clip of them is no video, which parity does not need."""
    return sorted((shared_data / "cod10k/Train/Image").glob("*.jpg"))[:count]


def published_state(layout):
    """Seeded tensors under the names and shapes that the official code saves.

    ``layout`` has ``shapes``, the ``gain`` of all kernels, the ``factors`` that keep
    the logits moderate by pattern of key, and the values of ``fixed`` buffers.
    """
    state = {}
    for key, shape in layout["shapes"].items():
        state[key] = seeded_tensor(key, shape, layout["gain"])
        for pattern, factor in layout["factors"].items():
            if re.search(pattern, key):
                state[key] = state[key] * factor
    return state | {key: torch.tensor(each) for key, each in layout["fixed"].items()}


def write_sample_sequences(shared_data, root):
    """The real pictures as two sequences, of 7 and 6 frames, in MoCA-Mask's layout."""
    files = iter(sample_jpegs(shared_data, 13))
    for name, length in (("crab", 7), ("fish", 6)):
        for index, file in zip(range(length), files, strict=False):
            mask = file.parents[1] / f"GT_Object/{file.stem}.png"
            for folder, source in (("Imgs", file), ("GT", mask)):
                target = root / name / folder / f"{5 * index:05d}{source.suffix}"
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(source.read_bytes())
