"""A board to play on."""

from __future__ import annotations

import contextlib
import functools
import time
from typing import Any

from plyground import _core
from plyground._base import board_checks, registry
from plyground._base.background import BackgroundSearch
from plyground._base.game import Game
from plyground._base.grid import Grid, cell_count, contents, grid_of
from plyground._base.moves import Move
from plyground._base.registry import describe
from plyground._base.svg import Drawing
from plyground._core import Color
from plyground._support import checks
from plyground._support.text import quoted
from plyground.agents import AgentLike, agent_name
from plyground.viz import _boards
from plyground.viz._cells import in_words
from plyground.viz._picture import Picture
from plyground.viz._widget import Button, Screen, Widget

#: After a click the reply waits this long, so that the person sees what their own move did.
_PAUSE_SECONDS = 0.35
#: A Python agent that was called off has this long to finish before it is interrupted.
_GRACE_SECONDS = 2.0
#: Small boards are enlarged to this many pixels across.
_MIN_WIDTH = 340
_MAX_MOVE_BUTTONS, _MAX_TOLD_MOVES = 500, 8


class BoardWidget(Widget):
    """A board of any game to play on by mouse or keyboard, against a person or an agent.

    The agent thinks on a thread of its own, so the notebook stays usable. In a game for one,
    "Suggest a move" rings the cells that its engine would choose. A game written in Python is shown
    as its `render` text, with a button for each move.

    Args:
        board: The position to start from, which is copied; by default Othello's.
        opponent: Any agent, or None for two people. In a game for one, the
            agent makes a move whenever its button is pressed.
        color: The person's side; by default the side to move.
        hints: Marks the legal moves, as in `viz.board`.
    """

    def __init__(
        self,
        board: _core.Board | None = None,
        opponent: AgentLike | None = None,
        *,
        color: Color | None = None,
        hints: bool = True,
    ) -> None:
        board = registry.first().new_board() if board is None else board_checks.board(board)
        game = self._description = describe(board)
        self._has_grid = game.grid is not None
        self._is_alone, self._pass = game.players == 1, game.pass_move(board)
        self._adviser = game.adviser(board)
        if color is not None:
            color = board_checks.color("color", color)
            if opponent is None or self._is_alone:
                checks.warn("color has no effect without an opponent who plays the other side")
        if not (checks.flag("hints", hints) or self._has_grid):
            checks.warn(f"hints=False has no effect: the moves of {game.title} are its buttons")
        self._start = Game.from_board(board)
        if opponent is not None:
            checks.function("opponent", opponent)
        if opponent is not None and not self._is_alone:
            side = Color(-(board.turn if color is None else color))
            self._start.players[side] = opponent
            self._start.headers[side.name.title()] = agent_name(opponent)
        self._agent, self._hints = opponent, bool(hints)
        self._game = self._start.copy()
        self._source: int | None = None
        self._suggested: int | None = None
        self._notice = ""
        self._failure: BaseException | None = None
        #: The search whose move is awaited, and the last one begun, which the next one follows.
        self._search: BackgroundSearch | None = None
        self._last_search: BackgroundSearch | None = None
        super().__init__()
        self.restart()

    @property
    def _grid(self) -> Grid:
        return grid_of(self._start.board)

    @property
    def game(self) -> Game[Any]:
        """A copy of the game so far, for `pg.save` or `viz.replay`."""
        with self._lock:
            return self._game.copy()

    @property
    def board(self) -> _core.Board:
        """A copy of the present position."""
        board: _core.Board = self.game.board
        return board

    def push(self, move: Move) -> None:
        """Plays a move for the person, as a click does. `wait` waits for the reply."""
        with self._lock:
            if not self._game.is_over() and not self._is_persons_turn():
                raise _core.IllegalMoveError("it is the agent's turn: call wait() first")
            self._game.push(move)
            self._carry_on()

    def undo(self) -> None:
        """Takes back the person's last move and any reply. Raises IndexError if there is none."""
        with self._lock:
            if (ply := self._undo_ply()) is None:
                raise IndexError("there is no move to undo")
            while self._game.board.ply > ply:
                self._game.undo()
            self._carry_on()

    def restart(self) -> None:
        """Goes back to the starting position."""
        with self._lock:
            self._game = self._start.copy()
            self._carry_on()

    def wait(self, timeout: float | None = None) -> bool:
        """Waits until the agent has moved, and returns False if `timeout` seconds pass first.

        If the agent raised an exception, so does this.
        """
        limit = float("inf") if timeout is None else checks.number("timeout", timeout, 0)
        started = time.monotonic()
        while True:
            with self._lock:
                if self._failure is not None:
                    raise self._failure
                if (search := self._search) is None:
                    return True
            if (left := limit - (time.monotonic() - started)) <= 0:
                return False
            search.thread.join(min(left, 0.05))

    def picture(self) -> Picture:
        """The board as it stands."""
        with self._lock:
            return Picture(self._drawing())

    def close(self) -> None:
        """Stops any search and removes the widget."""
        # Also called on a widget whose arguments were refused.
        if hasattr(self, "_search"):
            self._call_off()
        super().close()

    def _is_agents_turn(self) -> bool:
        return not self._game.is_over() and self._game.players[self._game.board.turn] is not None

    def _is_persons_turn(self) -> bool:
        return not (self._game.is_over() or self._is_agents_turn() or self._search)

    def _undo_ply(self) -> int | None:
        """Where the person last had a choice."""
        board = self._game.board.copy()
        while board.ply > self._start.board.ply:
            move = board.pop()
            forced = self._pass is not None and move == self._pass
            if self._game.players[board.turn] is None and not forced:
                return int(board.ply)
        return None

    def _call_off(self) -> None:
        search, self._search = self._search, None
        if search is not None:
            search.cancel(_GRACE_SECONDS)

    def _carry_on(self, *, pause: float = 0, ask_agent: bool = False) -> None:
        """After any change: calls off the old search, and starts the next if one is due."""
        self._call_off()
        self._source, self._suggested, self._notice, self._failure = None, None, "", None
        if self._agent is not None and (ask_agent or self._is_agents_turn()):
            then = functools.partial(self._play_reply, pause=pause)
            self._search = BackgroundSearch(self._agent, self._game.board, self._last_search, then)
            self._last_search = self._search
        self._refresh()
        if self._search is not None:
            self._search.run_if_in_line()

    def _play_reply(self, search: BackgroundSearch, pause: float) -> None:
        search.cancelled.wait(max(0, pause - search.seconds))
        with self._lock:
            if search.cancelled.is_set():
                return
            try:
                if isinstance(search.error, _core.Forfeit):
                    self._game.resign(reason=f"forfeit: {search.error}")
                elif search.error is not None:
                    raise search.error
                else:
                    # Rules written in Python may fail here too.
                    self._game.push(search.move, seconds=search.seconds)
                self._carry_on()
            except BaseException as error:
                self._search, self._failure = None, error
                self._refresh()

    def _act(self, action: str, value: int) -> None:
        board = self._game.board
        if action == "undo":
            with contextlib.suppress(IndexError):
                self.undo()
        elif action == "restart":
            self.restart()
        elif action == "hints":
            self._hints = not self._hints
        elif action == "agent" and self._can_ask_agent():
            self._carry_on(ask_agent=True)
        elif not self._is_persons_turn():
            return
        elif action == "pass" and self._pass is not None:
            self._try(self._pass)
        elif action == "suggest" and self._adviser is not None:
            move = self._adviser(board)
            *source, self._suggested = self._grid.cells_of(board, move)
            self._source = next(iter(source), None)
            self._notice = f"The engine suggests {board.move_name(move)}."
        elif action == "move" and 0 <= value < len(moves := board.legal_moves()):
            self._try(moves[value])
        elif action == "cell" and self._has_grid and 0 <= value < cell_count(board):
            self._click(value)

    def _type(self, text: str) -> None:
        if not self._is_persons_turn():
            self._notice = f"{quoted(text)} was not played."
            return
        if self._has_grid and self._grid.moves_pieces:
            # The name of one cell does what a click on it does.
            with contextlib.suppress(ValueError):
                self._click(self._grid.parse_cell(self._game.board, text))
                return
        self._try(text, is_typed=True)

    def _click(self, cell: int) -> None:
        board = self._game.board
        if not self._grid.moves_pieces:
            self._try(cell)
        elif not contents(board)[cell]:
            if self._source is None:
                self._notice = f"{self._grid.cell_name(board, cell)} is empty. {self._prompt()}"
            else:
                self._try((self._source, cell))
        # A second click lets go of a piece, but the suggested one has had no first.
        elif cell != self._source or self._suggested is None:
            self._source = None if cell == self._source else cell
            self._suggested, self._notice = None, ""

    def _try(self, move: Any, *, is_typed: bool = False) -> None:
        try:
            self._game.push(self._game.board.parse_move(move) if is_typed else move)
        except _core.IllegalMoveError as error:
            self._notice = str(error)
        except Exception as error:
            # A notebook shows no traceback for a click.
            self._notice = f"{self._description.title} raised {type(error).__name__}: {error}"
        else:
            self._carry_on(pause=_PAUSE_SECONDS)

    def _can_ask_agent(self) -> bool:
        wanted = self._is_alone or self._failure is not None
        return wanted and not (self._game.is_over() or self._search)

    def _must_pass(self) -> bool:
        board = self._game.board
        return self._pass is not None and self._is_persons_turn() and board.is_legal(self._pass)

    def _drawing(self) -> Drawing:
        board = self._game.board
        shapes = [
            _boards.ring(board, at) for at in (self._source, self._suggested) if at is not None
        ]
        if self._hints and self._has_grid and self._is_persons_turn():
            shapes += self._grid.hints(board, self._source)
        return self._description.drawing(board, shapes, self._game._ending())

    def _targets(self) -> list[int]:
        if not (self._has_grid and self._is_persons_turn()):
            return []
        return self._grid.targets(self._game.board, self._source)

    def _cell_notes(self) -> dict[int, str]:
        """The hints and rings, in words."""
        hinted = self._targets() if self._hints else ()
        notes = {cell: self._grid.hint_in_words(self._game.board, cell) for cell in hinted}
        rings = (self._source, "chosen"), (self._suggested, "suggested")
        return notes | {cell: word for cell, word in rings if cell is not None}

    def _lately(self) -> str:
        """The last move. Where no cells show them, all those since the person's own."""
        board = self._game.board
        if self._is_alone:
            return f"{said} " if (said := _boards.announcement(board)) else ""
        if self._has_grid:
            return f"{_boards.last_move(board)}. " if board.ply and not board.is_over() else ""
        first = max(self._undo_ply() or 0, board.ply - _MAX_TOLD_MOVES)
        positions = map(board.rewound, range(first + 1, board.ply + 1))
        return "".join(f"{_boards.last_move(position)}.\n" for position in positions)

    def _move_buttons(self) -> list[Button]:
        board = self._game.board
        if self._has_grid or not self._is_persons_turn():
            return []
        names = [_boards.move_name(board, move) for move in board.legal_moves()]
        buttons = [Button(name, "move", value=place) for place, name in enumerate(names)]
        if (others := len(buttons) - _MAX_MOVE_BUTTONS) > 0:
            buttons[_MAX_MOVE_BUTTONS:] = [Button(f"{others:,} more: type one", "", False)]
        return buttons

    def _prompt(self) -> str:
        """Where pieces move, what to choose next."""
        if self._source is None:
            return f"Choose a {self._grid.piece_name}."
        return f"Choose where {self._grid.cell_name(self._game.board, self._source)} should go."

    def _state_in_words(self) -> str:
        game, board, name = self._game, self._game.board, agent_name(self._agent)
        if self._failure is not None:
            return f"{name} raised {type(self._failure).__name__}: {self._failure}"
        if self._search is not None:
            return f"{name} is thinking…"
        if game.is_over():
            reason = game.headers.get("Termination")
            ending = f"{self._description.status(board)}."
            return f"{name} loses by {reason}" if reason else self._lately() + ending
        if self._has_grid and self._grid.moves_pieces:
            return (self._lately() if self._source is None else "") + self._prompt()
        side, last = board.turn.name.title(), self._lately()
        if self._must_pass():
            return f"{last}{side} has no move: press Pass."
        return last + (f"{side} to move." if self._agent is None else f"Your move, as {side}.")

    def _status(self) -> str:
        if self._notice and self._is_persons_turn():
            return self._notice
        return f"{self._notice} {self._state_in_words()}".lstrip()

    def _screen(self) -> Screen:
        board = self._game.board
        # An agent that opens the game may hang before there is any move to take back.
        has_begun = board.ply > self._start.board.ply or self._search is not None
        buttons = [
            Button("Undo", "undo", self._undo_ply() is not None),
            Button("Restart", "restart", has_begun or self._game.is_over()),
        ]
        if self._has_grid:
            buttons.append(Button("Hide hints" if self._hints else "Show hints", "hints"))
        if self._pass is not None:
            buttons.append(Button("Pass", "pass", self._must_pass()))
        if self._adviser is not None:
            buttons.append(Button("Suggest a move", "suggest", self._is_persons_turn()))
        if self._agent is not None and (self._is_alone or self._failure is not None):
            label = "Agent's move" if self._failure is None else "Try again"
            buttons.append(Button(label, "agent", self._can_ask_agent()))
        drawing, has_ended = self._drawing(), self._game.is_over()
        return Screen(
            drawing,
            in_words(board, drawing, self._cell_notes(), self._targets(), has_ended=has_ended),
            self._status(),
            buttons,
            board_width=max(drawing.width, _MIN_WIDTH),
            moves=self._move_buttons(),
            is_playable=True,
        )
