"""DGNet's two encoders: an EfficientNet for context, and a shallow one for texture."""

from mmengine.model import BaseModule
from mmseg.registry import MODELS
from timm.layers import Conv2dSame
from torch import Tensor, nn

from mmvcod.models.layers.common import BATCH_NORM, conv_norm_relu


@MODELS.register_module()
class DGNetBackbone(BaseModule):
    """Give the context encoder's levels, and then 32 texture channels at stride 8.

    Args:
        encoder: The context encoder, a ``TimmEncoder``.
        padded_for: The input size that a ``tf_efficientnet`` pads for, whatever it is
            given. The authors' code keeps that of the ImageNet model, so the
            published weights need it.
    """

    def __init__(self, encoder: dict, padded_for: int | None = None) -> None:
        super().__init__()
        self.encoder = MODELS.build(encoder)
        if padded_for:
            _fix_padding(self.encoder, padded_for)
        self.texture = nn.Sequential(
            conv_norm_relu(3, 64, 7, BATCH_NORM, stride=2),
            conv_norm_relu(64, 64, 3, BATCH_NORM, stride=2),
            conv_norm_relu(64, 32, 3, BATCH_NORM, stride=2),
        )

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        return (*self.encoder(x), self.texture(x))


def _fix_padding(encoder: nn.Module, side: int) -> None:
    """Pad evenly in each stride-2 convolution where an input of ``side`` is odd.

    Elsewhere, "same" padding is already what the authors' code does.
    """
    for name, conv in list(encoder.named_modules()):
        if isinstance(conv, Conv2dSame):
            if side % 2:
                width, kernel = conv.in_channels, conv.kernel_size[0]
                even = nn.Conv2d(
                    width, conv.out_channels, kernel, 2, kernel // 2, 1, conv.groups
                )
                even.weight, even.bias = conv.weight, conv.bias
                parent, _, attribute = name.rpartition(".")
                setattr(encoder.get_submodule(parent), attribute, even)
            side = (side + 1) // 2
