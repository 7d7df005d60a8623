"""The names of SINet-V2's published tensors, and ours for them."""

from mmvcod.models.key_table import KeyTable, numbered

# Other methods that took these blocks from SINet-V2 kept their names.
RECEPTIVE_FIELD = (
    (r"branch(\d)", r"branches.\1"),
    ("conv_cat", "join"),
    ("conv_res", "shortcut"),
)
NEIGHBOUR_DECODER = (
    (r"conv_upsample(\d)", numbered("raised", 1)),
    ("conv_concat2", "join_middle"),
    ("conv_concat3", "join_fine"),
    ("conv4", "smooth"),
)
_GROUP_REVERSAL = ((r"conv\.0", "conv"),)
_REVERSE_STAGE = (
    ("weak_gra", "0", _GROUP_REVERSAL),
    ("medium_gra", "1", _GROUP_REVERSAL),
    ("strong_gra", "2", _GROUP_REVERSAL),
)
HEAD = (
    (r"NCD\.conv5", "decode_head.conv_seg"),
    ("NCD", "decode_head.neighbours", NEIGHBOUR_DECODER),
    (r"RS(\d)", numbered("decode_head.stages", 3), _REVERSE_STAGE),
)

SINET_V2 = KeyTable(
    title="SINet-V2",
    config="sinet_v2/sinet-v2_res2net50_cod10k-camo.py",
    marks={"resnet.conv1.0.weight": True, "RS5.weak_gra.score.weight": True},
    renames=(
        ("resnet", "backbone.model"),
        (r"rfb(\d)_1", numbered("neck.blocks", 2), RECEPTIVE_FIELD),
        *HEAD,
    ),
    unused={r"resnet\.fc": "the ImageNet classifier is not used"},
)
TABLES = [SINET_V2]
