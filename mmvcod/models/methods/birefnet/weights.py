"""The names of BiRefNet's published tensors, and ours for them."""

from dataclasses import replace

from mmvcod.models.key_table import KeyTable, numbered

_BACKBONE = (
    (r"norm(\d)", r"norms.\1"),
    # timm merges patches at the start of a stage, not at the end of the one before.
    (
        r"layers\.(\d)\.downsample",
        lambda key: f"encoder.model.layers.{int(key[1]) + 1}.downsample",
    ),
    ("layers|patch_embed", r"encoder.model.\g<0>"),
)
_BRANCH = (
    (r"atrous_conv\.offset_conv", "offset"),
    (r"atrous_conv\.modulator_conv", "modulation"),
    (r"atrous_conv\.regular_conv", ""),
)
_BLOCK = (
    ("conv_in", "narrow.0"),
    ("bn_in", "narrow.1"),
    (r"dec_att\.aspp1", "branches.0", _BRANCH),
    (r"dec_att\.aspp_deforms\.(\d)", numbered("branches", -1), _BRANCH),
    (r"dec_att\.global_avg_pool", "pooled", (("1", "conv"), ("2", "bn"))),
    (r"dec_att\.(conv|bn)1", r"join.\1"),
    ("conv_out", "widen.0"),
    ("bn_out", "widen.1"),
)
_HEAD = (
    (
        r"ipt_blk(\d)",
        numbered("references", 5, -1),
        (("conv1", "0"), ("conv_out", "1")),
    ),
    (r"decoder_block(\d)", numbered("blocks", 4, -1), _BLOCK),
    (r"lateral_block(\d)\.conv", numbered("laterals", 4, -1)),
    (r"conv_ms_spvn_(\d)", lambda key: f"gates.{4 - int(key[1])}.mask_score"),
    (r"gdt_convs_(\d)", lambda key: f"gates.{4 - int(key[1])}.features"),
    (r"gdt_convs_pred_(\d)\.0", lambda key: f"gates.{4 - int(key[1])}.gradient_score"),
    (r"gdt_convs_attn_(\d)\.0", lambda key: f"gates.{4 - int(key[1])}.attention"),
    (r"conv_out1\.0", "conv_seg"),
)
_ANY_SIZE = {"squeeze_module.0.conv_in.weight": True}

_SWIN_L = KeyTable(
    title="BiRefNet",
    config="birefnet/birefnet_swin-l_cod10k-camo.py",
    marks={**_ANY_SIZE, "bb.norm0.weight": (192,)},
    renames=(
        ("bb", "backbone", _BACKBONE),
        (r"squeeze_module\.0", "decode_head.squeeze", _BLOCK),
        ("decoder", "decode_head", _HEAD),
    ),
    unused={r"bb\..*\.relative_position_index": "timm computes these indices itself"},
)
_SWIN_T = replace(
    _SWIN_L,
    title="BiRefNet with Swin-T",
    marks={**_ANY_SIZE, "bb.norm0.weight": (96,)},
    options={
        "model.backbone.encoder.model_name": "swin_tiny_patch4_window7_224",
        "model.decode_head.in_channels": [192, 384, 768, 1536],
    },
)
TABLES = [_SWIN_L, _SWIN_T]
