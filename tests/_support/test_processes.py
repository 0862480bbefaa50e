import contextlib
import gc
import io
import os
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import plyground as pg
from plyground._support.processes import (
    MAX_LINE_BYTES,
    LineProcess,
    ProcessError,
    TimedOut,
    read_lines,
)
from plyground.protocols._pool import Pool
from support.processes import IS_WINDOWS, all_gone, is_running, needs_fork, python

ECHO = python("import sys\nfor line in sys.stdin: print(line.strip())")
SLEEPER = python("import time; time.sleep(600)")
START_SLEEPER = f"import os, subprocess\nchild = subprocess.Popen({SLEEPER})"
STUBBORN_FAMILY = python(f"{START_SLEEPER}\nprint(os.getpid(), child.pid)\nchild.wait()")


def soon(seconds=60):
    return time.monotonic() + seconds


def started(source):
    return contextlib.closing(LineProcess(python(source)))


@given(st.text("a\r\n", max_size=20), st.integers(1, 4))
def test_lines_do_not_depend_on_how_the_bytes_arrive(text, step):
    class Trickle(io.BytesIO):
        def read(self, _):
            return super().read(step)

    assert list(read_lines(Trickle(text.encode()))) == text.splitlines()


@pytest.mark.parametrize("excess", [1, 100_000])
def test_a_line_past_the_limit_is_dropped_alone(excess):
    longest = "x" * MAX_LINE_BYTES
    stream = io.BytesIO(f"{longest}\n{longest}{'y' * excess}\r\nb".encode())
    assert list(read_lines(stream)) == [longest, None, "b"]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("raise SystemExit('no weights\\x1b')", r"exited with status 1: no weights\\x1b$"),
        ("while True: print('x' * 999, end='')", "a line of more than 65,536 bytes"),
        ("import os; os._exit(-1073741819)", "crashed with status 0xc0000005")
        if IS_WINDOWS
        else ("import os; os.kill(os.getpid(), 9)", "signal 9"),
        pytest.param(START_SLEEPER, "status 0", id="its child lives on"),
    ],
)
def test_a_failure_has_its_reason(source, reason):
    with started(source) as process, pytest.raises(ProcessError, match=reason):
        process.receive(soon())


@pytest.mark.parametrize(
    "source",
    [
        "import time; time.sleep(600)",
        "while True: print('chatter')",
        "import sys\nwhile True: print('chatter', file=sys.stderr)",
    ],
)
def test_neither_silence_nor_a_flood_outlasts_the_deadline(source):
    process = LineProcess(python(source))
    process.send("more than a pipe holds" * 100_000)
    deadline = soon(0.2)
    with pytest.raises(TimedOut):
        list(iter(lambda: process.receive(deadline), None))
    process.kill()


def test_a_wait_can_be_stopped():
    stop = threading.Event()
    threading.Timer(0.05, stop.set).start()
    with contextlib.closing(LineProcess(ECHO)) as process, pytest.raises(pg.Cancelled):
        process.receive(soon(), stop)


def test_closing_ends_the_descendants_too():
    with contextlib.closing(LineProcess(STUBBORN_FAMILY)) as process:
        pids = process.receive(soon()).split()
        assert all(map(is_running, pids))
    assert all_gone(pids)


def test_children_do_not_outlive_a_parent_that_is_killed():
    source = (
        "import os, sys; from plyground._support.processes import LineProcess\n"
        "print(LineProcess(sys.argv[1:]).receive(float('inf')), flush=True)\n"
        "os.kill(os.getpid(), 9)"
    )
    parent = subprocess.run([sys.executable, "-c", source, *STUBBORN_FAMILY], capture_output=True)
    assert all_gone(parent.stdout.decode().split())


def pid_in(pool, meeting=None):
    with pool.borrowed(lambda: LineProcess(ECHO)) as process:
        process.send("héllo")
        assert process.receive(soon()) == "héllo"
        if meeting:
            meeting.wait()
        return process.pid


def test_a_pool_has_a_process_for_each_thread_until_it_is_dropped():
    pool, meeting = Pool(), threading.Barrier(3)
    with ThreadPoolExecutor(3) as threads:
        pids = set(threads.map(pid_in, [pool] * 6, [meeting] * 6))
    assert len(pids) == 3
    assert pid_in(pool) in pids
    assert pid_in(pickle.loads(pickle.dumps(pool))) not in pids
    del pool
    gc.collect()
    assert all_gone(pids)


def test_an_exception_replaces_the_worker():
    pool = Pool()
    first = pid_in(pool)
    with pytest.raises(KeyboardInterrupt), pool.borrowed(None):
        raise KeyboardInterrupt
    assert not is_running(first)
    assert pid_in(pool) != first


@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_has_processes_of_its_own():
    pool = Pool()
    ours = pid_in(pool)
    if not (child := os.fork()):
        try:
            theirs = pid_in(pool)
            pool.close()
            os._exit(theirs == ours)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
    assert pid_in(pool) == ours


@pytest.mark.parametrize("errors", [subprocess.PIPE, subprocess.STDOUT])
def test_other_code_cannot_touch_private_streams(errors):
    source = (
        "import os, sys; from plyground._support.processes import private_stdio\n"
        "with private_stdio() as (commands, replies):\n"
        "    print('noise', sys.stdin.read(), os.read(0, 9)); os.write(1, b'more')\n"
        "    print('buffered', file=sys.__stdout__, end='')\n"
        "    replies.write(commands.read())\n"
        "print('after', end='')"
    )
    command = [sys.executable, "-c", source]
    done = subprocess.run(command, input=b"ping ", stdout=subprocess.PIPE, stderr=errors)
    assert done.stdout == b"ping after"
    assert done.stderr is None or done.stderr.split() == [b"noise", b"b''", b"morebuffered"]
