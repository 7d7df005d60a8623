"""A trained segmentor inside another model."""

from typing import Any

from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.errors import InputError
from mmvcod.models.segmentors.contract import Features


@MODELS.register_module()
class FrozenModel(nn.Module):
    """Hold a segmentor that guides another one, and is not trained with it.

    Args:
        model: The segmentor's config. Its weights come with the outer model's.
    """

    def __init__(self, model: dict) -> None:
        super().__init__()
        self.model = MODELS.build(model).eval().requires_grad_(False)
        self._has_weights = False

    def train(self, mode: bool = True) -> "FrozenModel":
        self.training = mode
        return self

    def forward(self, x: Tensor) -> Features:
        """The segmentor's ``encode_frames``."""
        if self.training and not self._has_weights:
            raise InputError(
                "This model builds on a trained one, which it does not change. "
                "Give that model's weights with --load-from."
            )
        return self.model.encode_frames(x)

    def _load_from_state_dict(self, *args: Any, **kwargs: Any) -> None:
        super()._load_from_state_dict(*args, **kwargs)
        self._has_weights = True
