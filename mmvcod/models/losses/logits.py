"""What the losses share."""

from torch import Tensor


def animal_probability(logits: Tensor) -> Tensor:
    """From ``(N, 1 or 2, H, W)`` to ``(N, H, W)``, in fp32."""
    logit = logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]
    return logit.float().sigmoid()
