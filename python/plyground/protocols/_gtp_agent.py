"""An outside Othello engine that speaks GTP."""

import math
import os
import tempfile
import warnings
from pathlib import Path

from plyground import othello
from plyground._core import Color
from plyground._support.processes import ProcessError
from plyground._support.text import shortened
from plyground.othello._game import STANDARD_SIZE
from plyground.protocols import _othello
from plyground.protocols._outside import Command, Conversation, OutsideAgent, checked_time

#: The first symmetry that turns the standard start into the same with its colours exchanged.
_MIRROR = next(k for k in range(8) if othello.Board().transformed(k) == othello.Board("mirrored"))


class _Refused(ProcessError):
    """The engine answered with GTP's error."""


class _Gtp(Conversation):
    def __init__(self, agent: "GtpAgent") -> None:
        super().__init__(agent)
        self._time = agent.time
        #: After `loadsgf`, Edax's `clear_board` goes back to the loaded position.
        self._has_loaded = False

    def _order(self, command: str) -> str:
        """The first line of the answer. Banners and chatter around it are skipped."""
        self._send(command)
        while not (answer := self._receive()).startswith(("=", "?")):
            pass
        while self._receive():
            pass
        text = answer[1:].strip()
        if answer.startswith("?"):
            raise _Refused(f'refused "{shortened(command)}": {shortened(text)}')
        return text

    def _try(self, command: str) -> str | None:
        try:
            return self._order(command)
        except _Refused:
            return None

    def _set_size(self, size: int) -> None:
        try:
            self._order(f"boardsize {size}")
        except _Refused as refusal:
            if size == STANDARD_SIZE:
                raise
            # Not a forfeit, which would hand every game of a match to the opponent.
            raise ValueError(f"the engine does not play on {size}x{size}: it {refusal}") from None

    def _set_up(self, start: othello.Board) -> None:
        """GTP has no command for a position, but GRhino and Edax each have a way."""
        if self._known is None or self._known.size != start.size:
            self._set_size(start.size)
        if self._time is not None:
            # Edax takes the main time for the time of each move. For other engines, `time_left`
            # says that the main time is spent.
            self._order(f"time_settings {self._time} {self._time} 1")
        self._order("clear_board")
        if start == othello.Board(size=start.size) and not self._has_loaded:
            return
        cells = start.to_string().split()[0]
        if self._try(f"{_othello.SET_UP} {cells} {start.turn.name.lower()}") is not None:
            return
        name = self._try("name") or "this engine"
        if "edax" not in name.lower():
            raise ValueError(
                f"{shortened(name)} cannot be given a set-up position over GTP: "
                "use a board whose moves lead from the standard start"
            )
        with tempfile.TemporaryDirectory() as folder:
            # Edax would ignore the position in a real SGF file.
            path = Path(folder, "position.ggf")
            path.write_text(_othello.to_ggf(start) + "\n", encoding="ascii")
            self._order(f"loadsgf {path}")
        self._has_loaded = True

    def _ask(self, board: othello.Board) -> int:
        shown, symmetry = _from_standard_start(board)
        plies = self._new_plies(board)
        if plies is None:
            self._set_up(shown.rewound())
            plies = range(board.ply)
        moves = shown.moves
        for ply in plies:
            color = Color(shown.turn * (-1) ** (shown.ply - ply)).name.lower()
            # Some engines wait to be told of a pass. Others have made it, and refuse it.
            tell = self._try if moves[ply] == board.pass_move else self._order
            tell(f"play {color} {shown.move_name(moves[ply])}")
        color = shown.turn.name.lower()
        if self._time is not None:
            self._try(f"time_left {color} {self._time} 1")
        answer = self._order(f"genmove {color}")
        if answer.lower() == "resign":
            raise ProcessError("resigned")
        return list(board.action_map(symmetry)).index(shown.parse_move(answer))


def _from_standard_start(board: othello.Board) -> tuple[othello.Board, int]:
    """The same game from the standard start, if a mirror or a change of colours makes it so."""
    start, standard = board.rewound(), othello.Board(size=board.size)
    for symmetry in (0, _MIRROR):
        if (start.transformed(symmetry).cells * start.turn == standard.cells).all():
            standard.push_moves(board.transformed(symmetry).moves)
            return standard, symmetry
    return board, 0


class GtpAgent(OutsideAgent):
    """An outside Othello engine that speaks GTP, such as `gtp-rhino`, as an agent.

    It starts a process for each thread that calls it, and ends them on `close` or after `with`.
    An engine that crashes, hangs, resigns or plays illegally raises `Forfeit`. One that refuses
    the size of the board raises `ValueError`.

    Args:
        command: The program and its arguments, as a list or as text. No shell reads it.
        time: Whole seconds for a move; by default, the engine's own setting.
        timeout: Seconds until it counts as hung: by default 30, or twice `time` and 5 more.
        cwd: The folder to run it in.
        name: Its name in results; by default the command.
    """

    _GAME = "othello"
    _CONVERSATION = _Gtp

    def __init__(
        self,
        command: Command,
        *,
        time: float | None = None,
        timeout: float | None = None,
        cwd: str | os.PathLike[str] | None = None,
        name: str | None = None,
    ) -> None:
        self.time = None if time is None else math.ceil(checked_time(time))
        if self.time != time:
            warnings.warn(f"GTP counts whole seconds: time={time} is {self.time}", stacklevel=2)
        super().__init__(command, self.time, timeout, cwd, name)
