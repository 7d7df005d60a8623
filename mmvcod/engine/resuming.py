"""Fitting a checkpoint's optimizer and schedule to the run that resumes it."""

import warnings

from mmengine.hooks import CheckpointHook
from mmengine.runner import Runner

from mmvcod.engine.train_loop import ResumableTrainLoop
from mmvcod.errors import InputError

# These choose among kernels, which differ between devices and versions of torch.
_KERNEL_OPTIONS = ("fused", "foreach", "capturable")


def fit_to_run(checkpoint: dict, runner: Runner) -> None:
    """Edit a checkpoint for a runner whose optimizer has not stepped yet."""
    if "param_groups" not in checkpoint.get("optimizer", {}):  # none, or several
        return
    own_groups = runner.optim_wrapper.optimizer.param_groups
    saved_groups = checkpoint["optimizer"]["param_groups"]
    for saved, own in zip(saved_groups, own_groups, strict=False):
        saved.update({key: own[key] for key in _KERNEL_OPTIONS if key in own})

    loop, meta = runner.train_loop, checkpoint["meta"]
    before = checkpoint["message_hub"]["runtime_info"]
    length = (before["max_epochs"], before["max_iters"])
    if length == (loop.max_epochs, loop.max_iters):
        return
    by_epoch = isinstance(loop, ResumableTrainLoop) and loop.by_epoch
    if by_epoch and loop.epoch_length != length[1] // length[0]:
        if any(isinstance(h, CheckpointHook) and not h.by_epoch for h in runner.hooks):
            raise InputError(
                "Checkpoints that are numbered by step cannot resume with epochs of "
                "another length. Use the first run's data, batch size and GPU count."
            )
        meta["iter"] = meta["epoch"] * loop.epoch_length
    runner.logger.warning(
        f"The run had {length[1]} steps and now has {loop.max_iters}. It goes on from "
        f"step {meta['iter']} of the new schedule."
    )
    # The saved cosine would end early, and leave the rest at a learning rate of 0.
    schedulers = runner.param_schedulers or []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about stepping without the optimizer
        for scheduler in schedulers:
            for _ in range(meta["epoch" if scheduler.by_epoch else "iter"]):
                scheduler.step()
    checkpoint["param_schedulers"] = [each.state_dict() for each in schedulers]
    state = checkpoint["optimizer"]["state"]
    checkpoint["optimizer"] = runner.optim_wrapper.state_dict() | dict(state=state)
