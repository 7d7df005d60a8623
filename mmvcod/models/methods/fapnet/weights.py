"""The names of FAPNet's published tensors, and ours for them."""

from mmvcod.models.batch_norm_keys import CONV_NORM, fold_conv_biases
from mmvcod.models.key_table import KeyTable, numbered
from mmvcod.models.methods.sinet_v2.weights import SINET_V2

_AGGREGATION = (
    ("conv_1_5", "join"),
    (r"conv_1_(\d)", numbered("reduce", 1)),
    (r"conv_3_(\d)", numbered("narrow", 1)),
    (r"conv_5_(\d)", numbered("wide", 1)),
)
_FUSION = (
    ("layer1", "gate"),
    (r"layer2_(\d)", numbered("reduce", 1)),
    ("layer_fu", "expand"),
)
_PROPAGATION = (
    (r"layer_(\d)", numbered("inputs", 1), CONV_NORM),
    (r"gate_(\d)", numbered("gates", 1)),
)
_STAGE = numbered("decode_head.propagations", 2)

FAPNET = KeyTable(
    title="FAPNet",
    config="fapnet/fapnet_res2net50_cod10k-camo.py",
    marks={"cfusion2.layer_fu.weight": True, "cgate2.gate_1.weight": True},
    renames=(
        ("resnet", "backbone.model"),
        (r"rf(\d)", numbered("decode_head.scales", 1), _AGGREGATION),
        (r"cfusion(\d)", numbered("decode_head.fusions", 2), _FUSION),
        (r"cgate(\d)", _STAGE, _PROPAGATION),
        (r"de_(\d)", _STAGE, (("0", "raised.conv"), ("1", "raised.bn"))),
        ("edge_conv([01])", r"decode_head.edge_inputs.\1", CONV_NORM),
        ("edge_conv2", "decode_head.edge_join", CONV_NORM),
        ("edge_conv3", "decode_head.edge_seg"),
        (r"fu_(\d)", numbered("decode_head.with_edge", 2), CONV_NORM),
        (r"layer_out2\.0", "decode_head.conv_seg"),
        (r"layer_out(\d)\.0", numbered("decode_head.side_segs", 3)),
    ),
    unused={
        **SINET_V2.unused,
        r"cgate5|de_5|rf1\.conv_1_[123]|rf\d\.conv_1_4": "the network never runs them",
    },
    finish=fold_conv_biases,
)
TABLES = [FAPNET]
