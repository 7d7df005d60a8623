"""A training loop that can go on from any step as if it had never stopped."""

import math
import random
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, count, islice
from typing import Any

import numpy as np
import torch
from mmengine.dist import get_rank, get_world_size
from mmengine.runner import EpochBasedTrainLoop, Runner
from mmseg.registry import LOOPS
from torch import nn
from torch.utils.data import DataLoader, Dataset

from mmvcod.errors import InputError

_LOADER_OPTIONS = (
    *("num_workers", "collate_fn", "pin_memory", "timeout", "worker_init_fn"),
    *("multiprocessing_context", "prefetch_factor"),
)


@LOOPS.register_module()
class ResumableTrainLoop(EpochBasedTrainLoop):
    """Takes the place of MMEngine's loops by epochs and by iterations.

    Every sample and every step is seeded from the run's seed, the rank and the
    step's number. So there is no random state to save, resuming reads no earlier
    batch, and the number of loader workers does not change the result.

    Args:
        runner: MMEngine passes it.
        dataloader: MMEngine passes it.
        max_epochs: The run's length.
        max_iters: Or its length in steps, which then count as one long epoch.
        schedule_epochs: In a run by steps, how many epochs it stands for to a
            scheduler that counts them. By default, its passes over the data.
        **kwargs: ``val_begin``, ``val_interval`` and ``dynamic_intervals``, in
            the same unit as the length.
    """

    def __init__(
        self,
        runner: Runner,
        dataloader: DataLoader | dict,
        max_epochs: int | None = None,
        max_iters: int | None = None,
        schedule_epochs: float | None = None,
        **kwargs: Any,
    ) -> None:
        lengths = [length for length in (max_epochs, max_iters) if length is not None]
        if len(lengths) != 1 or not isinstance(lengths[0], int) or lengths[0] < 1:
            raise InputError(
                "train_cfg needs either max_epochs or max_iters, of at least 1, not "
                f"{max_epochs=} and {max_iters=}. --max-iters N switches to steps."
            )
        self.by_epoch = max_iters is None
        kwargs.setdefault("val_interval", 1 if self.by_epoch else 1000)
        super().__init__(runner, dataloader, max_epochs or 1, **kwargs)
        self.epoch_length = max_iters or len(self.dataloader)
        self._max_iters = self._max_epochs * self.epoch_length
        if not self.epoch_length:
            raise InputError("The training data is less than one batch")
        self.schedule_epochs = None
        if max_iters:
            batch = self.dataloader.batch_sampler.batch_size * get_world_size()
            epoch = math.ceil(len(self.dataloader.dataset) / batch)
            self.schedule_epochs = schedule_epochs or Fraction(max_iters, epoch)

    def run(self) -> nn.Module:
        if not self.by_epoch:
            self._epoch = 0
        self.runner.call_hook("before_train")
        self._batches = self._load(self._iter)
        mid_epoch = self.by_epoch and self._iter > self._epoch * self.epoch_length
        if self._iter and not mid_epoch:  # it was saved before its validation
            self._validate_if_due()
        while self._epoch < self._max_epochs and not self.stop_training:
            self.run_epoch()
            if self.by_epoch:
                self._validate_if_due()
        del self._batches  # ends the workers
        self.runner.call_hook("after_train")
        return self.runner.model

    def run_epoch(self) -> None:
        self.runner.call_hook("before_train_epoch")
        done = self._iter - self._epoch * self.epoch_length
        for index in range(done, self.epoch_length):
            batch = next(self._batches)
            torch.manual_seed(_mix(self.runner.seed, get_rank(), self._iter))
            self.runner.model.train()
            self._step_epoch_schedulers()
            self.run_iter(index, batch)
            if not self.by_epoch:
                self._validate_if_due()
            if self.stop_training:
                break
        self.runner.call_hook("after_train_epoch")
        self._epoch += 1

    def _step_epoch_schedulers(self) -> None:
        """MMEngine's hook steps them after an epoch, and a run by steps has none."""
        if not self.schedule_epochs:
            return
        epoch = self._iter * self.schedule_epochs // self._max_iters
        schedulers = self.runner.param_schedulers or []
        if isinstance(schedulers, dict):  # a list for each optimizer
            schedulers = chain.from_iterable(schedulers.values())
        for scheduler in schedulers:
            if scheduler.by_epoch and not getattr(scheduler, "need_val_args", False):
                for _ in range(scheduler._global_step, int(epoch)):
                    scheduler.step()

    def _validate_if_due(self) -> None:
        now = self._epoch if self.by_epoch else self._iter
        begun = sum(milestone <= now + 1 for milestone in self.dynamic_milestones)
        self.val_interval = self.dynamic_intervals[begun - 1]
        due = now % self.val_interval == 0 or self._iter == self._max_iters
        if self.runner.val_loop is not None and now >= self.val_begin and due:
            self.runner.val_loop.run()

    def _load(self, first_step: int) -> Iterator[Any]:
        steps = islice(enumerate(self._indices()), first_step, self._max_iters)
        seed, rank = self.runner.seed, get_rank()
        seeded = (
            [(index, _mix(seed, rank, step, 1 + n)) for n, index in enumerate(batch)]
            for step, batch in steps
        )
        options = {name: getattr(self.dataloader, name) for name in _LOADER_OPTIONS}
        dataset = _SeededDataset(self.dataloader.dataset)
        return iter(DataLoader(dataset, batch_sampler=seeded, **options))

    def _indices(self) -> Iterator[list[int]]:
        """The sampler's batches of indices, epoch after epoch."""
        batches = self.dataloader.batch_sampler
        for epoch in count():
            if hasattr(batches.sampler, "set_epoch"):
                batches.sampler.set_epoch(epoch)
            yield from batches


class _SeededDataset(Dataset):
    """Takes (index, seed), and loads that item with every generator seeded."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset

    def __getitem__(self, key: tuple[int, int]) -> Any:
        index, seed = key
        random.seed(seed)
        np.random.seed(seed)
        torch.default_generator.manual_seed(seed)
        return self.dataset[index]


def _mix(*numbers: int) -> int:
    return int(np.random.SeedSequence(numbers).generate_state(1)[0])
