"""Stopping a run whose numbers are no longer finite, before they can be saved."""

from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import Runner
from torch import Tensor

from mmvcod.errors import InputError

_OVERFLOWS_IN_A_ROW = 10


class DivergenceHook(Hook):
    """Stop at a loss or a weight that is not finite.

    In fp16 an overflow now and then is normal, and the loss scaler skips that
    step. There the run goes on, with its batch-norm statistics put back.
    """

    priority = "VERY_HIGH"

    def before_train(self, runner: Runner) -> None:
        self._skips_overflows = hasattr(runner.optim_wrapper, "loss_scaler")
        self._overflows = 0

    def before_train_iter(self, runner: Runner, *args: Any, **kwargs: Any) -> None:
        if self._skips_overflows:
            self._buffers = [buffer.clone() for buffer in _statistics(runner)]

    def after_train_iter(
        self,
        runner: Runner,
        batch_idx: int,
        data_batch: Any = None,
        outputs: Any = None,
    ) -> None:
        if outputs["loss"].isfinite():
            self._overflows = 0
            return
        self._overflows += 1
        cause = f"The loss is {outputs['loss'].item()} at step {runner.iter + 1}"
        if not self._skips_overflows or self._overflows == _OVERFLOWS_IN_A_ROW:
            _stop(cause)
        for buffer, before in zip(_statistics(runner), self._buffers, strict=True):
            buffer.copy_(before)
        runner.logger.warning(f"{cause}, so that step is skipped.")

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        # A gradient can overflow while the loss of its step is still finite.
        tensors = [*runner.model.parameters(), *_statistics(runner)]
        if not all(tensor.isfinite().all() for tensor in tensors):
            _stop(f"Weights are not finite after step {checkpoint['meta']['iter']}")


def _statistics(runner: Runner) -> list[Tensor]:
    return [
        buffer
        for name, buffer in runner.model.named_buffers()
        if name.endswith(("running_mean", "running_var"))
    ]


def _stop(cause: str) -> None:
    raise InputError(
        f"{cause}, so training stopped. Earlier checkpoints are kept. "
        "Try a lower learning rate, or optim_wrapper.clip_grad.max_norm=1."
    )
