"""The names of CamoFormer's published tensors, and ours for them."""

from mmvcod.models.key_table import KeyTable, numbered, pvt_v2

_BLOCK = (
    (r"(norm\d)\.body", r"\1"),
    (r"attn\.qkv_0", "query.0"),
    (r"attn\.qkv_1", "key.0"),
    (r"attn\.qkv_2", "value.0"),
    (r"attn\.qkv1conv", "query.1"),
    (r"attn\.qkv2conv", "key.1"),
    (r"attn\.qkv3conv", "value.1"),
    (r"attn\.temperature", "temperature"),
    (r"attn\.project_out", "project"),
    (r"ffn\.project_in", "widen.0"),
    (r"ffn\.dwconv", "widen.1"),
    (r"ffn\.project_out", "narrow"),
)
_STAGE = (
    ("B_TA", "background", _BLOCK),
    ("F_TA", "foreground", _BLOCK),
    ("TA", "everywhere", _BLOCK),
    ("Fuse", "join"),
    ("Fuse2", "out"),
)
_HEAD = (
    (r"side_conv(\d)", numbered("laterals", 1)),
    (r"conv_block\.(conv|bn)(\d)", lambda key: f"context.{int(key[2]) - 1}.{key[1]}"),
    (r"fuse(\d)", numbered("joins", 1), (("0", "conv"), ("1", "bn"))),
    (r"MSA(\d)", numbered("stages", 5, -1), _STAGE),
    ("predtrans1", "conv_seg"),
    (r"predtrans(\d)", numbered("scores", 5, -1)),
)

TABLES = [
    KeyTable(
        title="CamoFormer",
        config="camoformer/camoformer_pvtv2-b4_cod10k-camo.py",
        marks={"decoder.MSA5.F_TA.attn.temperature": True},
        renames=(
            ("encoder", "backbone.model", pvt_v2),
            ("decoder", "decode_head", _HEAD),
        ),
    )
]
