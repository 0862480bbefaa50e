"""What `windows.py` offers, for all other systems."""

import contextlib
import os
import signal
import subprocess
import sys
import weakref
from collections.abc import Sequence
from typing import Any

assert sys.platform != "win32"

#: Leads the child's process group, and ends the group when this process dies, even by SIGKILL.
#: It ignores the hangup that a group with a suspended member then gets.
_GUARD = "import os, signal; signal.signal(1, signal.SIG_IGN); os.read(0, 1); os.killpg(0, 9)"

is_same_open_file = os.path.sameopenfile


def limit_memory(size: int) -> None:
    """Limits this process's bytes. Only Linux counts all of its memory against such a limit."""
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # A lower limit is in force.
            resource.setrlimit(resource.RLIMIT_DATA, (size, size))


class ProcessTree:
    """A child and its descendants, in a process group that ends if this process dies."""

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        nowhere = subprocess.DEVNULL
        self._guard: subprocess.Popen[bytes] | None = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _GUARD],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=nowhere,
            stderr=nowhere,
            process_group=0,
        )
        try:
            self.child = subprocess.Popen[bytes](command, process_group=self._guard.pid, **options)
        except BaseException:
            self._end_group()
            raise
        _RUNNING.add(self)

    def suspend(self) -> None:
        if self._guard is not None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._guard.pid, signal.SIGSTOP)
                os.kill(self._guard.pid, signal.SIGCONT)

    def resume(self) -> None:
        if self._guard is not None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._guard.pid, signal.SIGCONT)

    def kill(self) -> None:
        self.child.kill()
        self._end_group()
        self.child.wait()

    def _end_group(self) -> None:
        guard, self._guard = self._guard, None
        if guard is not None:
            # The guard has not been reaped, so the group's number cannot have been reused.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(guard.pid, signal.SIGKILL)
            guard.communicate()

    def _disown(self) -> None:
        """After a fork: open copies of these pipes would hide the parent's death."""
        for process in (self._guard, self.child):
            if process is not None and process.stdin is not None:
                process.stdin.close()


_RUNNING: weakref.WeakSet[ProcessTree] = weakref.WeakSet()


def _after_fork() -> None:
    for tree in _RUNNING:
        tree._disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
