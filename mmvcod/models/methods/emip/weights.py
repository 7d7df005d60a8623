"""The names of EMIP's published tensors, and ours for them."""

from mmvcod.models.batch_norm_keys import fold_conv_biases
from mmvcod.models.key_table import KeyTable, Weights, numbered, pvt_v2
from mmvcod.models.methods.emip import gmflow
from mmvcod.models.methods.sinet_v2.weights import NEIGHBOUR_DECODER

_PROMPTING = (
    (r"norm(\d)\.body", numbered("norms", 1)),
    (r"attn\.q", "query.0"),
    (r"attn\.q_dwconv", "query.1"),
    (r"attn\.kv", "key_value.0"),
    (r"attn\.kv_dwconv", "key_value.1"),
    (r"attn\.temperature", "temperature"),
    (r"attn\.project_out", "project"),
    (r"ffn\.project_in", "expand.0"),
    (r"ffn\.dwconv", "expand.1"),
    (r"ffn\.project_out", "contract"),
)
_HEAD = (
    (r"injector1\.transformer", "decode_head.prompting", _PROMPTING),
    (r"dr1\.reduce", "decode_head.reduce"),
    (r"decoder\.conv5", "decode_head.conv_seg"),
    ("decoder", "decode_head.neighbours", NEIGHBOUR_DECODER),
)
_SHORT_TERM = (
    *_HEAD,
    (r"backbone\.feat_net\.pvtv2_en", "backbone.model", pvt_v2),
    ("GMFlow", "flow", gmflow.RENAMES),
    (r"injector\.transformer", "prompting", _PROMPTING),
    (r"dr(\d)\.reduce", numbered("reductions", 2)),
    ("conv_corr", "matches", (("0", "kernels"), ("1", "norm"), ("3", "out"))),
)
_MEMORY = (
    (r"fusion\.conv1_fusion\.0", "fuse.0.conv"),
    (r"fusion\.conv1_fusion\.1", "fuse.0.bn"),
    (r"fusion\.conv1_fusion\.3", "fuse.1"),
    (r"KV_M_r4\.Key", "key"),
    (r"KV_M_r4\.Value", "value"),
    (r"KV_Q_r4\.Key", "query"),
    (r"KV_Q_r4\.Value", "own_value"),
)
_IDLE = (
    r"backbone\.decoder|dr\d_new|(down|up)scaling\d"
    r"|GMFlow\.backbone\.dwconv\w*|GMFlow\.transformer\..*\.adaptor_fc\d"
)
_NEVER_RUN = "the authors' model defines these layers and never runs them"


def _reshape_kernels(weights: Weights) -> Weights:
    """``MatchEncoder`` holds its first convolution as a matrix, and without a bias."""
    weights = fold_conv_biases(weights)
    for key in [key for key in weights if key.endswith("matches.kernels.weight")]:
        weights[key] = weights[key].permute(2, 3, 0, 1).flatten(0, 2)
        stem = key.removesuffix("kernels.weight")
        bias, mean = f"{stem}kernels.bias", f"{stem}norm.running_mean"
        if bias in weights and mean in weights:
            weights[mean] = weights[mean] - weights.pop(bias)
    return weights


TABLES = [
    KeyTable(
        title="short-term EMIP",
        config="emip/emip_pvtv2-b5_moca-mask.py",
        marks={"conv_corr.0.weight": True, "GMFlow.backbone.conv1.weight": True},
        renames=_SHORT_TERM,
        unused={_IDLE: _NEVER_RUN},
        finish=_reshape_kernels,
    ),
    KeyTable(
        title="long-term EMIP",
        config="emip/emip-long_pvtv2-b5_moca-mask.py",
        marks={"short_term.conv_corr.0.weight": True, "LTM.KV_M_r4.Key.weight": True},
        renames=(
            *_HEAD,
            ("short_term", "backbone.model", _SHORT_TERM),
            ("LTM", "memory", _MEMORY),
            (r"long_dr\.reduce", "memory.reduce"),
        ),
        unused={
            rf"short_term\.({_IDLE})": _NEVER_RUN,
            r"LTM\.(Decoder|dr\d|fusion\.conv1_m)": _NEVER_RUN,
        },
        finish=_reshape_kernels,
    ),
]
