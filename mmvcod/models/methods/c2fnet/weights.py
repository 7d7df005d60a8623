"""The names of C2FNet's published tensors, and ours for them."""

from mmvcod.models.batch_norm_keys import fold_conv_biases
from mmvcod.models.key_table import KeyTable, numbered
from mmvcod.models.methods.sinet_v2.weights import RECEPTIVE_FIELD, SINET_V2

_ATTENTION = (
    (
        "local_att",
        "of_pixel",
        (("0", "0.conv"), ("1", "0.bn"), ("3", "1.conv"), ("4", "1.bn")),
    ),
    (
        "global_att",
        "of_image",
        (("1", "0.conv"), ("2", "0.bn"), ("4", "1.conv"), ("5", "1.bn")),
    ),
)
_FUSION = (("msca", "attend", _ATTENTION), ("conv", "blend"))
_CONTEXT = (
    ("h2h", "context.at_full"),
    ("h2l", "context.at_half"),
    ("mscah", "context.attend_full", _ATTENTION),
    ("mscal", "context.attend_half", _ATTENTION),
    ("conv", "context.join"),
)
_STAGE = numbered("decode_head.stages", 2)
CROSS_LEVEL_DECODER = (
    ("acfm([23])", _STAGE, _FUSION),
    ("dgcm([23])", _STAGE, _CONTEXT),
    ("upconv([23])", _STAGE, (("(conv|bn)", r"smooth.\1"),)),
)

C2FNET = KeyTable(
    title="C2FNet",
    config="c2fnet/c2fnet_res2net50_cod10k-camo.py",
    marks={"acfm3.conv.conv.weight": True, "classifier.weight": True},
    renames=(
        ("resnet", "backbone.model"),
        (r"rfb(\d)_1", numbered("neck.blocks", 2), RECEPTIVE_FIELD),
        *CROSS_LEVEL_DECODER,
        ("classifier", "decode_head.conv_seg"),
    ),
    unused=SINET_V2.unused,
    finish=fold_conv_biases,
)
TABLES = [C2FNET]
