"""Locks that keep two runs from writing one thing. A killed process lets go of its own."""

import contextlib
import os
from pathlib import Path

from plyground import _core
from plyground._support import checks
from plyground._support.browser import IS_BROWSER

_held: list[_core.FileLock] = []


def _drop_inherited() -> None:
    """A forked worker that outlived a killed writer would otherwise keep its lock."""
    while _held:
        _held.pop().close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_drop_inherited)


def _release(lock: _core.FileLock) -> None:
    lock.close()
    with contextlib.suppress(ValueError):
        _held.remove(lock)


def _in_use(guarded: object) -> ValueError:
    return ValueError(f"{guarded} is being written by another run")


def take(path: Path, guarded: object, until: contextlib.ExitStack, *, shared: bool = False) -> bool:
    """Locks the file `path`, which stands for `guarded`. False means that there are no locks."""
    # A folder that cannot be written fails here, so that any error below is the lock's own.
    path.open("ab").close()
    if IS_BROWSER:  # It has no locks, and runs one thing at a time.
        return False
    try:
        lock = _core.FileLock.acquire(path, shared)
    except OSError as error:
        checks.warn(
            f"{guarded} cannot be locked ({error}), so see to it yourself that no other run "
            "writes the same files"
        )
        return False
    if lock is None:
        raise _in_use(guarded)
    _held.append(lock)
    until.callback(_release, lock)
    return True


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()


def take_beside(guarded: str, until: contextlib.ExitStack) -> None:
    """Guards a file by a lock beside it, which is removed afterwards.

    Windows would not let the holder write to a file that is itself locked.
    """
    real = Path(os.path.realpath(guarded))
    path = real.with_name(f".{real.name}.lock")
    try:
        with path.open("ab") as opened:
            take(path, guarded, until)
            # Its last holder may have removed it meanwhile, and a third run made it anew.
            if not (path.exists() and os.path.samestat(os.fstat(opened.fileno()), path.stat())):
                raise _in_use(guarded)
    except OSError as error:
        error.filename = guarded
        raise
    until.callback(_remove, path)
