"""Running layers on oneDNN directly, with packed weights and fused activations."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any
from weakref import WeakValueDictionary

import torch
from timm.layers import Conv2dSame, pad_same
from timm.models.pvt_v2 import MlpWithDepthwiseConv
from timm.models.res2net import Bottle2neck
from timm.models.resnet import Bottleneck
from torch import Tensor, nn

from mmvcod.engine.devices import cpu_level, has_onednn
from mmvcod.engine.folding import CONVOLUTIONS, Slot
from mmvcod.engine.winograd import by_rows, row_kernels

_OPS = torch.ops.mkldnn
_CONVOLVE: Any = _OPS._convolution_pointwise.default if has_onednn() else None
_ACTIVATIONS = {nn.ReLU: "relu", nn.SiLU: "swish", nn.GELU: "gelu"}
_SHAPES_KEPT = 6  # three views, in batches of two sizes
_MANY_ROWS = 128


def use_onednn(model: nn.Module, dtype: torch.dtype = torch.float32) -> None:
    """Pack the linear layers of a model on the CPU. MKL is slower on AMD's.

    They then compute in ``dtype``. Their parameters stay as they are.
    """
    for part in model.modules() if has_onednn() else ():
        if type(part) is nn.Linear and cpu_level() == "AVX2":
            _pack_as_convolution(part)
        elif type(part) is nn.Linear:
            _pack_linear(part, dtype)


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


def _pack_linear(linear: Any, dtype: torch.dtype) -> None:
    packed = _OPS._reorder_linear_weight(linear.weight.detach().to(dtype), None)
    bias = None if linear.bias is None else linear.bias.detach().to(dtype)
    linear.forward = lambda x: _OPS._linear_pointwise(
        x.to(dtype).contiguous(), packed, bias, "none", [], ""
    )


def _pack_as_convolution(linear: Any) -> None:
    """With AVX2, oneDNN's 1x1 convolution is a sixth faster than its linear layer."""
    conv = nn.Conv2d(linear.in_features, linear.out_features, 1, device="meta")
    conv.weight = nn.Parameter(linear.weight[..., None, None], False)
    conv.bias = None if linear.bias is None else nn.Parameter(linear.bias, False)
    packed, plain = _PackedConvolution(conv), linear.forward

    def forward(x: Tensor) -> Tensor:
        rows = x.reshape(1, -1, 1, x.shape[-1])
        if rows.shape[1] < _MANY_ROWS:
            return plain(x)
        y = packed(rows.permute(0, 3, 1, 2))
        return y.permute(0, 2, 3, 1).reshape(*x.shape[:-1], -1)

    linear.forward = forward


def _is_plain(conv: Any) -> bool:
    """oneDNN pads only with zeros. A layer with its own ``forward`` keeps it."""
    zeros = conv.padding_mode == "zeros" and not isinstance(conv.padding, str)
    return zeros and "forward" not in vars(conv)


class _PackedConvolution:
    """A convolution's ``forward``. torch's own reorders the weights at every call."""

    def __init__(self, conv: Any) -> None:
        self.conv, self.weight, self.bias = conv, conv.weight.detach(), conv.bias
        self.geometry = conv.padding, conv.stride, conv.dilation, conv.groups
        self.activation: tuple = "none", [], ""
        # The best method, and the best layout of the weights, depend on the shape.
        self._method = lru_cache(_SHAPES_KEPT)(self._choose)
        self._layouts: WeakValueDictionary[tuple, Tensor] = WeakValueDictionary()

    def __call__(self, x: Tensor, *shortcut: Tensor) -> Tensor:
        """The convolution; with a shortcut, ``relu(conv(x) + shortcut)``."""
        conv = self.conv
        if type(conv) is Conv2dSame:
            x = pad_same(x, [*conv.kernel_size], [*conv.stride], [*conv.dilation])
        x = x.to(self.weight.dtype).contiguous(memory_format=torch.channels_last)
        return self._method(x.shape, bool(shortcut))(x, *shortcut)

    def _choose(self, shape: torch.Size, has_shortcut: bool) -> Callable[..., Tensor]:
        if not has_shortcut and self._suits_winograd(shape):
            return self._winograd()
        layer = self._pack(self.weight, self.geometry, shape), self.bias, *self.geometry
        if has_shortcut:
            return lambda x, shortcut: _OPS._convolution_pointwise.binary(
                x, shortcut.to(x.dtype), *layer, "add", None, "relu", [], ""
            )
        return lambda x: _CONVOLVE(x, *layer, *self.activation)

    def _pack(
        self, kernel: Tensor, geometry: tuple, shape: torch.Size, point: int = -1
    ) -> Tensor:
        packed = _OPS._reorder_convolution_weight(kernel.contiguous(), *geometry, shape)
        return self._layouts.setdefault((point, _layout(packed) or shape), packed)

    def _suits_winograd(self, shape: torch.Size) -> bool:
        """On narrow or small maps, its copies cost more than it saves."""
        count, _, height, width = shape
        side = self.conv.kernel_size[0]
        return (
            self.weight.dtype == torch.float32
            and self.conv.kernel_size in ((3, 3), (5, 5))
            and self.geometry == ((side // 2,) * 2, (1, 1), (1, 1), 1)
            and self.activation[0] in ("none", "relu")
            and min(self.weight.shape[:2]) >= (64 if side == 3 else 16)
            and count * height * width >= 400
            and height >= 16
        )

    def _winograd(self) -> Callable[[Tensor], Tensor]:
        geometry = (0, self.conv.padding[1]), *self.geometry[1:]
        kernels: list[Tensor] = []

        def convolve(point: int, rows: Tensor) -> Tensor:
            if not kernels:
                kernels.extend(
                    self._pack(kernel, geometry, rows.shape, at)
                    for at, kernel in enumerate(row_kernels(self.weight))
                )
            bias = None if point else self.bias
            return _CONVOLVE(rows, kernels[point], bias, *geometry, "none", [], "")

        def whole(x: Tensor) -> Tensor:
            y = by_rows(x, self.conv.kernel_size[0], convolve)
            return y.relu_() if self.activation[0] == "relu" else y

        return whole


def _layout(packed: Tensor) -> bytes | None:
    """Most shapes share a layout, and so one copy. Older torch does not tell it."""
    if not hasattr(_OPS, "_get_mkldnn_serialized_md"):
        return None
    return _OPS._get_mkldnn_serialized_md(packed).numpy().tobytes()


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
