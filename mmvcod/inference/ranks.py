"""Dividing inputs among the processes that torchrun starts."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
import torch.distributed as dist

from mmvcod.data.footage import Footage


@contextmanager
def torchrun_rank() -> Iterator[tuple[int, int]]:
    """Give this process's rank and the number of ranks, and select its GPU."""
    if not dist.is_available() or not dist.is_torchelastic_launched():
        yield 0, 1
        return
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
    dist.init_process_group("gloo", timeout=timedelta(days=20))
    yield dist.get_rank(), dist.get_world_size()
    dist.barrier()  # torchrun stops all ranks once one exits with a bad input's status
    dist.destroy_process_group()


def share_of(inputs: list[Footage], rank: int, ranks: int) -> list[Footage]:
    """One rank's inputs. Those that could want one folder go to the same rank."""
    names = [str(footage.name).casefold() for footage in inputs]
    known = set(names)
    turns: dict[str, int] = {}
    share = []
    for footage, name in zip(inputs, names, strict=True):
        while (match := re.fullmatch(r"(.*)-\d+", name)) and match[1] in known:
            name = match[1]  # a second "fox" is saved as "fox-2"
        if turns.setdefault(name, len(turns)) % ranks == rank:
            share.append(footage)
    return share
