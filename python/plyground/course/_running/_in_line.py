"""Running a student's code in this process, for a browser, which cannot start another."""

import builtins
import contextlib
import io
import json
import os
import random
import sys
import time
from collections.abc import Iterator
from types import CodeType
from typing import Any, NoReturn

import numpy as np

from plyground._support import user_code
from plyground._support.processes import ProcessError, TimedOut
from plyground.course._running._server import Server

_sleep = time.sleep


class _Ended(BaseException):
    """Raised in a student's code. It is no `Exception`, so that they do not catch it by chance."""


def _no_input(*_: object) -> NoReturn:
    raise EOFError("EOF when reading a line")


@contextlib.contextmanager
def _interrupted_at(deadline: float) -> Iterator[None]:
    """Every loop and call of code that is not a library's looks at the clock."""
    monitoring: Any = getattr(sys, "monitoring")  # noqa: B009 (Pyodide's Python has it)
    tool, events = monitoring.PROFILER_ID, (monitoring.events.JUMP, monitoring.events.PY_START)
    libraries = (os.path.dirname(os.__file__), os.path.dirname(np.__path__[0]), "<frozen")

    def look(code: CodeType, *_: object) -> object:
        if code.co_filename.startswith(libraries):
            return monitoring.DISABLE
        if time.monotonic() > deadline:
            raise _Ended
        return None

    monitoring.use_tool_id(tool, "plyground")
    try:
        for event in events:
            monitoring.register_callback(tool, event, look)
        monitoring.set_events(tool, sum(events))
        yield
    finally:
        monitoring.set_events(tool, 0)
        monitoring.free_tool_id(tool)


class InLineProcess:
    """Stands for the `LineProcess` of a `Server`, which has its own globals while it answers."""

    def __init__(self) -> None:
        self._server, self._request = Server(), ""
        self._deadline = 0.0
        self._status: int | None = None
        self._modules = user_code.Separate()
        self._globals = self._present_globals()

    @staticmethod
    def _present_globals() -> tuple[Any, ...]:
        return os.getcwd(), sys.argv.copy(), random.getstate(), np.random.get_state()

    def _swap_globals(self) -> None:
        (folder, sys.argv[:], state, numpy_state) = self._globals
        self._globals = self._present_globals()
        os.chdir(folder)
        random.setstate(state)
        np.random.set_state(numpy_state)

    def _sleep(self, seconds: float) -> None:
        _sleep(min(seconds, max(0, self._deadline - time.monotonic())))
        if time.monotonic() >= self._deadline:
            raise _Ended

    def _exit(self, status: int) -> NoReturn:
        self._status = status
        raise _Ended

    def send(self, line: str) -> None:
        self._request = line

    def receive(self, deadline: float, *_: object, **__: object) -> str:
        from unittest.mock import patch

        self._deadline = deadline
        with contextlib.ExitStack() as meanwhile:
            self._swap_globals()
            meanwhile.callback(self._swap_globals)
            meanwhile.enter_context(self._modules.loaded())
            nowhere = meanwhile.enter_context(open(os.devnull, "w", encoding="utf-8"))
            streams = patch.multiple(sys, stdin=io.StringIO(), stdout=nowhere, stderr=nowhere)
            meanwhile.enter_context(streams)
            # Each of these would hold up or end the notebook's own kernel.
            meanwhile.enter_context(patch.object(builtins, "input", _no_input))
            meanwhile.enter_context(patch.object(time, "sleep", self._sleep))
            meanwhile.enter_context(patch.object(os, "_exit", self._exit))
            with _interrupted_at(deadline):
                reply = self._server.answer(self._request.encode())
        if self._status is not None:
            raise ProcessError(f"exited with status {self._status}")
        if time.monotonic() >= deadline:
            raise TimedOut("did not answer in time")
        return f" {json.dumps(reply)}"

    def suspend(self) -> None:
        """It runs only within `receive`."""

    resume = kill = suspend
