"""The names of C2FNet-V2's published tensors, and ours for them."""

from mmvcod.models.batch_norm_keys import CONV_NORM
from mmvcod.models.key_table import KeyTable, numbered
from mmvcod.models.methods.c2fnet.weights import C2FNET, CROSS_LEVEL_DECODER
from mmvcod.models.methods.sinet_v2.weights import RECEPTIVE_FIELD

_TWO_BRANCH_BLOCK = (
    ("(conv|bn)1", r"narrow.0.\1"),
    ("(conv|bn)2", r"narrow.1.\1"),
    ("(conv|bn)3", r"wide.0.\1"),
    ("(conv|bn)4", r"wide.1.\1"),
    ("conv_cat", "join"),
    ("upsample2", "shortcut", CONV_NORM),
)

C2FNET_V2 = KeyTable(
    title="C2FNet-V2",
    config="c2fnet_v2/c2fnet-v2_res2net50_cod10k-camo.py",
    marks={"acfm3.conv.conv.weight": True, "classifier2.weight": True},
    renames=(
        ("resnet", "backbone.model"),
        (
            "rfb([234])_1",
            numbered("decode_head.deep_fields.blocks", 2),
            RECEPTIVE_FIELD,
        ),
        *CROSS_LEVEL_DECODER,
        ("classifier1", "decode_head.coarse_seg"),
        (r"rfb(\d)_\d", r"decode_head.shallow_fields.blocks.\1", RECEPTIVE_FIELD),
        ("uconv1", "decode_head.join_first"),
        ("uconv2", "decode_head.join_stem"),
        (r"deconv1\.(\d)", numbered("decode_head.enlarge", 0), _TWO_BRANCH_BLOCK),
        (r"deconv2\.(\d)", numbered("decode_head.enlarge", -3), _TWO_BRANCH_BLOCK),
        ("classifier2", "decode_head.conv_seg"),
    ),
    unused={
        **C2FNET.unused,
        "Unet|conv1|(acfm|dgcm|upconv)[01]|rfb[01]_2": "the network never runs them",
        r"deconv\d\.2\.upsample1": "they are upsample2 under a second name",
    },
)
TABLES = [C2FNET_V2]
