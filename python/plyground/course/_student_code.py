"""Running a student's code, and telling what went wrong in it."""

import contextlib
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any

#: Far more than a right answer runs on any position that a check tries.
MAX_LINES = 3_000_000
_PACKAGE = Path(__file__).parents[1]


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
    message = str(error).partition("\n")[0]
    text = f"{type(error).__name__}: {message}" if message else type(error).__name__
    libraries = (_PACKAGE, Path(traceback.__file__).parent)
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        path = Path(frame.filename)
        is_library = "site-packages" in path.parts or any(map(path.is_relative_to, libraries))
        if not is_library and not frame.filename.startswith("<frozen"):
            return f"{text} (line {frame.lineno}, in {frame.name})"
    return text
