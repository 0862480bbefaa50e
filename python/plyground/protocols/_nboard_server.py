"""Serving an Othello agent over NBoard's protocol."""

import functools
import math
import re
import threading
import time
from collections.abc import Callable, Iterator
from typing import IO

from plyground import othello
from plyground._base.search import SearchResult
from plyground._support import checks
from plyground._support.text import shortened
from plyground.agents import Agent, AgentLike, ScoredMove
from plyground.othello._game import require_standard_size
from plyground.protocols import _nboard_clock, _othello
from plyground.protocols._server import REFUSALS, Recalled, Server, first_word
from plyground.protocols._thinking import Limits, limited, with_settings

#: How long thinking goes on once a command is waiting. A script sends all its commands at once,
#: and its quick searches should finish. None is the end of input.
_PATIENCE = {"ping": 0.25, "quit": 2.0, None: 30.0}
#: Version 1 sends a move without the word "move".
_BARE_MOVE = re.compile(r"(?:[a-h][1-8]|pa(?:ss)?)(?:/|$)", re.IGNORECASE)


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


def _deepening(engine: othello.Engine) -> Iterator[othello.Engine]:
    """The engine at each lesser depth, and then as it is."""
    for depth in range(1, engine.depth or 0):
        endgame = None if engine.endgame is None else min(engine.endgame, depth)
        yield with_settings(engine, depth=depth, endgame=endgame)
    yield engine


def _best_moves(
    engine: othello.Engine, board: othello.Board, count: int, stop: threading.Event
) -> list[ScoredMove]:
    return engine.best_moves(board, count, stop=stop)


class NBoardServer(Server):
    _EXAMPLE = othello.Board()

    def __init__(self, agent: AgentLike | None, commands: IO[bytes], replies: IO[bytes]) -> None:
        super().__init__(agent, commands, replies)
        self._game = othello.Game()
        self._keeps_clock = True
        self._limits = Limits()
        self._handlers: dict[str, Callable[[str], None]] = {
            "nboard": self._greet,
            "depth": self._set_depth,
            "game": self._set_game,
            "move": self._move,
            "go": self._go,
            "hint": self._hint,
            "analyze": self._analyze,
            "ping": lambda number: self._say(f"pong {shortened(number)}"),
            "learn": lambda _: self._say("learned"),
        }

    @property
    def _board(self) -> othello.Board:
        return self._game.board

    def _say(self, *lines: str) -> None:
        # NBoard stops listening at a character that Latin-1 lacks.
        super()._say(*(line.encode("latin-1", "replace").decode("latin-1") for line in lines))

    def _default_agent(self) -> AgentLike:
        return othello.Engine()

    def _patience(self, waiting: list[str | None]) -> float:
        words = (line and first_word(line)[0].lower() for line in waiting)
        return min((_PATIENCE.get(word, math.inf) for word in words), default=math.inf)

    def _obey(self, line: str) -> bool:
        setting = re.sub(r"(?i)^set\s+(?=(depth|game)\b)", "", line)
        command, rest = first_word(setting)
        if _BARE_MOVE.match(command):
            command, rest = "move", line
        try:
            # The protocol has no error reply: unknown lines are ignored, and `status` is shown.
            if command.lower() in self._handlers:
                self._handlers[command.lower()](rest)
        except REFUSALS as error:
            self._say(f"status error in {command.lower()}: {shortened(str(error))}")
        except Recalled:
            pass
        return command.lower() != "quit"

    def _greet(self, version: str) -> None:
        self._keeps_clock = version.strip() != "1"
        self._say(f"set myname {self._name.replace(' ', '')}")

    def _set_depth(self, text: str) -> None:
        self._limits = Limits(depth=_count(text))

    def _set_game(self, text: str) -> None:
        game = _othello.from_ggf(text)
        require_standard_size(game.board, "NBoard's protocol")
        self._game = game

    def _move(self, text: str) -> None:
        move, _evaluation, clock = [*text.split("/", 2), "", ""][:3]
        seconds = checks.number("a move's time", float(clock.replace(",", ".").strip() or 0), 0)
        self._board.push(first_word(move)[0])
        self._game.times[self._board.ply - 1] = seconds

    def _move_limits(self) -> Limits:
        try:
            timed = _nboard_clock.limits(self._game) if self._keeps_clock else Limits()
        except ValueError as error:
            self._remark(f"the game's clock is not used: {shortened(str(error))}")
            timed = Limits()
        return timed._replace(depth=self._limits.depth)

    def _go(self, _: str) -> None:
        board, started = self._board.copy(), time.monotonic()
        if board.is_over() or board.is_legal(othello.PASS):
            self._say("=== PA")
            return
        limits = self._move_limits()
        agent = self._limited(limits)
        if not isinstance(agent, othello.Engine) or type(agent).__call__ is not Agent.__call__:
            # Other agents' scores are not in discs.
            self._say(f"=== {_move_name(board, self._move_in_time(board, limits))}")
        elif found := self._think(functools.partial(_search, agent, board)):
            seconds = time.monotonic() - started
            self._say(
                f"nodestats {found.nodes} {seconds:.3f}",
                f"=== {_move_name(board, found.move)}/{found.score:.2f}/{seconds:.3f}",
            )

    def _adviser(self) -> othello.Engine:
        """Hints and analysis are in discs, so they come from the engine whoever plays."""
        engine = self._agent if isinstance(self._agent, othello.Engine) else othello.Engine()
        return limited(engine, self._limits)

    def _hint(self, text: str) -> None:
        board, count, engine = self._board.copy(), _count(text), self._adviser()
        if board.is_over():
            return
        recall = self._recall()
        for step in _deepening(engine):
            work = functools.partial(_best_moves, step, board, count)
            hints = [hint for hint in self._think(work, recall=recall) or () if hint.depth]
            for hint in hints:
                line = "-".join(_move_name(board, move) for move in hint.pv)
                depth = "100%" if hint.exact else hint.depth
                self._say(f"search {line} {hint.score:.2f} 0 {depth}")
            # A search that falls short of its depth has met another limit, as a deeper one would.
            if all(hint.exact or hint.depth < (step.depth or 0) for hint in hints):
                return

    def _analyze(self, _: str) -> None:
        engine = self._adviser()
        for ply in range(self._board.ply, -1, -1):
            if (score := self._worth(engine, self._board.rewound(ply))) is None:
                return
            self._say(f"analysis {ply} {score + 0.0:.2f}")

    def _worth(self, engine: othello.Engine, board: othello.Board) -> float | None:
        """Black's score, which is the side that NBoard's graph shows."""
        if board.is_over():
            return board.margin()
        found = self._think(functools.partial(_search, engine, board))
        return None if found is None or found.score is None else found.score * board.turn


def serve_nboard(agent: AgentLike | None = None) -> None:
    """Plays Othello over NBoard's protocol on standard input and output, until `quit` or its end.

    `agent` is any agent; by default `othello.Engine`. What it prints goes to standard error.
    """
    NBoardServer.serve_stdio(agent)
