"""Stopping long work from another thread."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from plyground._support import checks

if TYPE_CHECKING:
    import threading


class Cancelled(Exception):
    """Raised by a search whose `stop` event was set."""

    __module__ = "plyground"


def watcher(
    stop: threading.Event | None, progress: Callable[[int], None] | None = None
) -> Callable[[int], None]:
    """What the extension calls now and then with the number of finished jobs."""

    def watch(finished: int) -> None:
        if stop is not None and stop.is_set():
            raise Cancelled("the search was stopped")
        if progress is not None:
            progress(finished)

    checks.event("stop", stop)
    watch(0)
    return watch
