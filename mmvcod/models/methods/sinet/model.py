"""SINet's decoder: search for the object, then identify it where the search points."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.models.decode_heads.binary_head import BinaryHead
from mmvcod.models.layers.neighbour_decoder import NeighbourDecoder, resized_to
from mmvcod.models.layers.pooled_stem import pooled_stem
from mmvcod.models.necks.receptive_field import ReceptiveFieldNeck

_BLUR_SIDE, _BLUR_REACH = 31, 4  # in pixels, and in standard deviations


class SearchAttention(nn.Module):
    """Widen a map of probabilities with a trained blur, which starts as a Gaussian."""

    def __init__(self) -> None:
        super().__init__()
        limit = _BLUR_REACH + (_BLUR_REACH + 0.5) / _BLUR_SIDE
        bins = torch.linspace(-limit, limit, _BLUR_SIDE + 1, dtype=torch.float64)
        profile = torch.special.ndtr(bins).diff().sqrt()
        kernel = torch.outer(profile, profile) / profile.sum() ** 2
        self.gaussian_kernel = nn.Parameter(kernel[None, None].float())

    def forward(self, probability: Tensor) -> Tensor:
        blurred = F.conv2d(probability, self.gaussian_kernel, padding=_BLUR_SIDE // 2)
        blurred = blurred - blurred.amin((2, 3), keepdim=True)
        stretched = blurred / (blurred.amax((2, 3), keepdim=True) + 1e-8)
        return torch.maximum(stretched, probability)


@MODELS.register_module()
class SINetHead(BinaryHead):
    """Decode a ResNet's five levels to logits at stride 8.

    The side output is ``search``.

    Args:
        encoder: A second ResNet, as a ``TimmEncoder``. Only its last two stages are
            kept, and they run on the features that the search picked out.
        in_channels: Channels of the stem and of each stage.
        channels: The decoder's width.
        **kwargs: For ``BinaryHead``.
    """

    def __init__(
        self,
        encoder: dict,
        in_channels: Sequence[int] = (64, 256, 512, 1024, 2048),
        channels: int = 32,
        **kwargs: Any,
    ) -> None:
        kwargs.setdefault("init_cfg", None)
        super().__init__(in_channels, 3 * channels, **kwargs)
        stem, first, *deep = in_channels
        stacked = [sum(deep), sum(deep[1:]), deep[2], stem + first]
        self.search_fields = ReceptiveFieldNeck(stacked, channels)
        self.search_decoder = NeighbourDecoder(
            channels, neighbours=False, extra_channels=channels
        )
        self.search_seg = nn.Conv2d(4 * channels, 1, 1)
        self.attention = SearchAttention()

        self.encoder = MODELS.build(dict(encoder, out_indices=(2, 3, 4)))
        for name in ("conv1", "bn1", "act1", "maxpool", "layer1", "layer2"):
            setattr(self.encoder.model, name, nn.Sequential())
        self.fields = ReceptiveFieldNeck(deep, channels)
        self.decoder = NeighbourDecoder(channels, neighbours=False)

    def outputs(self, inputs: Sequence[Tensor]) -> dict[str, Tensor]:
        stem, first, fine, middle, coarse = self._transform_inputs(inputs)
        shallow = F.max_pool2d(torch.cat([pooled_stem(stem), first], 1), 2, 2)
        from_middle = torch.cat([middle, resized_to(coarse, middle)], 1)
        from_fine = torch.cat([fine, resized_to(from_middle, fine)], 1)
        fields = self.search_fields([from_fine, from_middle, coarse, shallow])
        search = self.search_seg(self.search_decoder(fields))

        levels = self.encoder(fine * self.attention(search.sigmoid()))
        return dict(search=search, mask=self.cls_seg(self.decoder(self.fields(levels))))

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return self.outputs(inputs)["mask"]
