"""Seeded state dicts, spelled out in the key layouts of the official releases."""

import numpy as np
import torch


def _convolutions(shapes, seed=0):
    rng = np.random.RandomState(seed)  # its stream is frozen across releases
    weights = {}
    for name, (outputs, inputs) in shapes.items():
        kernel = rng.normal(0, (9 * inputs) ** -0.5, (outputs, inputs, 3, 3))
        weights[f"{name}.weight"] = torch.tensor(kernel).float()
        weights[f"{name}.bias"] = torch.tensor(rng.normal(0, 0.05, outputs)).float()
    return weights


def edsr(width=8, blocks=2, steps=(2, 2), seed=0):
    shapes = {"head.0": (width, 3)}
    for block in range(blocks):
        shapes |= {f"body.{block}.body.{at}": (width, width) for at in (0, 2)}
    shapes[f"body.{blocks}"] = (width, width)
    for index, step in enumerate(steps):
        shapes[f"tail.0.{2 * index}"] = (width * step**2, width)
    weights = _convolutions(shapes | {"tail.1": (3, width)}, seed)
    weights["tail.1.weight"] *= 0.2  # so that few pixels clip
    for name, sign in (("sub_mean", -255), ("add_mean", 255)):
        weights[f"{name}.weight"] = torch.eye(3).view(3, 3, 1, 1)
        weights[f"{name}.bias"] = sign * torch.tensor([0.4488, 0.4371, 0.4040])
    return weights


def esrgan(width=8, colours=3):
    shapes = {"conv_first": (width, colours)}
    for block, dense, conv in np.ndindex(2, 3, 5):
        name = f"RRDB_trunk.{block}.RDB{dense + 1}.conv{conv + 1}"
        shapes[name] = (32 if conv < 4 else width, width + 32 * conv)
    for name in ("trunk_conv", "upconv1", "upconv2", "HRconv"):
        shapes[name] = (width, width)
    weights = _convolutions(shapes | {"conv_last": (colours, width)})
    weights["conv_last.bias"] += 0.5
    return weights


def noise(height, width, seed=0):
    return np.random.RandomState(seed).randint(0, 256, (height, width, 3), np.uint8)
