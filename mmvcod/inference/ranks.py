"""Dividing inputs among the processes that torchrun starts."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from mmvcod.data.footage import Footage


@dataclass(frozen=True)
class Ranks:
    """This process's ``rank`` among ``count`` processes."""

    rank: int = 0
    count: int = 1

    def gather(self, items: list) -> list:
        """Wait for every rank, and give all their items."""
        if self.count == 1:
            return items
        import torch.distributed as dist

        lists: list[list] = [[] for _ in range(self.count)]
        dist.all_gather_object(lists, items)
        return [item for each in lists for item in each]


@contextmanager
def torchrun_ranks() -> Iterator[Ranks]:
    """Join the other ranks and select a GPU. Without torchrun, import no torch."""
    if "TORCHELASTIC_RUN_ID" not in os.environ:
        yield Ranks()
        return
    import torch
    import torch.distributed as dist

    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
    dist.init_process_group("gloo", timeout=timedelta(days=20))
    yield Ranks(dist.get_rank(), dist.get_world_size())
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
