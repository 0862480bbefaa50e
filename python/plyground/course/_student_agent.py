"""A student's file as an agent, which forfeits whenever the student's code fails."""

import base64
import json
import os
import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from plyground._base.registry import describe
from plyground._core import Board, Forfeit
from plyground._support import user_code
from plyground._support.processes import LineProcess, ProcessError, TimedOut

#: Added to the time for a move, so that a search set to exactly that time does not forfeit.
GRACE_SECONDS = 0.1


class GameSource:
    """How boards reach a student's process, which must know the class of a game written in Python.

    Attributes:
        module: The name and path of the user's module that defines the class, if there is one.
        dumps: Pickles a board.
    """

    def __init__(self, board: Board) -> None:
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


class StudentAgent:
    """Asks a process of its own for each move. One that hangs or dies is started afresh."""

    def __init__(
        self, path: Path, game: GameSource, seed: int, move_time: float, load_time: float
    ) -> None:
        self.name, self._game = path.stem, game
        self._arguments = [str(path.absolute()), str(seed), *game.module]
        self._move_time, self._load_time = move_time, load_time
        self._process: LineProcess | None = None
        self._load_fault: str | None = None

    def load(self) -> None:
        """Starts the process. A file that does not load is not tried again."""
        self._process = LineProcess(
            # -P keeps the current folder, where a student's random.py may lie, off the path.
            [sys.executable, "-P", "-m", "plyground.course._student_process", *self._arguments],
            env={**os.environ, "PYTHONHASHSEED": "0"},
        )
        reply = self._receive(self._process, self._load_time, 0)
        if "fault" in reply:
            self._load_fault = f"did not load: {reply['fault']}"
            self.close()

    def _receive(self, process: LineProcess, seconds: float, grace: float) -> dict[str, Any]:
        try:
            reply: dict[str, Any] = json.loads(process.receive(time.monotonic() + seconds + grace))
        except TimedOut:
            fault = f"took more than {seconds:g} s"
        except ProcessError as error:
            fault = f"its process {error}"
        except ValueError:
            fault = "its process sent something that is not a reply"
        else:
            return reply
        self.close()
        return {"fault": fault}

    def __call__(self, board: Board) -> Any:
        if self._process is None and self._load_fault is None:
            self.load()
        if self._process is None:
            raise Forfeit(self._load_fault)
        moves = board.legal_moves()
        self._process.send(base64.b64encode(self._game.dumps((board, moves))).decode())
        reply = self._receive(self._process, self._move_time, GRACE_SECONDS)
        if "fault" in reply:
            raise Forfeit(reply["fault"])
        # The student's code may have replaced methods over there.
        if reply.get("move") not in range(len(moves)):
            raise Forfeit("its process sent something that is not a reply")
        return moves[reply["move"]]

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.kill()
