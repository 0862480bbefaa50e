"""A board with its players, clocks and record."""

from __future__ import annotations

import time
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

from plyground import _core
from plyground._base import board_checks
from plyground._base.agent import AgentLike, Stoppable, agent_name, is_built_in, watches_stop
from plyground._base.moves import Move, MoveLike
from plyground._base.registry import describe
from plyground._core import Color
from plyground._support import checks

if TYPE_CHECKING:
    import threading

_BoardT = TypeVar("_BoardT", bound=_core.Board)

_RECORDS = ("players", "headers", "times", "comments")
#: What these say of how the game ended no longer holds once a move is taken back.
_ENDING_HEADERS = ("Termination", "Score", "Margin", "TheoreticalScore", "TheoreticalEmpties")


class Game(Generic[_BoardT]):
    """A board with its players, clocks and record. A player of None is a person.

    Each built-in game has a subclass, which needs no board. This class takes any board for two.

    Attributes:
        board: The game's own board, a copy of the one given, at the present position.
        players: Each side's agent, or None for a person.
        headers: Text by name, such as "Black", "White", "Event", "Date" and "Termination".
        times: The seconds taken over a move, by its index in `moves`, where they are known.
        comments: Text by the number of moves played before it: 0 is about the starting position.
    """

    __module__ = "plyground"

    _BOARD: ClassVar[type[_core.Board]] = _core.Board
    #: The header that names each side.
    _SIDES: ClassVar[dict[Color, str]] = {Color.BLACK: "Black", Color.WHITE: "White"}

    def __init__(
        self,
        black: AgentLike | None = None,
        white: AgentLike | None = None,
        board: _BoardT | None = None,
    ) -> None:
        if board is None and self._BOARD is _core.Board:
            raise TypeError("Game needs a board, as in Game(black, white, Nim().board())")
        given: Any = self._BOARD() if board is None else board_checks.board(board)
        if not isinstance(given, self._BOARD):
            raise TypeError(f"this game needs a board of {self._BOARD().game}, not {given.game}")
        if describe(given).players != len(self._SIDES):
            raise TypeError(f"{describe(given).title} has one player: use {given.game}.Game")
        self.board: _BoardT = given.copy()  # type: ignore[assignment]
        self.players: dict[Color, AgentLike | None] = dict.fromkeys(self._SIDES)
        self.headers: dict[str, str] = {}
        self.times: dict[int, float] = {}
        self.comments: dict[int, str] = {}
        self._recorded_result: int | None = None
        self._turn_started = time.monotonic()
        if black is None and white is None:
            return
        for (side, header), agent in zip(self._SIDES.items(), (black, white), strict=False):
            if agent is not None:
                checks.function(header.lower(), agent)
                self.players[side], self.headers[header] = agent, agent_name(agent)

    @staticmethod
    def from_board(board: _core.Board) -> Game[Any]:
        """A game of the board's own kind, between people, with the board's moves as its record."""
        return describe(board_checks.board(board)).new_game(board)

    @property
    def black(self) -> AgentLike | None:
        """Black's agent, or None for a person."""
        return self.players[Color.BLACK]

    @property
    def white(self) -> AgentLike | None:
        """White's agent, or None for a person."""
        return self.players.get(Color.WHITE)

    @property
    def moves(self) -> list[Any]:
        """All the moves on the board, those made before the game took it over included."""
        return self.board.moves

    @property
    def clocks(self) -> dict[Color, float]:
        """The seconds that each side has used on its moves."""
        clocks, board = dict.fromkeys(self._SIDES, 0.0), self.board.copy()
        # Turns need not alternate, so the board is asked who made each move.
        movers = {}
        while board.ply:
            board.pop()
            movers[board.ply] = board.turn
        for index, seconds in self.times.items():
            if index in movers:
                clocks[movers[index]] += seconds
        return clocks

    @property
    def result(self) -> int | None:
        """None during play; then 1, 0 or -1 from Black's side, or the score in a game for one.

        Set it to record a result that the board does not show.
        """
        return self._board_result() if self._recorded_result is None else self._recorded_result

    @result.setter
    def result(self, result: int | None) -> None:
        bounds = (-1, 1) if len(self._SIDES) == 2 else (0, 2**32)
        self._recorded_result = checks.optional_integer("result", result, *bounds)

    def _board_result(self) -> int | None:
        utility = self.board._payoff
        return (utility > 0) - (utility < 0) if self.board.is_over() else None

    def _result_if_lost_by(self, side: Color) -> int:
        return -side

    def is_over(self) -> bool:
        """Whether the game has a result, on the board or recorded."""
        return self.result is not None

    def push(self, move: MoveLike | Hashable, *, seconds: float | None = None) -> None:
        """Plays a move for the side to move, and charges its clock.

        The charge is `seconds`, or else the time since the last move.
        """
        if self.is_over() and not self.board.is_over():
            raise _core.IllegalMoveError("the game is over")
        taken = time.monotonic() - self._turn_started if seconds is None else seconds
        taken = checks.number("seconds", taken, 0)
        self.board.push(move)  # type: ignore[arg-type]
        self.times[self.board.ply - 1] = taken
        self._turn_started = time.monotonic()

    def undo(self) -> Move:
        """Takes back the last move, with its time, its comment and any result, and returns it."""
        move = self.board.pop()
        self.times.pop(self.board.ply, None)
        self.comments.pop(self.board.ply + 1, None)
        for header in _ENDING_HEADERS:
            self.headers.pop(header, None)
        self._recorded_result = None
        self._turn_started = time.monotonic()
        return move

    def resign(self, color: Color | None = None, *, reason: str = "resignation") -> None:
        """Ends the game as lost by `color`, by default the mover. "Termination" says why."""
        if self.is_over():
            raise ValueError("the game is already over")
        checks.text("reason", reason)
        loser = self.board.turn if color is None else board_checks.color("color", color)
        if loser not in self._SIDES:
            checks.warn(f"color is not used: {describe(self.board).title} has one player")
        self.result = self._result_if_lost_by(loser)
        self.headers["Termination"] = reason

    def step(self) -> Move:
        """Lets the agent whose turn it is move, and returns its move, or None if it forfeits."""
        agent = self.players[self.board.turn]
        if self.is_over() or agent is None:
            raise ValueError("the game is over" if self.is_over() else "it is a person's turn")
        started = time.monotonic()
        try:
            move = choose_move(agent, self.board)
        except _core.Forfeit as forfeit:
            self.resign(reason=f"forfeit: {forfeit}")
            return None
        self.push(move, seconds=time.monotonic() - started)
        return move

    def play(self) -> int | None:
        """Lets the agents move until the game ends or a person is to move, and returns `result`."""
        while not self.is_over() and self.players[self.board.turn] is not None:
            self.step()
        return self.result

    def copy(self) -> Self:
        """A game with its own board and record, and the same players."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, board=self.board.copy())
        for name in _RECORDS:
            setattr(twin, name, dict(getattr(self, name)))
        return twin

    __copy__ = copy

    def __setstate__(self, state: dict[str, Any]) -> None:
        # The monotonic clock of another process means nothing here.
        self.__dict__.update(state, _turn_started=time.monotonic())
        kinds: dict[str, type] = {"board": self._BOARD, **dict.fromkeys(_RECORDS, dict)}
        for name, kind in kinds.items():
            if not isinstance(state.get(name), kind):
                raise ValueError(f"the pickled game is damaged in its {name}")
        if self.players.keys() != self._SIDES.keys():
            raise ValueError("the pickled game is damaged in its players")
        for ply in (*self.times, *self.comments):
            checks.integer("a move's number in the pickled game", ply, -(2**63))
        for seconds in self.times.values():
            checks.number("a time in the pickled game", seconds, 0)
        self.result = state.get("_recorded_result")

    def __repr__(self) -> str:
        names = " vs ".join(repr(self.headers.get(side, "?")) for side in self._SIDES.values())
        return f"<{self.board.game}.Game {names}: {self.board.ply} moves, result {self.result}>"

    def _ending(self) -> str | None:
        """The result in words, if the board does not show it."""
        if self.result is None or self.board.is_over():
            return None
        if len(self._SIDES) == 1:
            return f"Final score {self.result:,}"
        return f"{Color(self.result).name.title()} has won" if self.result else "Draw"

    def _repr_svg_(self) -> str:
        return describe(self.board).drawing(self.board, ending=self._ending()).svg()

    def _repr_html_(self) -> str:
        return self.board._repr_html_()


def choose_move(agent: AgentLike, board: _core.Board, stop: threading.Event | None = None) -> Any:
    """The legal move that any agent chooses. Python code sees only a copy, without its future.

    `stop` cancels a built-in agent or an outside engine; other Python code runs to its end.
    """
    if is_built_in(agent):
        return agent.search(board, stop=stop).move
    if isinstance(agent, Stoppable) and watches_stop(agent):
        return agent._choose(board.copy(), stop)
    checks.function("an agent", agent)
    player = _core.python_player(board, agent, agent_name(agent))
    return player.search(board, [board.key(), board.ply], False, None).action
