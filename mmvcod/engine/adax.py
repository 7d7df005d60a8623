"""AdaX-W, the optimizer of both C2FNets (Li et al., arXiv:2004.09740)."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import torch
from mmseg.registry import OPTIMIZERS


@OPTIMIZERS.register_module()
class AdaXW(torch.optim.Optimizer):
    """Like AdamW, but old squared gradients gain weight instead of fading.

    Args:
        params: The parameters, or their groups.
        lr: The learning rate.
        betas: The momentum, and the growth of the squares' sum in a step.
        eps: Added to the denominator.
        weight_decay: Decoupled from the gradient, as in AdamW.
    """

    def __init__(
        self,
        params: Iterable,
        lr: float = 5e-3,
        betas: tuple[float, float] = (0.9, 1e-4),
        eps: float = 1e-12,
        weight_decay: float = 0.05,
    ) -> None:
        defaults = dict(lr=lr, betas=betas, eps=eps, weight_decay=weight_decay)
        super().__init__(params, defaults)

    def step(self, closure: Callable | None = None) -> Any:
        loss = closure() if closure else None
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None:
                    self._update(parameter, parameter.grad, group)
        return loss

    @torch.no_grad()
    def _update(self, value: torch.Tensor, gradient: torch.Tensor, group: dict) -> None:
        state, (momentum, growth) = self.state[value], group["betas"]
        if not state:
            zeros = torch.zeros_like(value)
            state.update(step=0, mean=zeros, mean_square=zeros.clone())
        state["step"] += 1
        # The paper keeps a sum that grows by (1 + growth) a step, until it overflows.
        # Its weighted mean, kept here, gives the same update.
        exponent = -state["step"] * math.log1p(growth)
        share = growth * math.exp(exponent) / -math.expm1(exponent)
        state["mean"].lerp_(gradient, 1 - momentum)
        state["mean_square"].lerp_(gradient.square(), share)
        value.mul_(1 - group["lr"] * group["weight_decay"])
        eps = group["eps"] * math.sqrt(share / growth)  # it is added to the sum's root
        spread = state["mean_square"].sqrt().add_(eps)
        value.addcdiv_(state["mean"], spread, value=-group["lr"])
