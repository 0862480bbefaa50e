"""Serving an Othello agent over NBoard's protocol."""

import functools
import math
import re
import threading
import time
from collections.abc import Callable
from typing import IO

from plyground import othello
from plyground._base.game import choose_move
from plyground._base.search import SearchResult
from plyground._support.text import shortened
from plyground.agents import Agent, AgentLike
from plyground.othello._game import require_standard_size
from plyground.protocols import _othello
from plyground.protocols._server import REFUSALS, Server, first_word
from plyground.protocols._thinking import Limits, limited

#: How long thinking goes on once a command is waiting. A script sends all its commands at once,
#: and its quick searches should finish. None is the end of input.
_PATIENCE = {"ping": 0.25, "quit": 2.0, None: 30.0}


def _count(text: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text) or not int(text):
        raise ValueError(f"expected a number from 1, not {text!r}")
    return min(int(text), _othello.MAX_DEPTH)


def _move_name(board: othello.Board, move: int) -> str:
    return "PA" if move == othello.PASS else board.move_name(move).upper()


def _search(engine: othello.Engine, board: othello.Board, stop: threading.Event) -> SearchResult:
    """A subclass's own `search` need not take `stop`. It is interrupted as any Python code is."""
    is_ours = type(engine).search is Agent.search
    return engine.search(board, stop=stop) if is_ours else engine.search(board.copy())


class NBoardServer(Server):
    _EXAMPLE = othello.Board()

    def __init__(self, agent: AgentLike | None, commands: IO[bytes], replies: IO[bytes]) -> None:
        super().__init__(agent, commands, replies)
        self._board = othello.Board()
        self._limits = Limits()
        self._handlers: dict[str, Callable[[str], None]] = {
            "nboard": lambda _: self._say(f"set myname {self._name.replace(' ', '')}"),
            "depth": self._set_depth,
            "game": self._set_game,
            "move": self._move,
            "go": self._go,
            "hint": self._hint,
            "analyze": self._analyze,
            "ping": lambda number: self._say(f"pong {shortened(number)}"),
            "learn": lambda _: self._say("learned"),
        }

    def _default_agent(self) -> AgentLike:
        return othello.Engine()

    def _patience(self, waiting: list[str | None]) -> float:
        words = (line and first_word(line)[0].lower() for line in waiting)
        return min((_PATIENCE.get(word, math.inf) for word in words), default=math.inf)

    def _obey(self, line: str) -> bool:
        setting = re.sub(r"(?i)^set\s+(?=(depth|game)\b)", "", line)
        command, rest = first_word(setting)
        try:
            # The protocol has no error reply: unknown lines are ignored, and `status` is shown.
            if command.lower() in self._handlers:
                self._handlers[command.lower()](rest)
        except REFUSALS as error:
            self._say(f"status error in {command.lower()}: {shortened(str(error))}")
        return command.lower() != "quit"

    def _set_depth(self, text: str) -> None:
        self._limits = Limits(depth=_count(text))

    def _set_game(self, text: str) -> None:
        board = _othello.from_ggf(text)
        require_standard_size(board, "NBoard's protocol")
        self._board = board

    def _move(self, text: str) -> None:
        self._board.push(first_word(text.replace("/", " "))[0])

    def _go(self, _: str) -> None:
        board, started = self._board.copy(), time.monotonic()
        if board.is_over() or board.is_legal(othello.PASS):
            self._say("=== PA")
            return
        agent = self._limited(self._limits)
        if isinstance(agent, othello.Engine) and type(agent).__call__ is Agent.__call__:
            found = self._think(functools.partial(_search, agent, board))
            if found is not None:
                seconds = time.monotonic() - started
                self._say(
                    f"nodestats {found.nodes} {seconds:.3f}",
                    f"=== {_move_name(board, found.move)}/{found.score:.2f}/{seconds:.3f}",
                )
        # Other agents' scores are not in discs.
        elif (move := self._think(functools.partial(choose_move, agent, board))) is not None:
            self._say(f"=== {_move_name(board, move)}")

    def _adviser(self) -> othello.Engine:
        """Hints and analysis are in discs, so they come from the engine whoever plays."""
        engine = self._agent if isinstance(self._agent, othello.Engine) else othello.Engine()
        return limited(engine, self._limits)

    def _hint(self, text: str) -> None:
        board, count, engine = self._board.copy(), _count(text), self._adviser()
        if board.is_over():
            return
        for hint in self._think(lambda stop: engine.best_moves(board, count, stop=stop)) or ():
            line = "-".join(_move_name(board, move) for move in hint.pv)
            self._say(f"search {line} {hint.score:.2f} 0 {'100%' if hint.exact else hint.depth}")

    def _analyze(self, _: str) -> None:
        engine = self._adviser()
        for ply in range(self._board.ply, -1, -1):
            if (score := self._worth(engine, self._board.rewound(ply))) is None:
                return
            self._say(f"analysis {ply} {score:.2f}")

    def _worth(self, engine: othello.Engine, board: othello.Board) -> float | None:
        if board.is_over():
            return board.margin() * board.turn
        return self._think(lambda stop: _search(engine, board, stop).score)


def serve_nboard(agent: AgentLike | None = None) -> None:
    """Plays Othello over NBoard's protocol on standard input and output, until `quit` or its end.

    `agent` is any agent; by default `othello.Engine`. What it prints goes to standard error.
    """
    NBoardServer.serve_stdio(agent)
