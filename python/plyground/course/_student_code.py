"""Running a student's code, and telling what went wrong in it."""

import inspect
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from plyground._support import checks, errors

#: Far more than a right answer runs on any position that a check tries.
MAX_LINES = 3_000_000


class Runaway(BaseException):
    """Stops code that does not end. A student's `except Exception` does not catch it."""

    def __init__(self, limit: "LineLimit | None" = None) -> None:
        self._limit = limit

    def __del__(self) -> None:
        # A bare `except` has swallowed it, and Python stops tracing once a trace function raises.
        if self._limit is not None:
            self._limit._resume(sys._getframe().f_back)


class LineLimit:
    """Raises `Runaway` after `MAX_LINES` lines. Unlike a clock, it is the same on every machine."""

    def __init__(self) -> None:
        self._lines = 0
        #: The frame that holds the `with` statement, while that runs.
        self._owner: FrameType | None = None

    @property
    def was_reached(self) -> bool:
        return self._lines > MAX_LINES

    def _count(self, frame: FrameType, event: str, argument: object) -> Any:
        self._lines += 1
        if self._lines > MAX_LINES and event == "line" and frame.f_globals is not globals():
            raise Runaway(self)
        return self._count

    def _resume(self, frame: FrameType | None) -> None:
        if self._owner is not None:
            while frame is not None and frame is not self._owner:
                frame.f_trace, frame = self._count, frame.f_back
            sys.settrace(self._count)

    def __enter__(self) -> None:
        if sys.gettrace() is None:  # Otherwise a debugger is in charge.
            self._owner = sys._getframe(1)
            sys.settrace(self._count)

    def __exit__(self, *_: object) -> None:
        if self._owner is not None:
            self._owner = None
            sys.settrace(None)


def describe(error: BaseException) -> str:
    """The error in one line, with the last line of the student's own code that it passed."""
    text, frame = errors.named(error), errors.users_frame(error)
    return text if frame is None else f"{text} (line {frame.lineno}, in {frame.name})"


def require_search(function: Callable[..., Any]) -> None:
    checks.function("function", function)
    try:
        inspect.signature(function).bind(None, None, None)
    except TypeError as error:
        raise TypeError(
            f"the search is called as function(board, depth, evaluate), so any other argument "
            f"needs a default: {error}"
        ) from None
    except ValueError:  # A built-in function may have no signature.
        return
