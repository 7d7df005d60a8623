"""The names of UR-COD's published tensors, and ours for them."""

from mmvcod.models.key_table import KeyTable, numbered
from mmvcod.models.methods.sinet_v2.weights import SINET_V2

_LATENT = (
    (r"layer(\d)", numbered("convs", 1)),
    (r"bn(\d)", numbered("norms", 1)),
    ("fc1", "mean"),
    ("fc2", "log_variance"),
)
_DOUBLING = (
    (r"(?:de)?conv(\d)", lambda key: f"{int(key[1]) - 1}.0"),
    (r"norm(\d)", lambda key: f"{int(key[1]) - 1}.1"),
)
_EDGE_NET = (
    ("first(conv|bn)", r"encoder.model.\g<1>1"),
    (r"encoder(\d)", r"encoder.model.layer\1"),
    (r"dblock\.dilate(\d)", numbered("dilated", 1)),
    (r"dblock\.conv1x1", "mix"),
    (r"spp\.conv", "pooled"),
    ("decoder1", "last_stage", _DOUBLING),
    (r"decoder(\d)", numbered("stages", 4, -1), _DOUBLING),
    (r"final(?:de)?conv(\d)", lambda key: f"out.{2 * int(key[1]) - 2}"),
)
_DENSE_ASPP = (
    (r"ASPP_(\d+)\.asppconv", lambda key: f"blocks.{int(key[1]) // 6}"),
    (r"classification\.1", "out"),
)
_ATTENTION = ((r"3\.conv_du\.0", "3.fc1"), (r"3\.conv_du\.2", "3.fc2"))
_HEAD = (
    (r"conv(\d)\.reduce", numbered("laterals", 1)),
    (r"conv(\d)_depth\.reduce", numbered("side_laterals", 1)),
    (r"asppconv(\d)", numbered("contexts", 1), _DENSE_ASPP),
    (r"racb_43(\d*)\.body", lambda key: f"joins.{len(key[1])}.body", _ATTENTION),
    (r"conv43(\d*)\.reduce", lambda key: f"joins.{len(key[1])}.reduce"),
    (r"layer6\.conv2d_list", "conv_seg"),
    (r"layer_depth\.conv2d_list", "side_score"),
)

TABLES = [
    KeyTable(
        title="UR-COD",
        config="ur_cod/ur-cod_resnet50_cod10k-camo.py",
        marks={"cenet.firstconv.weight": True, "xy_encoder.fc1.weight": True},
        renames=(
            ("x_encoder", "backbone.prior", _LATENT),
            ("xy_encoder", "backbone.posterior", _LATENT),
            ("cenet", "backbone.edge_net", _EDGE_NET),
            (r"sal_encoder\.conv_depth1", "backbone.stem"),
            (r"sal_encoder\.resnet", "backbone.encoder.model"),
            ("sal_encoder", "decode_head", _HEAD),
        ),
        unused={
            r"xy?_encoder\.bn5": "the fourth norm is used in its place",
            r"sal_encoder\.layer[57]": "these classifiers are never run",
        },
        needs={"backbone.guide.model.": SINET_V2},
    )
]
