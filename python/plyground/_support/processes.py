"""Talking to child processes by lines, with deadlines, bounded output and nothing left behind."""

from __future__ import annotations

import contextlib
import io
import os
import queue
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO, Any

from plyground._core import run_was_stopped
from plyground._support import browser
from plyground._support.cancellation import Cancelled
from plyground._support.text import shortened

if sys.platform == "win32":
    from plyground._support import windows as system
else:
    from plyground._support import posix as system

limit_memory = system.limit_memory

MAX_LINE_BYTES = 1 << 16
#: Past this many unread lines, the child blocks on its pipe.
_MAX_UNREAD_LINES = 128
_CHUNK_BYTES = 4096
_PIPES_PER_CHILD, _OTHER_FILES = 4, 256
#: Waiting in short spells lets Ctrl-C and other cancellations through on every platform.
_SPELL_SECONDS = 0.02
#: How long a child has to leave by itself, and its last words to arrive.
_GRACE_SECONDS = 1.0
#: From here on, a status is one of Windows's error codes, which are known in hexadecimal.
_WINDOWS_CRASH = 0xC0000000
_LINE_END = re.compile(rb"\r\n?|\n")


class ProcessError(Exception):
    """A child failed. The message follows its name: "exited with status 1: out of memory"."""


class TimedOut(ProcessError):
    """A child's line did not come by the deadline."""


def read_lines(stream: IO[bytes]) -> Iterator[str | None]:
    """The lines of an unbuffered stream as they come, whether they end in CR, LF or both.

    None stands for a line over `MAX_LINE_BYTES`, which is dropped.
    """
    unfinished, after_return, dropping = b"", False, False
    while chunk := stream.read(_CHUNK_BYTES):
        fresh = chunk.removeprefix(b"\n") if after_return else chunk
        after_return = chunk.endswith(b"\r")
        *lines, rest = _LINE_END.split(fresh)
        for line in lines:
            whole, unfinished = unfinished + line, b""
            if not dropping:
                yield whole.decode(errors="replace") if len(whole) <= MAX_LINE_BYTES else None
            dropping = False
        unfinished = b"" if dropping else unfinished + rest
        if len(unfinished) > MAX_LINE_BYTES:
            unfinished, dropping = b"", True
            yield None
    if unfinished:
        yield unfinished.decode(errors="replace")


@contextlib.contextmanager
def private_stdio() -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The child's side: the real standard input and output, unbuffered, for a protocol alone.

    Meanwhile other code reads nothing, and what it prints goes to standard error, or nowhere if
    the parent has joined that to standard output.
    """
    streams = sys.stdin, sys.stdout
    saved = [os.dup(descriptor) for descriptor in range(3)]
    with open(os.devnull, "r+") as nowhere:
        try:
            os.dup2(nowhere.fileno(), 0)
            if system.is_same_open_file(1, 2) and not os.isatty(2):
                os.dup2(nowhere.fileno(), 2)
            os.dup2(2, 1)
            sys.stdin, sys.stdout = nowhere, sys.stderr
            with open(saved[1], "wb", buffering=0, closefd=False) as output:
                yield io.FileIO(saved[0], closefd=False), output
        finally:
            sys.stdin, sys.stdout = streams
            sys.stdout.flush()
            for descriptor, copy in enumerate(saved):
                os.dup2(copy, descriptor)
            # The input's copy stays open, because a thread may still be reading it.
            os.close(saved[1])
            os.close(saved[2])


class LineProcess:
    """A running program, started without a shell. `close` ends it, and all that it started.

    Raises OSError if it cannot be started. `farewell` is the line that asks it to leave.
    """

    def __init__(
        self,
        command: Sequence[str],
        *,
        cwd: str | os.PathLike[str] | None = None,
        env: Mapping[str, str] | None = None,
        farewell: str | None = None,
    ) -> None:
        browser.refuse("another program", "processes")
        self._farewell, self._parent = farewell, os.getpid()
        self._closed = False
        self._last_words = ""
        #: Each line with the time it came, or an error. None ends the output.
        self._heard: queue.Queue[tuple[float, str | ProcessError | None]]
        self._heard = queue.Queue(_MAX_UNREAD_LINES)
        self._unsent: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        pipe = subprocess.PIPE
        # In a group of its own, the child does not hear the terminal's Ctrl-C: we end it.
        self._tree = system.ProcessTree(
            list(command), cwd=cwd, env=env, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe
        )
        self._child = self._tree.child
        self._start(self._write, self._child.stdin)
        self._start(self._read_output, self._child.stdout)
        self._error_reader = self._start(self._read_errors, self._child.stderr)

    @staticmethod
    def _start(pump: Callable[[IO[bytes]], None], stream: Any) -> threading.Thread:
        def run() -> None:
            with contextlib.suppress(OSError), stream:
                pump(stream)

        thread = threading.Thread(target=run, name="plyground-pipe", daemon=True)
        thread.start()
        return thread

    def _write(self, stream: IO[bytes]) -> None:
        while data := self._unsent.get():
            while data:
                data = data[stream.write(data) :]

    def _read_output(self, stream: IO[bytes]) -> None:
        too_long = ProcessError(f"wrote a line of more than {MAX_LINE_BYTES:,} bytes")
        for line in read_lines(stream):
            self._pass_on(too_long if line is None else line)
        self._pass_on(None)

    def _pass_on(self, item: str | ProcessError | None) -> None:
        heard = (time.monotonic(), item)
        while not self._closed:
            with contextlib.suppress(queue.Full):
                return self._heard.put(heard, timeout=_SPELL_SECONDS)
        return None

    def _read_errors(self, stream: IO[bytes]) -> None:
        for line in read_lines(stream):
            if line and not line.isspace():
                self._last_words = line.strip()

    @property
    def pid(self) -> int:
        return self._child.pid

    def send(self, *lines: str, end: str = "\n") -> None:
        """Sends lines, without waiting. If the child is dead or deaf, `receive` will say so."""
        if lines:
            self._unsent.put("".join(line + end for line in lines).encode())

    def suspend(self) -> None:
        """Keeps the child and its descendants off the processor until `resume`."""
        self._tree.suspend()

    def resume(self) -> None:
        self._tree.resume()

    def _run_delay(self) -> float:
        """The seconds for which the child has waited for a core so far. Only Linux tells."""
        with contextlib.suppress(OSError), open(f"/proc/{self.pid}/schedstat", "rb") as file:
            return int(file.read().split()[1]) / 1e9
        return 0

    def receive(
        self, deadline: float, stop: threading.Event | None = None, *, patience: float = 0
    ) -> str:
        """The child's next line, if it comes before `time.monotonic()` reaches `deadline`.

        Raises `ProcessError` if it does not, and `Cancelled` once `stop` is set or the experiment
        that this thread works for has been interrupted. The deadline moves back by the time that
        the child waits for a core, up to `patience` seconds.
        """
        exited_at: float | None = None
        delay_before = self._run_delay() if patience else 0

        def is_late(moment: float) -> bool:
            if moment <= deadline or not patience:
                return moment > deadline
            return moment > deadline + min(patience, self._run_delay() - delay_before)

        while True:
            if self._closed or run_was_stopped() or (stop is not None and stop.is_set()):
                raise Cancelled("the wait for another program was stopped")
            try:
                came, item = self._heard.get(timeout=_SPELL_SECONDS)
            except queue.Empty:
                came = time.monotonic()
                # Its own children may hold the pipe open after it has gone.
                if self._child.poll() is not None:
                    exited_at = exited_at or came
                    if came > min(deadline, exited_at + _GRACE_SECONDS):
                        raise self._death() from None
                if not is_late(came):
                    continue
                raise TimedOut("did not answer in time") from None
            if is_late(came):
                raise TimedOut("did not answer in time")
            if not isinstance(item, str):
                raise item or self._death()
            return item

    def _death(self) -> ProcessError:
        try:
            status = self._child.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            return ProcessError("closed its output")
        self.kill()
        self._error_reader.join(_GRACE_SECONDS)
        cause = f"exited with status {status}"
        if status >= _WINDOWS_CRASH:
            cause = f"crashed with status {status:#x}"
        elif status < 0:
            cause = f"was ended by signal {-status} ({signal.strsignal(-status)})"
        return ProcessError(
            f"{cause}: {shortened(self._last_words)}" if self._last_words else cause
        )

    def close(self) -> None:
        """Says farewell, closes the child's input, waits a moment for it to leave, and kills it."""
        try:
            if not self._closed and self._parent == os.getpid():
                if self._farewell is not None:
                    self.send(self._farewell)
                self._unsent.put(None)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self._child.wait(_GRACE_SECONDS)
        finally:
            self.kill()

    def kill(self) -> None:
        """Ends the child and its descendants at once. A forked copy leaves them alone."""
        self._closed = True
        if self._parent == os.getpid():
            self._unsent.put(None)
            self._tree.kill()


def allow_processes(count: int) -> None:
    """Raises the limit on open files, if that many children need it. macOS begins with 256."""
    if sys.platform != "win32" and not browser.IS_BROWSER:
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        needed = _PIPES_PER_CHILD * count + _OTHER_FILES
        if 0 <= soft < needed:
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (needed if hard < 0 else min(needed, hard), hard)
            )
