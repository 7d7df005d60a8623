"""Finding the norm and the activation that follow each convolution."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from mmcv.cnn import ConvModule
from timm.layers import BatchNormAct2d, Conv2dSame
from timm.models import EfficientNet, ResNet
from timm.models._efficientnet_blocks import DepthwiseSeparableConv, InvertedResidual
from timm.models.res2net import Bottle2neck
from timm.models.resnet import BasicBlock, Bottleneck
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_weights

CONVOLUTIONS = (nn.Conv2d, Conv2dSame)
_NORMS = (nn.BatchNorm2d, nn.SyncBatchNorm, BatchNormAct2d)
# The children that each of timm's blocks calls straight after one another.
_CHAINS = {
    ResNet: ["conv1 bn1 act1"],
    BasicBlock: ["conv1 bn1 act1", "conv2 bn2"],
    Bottleneck: ["conv1 bn1 act1", "conv2 bn2 act2", "conv3 bn3"],
    Bottle2neck: ["conv1 bn1", "conv3 bn3"],  # one ReLU module serves the whole block
    EfficientNet: ["conv_stem bn1"],
    DepthwiseSeparableConv: ["conv_dw bn1", "conv_pw bn2"],
    InvertedResidual: ["conv_pw bn1", "conv_dw bn2", "conv_pwl bn3"],
}


class Slot(NamedTuple):
    """A place in a model that holds a module."""

    parent: nn.Module
    name: str

    @property
    def module(self) -> Any:
        return getattr(self.parent, self.name)

    def put(self, module: nn.Module) -> None:
        setattr(self.parent, self.name, module)


def fold_norms(model: nn.Module) -> dict[nn.Module, Slot]:
    """Move each batch norm into the convolution before it, in place.

    Returns:
        For each convolution, the place of the module that now comes right after it.
    """
    followers = {}
    for block in list(model.modules()):
        for chain in _chains(block):
            conv: Any = None
            for slot in chain:
                if conv is not None and _can_fold(slot.module):
                    _fold(conv, slot)
                if type(slot.module) is nn.Identity:
                    continue
                if conv is not None:
                    followers[conv] = slot
                conv = _last_convolution(slot.module)
    return followers


def _chains(block: Any) -> Iterator[list[Slot]]:
    chains: list[Any] = [chain.split() for chain in _CHAINS.get(type(block), ())]
    if type(block) is nn.Sequential:
        chains = [list(block._modules)]
    elif type(block) is ConvModule and block.order == ("conv", "norm", "act"):
        chains = [["conv", block.norm_name, block.with_activation and "activate"]]
    elif type(block) is Bottle2neck:
        for name in block.convs._modules:
            yield [Slot(block.convs, name), Slot(block.bns, name)]
    for names in chains:
        yield [Slot(block, name) for name in names if name]


def _last_convolution(module: nn.Module) -> nn.Module | None:
    """The convolution whose output is the module's, as in ResNet's deep stem."""
    if type(module) is nn.Sequential and len(module):
        module = module[-1]
    return module if type(module) in CONVOLUTIONS else None


def _can_fold(norm: Any) -> bool:
    return type(norm) in _NORMS and norm.track_running_stats and norm.affine


def _fold(conv: Any, slot: Slot) -> None:
    norm = slot.module
    statistics = norm.running_mean, norm.running_var, norm.eps
    conv.weight, conv.bias = fuse_conv_bn_weights(
        conv.weight, conv.bias, *statistics, norm.weight, norm.bias
    )
    conv.requires_grad_(False)
    slot.put(norm.act if type(norm) is BatchNormAct2d else nn.Identity())
