"""Serving a Gomoku agent over the Gomocup protocol."""

import contextlib
import math
import random
import re
import time
from collections.abc import Callable
from typing import IO

import numpy as np

from plyground import _core, gomoku
from plyground._core import Color, __version__
from plyground._support.text import shortened
from plyground.agents import AgentLike
from plyground.protocols import _gomocup, _overlines, _swap2
from plyground.protocols._gomocup import OPPONENT, OWN, Stone
from plyground.protocols._server import REFUSALS, Recalled, Server, first_word
from plyground.protocols._thinking import BASE_MEMORY, Limits, time_limits

_SIZES = range(5, 27)
_INFO_KEYS = (
    "timeout_turn",
    "timeout_match",
    "time_left",
    "max_memory",
    "max_depth",
    "max_node",
    "rule",
)
#: The default agent's seconds for a move, if the manager sets no limit at all.
_UNTIMED_SECONDS = 0.5
#: The game clock is shared as if this many moves were still to come.
_MOVES_AHEAD = 20
#: A brain has about a second to obey END.
_END_SECONDS = 0.6
#: Commands that come this close together were sent at once.
_SCRIPT_SECONDS = 0.1


class _Ended(Exception):
    """The manager said END, or closed the pipe."""


class GomocupServer(Server):
    _EXAMPLE = gomoku.Board()

    def __init__(self, agent: AgentLike | None, commands: IO[bytes], replies: IO[bytes]) -> None:
        super().__init__(agent, commands, replies)
        self._started_size: int | None = None
        self._stones: list[Stone] = []
        self._info: dict[str, int] = {}
        self._stream = random.Random(0)
        self._handlers: dict[str, Callable[[str], str | None]] = {
            "ABOUT": self._about,
            "INFO": self._inform,
            "START": self._start,
            "RECTSTART": self._start,
            "RESTART": lambda _: self._start(str(self._size)),
            "BEGIN": self._begin,
            "TURN": self._turn,
            "BOARD": self._set_board,
            "TAKEBACK": self._take_back,
            "PLAY": self._play,
            "SWAP2BOARD": self._swap2,
        }

    def _default_agent(self) -> AgentLike:
        return gomoku.Engine()

    def _patience(self, waiting: list[str | None]) -> float:
        words = (first_word(line or "")[0].upper() for line in waiting)
        if next((word for word in words if word not in ("", "INFO")), None) != "END":
            return math.inf
        # A brain says nothing after END. But a script sends it in advance, and wants its move.
        return _END_SECONDS if self._heard_at < self._obeying_since + _SCRIPT_SECONDS else 0

    def _remark(self, text: str) -> None:
        self._say(f"MESSAGE {text}")

    def _obey(self, line: str) -> bool:
        word, rest = first_word(line)
        command = word.upper()
        try:
            if command in self._handlers:
                if (answer := self._handlers[command](rest)) is not None:
                    self._say(answer)
            elif command not in ("", "END"):
                self._say(f"UNKNOWN command: {shortened(line)}")
        except REFUSALS as error:
            self._say(f"ERROR {shortened(str(error))}")
        except (_Ended, Recalled):
            return False
        return command != "END"

    @property
    def _size(self) -> int:
        if self._started_size is None:
            raise ValueError("START must come first")
        return self._started_size

    def _about(self, _: str) -> str:
        name = self._name.replace('"', "'")
        return f'name="{name}", version="{__version__}", author="the plyground authors"'

    def _inform(self, text: str) -> None:
        key, value = first_word(text.lower())
        if key not in _INFO_KEYS:
            return
        if not re.fullmatch("-?[0-9]{1,20}", value) or (int(value) < 0 and key != "time_left"):
            # INFO has no reply, so an ERROR would be taken for the next command's.
            self._remark(f"ignored INFO {shortened(text)}: bad number")
            return
        self._info[key] = int(value)

    def _start(self, text: str) -> str:
        sides = set(text.replace(",", " ").split())
        if len(sides) != 1 or (size := sides.pop()) not in map(str, _SIZES):
            raise ValueError(f"boards are square, of size {_SIZES[0]} to {_SIZES[-1]}")
        if self._stones:
            self._info.pop("time_left", None)
        self._started_size, self._stones = int(size), []
        return "OK"

    def _begin(self, _: str) -> str:
        if self._stones:
            raise ValueError("the game has already begun")
        return self._move()

    def _turn(self, point: str) -> str:
        self._place(self._stones, point, OPPONENT)
        return self._move()

    def _play(self, point: str) -> str:
        return _gomocup.point_name(self._place(self._stones, point, OWN), self._size)

    def _take_back(self, point: str) -> str:
        cell = _gomocup.parse_point(point, self._size)
        kept = [stone for stone in self._stones if stone.cell != cell]
        if kept == self._stones:
            raise ValueError(f"there is no stone on {point}")
        self._stones = kept
        return "OK"

    def _place(self, stones: list[Stone], point: str, owner: int) -> int:
        cell = _gomocup.parse_point(point, self._size)
        if any(stone.cell == cell for stone in stones):
            raise ValueError(f"{point} is occupied")
        stones.append(Stone(cell, owner))
        return cell

    def _read_stones(self, read: Callable[[list[Stone], str], object]) -> list[Stone]:
        """Reads up to DONE even past a bad line, so that the command gets one reply."""
        stones: list[Stone] = []
        first_error: ValueError | None = None
        while (line := self._next_line()) is not None and line.upper() != "END":
            if line.upper() == "DONE":
                if first_error is not None:
                    raise first_error
                return stones
            try:
                if line and first_error is None:
                    read(stones, line)
            except ValueError as error:
                first_error = error
        raise _Ended

    def _set_board(self, _: str) -> str:
        def read(stones: list[Stone], line: str) -> None:
            point, _, owner = line.rpartition(",")
            if owner.strip() not in (str(OWN), str(OPPONENT)) or "," not in point:
                raise ValueError(f"expected x,y,{OWN} or x,y,{OPPONENT}, not {line!r}")
            self._place(stones, point, int(owner))

        self._stones = self._read_stones(read)
        return self._move()

    def _swap2(self, _: str) -> str:
        # White moves next after three stones and after five, so they are read as White sees them.
        stones = self._read_stones(
            lambda stones, line: self._place(stones, line, (OPPONENT, OWN)[len(stones) % 2])
        )
        if len(stones) not in (0, 3, 5):
            raise ValueError(f"SWAP2BOARD takes 0, 3 or 5 stones, not {len(stones)}")
        self._stones = stones
        board = self._board()
        if stones and _swap2.advantage(board) >= 0:
            return self._move()
        cells = board.moves or _swap2.proposal(board, self._stream)
        self._stones = [Stone(cell, (OWN, OPPONENT)[ply % 2]) for ply, cell in enumerate(cells)]
        return "SWAP" if stones else " ".join(_gomocup.point_name(at, board.size) for at in cells)

    def _rule(self) -> str:
        bits = self._info.get("rule", 0)
        is_mixed = bits & _gomocup.RENJU and bits & _gomocup.CARO
        if is_mixed or bits & ~(_gomocup.EXACTLY_FIVE | _gomocup.RENJU | _gomocup.CARO):
            kind = "continuous games are" if bits & _gomocup.CONTINUOUS else f"rule {bits} is"
            raise ValueError(f"{kind} not supported")
        if bits & _gomocup.RENJU:
            return "renju"
        return "caro" if bits & _gomocup.CARO else "standard" if bits else "freestyle"

    def _board(self) -> gomoku.Board:
        """The position with the brain to move, and with its history if the stones make one."""
        rule, lead = self._rule(), sum(1 if stone.owner == OWN else -1 for stone in self._stones)
        if lead in (0, -1):
            with contextlib.suppress(_core.IllegalMoveError):
                moves = [stone.cell for stone in _gomocup.in_turn(self._stones)]
                return gomoku.Board.from_moves(moves, self._size, rule)
        turn = Color.BLACK if lead >= 0 else Color.WHITE
        cells = np.zeros((self._size, self._size), np.int8)
        for cell, owner in self._stones:
            cells.flat[cell] = turn if owner == OWN else -turn
        return gomoku.Board.from_array(cells, turn, rule)

    def _milliseconds_left(self) -> float:
        whole_game = self._info.get("timeout_match")
        left = self._info.get("time_left", whole_game)
        return math.inf if whole_game == 0 or left is None or left >= _gomocup.UNLIMITED else left

    def _limits(self, board: gomoku.Board) -> Limits:
        memory, depth, nodes = map(self._info.get, ("max_memory", "max_depth", "max_node"))
        if memory and memory < BASE_MEMORY:
            raise ValueError(f"max_memory is {memory} bytes, and the least is {BASE_MEMORY}")
        for_move = self._info.get("timeout_turn", math.inf)
        on_clock, max_moves = self._milliseconds_left() / 1000, (board.cells == 0).sum() // 2 + 1
        limits = time_limits(for_move / 1000, on_clock, _MOVES_AHEAD, int(max_moves))
        if self._is_default and not (limits.target or depth or nodes):
            limits = Limits(_UNTIMED_SECONDS)
        return limits._replace(
            memory=memory or None,
            depth=min(depth, _core.MAX_DEPTH) if depth else None,
            nodes=min(nodes, _gomocup.UNLIMITED) if nodes else None,
        )

    def _move(self) -> str:
        started, board = time.monotonic(), self._board()
        if board.is_over():
            raise ValueError("the game is over")
        limits = self._limits(board)
        cell = _overlines.urgent_move(board) if self._info.get("rule") == _gomocup.CARO else None
        if cell is None:
            cell = self._move_in_time(board, limits)
        self._stones.append(Stone(cell, OWN))
        # Not every manager sends time_left before each move.
        if math.isfinite(left := self._milliseconds_left()):
            self._info["time_left"] = int(left - 1000 * (time.monotonic() - started))
        return _gomocup.point_name(cell, board.size)


def serve_gomocup(agent: AgentLike | None = None) -> None:
    """Plays Gomoku over the Gomocup protocol on standard input and output, until END.

    `agent` is any agent; by default `gomoku.Engine`. What it prints goes to standard error.
    """
    GomocupServer.serve_stdio(agent)
