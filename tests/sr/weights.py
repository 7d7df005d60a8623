"""Seeded state dicts, spelled out in the key layouts of the official releases."""

import numpy as np
import torch
from spandrel.architectures.SwinIR import SwinIR

from tests.golden import seeded_tensor

WIDTH = 96  # of the transformers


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


def swinir(scale):
    """A small network, since spandrel's code is the official one."""
    torch.manual_seed(0)
    sizes = dict(embed_dim=12, depths=[2], num_heads=[2], window_size=8)
    return SwinIR(upscale=scale, upsampler="pixelshuffle", **sizes).eval()


def _seeded(layers):
    """A weight of each shape, and its bias."""
    weights = {}
    for name, shape in layers.items():
        for key, size in ((f"{name}.weight", shape), (f"{name}.bias", shape[:1])):
            weights[key] = seeded_tensor(key, size)
    weights["conv_last.weight"] *= 0.1  # so that few pixels clip
    return weights


def _trunk(first_norm, block_name, block, mlp_ratio, steps):
    """Two groups of two blocks."""
    block = block | {"norm1": (WIDTH,), "norm2": (WIDTH,)}
    block["mlp.fc1"] = (mlp_ratio * WIDTH, WIDTH)
    block["mlp.fc2"] = (WIDTH, mlp_ratio * WIDTH)
    layers = {first_norm: (WIDTH,), "norm": (WIDTH,), "conv_first": (WIDTH, 3, 3, 3)}
    for name in ("layers.0.conv", "layers.1.conv", "conv_after_body"):
        layers[name] = (WIDTH, WIDTH, 3, 3)
    for at in np.ndindex(2, 2):
        layers |= {f"{block_name.format(*at)}.{k}": v for k, v in block.items()}
    layers["conv_before_upsample.0"] = (64, WIDTH, 3, 3)
    for index, step in enumerate(steps):
        layers[f"upsample.{2 * index}"] = (64 * step**2, 64, 3, 3)
    return _seeded(layers | {"conv_last": (3, 64, 3, 3)})


def _position_bias(name, width, heads):
    layers = {f"{name}.pos_proj": (width, 2)}
    for index, outputs in enumerate((width, width, heads), 1):
        layers[f"{name}.pos{index}.0"] = (width,)
        layers[f"{name}.pos{index}.2"] = (outputs, width)
    return layers


def art(mlp_ratio=4, steps=(2, 2)):
    block = {"attn.qkv": (3 * WIDTH, WIDTH), "attn.proj": (WIDTH, WIDTH)}
    block |= _position_bias("attn.pos", WIDTH // 16, 6)
    name = "layers.{}.residual_group.blocks.{}"
    return _trunk("patch_embed.norm", name, block, mlp_ratio, steps)


def cat(windows=((0, 2), (0, 4)), mlp_ratio=4, steps=(2, 2)):
    """A side of 0 makes stripes. The masks and indices have only the right shape."""
    block = dict(qkv=(3 * WIDTH, WIDTH), proj=(WIDTH, WIDTH), get_v=(WIDTH, 1, 3, 3))
    for half in (0, 1):
        block |= _position_bias(f"attns.{half}.pos", WIDTH // 32, 3)
    weights = _trunk("before_RG.1", "layers.{}.blocks.{}", block, mlp_ratio, steps)
    for group, index, half in np.ndindex(2, 2, 2):
        name, window = f"layers.{group}.blocks.{index}", windows[group]
        pixels = (window[0] or 64) * window[1]
        if index:
            mask = torch.zeros(()).expand(64 * 64 // pixels, pixels, pixels)
            weights[f"{name}.attn_mask_{half}"] = mask
        if window[0]:
            spans = [torch.arange(1.0 - n, n) for n in window[:: -1 if half else 1]]
            name = f"{name}.attns.{half}"
            weights[f"{name}.rpe_biases"] = torch.cartesian_prod(*spans)
            weights[f"{name}.relative_position_index"] = torch.zeros(pixels, pixels)
    return weights


def noise(height, width, seed=0):
    return np.random.RandomState(seed).randint(0, 256, (height, width, 3), np.uint8)
