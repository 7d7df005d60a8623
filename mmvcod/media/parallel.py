"""Working through many files on all cores, with a progress bar."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from joblib import Parallel, delayed
from tqdm import tqdm

from mmvcod.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

CHUNK = 32  # files a task
_WORTH_PROCESSES = 1000  # for fewer files, starting them costs more than it saves


def map_chunks(
    work: Callable[[Item], Result],
    chunks: Sequence[Item],
    sizes: Sequence[int],
    label: str,
    workers: int | None = None,
) -> Iterator[Result]:
    """Yield ``work(chunk)`` in order; ``sizes`` are the chunks' numbers of frames."""
    if workers is not None and workers < 1:
        raise InputError(f"The number of workers must be at least 1, not {workers}")
    pool = Parallel(
        n_jobs=workers or -1,
        prefer="processes" if sum(sizes) >= _WORTH_PROCESSES else "threads",
        return_as="generator",
        batch_size=1,
    )
    results = pool(delayed(work)(chunk) for chunk in chunks)
    with tqdm(desc=label, total=sum(sizes), unit="frame", leave=False, delay=1) as bar:
        for size, result in zip(sizes, results, strict=True):
            bar.update(size)
            yield result
