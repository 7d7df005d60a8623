"""Time and peak memory."""

import io
import multiprocessing
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import psutil
from tqdm import tqdm

from mmvcod.data.table_formats import Cell

Result = TypeVar("Result")
Job = Callable[[], float]  # gives its own seconds, without its preparation


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best of ``repeats`` runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def in_new_process(work: Callable[..., Result], *args: Any) -> tuple[Result, Cell]:
    """A function's result and peak MB, clear of what other runs left behind."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare) as pool:
        result, peak = _watch(lambda: pool.submit(work, *args).result())
        on_gpu = pool.submit(_gpu_megabytes).result()
    return result, f"{peak}, GPU {on_gpu}" if on_gpu else peak


def run_command(command: list) -> tuple[float, int]:
    """A command's seconds and peak MB."""
    run = partial(subprocess.run, command, capture_output=True, check=True)
    return _watch(partial(seconds, run))


def timed_rows(jobs: dict[str, Job], label: str) -> list[list[Cell]]:
    """Each job's milliseconds, its speed against the first job's, and its memory."""
    results = [in_new_process(job) for job in tqdm(jobs.values(), label, leave=False)]
    return [
        [name, f"{took * 1e3:.1f}", f"{results[0][0] / took:.2f}", megabytes]
        for name, (took, megabytes) in zip(jobs, results, strict=True)
    ]


def _prepare() -> None:
    multiprocessing.set_start_method(None, force=True)  # loaders start as usual
    sys.stdout = io.StringIO()  # only the tables are printed


def _gpu_megabytes() -> int:
    """The most that this process has held. Scoring runs without torch."""
    torch = sys.modules.get("torch")
    return (
        torch.cuda.max_memory_reserved() // 2**20
        if torch and torch.cuda.is_initialized()
        else 0
    )


def _watch(work: Callable[[], Result]) -> tuple[Result, int]:
    """Also give the peak memory of the processes that the work starts, together."""
    peak, me = 0, psutil.Process()
    earlier = set(me.children(recursive=True))
    with ThreadPoolExecutor(1) as thread:
        job = thread.submit(work)
        while wait([job], timeout=0.1).not_done:
            with suppress(psutil.NoSuchProcess):
                family = set(me.children(recursive=True)) - earlier
                peak = max(peak, sum(each.memory_info().rss for each in family))
    return job.result(), peak // 2**20
