"""The names of ZoomNeXt's published tensors, and ours for them."""

import re
from dataclasses import replace

import torch
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD

from mmvcod.errors import InputError
from mmvcod.models.key_table import KeyTable, Weights, numbered, pvt_v2

_SIZE_BY_DEPTH = {6: "b2", 18: "b3", 27: "b4", 40: "b5"}  # blocks in stage three
_NORMALISER = dict(mean=IMAGENET_DEFAULT_MEAN, std=IMAGENET_DEFAULT_STD)

_CONTEXT = (
    ("conv1x1_1", "reduce"),
    ("conv1x1_2", "pooled"),
    (r"conv3x3_(\d)", numbered("dilated", 1)),
    (r"fuse\.0", "mix"),
    (r"fuse\.1", "smooth"),
)
_MERGE = (
    ("conv_l_pre", "before_resize.0"),
    ("conv_s_pre", "before_resize.2"),
    ("conv_l", "after_resize.0"),
    ("conv_m", "after_resize.1"),
    ("conv_s", "after_resize.2"),
    ("conv_lms", "keys"),
    ("initial_merge", "values"),
    ("trans", "attention"),
)
GROUP_MIXING = (
    ("expand_conv", "expand"),
    ("interact", "chain"),
    (r"gate_genator\.1", "gate.0"),
    (r"gate_genator\.3", "gate.2"),
)
_MIXING = (
    *GROUP_MIXING,
    (r"fuse\.1", "fuse"),
    (r"fuse\.0\.temperal_proj_kv", "temporal.key_value"),
    (r"fuse\.0\.temperal_proj\.0", "temporal.mix"),
    (r"fuse\.0\.temperal_proj\.2", "temporal.out"),
)


def _fit_to_file(table: KeyTable, weights: Weights) -> KeyTable:
    """Read the encoder's size and the clip's length from the tensors."""
    blocks = re.compile(r"encoder\.block3\.\d+\.norm1\.bias")
    depth = sum(bool(blocks.fullmatch(key)) for key in weights)
    if depth not in _SIZE_BY_DEPTH:
        raise InputError("of ZoomNeXt's encoders, only PVTv2 B2 to B5 are read")
    for name, expected in _NORMALISER.items():
        found = weights.get(f"normalizer.{name}", torch.tensor(expected))
        if not torch.allclose(found.float().flatten(), torch.tensor(expected), 0, 1e-3):
            raise InputError(f"normalizer.{name} is not ImageNet's")
    temporal = weights.get("hmu_2.fuse.0.temperal_proj_kv.weight")
    num_frames = 1 if temporal is None else temporal.shape[1]
    options = {
        "model.backbone.encoder.model_name": f"pvt_v2_{_SIZE_BY_DEPTH[depth]}",
        "model.decode_head.num_frames": num_frames,
    }
    if num_frames > 1:
        for split in ("train", "val", "test"):
            options[f"{split}_dataloader.dataset.clip_len"] = num_frames
        return replace(table, config="zoomnext/b5_moca_mask.py", options=options)
    idle = {r"hmu_\d\.fuse\.0": "an image model never runs its temporal layers"}
    return replace(table, options=options, unused={**table.unused, **idle})


TABLES = [
    KeyTable(
        title="ZoomNeXt",
        config="zoomnext/b5_cod10k.py",
        marks={"predictor.2.weight": True, "siu_2.conv_lms.conv.weight": True},
        renames=(
            ("encoder", "backbone.encoder.model", pvt_v2),
            (r"tra_1\.1", "decode_head.refine.0"),
            ("tra_5", "backbone.projections.3", _CONTEXT),
            (r"tra_(\d)", numbered("backbone.projections", 2)),
            (r"siu_(\d)", numbered("backbone.merges", 2), _MERGE),
            (r"hmu_(\d)", numbered("decode_head.stages", 2), _MIXING),
            (r"predictor\.1", "decode_head.refine.1"),
            (r"predictor\.2", "decode_head.conv_seg"),
        ),
        unused={
            "normalizer": "the data preprocessor applies the same values",
            r"encoder\.head": "the ImageNet classifier is not used",
        },
        adapt=_fit_to_file,
    )
]
