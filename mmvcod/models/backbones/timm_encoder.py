"""PVTv2, or another timm model, as a feature pyramid."""

import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import timm
import torch
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.errors import InputError, some


@MODELS.register_module()
class TimmEncoder(BaseModule):
    """A timm model's last stages, with ImageNet weights that cannot go missing.

    Unlike mmpretrain's ``TIMMBackbone`` it takes a local file, checks every
    tensor, and loads in ``init_weights``, so testing needs no download.

    Args:
        model_name: Such as ``pvt_v2_b0`` to ``pvt_v2_b5``, or ``resnet18.a1_in1k``.
        pretrained: ``True`` for the name's weights from the Hugging Face hub, a
            path for a file in timm's or the official layout, ``False`` for none.
        out_indices: The stages to return.
        with_cp: Recompute each block in the backward pass to save memory.
        norm_eval: Keep the batch-norm statistics of pretrained weights, since one
            set has to serve every scale. From random weights there are none to keep.
        **kwargs: For ``timm.create_model``.
    """

    def __init__(
        self,
        model_name: str,
        pretrained: bool | str = True,
        out_indices: Sequence[int] = (-4, -3, -2, -1),
        with_cp: bool = False,
        norm_eval: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__()
        if not timm.is_model(model_name):
            raise InputError(f"timm has no model '{model_name}'")
        self.model_name = model_name
        self.pretrained = pretrained
        self.norm_eval = norm_eval
        self.starts_trained = pretrained is not False
        self.model = cast(Any, timm.create_model(model_name, **kwargs))
        self._unpruned_keys = set(self.model.state_dict())
        self.out_indices = self.model.prune_intermediate_layers(
            list(out_indices), prune_norm=True, prune_head=True
        )
        self.out_channels = [
            self.model.feature_info[index]["num_chs"] for index in self.out_indices
        ]
        if with_cp:
            self.model.set_grad_checkpointing()

    def init_weights(self) -> None:
        if self.pretrained is False:
            return
        weights = self._read_weights()
        own = self.model.state_dict()
        misfits = [
            key
            for key, tensor in own.items()
            if "num_batches_tracked" not in key
            and (key not in weights or weights[key].shape != tensor.shape)
        ] + sorted(set(weights) - self._unpruned_keys)
        if misfits:
            source = "The download" if self.pretrained is True else self.pretrained
            raise InputError(
                f"{source} does not fit {self.model_name}: {some(misfits)}"
            )
        self.model.load_state_dict({key: weights.get(key, own[key]) for key in own})

    def _read_weights(self) -> dict[str, Tensor]:
        try:
            if self.pretrained is True:
                return timm.create_model(self.model_name, pretrained=True).state_dict()
            path = Path(str(self.pretrained)).expanduser()
            weights = timm.models.load_state_dict(str(path), weights_only=True)
            # The model's own module renames the keys of official files.
            rename = getattr(
                inspect.getmodule(self.model), "checkpoint_filter_fn", None
            )
            return rename(weights, self.model) if rename else weights
        except Exception as error:  # the hub, torch and safetensors share no base
            source = (
                "the Hugging Face hub" if self.pretrained is True else self.pretrained
            )
            raise InputError(
                f"Cannot load {self.model_name}'s ImageNet weights from {source} "
                f"({type(error).__name__}). Give a file with --pretrained FILE, or "
                "start from random weights with --pretrained none."
            ) from error

    def train(self, mode: bool = True) -> "TimmEncoder":
        super().train(mode)
        for module in self.modules() if self.norm_eval and self.starts_trained else ():
            if isinstance(module, nn.modules.batchnorm._BatchNorm):
                module.eval()
        return self

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        x = x.contiguous(memory_format=torch.channels_last)
        return tuple(
            self.model.forward_intermediates(
                x, indices=self.out_indices, intermediates_only=True
            )
        )
