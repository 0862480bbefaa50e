"""Serving an Othello agent over GTP."""

import dataclasses
import math
import re
import time
from collections.abc import Callable
from typing import IO

from plyground import othello
from plyground._base.agent import is_built_in
from plyground._core import Color, __version__
from plyground._support.text import shortened
from plyground.agents import AgentLike, AlphaBeta
from plyground.othello._game import STANDARD_SIZE
from plyground.protocols import _othello
from plyground.protocols._server import REFUSALS, Server
from plyground.protocols._thinking import Limits, time_limits

_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_COLORS = {"b": Color.BLACK, "black": Color.BLACK, "w": Color.WHITE, "white": Color.WHITE}
_SYNTAX_ERROR, _ILLEGAL_MOVE = "syntax error", "illegal move"
_UNACCEPTABLE_SIZE = "unacceptable size"


@dataclasses.dataclass
class _Clock:
    """Canadian timing: main time, and then `period` seconds for every `stones` moves."""

    left: float = math.inf
    period: float = 0
    stones: int = 0
    #: The moves that `left` must last for; 0 during main time.
    stones_left: int = 0

    def limits(self, moves_left: int) -> Limits:
        if self.stones_left:
            return time_limits(self.left / self.stones_left)
        if self.stones:
            return time_limits(max(0, self.left) / moves_left + self.period / self.stones)
        return time_limits(math.inf, self.left, moves_left)

    def charge(self, seconds: float) -> None:
        self.left -= seconds
        if self.stones and not self.stones_left and self.left <= 0:
            self.left, self.stones_left = self.left + self.period, self.stones
        if self.stones_left:
            self.stones_left -= 1
            if not self.stones_left:
                self.left, self.stones_left = self.period, self.stones


def _color(word: str) -> Color:
    if word.lower() not in _COLORS:
        raise ValueError(_SYNTAX_ERROR)
    return _COLORS[word.lower()]


def _number(word: str, minimum: float = 0) -> float:
    if not re.fullmatch(r"[-+]?([0-9]{1,12}\.?[0-9]*|\.[0-9]+)", word) or float(word) < minimum:
        raise ValueError(_SYNTAX_ERROR)
    return float(word)


def _plays(agent: AgentLike | None, size: int) -> bool:
    """False for a built-in agent that refuses the size. Others are taken to play any."""
    try:
        if is_built_in(agent):
            agent._player(othello.Board(size=size))
    except ValueError:
        return False
    return True


class GtpServer(Server):
    def __init__(self, agent: AgentLike | None, commands: IO[bytes], replies: IO[bytes]) -> None:
        sizes = (size for size in (STANDARD_SIZE, *othello.SIZES) if _plays(agent, size))
        self._EXAMPLE = othello.Board(size=next(sizes, STANDARD_SIZE))
        super().__init__(agent, commands, replies)
        self._board: othello.Board = self._EXAMPLE
        self._timing = _Clock()
        self._clear_board()
        #: Each command, with the least and the most arguments that it takes.
        self._handlers: dict[str, tuple[Callable[..., object], int, int]] = {
            "protocol_version": (lambda: 2, 0, 0),
            "name": (lambda: self._name, 0, 0),
            "version": (lambda: __version__, 0, 0),
            "known_command": (lambda name: str(name in self._handlers).lower(), 1, 1),
            "list_commands": (lambda: "\n".join(self._handlers), 0, 0),
            "quit": (lambda: None, 0, 0),
            "boardsize": (self._boardsize, 1, 1),
            "clear_board": (self._clear_board, 0, 0),
            "komi": (self._komi, 1, 1),
            "play": (self._play, 2, 2),
            "genmove": (self._genmove, 1, 1),
            "reg_genmove": (self._reg_genmove, 1, 1),
            "undo": (self._undo, 0, 0),
            "showboard": (lambda: f"\n{self._board}", 0, 0),
            "final_score": (self._final_score, 0, 0),
            "time_settings": (self._time_settings, 3, 3),
            "time_left": (self._time_left, 3, 3),
            "list_games": (lambda: "Othello", 0, 0),
            "set_game": (self._set_game, 1, 1),
            "loadsgf": (self._loadsgf, 1, 2),
            _othello.SET_UP: (self._set_up, 1, 2),
        }

    def _default_agent(self) -> AgentLike:
        return othello.Engine()

    def _obey(self, line: str) -> bool:
        words = _CONTROLS.sub("", line).partition("#")[0].split()
        if not words:
            return True
        number = words.pop(0) if re.fullmatch("[0-9]+", words[0]) else ""
        command, *arguments = words or [""]
        try:
            if command.lower() not in self._handlers:
                raise ValueError("unknown command")
            handler, minimum, maximum = self._handlers[command.lower()]
            if not minimum <= len(arguments) <= maximum:
                raise ValueError(_SYNTAX_ERROR)
            answer = handler(*arguments)
        except REFUSALS as error:
            self._say(f"?{number} {shortened(str(error))}", "")
            return True
        self._say(f"={number} {'' if answer is None else answer}", "")
        return command.lower() != "quit"

    def _new_game(self, board: othello.Board) -> None:
        if board.size != self._board.size:
            self._change_size(board.size)
        self._board = board
        #: The ply before each move that `undo` can take back.
        self._undo_plies = list(range(board.ply))
        self._reset_clocks()

    def _change_size(self, size: int) -> None:
        if self._is_default:
            self._use(self._default_agent() if size == STANDARD_SIZE else AlphaBeta())
        elif not _plays(self._agent, size):
            raise ValueError(_UNACCEPTABLE_SIZE)

    def _clear_board(self) -> None:
        self._new_game(othello.Board(size=self._board.size))

    def _reset_clocks(self) -> None:
        self._clocks = {color: dataclasses.replace(self._timing) for color in Color}

    def _boardsize(self, size: str) -> None:
        if _number(size) not in othello.SIZES:
            raise ValueError(_UNACCEPTABLE_SIZE)
        self._new_game(othello.Board(size=int(_number(size))))

    def _komi(self, komi: str) -> None:
        _number(komi, -math.inf)

    def _set_game(self, game: str) -> None:
        if game.lower() != "othello":
            raise ValueError("unsupported game")

    def _set_up(self, cells: str, color: str = "black") -> None:
        mover = {"black": "X", "white": "O"}.get(color.lower(), color)
        self._new_game(othello.Board.from_string(f"{cells} {mover}"))

    def _loadsgf(self, path: str, before_move: str | None = None) -> None:
        try:
            board = _othello.from_file(path)
        except (OSError, ValueError) as error:
            raise ValueError(f"cannot load file: {error}") from None
        if before_move is not None:
            board = board.rewound(min(board.ply, int(_number(before_move, 1)) - 1))
        self._new_game(board)

    def _board_for(self, color: Color) -> othello.Board:
        """A copy of the board with that colour to move. Managers may leave out forced passes."""
        board = self._board.copy()
        if board.turn != color and not board.is_over():
            if not board.is_legal(board.pass_move):
                raise ValueError(f"{_ILLEGAL_MOVE}: {board.turn.name.lower()} is to move")
            board.push(board.pass_move)
        return board

    def _play(self, color: str, vertex: str) -> None:
        try:
            move = self._board.parse_move(vertex)
        except ValueError:
            raise ValueError(_SYNTAX_ERROR) from None
        board = self._board_for(_color(color))
        if board.is_legal(move):
            board.push(move)
        elif not (board.is_over() and move == board.pass_move):
            raise ValueError(_ILLEGAL_MOVE)
        self._undo_plies.append(self._board.ply)
        self._board = board

    def _reg_genmove(self, color: str) -> str:
        board = self._board_for(_color(color))
        if board.is_over():
            return "pass"
        limits = self._clocks[board.turn].limits(_othello.moves_left(board))
        return board.move_name(self._move_in_time(board, limits))

    def _genmove(self, color: str) -> str:
        started = time.monotonic()
        vertex = self._reg_genmove(color)
        self._play(color, vertex)
        self._clocks[_color(color)].charge(time.monotonic() - started)
        return vertex

    def _undo(self) -> None:
        if not self._undo_plies:
            raise ValueError("cannot undo")
        self._board = self._board.rewound(self._undo_plies.pop())

    def _final_score(self) -> str:
        if not self._board.is_over():
            raise ValueError("cannot score")
        margin = self._board.margin()
        return f"{'B' if margin > 0 else 'W'}+{abs(margin)}" if margin else "0"

    def _time_settings(self, *words: str) -> None:
        main, period, stones = map(_number, words)
        # A period with no stones is GTP's way to say that there is no limit.
        is_unlimited = (period and not stones) or not (main or period)
        self._timing = _Clock() if is_unlimited else _Clock(main, period, int(period and stones))
        self._reset_clocks()

    def _time_left(self, color: str, seconds: str, stones: str) -> None:
        clock = self._clocks[_color(color)]
        clock.left, clock.stones_left = _number(seconds, -math.inf), int(_number(stones))


def serve_gtp(agent: AgentLike | None = None) -> None:
    """Plays Othello over GTP on standard input and output, until `quit` or the end of input.

    `agent` is any agent; by default `othello.Engine`, or `AlphaBeta` on other sizes than 8 by 8.
    What it prints goes to standard error.
    """
    GtpServer.serve_stdio(agent)
