"""Running tasks on a user's executor: a Dask client, or anything like `concurrent.futures`."""

import collections
import concurrent.futures
import contextlib
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import Any, Protocol, TypeVar

from plyground._support import by_value

_T = TypeVar("_T")

#: Waiting in short spells lets Ctrl-C through on every platform.
_WAIT_SECONDS = 0.05
#: Enough to keep a large cluster busy, and few enough to bound the results held in memory.
_TASKS_PER_WORKER = 2
_ASSUMED_WORKERS = 32
#: Dask's `adapt` asks for workers by the work that is queued, so it is shown this many more tasks.
_BACKLOG = 64


class ClusterLost(ConnectionError, concurrent.futures.CancelledError):
    """The executor dropped its tasks. Dask's own word for that is an empty `CancelledError`."""


class Executor(Protocol):
    """A `concurrent.futures` executor or a Dask `Client`."""

    @property
    def submit(self) -> Callable[..., Any]: ...


def check(executor: object) -> None:
    if executor is not None and not callable(getattr(executor, "submit", None)):
        kind = type(executor).__name__
        raise TypeError(f"executor must be a Dask Client or have submit(), not be a {kind}")


def _max_pending(executor: Any) -> int:
    """Asked anew for each task, because a cluster grows and shrinks."""
    if hasattr(executor, "nthreads"):
        return _BACKLOG + _TASKS_PER_WORKER * int(sum(executor.nthreads().values()))
    return _TASKS_PER_WORKER * int(getattr(executor, "_max_workers", _ASSUMED_WORKERS))


def _is_dask(executor: Any) -> bool:
    return hasattr(executor, "get_executor")


def _is_disconnected(executor: Any) -> bool:
    """Whether it is a Dask client that has lost its scheduler."""
    return getattr(executor, "status", None) in ("connecting", "closing", "closed")


@contextlib.contextmanager
def _explaining(executor: Any, pending: Sequence[Any], advice: str) -> Iterator[None]:
    """Says what happened to an executor that fails, and lets the tasks' own errors through."""
    try:
        yield
    except Exception as error:
        if isinstance(error, concurrent.futures.BrokenExecutor):
            raise type(error)(f"a worker of the executor died; {advice}") from error
        if type(error).__name__ == "KilledWorker":
            error.add_note(f"Each worker that took the task died; {advice}")
        # A call to Dask's scheduler can fail before the client knows that it is gone.
        task_failed = bool(pending) and getattr(pending[0], "status", None) == "error"
        is_cut_off = _is_dask(executor) and isinstance(error, OSError) and not task_failed
        is_cancelled = isinstance(error, concurrent.futures.CancelledError)
        if is_cut_off or is_cancelled or _is_disconnected(executor):
            raise ClusterLost(
                f"the cluster was lost or shut down, or its tasks were cancelled; {advice}"
            ) from error
        raise


def results_in_order(
    executor: Any,
    function: Callable[..., _T],
    tasks: Iterable[tuple[Any, ...]],
    advice: str = "repeat the call to play its games again",
) -> Generator[_T, None, None]:
    """`function(*task)` for each task. Closing the generator cancels what has not started.

    `advice` tells the user how to go on if the executor is lost.
    """
    pending: collections.deque[Any] = collections.deque()

    def submit(task: tuple[Any, ...]) -> Any:
        if not _is_dask(executor):
            return executor.submit(function, *task)
        # Dask would merge pure calls that look alike. Its own futures serve, since the standard
        # ones of `get_executor` fail if a worker dies just as it hands over a result.
        return executor.submit(*by_value.packed(function, task), pure=False)

    def oldest_result() -> _T:
        finished = threading.Event()
        if not pending[0].done():
            pending[0].add_done_callback(lambda _: finished.set())
        while not pending[0].done():
            if _is_disconnected(executor):
                raise concurrent.futures.CancelledError
            finished.wait(_WAIT_SECONDS)
        result: _T = pending[0].result()
        pending.popleft()
        return result

    try:
        with _explaining(executor, pending, advice):
            for task in tasks:
                pending.append(submit(task))
                while pending and (pending[0].done() or len(pending) > _max_pending(executor)):
                    yield oldest_result()
            while pending:
                yield oldest_result()
    finally:
        # Dask asks its scheduler to cancel, and that may be gone.
        with contextlib.suppress(OSError):
            while pending and not _is_disconnected(executor):
                pending.pop().cancel()
