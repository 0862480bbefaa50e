"""What the agents that run outside engines share: their processes, deadlines and forfeits."""

from __future__ import annotations

import errno
import os
import shutil
import sysconfig
import threading
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self, TypeAlias

from plyground import _core, othello
from plyground._base import board_checks
from plyground._base.agent import Stoppable
from plyground._support import browser, checks, command_lines, files
from plyground._support.processes import LineProcess, ProcessError, TimedOut
from plyground._support.text import shortened
from plyground.protocols._pool import Pool

Command: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

#: How long an engine with no time limit may stay silent.
_DEFAULT_TIMEOUT = 30.0
#: Added to twice an engine's time limit, so that a busy machine does not pass for a hang.
_SLACK_SECONDS = 5.0
#: An engine may load its weights before it first answers.
_MIN_STARTUP_SECONDS = 10.0
#: Debian puts its engines here, but not on every user's PATH.
_GAMES_FOLDER = "/usr/games"
#: The longest time for a move that fits the protocols' 32-bit milliseconds.
_MAX_SECONDS = 1e6
_MAX_WORDS = 10_000


class Conversation:
    """One process of an engine, and what it has been told. A failure raises `ProcessError`."""

    FAREWELL: ClassVar[str] = "quit"
    LINE_END: ClassVar[str] = "\n"

    def __init__(self, agent: Any) -> None:
        # Settings are copied: a reference to the agent would keep it and its processes alive.
        self._command = [_find_program(agent.command[0], agent.cwd), *agent.command[1:]]
        self._cwd, self._timeout = agent.cwd, agent.timeout
        self._stop: threading.Event | None = None
        self._launch()

    def _launch(self) -> None:
        self._process = LineProcess(self._command, cwd=self._cwd, farewell=self.FAREWELL)
        #: The game as the engine has it, or None for a process that has not played yet.
        self._known: _core.Board | None = None

    def _send(self, *lines: str) -> None:
        """Sends lines, and starts the wait for their answer."""
        is_new = self._known is None
        self._allowed = max(self._timeout, _MIN_STARTUP_SECONDS) if is_new else self._timeout
        self._deadline, self._last_line = time.monotonic() + self._allowed, ""
        self._process.send(*lines, end=self.LINE_END)

    def _receive(self) -> str:
        try:
            line = self._process.receive(self._deadline, self._stop).strip()
        except TimedOut:
            said = f', after saying "{shortened(self._last_line)}"' if self._last_line else ""
            raise TimedOut(f"did not answer within {self._allowed:g} s{said}") from None
        self._last_line = line or self._last_line
        return line

    def _new_plies(self, board: _core.Board) -> range | None:
        """The plies that the engine has yet to hear, or None if it has another game."""
        known = self._known
        if known is None or known.moves != board.moves[: known.ply] or known.rules != board.rules:
            return None
        return range(known.ply, board.ply) if known.rewound() == board.rewound() else None

    def _ask(self, board: Any) -> int:
        """The engine's move, which need not be legal."""
        raise NotImplementedError

    def move(self, board: _core.Board, stop: threading.Event | None) -> int:
        self._stop = stop
        after = board.copy()
        try:
            after.push(move := self._ask(board))
        except _core.IllegalMoveError as error:
            raise ProcessError(f"played an illegal move: {shortened(str(error))}") from None
        self._known = after
        return move

    def close(self) -> None:
        self._process.close()

    def kill(self) -> None:
        self._process.kill()


class OutsideAgent(Stoppable):
    """An agent whose moves come from another program."""

    #: Each of an experiment's threads gets a process of its own.
    concurrent: ClassVar[bool] = True
    _GAME: ClassVar[str]
    _CONVERSATION: ClassVar[type[Conversation]]

    def __init_subclass__(cls) -> None:
        # A user's own `__call__` may not be safe in threads.
        if "__call__" in vars(cls) and "concurrent" not in vars(cls):
            cls.concurrent = False

    def __init__(
        self,
        command: Command,
        seconds: float | None,
        timeout: float | None,
        cwd: str | os.PathLike[str] | None,
        name: str | None,
    ) -> None:
        checks.optional_text("name", name)
        if timeout is None:
            timeout = _DEFAULT_TIMEOUT if seconds is None else 2 * seconds + _SLACK_SECONDS
        self.command = _words(command)
        self.timeout = checks.positive("timeout", timeout)
        if seconds is not None and self.timeout <= seconds:
            checks.warn(f"an engine that uses time={seconds:g} forfeits at timeout={timeout:g}")
        self.cwd = None if cwd is None else files.local(cwd)
        self.name = name or shortened(" ".join([Path(self.command[0]).name, *self.command[1:]]))
        self._pool: Pool[Conversation] = Pool()

    def _check_rules(self, board: _core.Board) -> None:
        """Refuses a board that the protocol cannot describe."""

    def _choose(self, board: _core.Board, stop: threading.Event | None) -> int:
        board = board_checks.unfinished_board(board)
        if board.game != self._GAME:
            raise TypeError(f"{type(self).__name__} plays {self._GAME}, not {board.game}")
        self._check_rules(board)
        if isinstance(board, othello.Board) and board.is_legal(board.pass_move):
            return board.pass_move
        try:
            with self._pool.borrowed(lambda: self._CONVERSATION(self)) as conversation:
                return conversation.move(board, stop)
        except ProcessError as error:
            raise _core.Forfeit(f"{self.name} {error}") from None

    def close(self) -> None:
        """Ends the engine's processes. A later move starts a new one."""
        self._pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self.command)!r})"


def checked_time(seconds: float) -> float:
    return checks.number("time", checks.positive("time", seconds), 0, _MAX_SECONDS)


def _words(command: Command) -> tuple[str, ...]:
    words: Iterable[str | os.PathLike[str]]
    if isinstance(command, str) and not os.path.isfile(command):
        words = command_lines.split(command)
    elif isinstance(command, str | os.PathLike):
        words = [command]
    elif isinstance(command, Sequence):
        words = checks.items("command", command, _MAX_WORDS)
    else:
        raise TypeError(f"command must be a list of words or text, not {type(command).__name__}")
    checked = tuple(map(os.fsdecode, words))
    if not checked or not checked[0]:
        raise ValueError("command is empty: name the engine's program")
    return checked


def _find_program(program: str, cwd: str | None) -> str:
    """The program's full path, which means the same in the engine's own folder."""
    browser.refuse("an outside engine", "processes")
    program = os.path.expanduser(program)
    folders = [*os.get_exec_path(), sysconfig.get_path("scripts"), _GAMES_FOLDER]
    nearby = [os.path.join(folder, program) for folder in (cwd, os.getcwd()) if folder]
    found = shutil.which(program, path=os.pathsep.join(folders))
    if os.name == "nt":
        nearby += [f"{path}.exe" for path in nearby]
    found = found or next(filter(os.path.isfile, nearby), None)
    if found is None:
        raise FileNotFoundError(errno.ENOENT, "no such program", program)
    return os.path.abspath(found)
