"""Watching processes come and go, and stopping them as a user would."""

import functools
import os
import signal
import subprocess
import sys
import time

import pytest

IS_WINDOWS = sys.platform == "win32"
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
needs_signals = pytest.mark.skipif(IS_WINDOWS, reason="Windows has no signals or process groups")
needs_limits = pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux has /proc, and limits on all of a process's memory"
)

#: Windows sends Ctrl-C only to the processes on the sender's own console.
_PRESS_CTRL_C = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""


def python(source, *arguments):
    return [sys.executable, "-S", "-u", "-c", source, *map(str, arguments)]


def interruptible(command, **options):
    """A process that `stop` can send Ctrl-C to."""
    if IS_WINDOWS:
        return subprocess.Popen(command, creationflags=subprocess.CREATE_NO_WINDOW, **options)
    # A shell's background job ignores Ctrl-C, and its children would too.
    restore = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(command, preexec_fn=restore, **options)


def stop(process, how):
    if how == "kill":
        process.kill()
    elif IS_WINDOWS:
        subprocess.run(python(_PRESS_CTRL_C, process.pid), check=True)
    else:
        process.send_signal(signal.SIGINT)


def watched(pid):
    import psutil

    return psutil.Process(int(pid))


def is_running(pid):
    """Whether the process exists, other than as an orphan that waits to be reaped."""
    import psutil

    try:
        return watched(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return bool(condition())


def all_gone(pids):
    assert pids
    return eventually(lambda: not any(map(is_running, pids)))
