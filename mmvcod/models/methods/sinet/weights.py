"""The names of SINet's published tensors, and ours for them."""

from mmvcod.models.key_table import KeyTable, numbered
from mmvcod.models.methods.sinet_v2.weights import NEIGHBOUR_DECODER, RECEPTIVE_FIELD

SINET = KeyTable(
    title="SINet",
    config="sinet/sinet_resnet50_cod10k-camo.py",
    marks={"SA.gaussian_kernel": True, "pdc_im.conv5.weight": True},
    renames=(
        (r"resnet\.(layer[34])_1", r"backbone.model.\1"),
        (r"resnet\.(layer[34])_2", r"decode_head.encoder.model.\1"),
        ("resnet", "backbone.model"),
        ("rf_low_sm", "decode_head.search_fields.blocks.3", RECEPTIVE_FIELD),
        (
            r"rf(\d)_sm",
            numbered("decode_head.search_fields.blocks", 2),
            RECEPTIVE_FIELD,
        ),
        (r"pdc_sm\.conv5", "decode_head.search_seg"),
        ("pdc_sm", "decode_head.search_decoder", NEIGHBOUR_DECODER),
        ("SA", "decode_head.attention"),
        (r"rf(\d)_im", numbered("decode_head.fields.blocks", 2), RECEPTIVE_FIELD),
        (r"pdc_im\.conv5", "decode_head.conv_seg"),
        ("pdc_im", "decode_head.decoder", NEIGHBOUR_DECODER),
    ),
)
TABLES = [SINET]
