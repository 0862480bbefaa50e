"""A game to step through."""

from typing import Any

from plyground import _core
from plyground._base import svg
from plyground._base.game import Game
from plyground._base.registry import describe
from plyground._support import checks
from plyground.agents import Agent
from plyground.viz import _boards, _numbers
from plyground.viz._cells import in_words
from plyground.viz._graph import graph_drawing
from plyground.viz._picture import Picture, side_by_side, titled
from plyground.viz._review import review
from plyground.viz._widget import (
    STEPPING_KEYS,
    Chart,
    Screen,
    Slider,
    Widget,
    stepped,
    stepping_buttons,
)

#: The least and the most pixels across the board.
_BOARD_WIDTHS = (300, 420)
_RESULTS = {1: "Black won", 0: "Drawn", -1: "White won"}


class ReplayWidget(Widget):
    """A game with a slider over its moves and an evaluation graph, as `replay` returns it."""

    def __init__(self, game: Game[Any] | _core.Board, *, agent: Agent | None = None) -> None:
        if not isinstance(game, Game | _core.Board):
            remedy = ": choose one game from it" if isinstance(game, list) else ""
            raise TypeError(f"expected a game or a board, not {type(game).__name__}{remedy}")
        self._game = game.copy() if isinstance(game, Game) else Game.from_board(game)
        self._start: _core.Board = self._game.board.rewound()
        self._moves = self._game.moves
        self._review = review(self._game.board, agent)
        self._ply = len(self._moves)
        super().__init__()

    @property
    def ply(self) -> int:
        """How many moves have been played on the board on view. Set it to move the slider."""
        return self._ply

    @ply.setter
    def ply(self, ply: int) -> None:
        with self._lock:
            self._ply = checks.integer("ply", ply, 0, len(self._moves))
            self._refresh()

    @property
    def board(self) -> _core.Board:
        """A copy of the position on view."""
        board: _core.Board = self._game.board.rewound(self._ply)
        return board

    @property
    def scores(self) -> list[float]:
        """The graph's value at the start and after each move: for Black, in a game for two."""
        return list(self._review.scores)

    def picture(self) -> Picture:
        """The position on view, beside the graph."""
        with self._lock:
            board = titled(self._board_drawing(), ", ".join(self._players()) or None)
            return Picture(
                side_by_side([board, graph_drawing(self._review, self._start, self._ply)], 2)
            )

    def _players(self) -> list[str]:
        headers = self._game.headers
        return [
            f"{side}: {headers[side]}" for side in self._game._SIDES.values() if side in headers
        ]

    def _better_move(self) -> int | None:
        """The move that would have lost less than the last one did."""
        losses, last = self._review.losses, self._ply - 1
        return self._review.choices[last] if losses and last >= 0 and losses[last] else None

    def _ending(self) -> str | None:
        return self._game._ending() if self._ply == len(self._moves) else None

    def _board_drawing(self) -> svg.Drawing:
        board, better = self.board, self._better_move()
        rings = [] if better is None else [_boards.ring(board, better)]
        return describe(board).drawing(board, rings, self._ending())

    def _last_move(self) -> str:
        if not self._ply:
            return "The start."
        name, last = self._start.move_name, self._ply - 1
        if describe(self._start).players == 1:
            return f"{name(self._moves[last])}. {_boards.announcement(self.board)}".strip()
        said = _boards.last_move(self.board)
        if (better := self._better_move()) is not None and self._review.losses:
            lost = _numbers.fixed(self._review.losses[last])
            said += f", which lost {lost} {self._review.unit} against {name(better)} (ringed)"
        return f"{said}."

    def _verdict(self) -> str:
        game, score = self._game, self._review.scores[self._ply]
        is_two_player = describe(self._start).players == 2
        if self._ply == len(self._moves) and game.result is not None:
            outcome = _RESULTS[game.result] if is_two_player else f"Final score {game.result:,}"
            reason = game.headers.get("Termination")
            return f"{outcome} ({reason})." if reason else f"{outcome}."
        if not is_two_player:
            return f"Evaluation {_numbers.score(score)}." if self._review.choices else ""
        if self._review.losses is not None:
            return f"For Black: {_numbers.fixed(score)}."
        written = _numbers.score if describe(self._start).is_native else _numbers.utility
        return f"For Black: {written(score)}."

    def _act(self, action: str, value: int) -> None:
        self._ply = stepped(action, value, self._ply, len(self._moves))

    def _screen(self) -> Screen:
        board, plies = self._board_drawing(), len(self._moves)
        comment = self._game.comments.get(self._ply, "")
        lines = (f"{self._last_move()} {self._verdict()}".strip(), str(comment), *self._players())
        better = self._better_move()
        notes = {} if better is None else {better: "the better move"}
        graph = graph_drawing(self._review, self._start, self._ply, interactive=True)
        return Screen(
            board,
            in_words(self.board, board, notes, has_ended=bool(self._ending())),
            "\n".join(filter(None, lines)),
            stepping_buttons(self._ply, plies),
            slider=Slider(f"Move {self._ply:,} of {plies:,}", self._ply, plies),
            chart=Chart(graph, "graph"),
            board_width=min(max(board.width, _BOARD_WIDTHS[0]), _BOARD_WIDTHS[1]),
            keys=STEPPING_KEYS,
        )


def replay(game: Game[Any] | _core.Board, *, agent: Agent | None = None) -> ReplayWidget:
    """Shows a game, or the moves that led to a board, with a slider and an evaluation graph.

    Args:
        game: A game or a board of any kind, finished or not.
        agent: Judges every position, before this returns. By default it is the game's engine,
            which may also tell what each move lost, or `MCTS(300)` in a game written in Python. In
            a game for one, the default graph is the score.
    """
    return ReplayWidget(game, agent=agent)
