"""Starting from a checkpoint whose heads are not those of the model."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from torch import Tensor, nn

from mmvcod.engine.checkpoints import misfits

_HEAD = re.compile(r"(decode_head|auxiliary_head)(\.\d+)?(?=\.)")


class HeadChanges(NamedTuple):
    """What ``fit_heads`` did.

    Attributes:
        weights: The checkpoint's, with the model's own in place of the fresh parts.
        fresh: The modules that keep their initial weights.
        unused: The checkpoint's heads that the model lacks.
    """

    weights: dict[str, Tensor]
    fresh: list[str]
    unused: list[str]


def fit_heads(model: nn.Module, weights: Mapping[str, Tensor]) -> HeadChanges:
    """Leave out each head that does not fit, or only its classifier if the rest does.

    Anything outside the heads stays as it is, for ``load_weights`` to refuse.
    """
    by_head: dict[str, list[str]] = {}
    for keys in misfits(model, weights, partial=True).values():
        for key in keys:
            if head := _HEAD.match(key):
                by_head.setdefault(head[0], []).append(key)
    modules = dict(model.named_modules())
    fresh, unused = [], []
    for name, keys in sorted(by_head.items()):
        if name not in modules:
            unused.append(name)
        elif all(key.startswith(f"{name}.conv_seg.") for key in keys):
            fresh.append(f"{name}.conv_seg")
        else:
            fresh.append(name)
    prefixes = tuple(f"{name}." for name in fresh + unused)
    kept = {k: v for k, v in weights.items() if not k.startswith(prefixes)}
    own = {k: v for k, v in model.state_dict().items() if k.startswith(prefixes)}
    return HeadChanges(kept | own, fresh, unused)
