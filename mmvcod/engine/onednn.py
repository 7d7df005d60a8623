"""Running layers on oneDNN directly, with packed weights and fused activations."""

from functools import lru_cache, partial
from typing import Any

import torch
import torch.nn.functional as F
from timm.layers import Conv2dSame, pad_same
from timm.models.pvt_v2 import MlpWithDepthwiseConv
from timm.models.res2net import Bottle2neck
from timm.models.resnet import Bottleneck
from torch import Tensor, nn

from mmvcod.engine.devices import has_onednn
from mmvcod.engine.folding import CONVOLUTIONS, Slot

_OPS = torch.ops.mkldnn
_ACTIVATIONS = {nn.ReLU: "relu", nn.SiLU: "swish", nn.GELU: "gelu"}
_SHAPES_KEPT = 6  # three views, in batches of two sizes
_ALONG_A_ROW = (0, 1), (1, 1), (1, 1), 1  # padding, stride, dilation and groups
# The three matrices of F(4, 3), from Lavin and Gray (CVPR 2016).
_INPUT_ROWS = torch.tensor(
    [
        [4.0, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ]
)
_KERNEL_ROWS = (
    torch.tensor(
        [[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]
    ).double()
    / 24
)
_OUTPUT_ROWS = torch.tensor(
    [
        [1.0, 1, 1, 1, 1, 0],
        [0, 1, -1, 2, -2, 0],
        [0, 1, 1, 4, 4, 0],
        [0, 1, -1, 8, -8, 1],
    ]
)


def use_onednn(model: nn.Module) -> None:
    """Pack the linear layers of a model on the CPU: twice as fast as MKL on AMD."""
    for part in model.modules() if has_onednn() else ():
        if type(part) is nn.Linear:
            _pack_linear(part)


def pack_convolutions(model: nn.Module, followers: dict[nn.Module, Slot]) -> None:
    """Give each convolution the activation after it, and its block's shortcut.

    Args:
        model: A model on the CPU whose norms are folded.
        followers: What ``fold_norms`` returned for it.
    """
    parts: list[Any] = list(model.modules())
    for conv in parts:
        if type(conv) in CONVOLUTIONS and _is_plain(conv):
            conv.forward = _PackedConvolution(conv)
            if conv in followers:
                _take_activation(conv, followers[conv])
    for block in parts:
        if type(block) is MlpWithDepthwiseConv:
            _take_activation(block.dwconv, Slot(block, "act"))
        elif type(block) in (Bottleneck, Bottle2neck) and _is_simple(block):
            _fuse_bottleneck(block)


def _pack_linear(linear: Any) -> None:
    packed = _OPS._reorder_linear_weight(linear.weight.detach(), None)
    linear.forward = lambda x: _OPS._linear_pointwise(
        x.to(packed.dtype).contiguous(), packed, linear.bias, "none", [], ""
    )


def _is_plain(conv: Any) -> bool:
    """oneDNN pads only with zeros. A layer with its own ``forward`` keeps it."""
    zeros = conv.padding_mode == "zeros" and not isinstance(conv.padding, str)
    return zeros and "forward" not in vars(conv)


class _PackedConvolution:
    """A convolution's ``forward``. torch's own reorders the weights at every call."""

    def __init__(self, conv: Any) -> None:
        self.conv = conv
        self.geometry = conv.padding, conv.stride, conv.dilation, conv.groups
        self.activation: tuple = "none", [], ""
        # The best layout of the weights depends on the input's shape.
        self._packed = lru_cache(_SHAPES_KEPT)(self._pack)

    def __call__(self, x: Tensor, shortcut: Tensor | None = None) -> Tensor:
        """The convolution; with a shortcut, ``relu(conv(x) + shortcut)``."""
        conv = self.conv
        if type(conv) is Conv2dSame:
            x = pad_same(x, [*conv.kernel_size], [*conv.stride], [*conv.dilation])
        x = x.to(conv.weight.dtype).contiguous(memory_format=torch.channels_last)
        if shortcut is None and self._suits_winograd(x):
            return self._winograd(x)
        layer = self._packed(x.shape)[0], conv.bias, *self.geometry
        if shortcut is None:
            return _OPS._convolution_pointwise(x, *layer, *self.activation)
        return _OPS._convolution_pointwise.binary(
            x, shortcut.to(x.dtype), *layer, "add", None, "relu", [], ""
        )

    def _pack(self, shape: torch.Size, by_rows: bool = False) -> list[Tensor]:
        kernels, geometry = [self.conv.weight.detach()], self.geometry
        if by_rows:
            mixed = torch.einsum("pr,oirc->poic", _KERNEL_ROWS, kernels[0].double())
            kernels, geometry = list(mixed.float()[:, :, :, None]), _ALONG_A_ROW
        return [
            _OPS._reorder_convolution_weight(kernel.contiguous(), *geometry, shape)
            for kernel in kernels
        ]

    def _suits_winograd(self, x: Tensor) -> bool:
        """On narrow or small maps, its copies cost more than it saves."""
        return (
            x.dtype == torch.float32
            and self.conv.kernel_size == (3, 3)
            and self.geometry == ((1, 1), (1, 1), (1, 1), 1)
            and self.activation[0] in ("none", "relu")
            and min(self.conv.weight.shape[:2]) >= 64
            and x[:, 0].numel() >= 400
            and x.shape[2] >= 16
        )

    def _winograd(self, x: Tensor) -> Tensor:
        """Winograd's F(4, 3) down the rows: six 1x3 products for four rows, not twelve.

        oneDNN has no such kernel for AVX2, where it already runs at the CPU's limit.
        """
        count, channels, height, width = x.shape
        rows = F.pad(x.permute(0, 2, 3, 1).flatten(2), (0, 0, 1, 1 + -height % 4))
        bands = rows.unfold(1, 6, 4).mT  # (N, H/4, 6, W*C)
        mixed = x.new_empty(6, *bands.shape[:2], width * channels)
        for image, target in zip(bands, mixed.permute(1, 2, 0, 3), strict=True):
            torch.bmm(_INPUT_ROWS.expand(len(image), 6, 6), image, out=target)
        images = mixed.view(6, 1, -1, width, channels).permute(0, 1, 4, 2, 3)
        products = []
        for point, kernel in enumerate(self._packed(images[0].shape, True)):
            bias = (
                self.conv.bias if point == 1 else None
            )  # every row adds this one once
            product = _OPS._convolution_pointwise(
                images[point], kernel, bias, *_ALONG_A_ROW, "none", [], ""
            )
            products.append(product[0].permute(1, 2, 0).flatten(1))
        y = _OUTPUT_ROWS @ torch.stack(products, 1)  # (N*H/4, 4, W*O)
        y = y.view(count, -1, width, self.conv.out_channels)[:, :height]
        y = y.permute(0, 3, 1, 2)
        return y.relu_() if self.activation[0] == "relu" else y


def _take_activation(conv: Any, slot: Slot) -> None:
    name = _ACTIVATIONS.get(type(slot.module))
    if name and isinstance(conv.forward, _PackedConvolution):
        conv.forward.activation = name, [], getattr(slot.module, "approximate", "")
        slot.put(nn.Identity())


def _is_simple(block: Any) -> bool:
    """Whether its norms are folded, and it has no attention or other activation."""
    last = block.act3 if type(block) is Bottleneck else block.relu
    return block.se is None and type(block.bn3) is nn.Identity and type(last) is nn.ReLU


def _fuse_bottleneck(block: Any) -> None:
    is_res2net = type(block) is Bottle2neck
    for conv in (block.conv1, *block.convs) if is_res2net else ():
        conv.forward.activation = "relu", [], ""
    middle = _res2net_middle if is_res2net else _resnet_middle
    block.forward = partial(_bottleneck, block, middle)


def _bottleneck(block: Any, middle: Any, x: Tensor) -> Tensor:
    shortcut = x if block.downsample is None else block.downsample(x)
    return block.conv3(middle(block, block.conv1(x)), shortcut)


def _resnet_middle(block: Any, x: Tensor) -> Tensor:
    return block.aa(block.act2(block.conv2(block.act1(x))))


def _res2net_middle(block: Any, x: Tensor) -> Tensor:
    groups = x.split(block.width, 1)
    outputs: list[Tensor] = []
    for group, conv in zip(groups, block.convs, strict=False):
        outputs.append(
            conv(group if block.is_first or not outputs else group + outputs[-1])
        )
    if block.scale > 1:
        outputs.append(groups[-1] if block.pool is None else block.pool(groups[-1]))
    return torch.cat(outputs, 1)
