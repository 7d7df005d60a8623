"""The names of DGNet's published tensors, and ours for them."""

from mmvcod.models.key_table import KeyTable, numbered
from mmvcod.models.methods.sinet_v2.weights import NEIGHBOUR_DECODER

_SHARED = (("_depthwise_conv", "conv_dw"), ("_se_(reduce|expand)", r"se.conv_\1"))
_FIRST_STAGE = (*_SHARED, ("_project_conv", "conv_pw"), (r"_(bn\d)", r"\1"))
_LATER_STAGE = (
    *_SHARED,
    ("_expand_conv", "conv_pw"),
    ("_project_conv", "conv_pwl"),
    (r"_bn(\d)", lambda match: f"bn{int(match[1]) + 1}"),
)
_HEAD = (
    (r"texture_encoder\.conv_out", "decode_head.gradient"),
    (r"texture_encoder\.conv(\d)", numbered("backbone.texture", 1)),
    (r"dr(\d)", numbered("decode_head.transitions", 3)),
    (
        r"git\.sgs(\d)",
        numbered("decode_head.transitions", 3),
        ((r"g_conv(\d)", numbered("grouped", 1)),),
    ),
    (r"ncd\.conv5", "decode_head.conv_seg"),
    ("ncd", "decode_head.neighbours", NEIGHBOUR_DECODER),
)


def _efficientnet(depths: tuple[int, ...]) -> list[tuple]:
    """The authors' EfficientNet numbers its blocks through, and timm by stage."""
    blocks = [(stage, n) for stage, depth in enumerate(depths) for n in range(depth)]
    return [
        ("_conv_stem", "conv_stem"),
        ("_bn0", "bn1"),
        *(
            (
                rf"_blocks\.{index}",
                f"blocks.{stage}.{n}",
                _LATER_STAGE if stage else _FIRST_STAGE,
            )
            for index, (stage, n) in enumerate(blocks)
        ),
    ]


def _table(
    title: str, config: str, depths: tuple[int, ...], reduction: tuple[int, int]
) -> KeyTable:
    return KeyTable(
        title=title,
        config=f"dgnet/{config}_cod10k-camo.py",
        marks={
            "texture_encoder.conv_out.conv.weight": True,
            "dr5.reduce.0.conv.weight": (*reduction, 3, 3),
        },
        renames=(
            ("context_encoder", "backbone.encoder.model", _efficientnet(depths)),
            *_HEAD,
        ),
        unused={r"context_encoder\._(conv_head|bn1|fc)": "they only classify ImageNet"},
    )


TABLES = [
    _table("DGNet", "dgnet_efficientnet-b4", (2, 4, 4, 6, 6, 8, 2), (64, 448)),
    _table("DGNet-S", "dgnet-s_efficientnet-b1", (2, 3, 3, 4, 4, 5, 2), (32, 320)),
]
