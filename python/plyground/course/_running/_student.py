"""A submission whose code is to be run, and the agents that are made of it."""

import contextlib
import functools
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from plyground._core import Board, Forfeit
from plyground.course._running._process import (
    NOT_A_REPLY,
    Conditions,
    OutOfTime,
    StudentProcess,
    reason,
)
from plyground.course._submissions import Submission

#: Added to the time for a move, so that a search set to exactly that time does not forfeit.
GRACE_SECONDS = 0.1


class Student:
    """Starts processes that hold a submission's code, and keeps what they tell of its files.

    Attributes:
        opened: The files that its code has read.
        main_files: The file that was run for each name.
        cell_errors: What went wrong in the cells of a notebook that still gave what was wanted.
    """

    def __init__(self, submission: Submission, conditions: Conditions) -> None:
        self.submission, self.conditions = submission, conditions
        self.opened: set[str] = set()
        self.main_files: dict[str, str] = {}
        self.cell_errors: dict[str, None] = {}
        #: The scripts that ran out of time, which another name need not wait for again.
        self._too_slow: dict[str, str] = {}

    def _folder(self, until: contextlib.ExitStack, in_place: bool) -> Path:
        if in_place and self.submission.script is not None:
            return self.submission.script.parent.resolve()
        scratch = tempfile.TemporaryDirectory(prefix="plyground-", ignore_cleanup_errors=True)
        folder = Path(until.enter_context(scratch)).resolve()
        try:
            self.submission.copy_to(folder)
        except OSError as error:
            raise Forfeit(f"{os.path.basename(error.filename or '')}: {error.strerror}") from None
        return folder

    def _load(self, process: StudentProcess, name: str, code: list[str]) -> None:
        limit = self.conditions.load_time
        file = self.main_files[name] = str(process.ask(limit, "choose_file", code, name)["file"])
        self.opened.add(file)
        if file in self._too_slow:
            raise Forfeit(self._too_slow[file])
        try:
            errors = process.ask(limit, "load", name, self.conditions.seed).get("errors", ())
        except OutOfTime as error:
            if file.endswith(".py"):
                self._too_slow[file] = str(error)
            raise
        self.cell_errors |= dict.fromkeys(map(reason, errors))

    def start(
        self, name: str, until: contextlib.ExitStack, *then: Any, in_place: bool = False
    ) -> StudentProcess:
        """A process that has loaded `name` from a copy of the files, and done the request `then`.

        Raises `Forfeit` if it cannot. With `in_place`, a lone script runs where it lies.
        """
        submission = self.submission
        try:
            if submission.problem is not None:
                raise Forfeit(reason(submission.problem))
            folder = self._folder(until, in_place)
            process = StudentProcess(folder, self.conditions, self.opened)
            until.callback(process.close)
            script = submission.script if in_place else None
            self._load(process, name, [script.name] if script else submission.code)
            if script:
                self.opened.update(submission.code)
            if then:
                process.ask(self.conditions.load_time, *then)
        except Forfeit as error:
            raise Forfeit(f"did not load: {error}") from None
        return process

    def agent(
        self, name: str, seconds: float, depth: int | None = None, *, in_place: bool = False
    ) -> "ProcessAgent":
        """The agent of that name, or with a `depth` a search with the evaluator of that name."""
        request = "make_agent", self.conditions.game.board, depth

        def start(until: contextlib.ExitStack) -> StudentProcess:
            return self.start(name, until, *request, in_place=in_place)

        return ProcessAgent(self.submission.student, start, seconds)


def teachers_agent(
    text: str, folder: Path, seconds: float, conditions: Conditions
) -> "ProcessAgent":
    """The agent that `text` describes, in a new process, so that it remembers no other student."""

    def start(until: contextlib.ExitStack) -> StudentProcess:
        process = StudentProcess(folder, conditions, set())
        until.callback(process.close)
        process.ask(seconds, "make_opponent", conditions.game.board, text)
        return process

    return ProcessAgent(text, start, seconds)


class ProcessAgent:
    """Asks a process for each move. One that hangs or dies is started afresh.

    Attributes:
        load_fault: Why it did not load, if it did not. It is not tried again.
        seed: Seeds `random` and `numpy.random` before the next move, if it is set.
    """

    def __init__(
        self, name: str, start: Callable[[contextlib.ExitStack], StudentProcess], seconds: float
    ) -> None:
        self.name, self._seconds = name, seconds
        self.load_fault: str | None = None
        self.seed: int | None = None
        self._process: StudentProcess | None = None
        self._closing = contextlib.ExitStack()
        self._start = functools.partial(start, self._closing)

    def load(self) -> StudentProcess | None:
        if self.load_fault is None and not (self._process and self._process.is_alive):
            self._closing.close()
            try:
                self._process = self._start()
            except Forfeit as error:
                self._process, self.load_fault = None, str(error)
                self._closing.close()
        return self._process

    def __call__(self, board: Board) -> Any:
        if (process := self.load()) is None:
            raise Forfeit(self.load_fault)
        moves, seed, self.seed = board.legal_moves(), self.seed, None
        place = process.ask(self._seconds, "move", board, moves, seed, grace=GRACE_SECONDS).get(
            "move"
        )
        # The student's code may have replaced methods over there.
        if not isinstance(place, int) or place not in range(len(moves)):
            raise Forfeit(NOT_A_REPLY)
        return moves[place]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()
