"""For key tables: the ways that published files spell a convolution and its norm."""

from mmvcod.models.key_table import Weights

CONV_NORM = (("0", "conv"), ("1", "bn"))  # their Sequential, our ConvModule


def fold_conv_biases(weights: Weights) -> Weights:
    """Move each bias that a batch norm follows into that norm's mean.

    The norm subtracts such a bias again, so ``ConvModule`` has none.
    """
    folded = dict(weights)
    for key in weights:
        mean = key.removesuffix("conv.bias") + "bn.running_mean"
        if key.endswith(".conv.bias") and mean in folded:
            folded[mean] = folded[mean] - folded.pop(key)
    return folded
