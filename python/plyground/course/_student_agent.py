"""A student's file as an agent, which forfeits whenever the student's code fails."""

import base64
import json
import os
import pickle
import sys
import time
from pathlib import Path
from typing import Any

from plyground._core import Board, Forfeit
from plyground._support.processes import LineProcess, ProcessError, TimedOut

#: Added to the time for a move, so that a search set to exactly that time does not forfeit.
GRACE_SECONDS = 0.1


class StudentAgent:
    """Asks a process of its own for each move. One that hangs or dies is started afresh."""

    def __init__(self, path: Path, seed: int, move_time: float, load_time: float) -> None:
        self.name = path.stem
        self._arguments = [str(path.absolute()), str(seed)]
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

    def __call__(self, board: Board) -> int:
        if self._process is None and self._load_fault is None:
            self.load()
        if self._process is None:
            raise Forfeit(self._load_fault)
        self._process.send(base64.b64encode(pickle.dumps(board)).decode())
        reply = self._receive(self._process, self._move_time, GRACE_SECONDS)
        if "fault" in reply:
            raise Forfeit(reply["fault"])
        move: int = reply["move"]
        if not board.is_legal(move):  # The student's code may have replaced methods over there.
            raise Forfeit(f"played illegally: {move}")
        return move

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.kill()
