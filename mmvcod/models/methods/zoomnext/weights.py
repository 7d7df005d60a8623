"""The names of ZoomNeXt's published tensors, and ours for them."""

import re

from timm.models.pvt_v2 import checkpoint_filter_fn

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


def our_name(key: str) -> str:
    if key.startswith("encoder."):
        (renamed,) = checkpoint_filter_fn({key.removeprefix("encoder."): None}, None)
        return f"backbone.encoder.model.{renamed}"
    for pattern, name in _RENAMES:
        if match := re.match(rf"{pattern}(?=\.)", key):
            level = str(int(match[1]) - 2) if match.groups() else ""
            return name.replace("LEVEL", level) + key[match.end() :]
    return key
