"""Arguments that the engine, the solver and the batch functions share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from plyground import _checks, _core
from plyground.agents._base import Cancelled

if TYPE_CHECKING:
    import threading

MAX_TABLE_MB = 1 << 17


def table_megabytes(value: Any) -> int:
    return _checks.integer("table_mb", value, 1, MAX_TABLE_MB)


def othello_board(value: Any, name: str = "board") -> _core.OthelloBoard:
    """A private copy of an Othello board."""
    board = _checks.board(value, name)
    if not isinstance(board, _core.OthelloBoard):
        raise TypeError(f"{name} must be an Othello board, not one of {board.game}")
    return board.copy()


def watcher(
    stop: threading.Event | None, progress: Callable[[int], None] | None = None
) -> Callable[[int], None]:
    """What the extension calls now and then with the number of finished jobs."""

    def watch(finished: int) -> None:
        if stop is not None and stop.is_set():
            raise Cancelled("the search was stopped")
        if progress is not None:
            progress(finished)

    _checks.event("stop", stop)
    watch(0)
    return watch
