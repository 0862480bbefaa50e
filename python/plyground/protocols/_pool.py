"""The processes of an outside engine, one for each thread that plays with it."""

from __future__ import annotations

import contextlib
import os
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, Protocol, TypeVar


class Closable(Protocol):
    """A `LineProcess`, or a conversation that owns one."""

    def close(self) -> None: ...
    def kill(self) -> None: ...


_W = TypeVar("_W", bound=Closable)


class Pool(Generic[_W]):
    """Workers started on demand, one for each thread that needs one at the same time.

    They end with `close`, when the pool is collected, or when Python exits. A pool that has been
    closed, pickled, copied or forked is empty, and starts new workers.
    """

    def __init__(self) -> None:
        self._workers: list[_W] = []
        self._forget()
        weakref.finalize(self, _close_all, self._workers)
        _POOLS.add(self)

    def __reduce__(self) -> tuple[type[Pool[_W]], tuple[()]]:
        return type(self), ()

    def _forget(self) -> None:
        self._lock = threading.Lock()
        #: Each idle worker, after the thread that used it last.
        self._idle: list[tuple[int, _W]] = []
        self._workers.clear()

    @contextlib.contextmanager
    def borrowed(self, start: Callable[[], _W]) -> Iterator[_W]:
        """This thread's worker, another idle one, or `start()`. Any exception kills it."""
        thread = threading.get_ident()
        with self._lock:
            self._idle.sort(key=lambda entry: entry[0] == thread)
            worker = self._idle.pop()[1] if self._idle else None
        if worker is None:
            worker = start()
            self._workers.append(worker)
        try:
            yield worker
        except BaseException:
            worker.kill()
            with contextlib.suppress(ValueError):
                self._workers.remove(worker)
            raise
        with self._lock:
            if worker in self._workers:
                self._idle.append((thread, worker))

    def close(self) -> None:
        """Ends every worker. A thread that is waiting for one gets an exception."""
        with self._lock:
            workers = self._workers.copy()
            self._workers.clear()
            self._idle.clear()
        _close_all(workers)


def _close_all(workers: Sequence[Closable]) -> None:
    try:
        for worker in workers:
            worker.close()
    finally:
        for worker in workers:
            worker.kill()


_POOLS: weakref.WeakSet[Pool[Any]] = weakref.WeakSet()


def _after_fork() -> None:
    for pool in _POOLS:
        pool._forget()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
