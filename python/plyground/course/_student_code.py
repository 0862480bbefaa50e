"""Running a student's code, and telling what went wrong in it."""

import dis
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any

from plyground._support import checks, errors

#: Far more than a right answer runs on any position that a check tries.
MAX_LINES = 3_000_000
#: This is `while True: pass` in Python 3.11, which reports no line for it.
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])


class Runaway(BaseException):
    """Stops code that does not end. A student's `except Exception` does not catch it."""


class LineLimit:
    """Raises `Runaway` after `MAX_LINES` lines. Unlike a clock, it is the same on every machine.

    It raises on every later line too, so that even a bare `except` cannot go on.
    """

    def __init__(self) -> None:
        self._lines = 0
        self._is_active = False

    @property
    def was_reached(self) -> bool:
        return self._lines > MAX_LINES

    def _count(self, frame: FrameType, event: str, argument: object) -> Any:
        self._lines += 1
        if event == "call" and _JUMP_TO_ITSELF in frame.f_code.co_code:
            frame.f_trace_opcodes = True
        is_step = event in ("line", "opcode")
        if self._lines > MAX_LINES and is_step and frame.f_globals is not globals():
            # Python stops tracing once a trace function raises, and drops the frame's own.
            frame.f_trace = _WhenDropped(lambda: self._resume(frame))
            raise Runaway
        return self._count

    def _resume(self, frame: FrameType) -> None:
        if self._is_active:
            frame.f_trace = self._count
            sys.settrace(self._count)

    def __enter__(self) -> None:
        if sys.gettrace() is None:  # Otherwise a debugger is in charge.
            self._is_active = True
            sys.settrace(self._count)

    def __exit__(self, *_: object) -> None:
        if self._is_active:
            self._is_active = False
            sys.settrace(None)


class _WhenDropped:
    """A trace function that does nothing until it is dropped."""

    def __init__(self, action: Callable[[], None]) -> None:
        self._action = action

    def __call__(self, *_: object) -> None:
        return None

    def __del__(self) -> None:
        self._action()


def describe(error: BaseException, main_file: Path | None = None) -> str:
    """The error in one line, with the last line of the student's own code that it passed.

    That line's file is named if it is a cell of a submitted notebook, or is not the `main_file`.
    """
    text, frame = errors.named(error), errors.users_frame(error)
    if frame is None:
        return text
    is_elsewhere = ".ipynb, cell" in frame.filename or main_file not in (None, Path(frame.filename))
    file = f"{Path(frame.filename).name}, " * is_elsewhere
    return f"{text} ({file}line {frame.lineno}, in {frame.name})"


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
