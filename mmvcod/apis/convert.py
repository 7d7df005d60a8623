"""Converting ZoomNeXt's published PVTv2 checkpoints to our baseline configs."""

import re
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from mmvcod.engine.checkpoints import load_weights, read_checkpoint
from mmvcod.errors import InputError
from mmvcod.inference.loading import build_model
from mmvcod.models.methods.zoomnext.weights import our_name
from mmvcod.zoo.config_edits import set_encoder
from mmvcod.zoo.configs import load_config

_SIZE_BY_DEPTH = {6: "b2", 18: "b3", 27: "b4", 40: "b5"}  # blocks in stage three


@dataclass(frozen=True)
class Conversion:
    """What became of a checkpoint's tensors.

    Attributes:
        model_name: The encoder that the tensors belong to.
        num_frames: 1 for an image model.
        converted: How many tensors the new checkpoint holds.
        left_out: The other tensors' names, under the reason for each.
    """

    model_name: str
    num_frames: int
    converted: int
    left_out: dict[str, list[str]]


def convert_zoomnext(source: str | Path, target: str | Path) -> Conversion:
    """Write a checkpoint that predicts, tests, and serves as stage one."""
    if Path(target).resolve() == Path(source).resolve():
        raise InputError(f"{target}: is the input. Name a new file.")
    theirs = read_checkpoint(source)["state_dict"]
    depth = sum(
        bool(re.fullmatch(r"encoder\.block3\.\d+\.norm1\.bias", k)) for k in theirs
    )
    if depth not in _SIZE_BY_DEPTH or "predictor.2.weight" not in theirs:
        raise InputError(f"{source}: not a ZoomNeXt checkpoint with PVTv2 B2 to B5")
    model_name = f"pvt_v2_{_SIZE_BY_DEPTH[depth]}"
    temporal = theirs.get("hmu_2.fuse.0.temperal_proj_kv.weight")
    num_frames = 1 if temporal is None else temporal.shape[1]

    cfg = load_config(f"zoomnext/b5_{'moca_mask' if num_frames > 1 else 'cod10k'}.py")
    set_encoder(cfg, model_name=model_name)
    cfg.model.decode_head.num_frames = num_frames
    loaded = build_model(cfg.to_dict())

    ours: dict[str, Tensor] = {}
    left_out: dict[str, list[str]] = {}
    for key, tensor in theirs.items():
        if key in ("normalizer.mean", "normalizer.std"):
            expected = getattr(loaded.model.data_preprocessor, key.split(".")[1]) / 255
            if not torch.allclose(tensor.float(), expected, atol=1e-3):
                raise InputError(f"{source}: {key} is not ImageNet's")
            reason = "the data preprocessor applies the same values"
        elif "temperal" in key and num_frames == 1:
            reason = "an image model never runs its temporal layers"
        elif key.startswith("encoder.head."):
            reason = "the ImageNet classifier is not used"
        else:
            ours[our_name(key)] = tensor
            continue
        left_out.setdefault(reason, []).append(key)
    load_weights(loaded.model, ours, source)  # raises on any unknown or missing tensor
    loaded.save(Path(target))
    return Conversion(model_name, num_frames, len(ours), left_out)
