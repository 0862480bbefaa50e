"""Watching processes come and go."""

import subprocess
import sys
import time

import pytest

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs process groups and signals")


def python(source, *arguments):
    return [sys.executable, "-S", "-u", "-c", source, *map(str, arguments)]


def is_running(pid):
    """Whether the process exists, other than as an orphan that waits to be reaped."""
    try:
        with open(f"/proc/{pid}/stat") as file:
            return file.read().rpartition(") ")[2][0] != "Z"
    except OSError:
        if sys.platform == "linux":
            return False
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return bool(condition())


def all_gone(pids):
    assert pids
    return eventually(lambda: not any(map(is_running, pids)))
