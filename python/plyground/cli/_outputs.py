"""Looking at the files that a command will write, before it does the work."""

import argparse
import contextlib
import errno
import os
import re
from pathlib import Path
from typing import Any

from plyground._support import files

#: How binary weights, a dataset's shard and our JSON files other than games begin.
_TRAINING = rb'PLYG|PAR1|\s*{\s*"format":\s*"plyground-(weights|tuning|match|dataset)"'
_HEAD_BYTES = 100


def add_force(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument("--force", action="store_true", help=f"replace {what}, and keep no copy")


def check_writable(path: str) -> None:
    """Finds now what would otherwise fail only after the whole run."""
    if files.is_stream(path):
        return
    real = os.path.realpath(path)
    folder = os.path.dirname(real)
    for is_wrong, code in (
        (os.path.isdir(real), errno.EISDIR),
        (not os.path.isdir(folder), errno.ENOENT),
        (not os.access(folder, os.W_OK), errno.EACCES),
    ):
        if is_wrong:
            raise OSError(code, os.strerror(code), path)


def _picture_format(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()


def check_plot(path: str) -> None:
    """Whether `--plot` names a picture, and Matplotlib is there to draw it."""
    if _picture_format(path) not in ("png", "svg", "pdf"):
        raise ValueError(f"--plot {path} must end in .png, .svg or .pdf")
    import plyground._support.figures  # noqa: F401


def save_plot(figure: Any, path: str) -> None:
    with files.replacing(path) as file:
        figure.savefig(file, format=_picture_format(path))


def _is_open_as(descriptor: int, path: str) -> bool:
    with contextlib.suppress(OSError):
        return os.path.samestat(os.fstat(descriptor), os.stat(path))
    return False


def is_input(out: str, source: str | None) -> bool:
    """Whether writing `out` would change the input `source`, where - is standard input."""
    if source is None or not os.path.isfile(out):
        return False
    if os.path.isdir(source):
        return Path(out).resolve().is_relative_to(Path(source).resolve())
    return _is_open_as(0, out) if source == "-" else files.is_same(out, source)


def holds_training(path: str) -> bool:
    """Whether it is a file of weights, a checkpoint or a part of a dataset."""
    if files.holds_something(path):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            return re.match(_TRAINING, file.read(_HEAD_BYTES)) is not None
    return False


def is_standard_output(path: str | None) -> bool:
    return path is not None and files.is_stream(path) and _is_open_as(1, path)


def keeping_old(
    path: str, arguments: argparse.Namespace
) -> contextlib.AbstractContextManager[None]:
    return contextlib.nullcontext() if arguments.force else files.keeping_old(path)
