"""The names of BGNet's published tensors, and ours for them."""

from mmvcod.models.batch_norm_keys import CONV_NORM, fold_conv_biases
from mmvcod.models.key_table import KeyTable, numbered
from mmvcod.models.methods.sinet_v2.weights import SINET_V2

_BLOCK = (("block", "", CONV_NORM),)
_EDGE_FINDER = (
    ("reduce1", "reduce_fine"),
    ("reduce4", "reduce_coarse"),
    (r"block\.(\d)", r"score.\1", _BLOCK),
)
_GUIDANCE = (("conv2d", "mix", _BLOCK), ("conv1d", "attend.conv"))
_AGGREGATION = (
    ("conv1_1", "join"),
    ("d?conv([3579])_1", numbered("chain", 3, step=2), _BLOCK),
    ("conv1_2", "gather"),
    ("conv3_3", "smooth", _BLOCK),
)
_GUIDE = numbered("decode_head.guides", 1)

BGNET = KeyTable(
    title="BGNet",
    config="bgnet/bgnet_res2net50_cod10k-camo.py",
    marks={"eam.reduce4.conv.weight": True, "cam1.dconv9_1.block.0.weight": True},
    renames=(
        ("resnet", "backbone.model"),
        ("eam", "decode_head.edge", _EDGE_FINDER),
        (r"efm(\d)", _GUIDE, _GUIDANCE),
        (r"reduce(\d)", _GUIDE, (("(conv|bn)", r"reduce.\1"),)),
        (r"cam(\d)", numbered("decode_head.stages", 1), _AGGREGATION),
        ("predictor1", "decode_head.conv_seg"),
        (r"predictor(\d)", numbered("decode_head.side_segs", 2)),
    ),
    unused=SINET_V2.unused,
    finish=fold_conv_biases,
)
TABLES = [BGNET]
