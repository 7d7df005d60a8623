"""The names of SLT-Net's published tensors, and ours for them."""

from mmvcod.models.key_table import KeyTable, Weights, numbered, pvt_v2
from mmvcod.models.methods.sinet_v2.weights import HEAD, RECEPTIVE_FIELD

_IMAGE_MODEL = (
    (r"backbone\.feat_net\.pvtv2_en", "backbone.model", pvt_v2),
    (r"backbone\.feat_net\.rfb(\d)_1", numbered("neck.blocks", 2), RECEPTIVE_FIELD),
    (r"backbone\.decoder", "", HEAD),
)
_MATCHING = (
    (r"nonlocals\.0\.g\.0", "value"),
    (r"nonlocals\.0\.W", "project"),
    ("out_conv", "join"),
)
_ATTENTION = (
    (r"(query|key|value)_conv", r"\1"),
    ("output_Linear", "out"),
    ("bn", "norm"),
)
_MARKS = {
    "backbone.feat_net.pvtv2_en.norm4.weight": True,
    "backbone.decoder.RS5.weak_gra.score.weight": True,
}
_UNUSED = {r"backbone\.feat_net\.pvtv2_en\.head": "the ImageNet classifier is not used"}


def _drop_time_axes(weights: Weights) -> Weights:
    """Their 1x1x1 convolutions are our 1x1 ones."""
    return {key: x.squeeze(2) if x.ndim == 5 else x for key, x in weights.items()}


_SHORT_TERM = KeyTable(
    title="short-term SLT-Net",
    config="slt_net/slt-net_pvtv2-b5_moca-mask.py",
    marks=_MARKS | {"fusion_conv.0.weight": True},
    renames=(
        *_IMAGE_MODEL,
        (r"nlnet\.nl_layer(\d)", numbered("decode_head.matching", 1), _MATCHING),
        (
            r"nlnet\.conv(\d)",
            numbered("decode_head.matching", 1),
            lambda key: f"reduce.{key}",
        ),
        ("fusion_conv", "decode_head.fusion"),
    ),
    unused=_UNUSED,
)
TABLES = [
    KeyTable(
        title="SLT-Net's image model",
        config="slt_net/slt-net-image_pvtv2-b5_cod10k.py",
        marks=_MARKS | {"fusion_conv.0.weight": False, "first_conv.weight": False},
        renames=_IMAGE_MODEL,
        unused=_UNUSED,
    ),
    _SHORT_TERM,
    KeyTable(
        title="long-term SLT-Net",
        config="slt_net/slt-net-long_pvtv2-b5_moca-mask.py",
        marks=_MARKS | {"first_conv.weight": True},
        renames=(
            *_IMAGE_MODEL,
            (r"nlnet\.NSB_(\d)", numbered("attention", 1), _ATTENTION),
            ("first_conv", "stem"),
        ),
        unused=_UNUSED,
        finish=_drop_time_axes,
        needs={"short_term.model.": _SHORT_TERM},
    ),
]
