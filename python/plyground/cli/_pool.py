"""A pool of processes that can import the user's files, for `--processes`."""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any

from plyground._support import browser, user_code


class _Pool(ProcessPoolExecutor):
    def submit(self, *call: Any, **keywords: Any) -> Future[Any]:
        future: Future[Any] = super().submit(*call, **keywords)
        # Python 3.11 prints a traceback if a pool that holds cancelled tasks loses its processes.
        future.cancel = lambda: False  # type: ignore[method-assign]
        return future


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _prepare(modules: user_code.Modules) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C, and ends the pool.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    user_code.adopt(modules)


@contextlib.contextmanager
def process_pool(count: int) -> Iterator[ProcessPoolExecutor]:
    """Its processes are spawned, since the user's libraries may not survive a fork."""
    browser.refuse("--processes", "processes")
    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("spawn")
    with _Pool(count, context, _prepare, (user_code.modules(),)) as pool:
        try:
            yield pool
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise
