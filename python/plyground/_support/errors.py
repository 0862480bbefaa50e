"""Errors as single lines, which point at the user's own code where that is involved."""

import re
import traceback
from concurrent.futures import BrokenExecutor
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_STANDARD_LIBRARY = Path(traceback.__file__).parent


def _is_library(file: str) -> bool:
    path = Path(file)
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    is_known = any(map(path.is_relative_to, (_PACKAGE, _STANDARD_LIBRARY)))
    is_generated = file.startswith("<frozen") or file == "<string>"
    return is_installed or is_known or is_generated or path.suffix in (".pyx", ".pxi")


def users_frame(error: BaseException) -> traceback.FrameSummary | None:
    """The last line of the user's own code that the error passed."""
    frames = list(traceback.extract_tb(error.__traceback__))
    # A process pool sends back only the text of its traceback.
    if type(error.__cause__).__name__ == "_RemoteTraceback":
        found = re.findall(r'(?m)^  File "(.*)", line (\d+), in (.*)$', str(error.__cause__))
        frames += [traceback.FrameSummary(file, int(line), name) for file, line, name in found]
    return next((frame for frame in reversed(frames) if not _is_library(frame.filename)), None)


def named(error: BaseException) -> str:
    """The error's class and its first line."""
    message = str(error).partition("\n")[0]
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def one_line(error: BaseException, *, whole_path: bool = True) -> str:
    """Our own refusals as they are, and any other error with its file and line."""

    def at(file: str, line: int | None, what: str) -> str:
        return f"{file if whole_path else Path(file).name}, line {line}: {what}"

    if isinstance(error, SyntaxError) and error.filename and not error.filename.startswith("<"):
        return at(error.filename, error.lineno, f"{type(error).__name__}: {error.msg}")
    frames = traceback.extract_tb(error.__traceback__)
    frame = users_frame(error)
    if frame is not None:
        return at(frame.filename, frame.lineno, named(error))
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    is_ours = not frames or Path(frames[-1].filename).is_relative_to(_PACKAGE)
    if isinstance(error, ImportError) or (
        is_ours and isinstance(error, ValueError | TypeError | OSError | BrokenExecutor)
    ):
        return str(error).partition("\n")[0] or type(error).__name__
    return at(frames[-1].filename, frames[-1].lineno, named(error)) if frames else named(error)
