"""The first level of a ResNet or Res2Net, as the published detectors take it."""

import torch.nn.functional as F
from torch import Tensor


def pooled_stem(stem: Tensor) -> Tensor:
    """From timm's level 0, at stride 2, to the first stage's input, at stride 4."""
    return F.max_pool2d(stem, 3, 2, 1)
