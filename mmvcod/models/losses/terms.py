"""Small pieces for losses that a method builds of several terms."""

from mmengine.logging import MessageHub
from torch import Tensor


def labelled_mean(values: Tensor, labelled: Tensor) -> Tensor:
    """The mean of ``(N, C, H, W)`` where the bool ``(N, 1, H, W)`` is true."""
    return (values.mean(1, keepdim=True) * labelled).sum() / labelled.sum().clamp(min=1)


def recipe_epoch(epochs: int) -> int:
    """The current epoch, from 1, if the whole run were ``epochs`` epochs long."""
    hub = MessageHub.get_current_instance()
    step, steps = hub.get_info("iter") or 0, hub.get_info("max_iters") or 1
    return min(step * epochs // steps + 1, epochs)
