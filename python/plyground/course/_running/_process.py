"""The teacher's side of a student's process."""

import base64
import contextlib
import json
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plyground._base.registry import describe
from plyground._core import Board, Forfeit
from plyground._support import checks, user_code
from plyground._support.browser import IS_BROWSER
from plyground._support.processes import LineProcess, ProcessError, TimedOut
from plyground._support.text import printable
from plyground.course._running import _server
from plyground.course._running._in_line import InLineProcess
from plyground.course._running._server import CONTINUED, Reply

_MAX_REPLY_LETTERS, _MAX_REASON_LETTERS = 8 << 20, 400
#: Starting Python is not the student's work, and has this long.
_START_SECONDS = 120
#: A process that had to wait for a core gets that time back, up to its limit again or this much.
_MIN_PATIENCE_SECONDS = 1.0
#: In megabytes. Python, NumPy and one search need the least.
_MIN_MEMORY, _MAX_MEMORY = 128, 1 << 30
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "agg",
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    # Free-threaded Python's allocator would claim a gigabyte, which counts against the limit.
    **dict.fromkeys(("MIMALLOC_ARENA_RESERVE", "MIMALLOC_EAGER_COMMIT"), "0"),
}
NOT_A_REPLY = "its process sent something that is not a reply"


class OutOfTime(Forfeit):
    """The process did not answer in time."""


class GameSource:
    """How boards reach a student's process, which must know the class of a game written in Python.

    Attributes:
        module: The name and path of the user's module that defines the class, if there is one.
        dumps: Pickles a board.
    """

    def __init__(self, board: Board) -> None:
        self.board = board
        self.module: tuple[str, ...] = ()
        self.dumps: Callable[[Any], bytes] = pickle.dumps
        if describe(board).is_native:
            return
        kind = type(board.rules)
        top = kind.__module__.partition(".")[0]
        path = user_code.location(getattr(sys.modules.get(top), "__spec__", None))
        if path is None or top == "__main__" or "<locals>" in kind.__qualname__:
            try:
                import cloudpickle
            except ImportError:
                raise ValueError(
                    f"the students' processes cannot import {kind.__name__}: "
                    "define it in a file of its own, or pip install cloudpickle"
                ) from None
            self.dumps = cloudpickle.dumps
        elif not user_code.is_library(top):
            self.module = (top, path)
        self.dumps(board)  # Fails now, and not at the first move.


@dataclass(frozen=True)
class Conditions:
    """What is the same for every student of a run."""

    game: GameSource
    seed: int
    load_time: float
    #: In megabytes.
    memory: int | None
    stop: threading.Event = field(default_factory=threading.Event)


def checked_memory(megabytes: Any) -> int | None:
    return checks.optional_integer("memory, in megabytes,", megabytes, _MIN_MEMORY, _MAX_MEMORY)


def reason(text: object) -> str:
    """A student's words, as one line of bounded length."""
    line = printable(str(text)[: _MAX_REASON_LETTERS + 1])
    return line if len(line) <= _MAX_REASON_LETTERS else f"{line[:_MAX_REASON_LETTERS]}..."


class StudentProcess:
    """Runs only while it has a request, so that threads which it leaves take no time from others.

    Every failure is a `Forfeit`. After one that leaves the process unfit, `is_alive` is false.
    """

    def __init__(self, root: Path, conditions: Conditions, opened: set[str]) -> None:
        """Adds to `opened` the files in `root` that the process opens."""
        self._conditions, self._opened, self.is_alive = conditions, opened, True
        # -P keeps the current folder, where a student's random.py may lie, off the path.
        command = [sys.executable, "-P", "-c", f"import {_server.__name__} as s; s.main()"]
        self._process = (
            InLineProcess() if IS_BROWSER else LineProcess(command, env=os.environ | _ENVIRONMENT)
        )
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self.close)
            self.ask(_START_SECONDS, "start", str(root), conditions.game.module, conditions.memory)
            on_failure.pop_all()

    def _receive(self, seconds: float) -> Reply:
        deadline, text, line = time.monotonic() + seconds, "", CONTINUED
        patience = max(seconds, _MIN_PATIENCE_SECONDS)
        while line.startswith(CONTINUED) and len(text) < _MAX_REPLY_LETTERS:
            line = self._process.receive(deadline, self._conditions.stop, patience=patience)
            text, deadline = text + line[1:], max(deadline, time.monotonic() + patience)
        reply: Reply = dict(json.loads(text))
        self._opened.update(reply.pop("opened"))
        return reply

    def ask(self, seconds: float, *request: Any, grace: float = 0) -> Reply:
        """The reply, if it comes within `seconds` and the `grace`."""
        line = base64.b64encode(self._conditions.game.dumps(request)).decode()
        self._process.resume()
        self._process.send(line)
        try:
            reply = self._receive(seconds + grace)
        except (ProcessError, ValueError, TypeError, KeyError) as error:
            self.close()
            if isinstance(error, TimedOut):
                raise OutOfTime(f"took more than {seconds:g} s") from None
            is_gone = isinstance(error, ProcessError)
            raise Forfeit(f"its process {error}" if is_gone else NOT_A_REPLY) from None
        self._process.suspend()
        if "fault" in reply:
            fault, limit = reason(reply["fault"]), self._conditions.memory
            is_over_limit = limit is not None and "MemoryError" in fault
            raise Forfeit(f"{fault}. The limit is {limit:,} MB" if is_over_limit else fault)
        return reply

    def close(self) -> None:
        self.is_alive = False
        self._process.kill()
