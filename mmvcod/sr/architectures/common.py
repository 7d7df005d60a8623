"""What all three architectures share."""

import math
from typing import Any

from spandrel import Architecture, ImageModelDescriptor, StateDict
from torch import nn


def conv3x3(in_channels: int, out_channels: int) -> nn.Conv2d:
    return nn.Conv2d(in_channels, out_channels, 3, padding=1)


def pixel_shuffles(width: int, steps: list[int]) -> nn.Sequential:
    """Enlarges features by each of the factors in turn."""
    layers = nn.Sequential()
    for step in steps:
        layers.append(conv3x3(width, width * step**2))
        layers.append(nn.PixelShuffle(step))
    return layers


def shuffle_steps(weights: StateDict, name: str) -> list[int]:
    """The factors of the ``pixel_shuffles`` that a state dict holds under a name."""
    steps: list[int] = []
    while (kernel := weights.get(f"{name}.{2 * len(steps)}.weight")) is not None:
        steps.append(math.isqrt(kernel.shape[0] // kernel.shape[1]))
    return steps


def describe(
    architecture: Architecture, model: Any, weights: StateDict, **options: Any
) -> ImageModelDescriptor:
    """Load the weights into an RGB upscaler that has a ``scale``, as spandrel asks."""
    return ImageModelDescriptor(
        model,
        weights,
        architecture,
        purpose="SR",
        tags=[],
        supports_half=False,
        supports_bfloat16=True,
        scale=model.scale,
        input_channels=3,
        output_channels=3,
        **options,
    )
