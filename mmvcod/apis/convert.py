"""Converting ZoomNeXt's published PVTv2 checkpoints to our baseline configs."""

import re
from dataclasses import dataclass
from pathlib import Path

import torch
from timm.models.pvt_v2 import checkpoint_filter_fn
from torch import Tensor

from mmvcod.engine.checkpoints import load_weights, read_checkpoint
from mmvcod.errors import InputError
from mmvcod.inference.loading import build_model
from mmvcod.zoo.config_edits import set_encoder
from mmvcod.zoo.configs import load_config

_SIZE_BY_DEPTH = {6: "b2", 18: "b3", 27: "b4", 40: "b5"}  # blocks in stage three
# ZoomNeXt numbers its levels 2 to 5, and we ours 0 to 3: see LEVEL below.
_RENAMES = (
    (r"tra_5\.conv1x1_1", "backbone.projections.3.reduce"),
    (r"tra_5\.conv1x1_2", "backbone.projections.3.pooled"),
    (r"tra_5\.conv3x3_1", "backbone.projections.3.dilated.0"),
    (r"tra_5\.conv3x3_2", "backbone.projections.3.dilated.1"),
    (r"tra_5\.conv3x3_3", "backbone.projections.3.dilated.2"),
    (r"tra_5\.fuse\.0", "backbone.projections.3.mix"),
    (r"tra_5\.fuse\.1", "backbone.projections.3.smooth"),
    (r"tra_1\.1", "decode_head.refine.0"),
    (r"tra_([234])", "backbone.projections.LEVEL"),
    (r"siu_(\d)\.conv_l_pre", "backbone.merges.LEVEL.before_resize.0"),
    (r"siu_(\d)\.conv_s_pre", "backbone.merges.LEVEL.before_resize.2"),
    (r"siu_(\d)\.conv_l", "backbone.merges.LEVEL.after_resize.0"),
    (r"siu_(\d)\.conv_m", "backbone.merges.LEVEL.after_resize.1"),
    (r"siu_(\d)\.conv_s", "backbone.merges.LEVEL.after_resize.2"),
    (r"siu_(\d)\.conv_lms", "backbone.merges.LEVEL.keys"),
    (r"siu_(\d)\.initial_merge", "backbone.merges.LEVEL.values"),
    (r"siu_(\d)\.trans", "backbone.merges.LEVEL.attention"),
    (r"hmu_(\d)\.expand_conv", "decode_head.stages.LEVEL.expand"),
    (r"hmu_(\d)\.interact", "decode_head.stages.LEVEL.chain"),
    (r"hmu_(\d)\.gate_genator\.1", "decode_head.stages.LEVEL.gate.0"),
    (r"hmu_(\d)\.gate_genator\.3", "decode_head.stages.LEVEL.gate.2"),
    (r"hmu_(\d)\.fuse\.1", "decode_head.stages.LEVEL.fuse"),
    (
        r"hmu_(\d)\.fuse\.0\.temperal_proj_kv",
        "decode_head.stages.LEVEL.temporal.key_value",
    ),
    (r"hmu_(\d)\.fuse\.0\.temperal_proj\.0", "decode_head.stages.LEVEL.temporal.mix"),
    (r"hmu_(\d)\.fuse\.0\.temperal_proj\.2", "decode_head.stages.LEVEL.temporal.out"),
    (r"predictor\.1", "decode_head.refine.1"),
    (r"predictor\.2", "decode_head.conv_seg"),
)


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
            ours[_our_name(key)] = tensor
            continue
        left_out.setdefault(reason, []).append(key)
    load_weights(loaded.model, ours, source)  # raises on any unknown or missing tensor
    loaded.save(Path(target))
    return Conversion(model_name, num_frames, len(ours), left_out)


def _our_name(key: str) -> str:
    if key.startswith("encoder."):
        (renamed,) = checkpoint_filter_fn({key.removeprefix("encoder."): None}, None)
        return f"backbone.encoder.model.{renamed}"
    for pattern, name in _RENAMES:
        if match := re.match(rf"{pattern}(?=\.)", key):
            level = str(int(match[1]) - 2) if match.groups() else ""
            return name.replace("LEVEL", level) + key[match.end() :]
    return key
