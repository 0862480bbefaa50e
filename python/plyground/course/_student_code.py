"""Running a student's code, and telling what went wrong in it."""

import contextlib
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from plyground._support import errors

#: Far more than a right answer runs on any position that a check tries.
MAX_LINES = 3_000_000


class Runaway(BaseException):
    """Stops code that does not end. A student's `except Exception` does not catch it."""


@contextlib.contextmanager
def line_limit() -> Iterator[None]:
    """Raises `Runaway` after `MAX_LINES` lines. Unlike a clock, it is the same on every machine."""
    if sys.gettrace() is not None:  # A debugger is in charge.
        yield
        return
    lines = 0

    def count(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal lines
        lines += 1
        if lines > MAX_LINES:
            raise Runaway
        return count

    sys.settrace(count)
    try:
        yield
    finally:
        sys.settrace(None)


def describe(error: BaseException) -> str:
    """The error in one line, with the last line of the student's own code that it passed."""
    text, frame = errors.named(error), errors.users_frame(error)
    return text if frame is None else f"{text} (line {frame.lineno}, in {frame.name})"
