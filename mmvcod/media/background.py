"""Reading and writing in threads of their own, while the caller computes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

Item = TypeVar("Item")
_END: Any = object()


def read_ahead(items: Iterable[Item], depth: int) -> Iterator[Item]:
    """Yield the same items and errors, with up to ``depth`` fetched in advance."""
    source = iter(items)
    with ThreadPoolExecutor(1) as thread:
        coming = deque(thread.submit(next, source, _END) for _ in range(depth))
        while (item := coming.popleft().result()) is not _END:
            coming.append(thread.submit(next, source, _END))
            yield item


@contextmanager
def write_behind(work: Callable[..., None], depth: int) -> Iterator[Callable]:
    """Give a function that queues calls of ``work``, at most ``depth`` at a time.

    The calls run in order, and none runs after one has failed. Leaving the block
    waits for them and raises that failure.
    """
    queued: deque[Future] = deque()

    def after(previous: Future | None, args: tuple) -> None:
        if previous:
            previous.result()
        work(*args)

    def submit(*args: object) -> None:
        queued.append(thread.submit(after, queued[-1] if queued else None, args))
        if len(queued) > depth:
            queued.popleft().result()

    with ThreadPoolExecutor(1) as thread:
        try:
            yield submit
        finally:
            if queued:
                queued[-1].result()
