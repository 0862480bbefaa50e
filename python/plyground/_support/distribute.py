"""Running tasks on a user's executor: a Dask client, or anything like `concurrent.futures`."""

import collections
import concurrent.futures
from collections.abc import Callable, Generator, Iterable
from typing import Any, Protocol, TypeVar

_T = TypeVar("_T")

#: Waiting in short spells lets Ctrl-C through on every platform.
_WAIT_SECONDS = 0.05
#: Enough to keep a large cluster busy, and few enough to bound the results held in memory.
_TASKS_PER_WORKER = 2
_ASSUMED_WORKERS = 32


class Executor(Protocol):
    """A `concurrent.futures` executor or a Dask `Client`."""

    @property
    def submit(self) -> Callable[..., Any]: ...


def check(executor: object) -> None:
    if executor is not None and not callable(getattr(executor, "submit", None)):
        kind = type(executor).__name__
        raise TypeError(f"executor must be a Dask Client or have submit(), not be a {kind}")


def _workers(executor: Any) -> int:
    """Asked anew for each task, because a cluster grows and shrinks."""
    if hasattr(executor, "nthreads"):
        return max(1, sum(executor.nthreads().values()))
    return int(getattr(executor, "_max_workers", _ASSUMED_WORKERS))


def results_in_order(
    executor: Any, function: Callable[..., _T], tasks: Iterable[tuple[Any, ...]]
) -> Generator[_T, None, None]:
    """`function(*task)` for each task. Closing the generator cancels what has not started."""
    # Dask would otherwise merge calls that look alike, and its own futures are not standard ones.
    pool = executor.get_executor(pure=False) if hasattr(executor, "get_executor") else executor
    pending: collections.deque[concurrent.futures.Future[_T]] = collections.deque()

    def oldest_result() -> _T:
        while not pending[0].done():
            concurrent.futures.wait([pending[0]], _WAIT_SECONDS)
        return pending.popleft().result()

    try:
        for task in tasks:
            pending.append(pool.submit(function, *task))
            while len(pending) > _TASKS_PER_WORKER * _workers(executor):
                yield oldest_result()
        while pending:
            yield oldest_result()
    finally:
        for future in pending:
            future.cancel()
