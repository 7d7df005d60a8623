"""The names of ZoomNet's published tensors, and ours for them."""

from mmvcod.models.batch_norm_keys import CONV_NORM, fold_conv_biases
from mmvcod.models.key_table import KeyTable, numbered
from mmvcod.models.methods.zoomnext.weights import GROUP_MIXING

_PYRAMID = (("conv5", "pooled"), (r"conv(\d)", numbered("branches", 1)))
_MERGE = (
    ("conv_l_pre_down", "before_pooling"),
    ("conv_s_pre_up", "before_enlarging"),
    ("conv_l_post_down", "after_resize.0"),
    ("conv_m", "after_resize.1"),
    ("conv_s_post_up", "after_resize.2"),
    ("trans", "attention"),
)
_MIXING = (("fuse", "fuse", CONV_NORM), *GROUP_MIXING)

TABLES = [
    KeyTable(
        title="ZoomNet",
        config="zoomnet/zoomnet_resnet50_cod10k-camo.py",
        marks={"shared_encoder.conv1.weight": True, "out_layer_01.weight": True},
        renames=(
            ("shared_encoder", "backbone.encoder.model"),
            (r"translayer\.c5_down\.0", "backbone.projections.4", _PYRAMID),
            (r"translayer\.c(\d)_down\.0", numbered("backbone.projections", 1)),
            (r"merge_layers\.(\d)", numbered("backbone.merges", 4, step=-1), _MERGE),
            (r"d(\d)\.0", numbered("decode_head.stages", 1), _MIXING),
            ("out_layer_00", "decode_head.refine.0"),
            ("out_layer_01", "decode_head.conv_seg"),
        ),
        finish=fold_conv_biases,
    )
]
