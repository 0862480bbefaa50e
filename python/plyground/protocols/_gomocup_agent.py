"""An outside Gomoku engine that speaks the Gomocup protocol."""

import os

from plyground import gomoku
from plyground._core import Color
from plyground._support import checks
from plyground._support.processes import ProcessError
from plyground._support.text import shortened
from plyground.protocols import _gomocup
from plyground.protocols._gomocup import OPPONENT, OWN, Stone, point_name
from plyground.protocols._outside import Command, Conversation, OutsideAgent, checked_time

_VERDICTS = ("OK", "ERROR", "UNKNOWN")
_TOURNAMENT_MEGABYTES = 350


class _Gomocup(Conversation):
    FAREWELL = "END"
    LINE_END = "\r\n"

    def __init__(self, agent: "GomocupAgent") -> None:
        super().__init__(agent)
        self._limits = [
            f"INFO timeout_turn {max(1, round(agent.time * 1000))}",
            "INFO timeout_match 0",
            f"INFO max_memory {agent.memory_mb << 20}",
        ]

    def _order(self, command: str) -> None:
        self._send(command)
        while not (answer := self._receive()).upper().startswith(_VERDICTS):
            pass
        if not answer.upper().startswith("OK"):
            raise ProcessError(f'refused "{command}": {shortened(answer)}')

    def _restarts(self, board: gomoku.Board) -> bool:
        """Whether this process took RESTART. Without it, some keep the old game's stones."""
        if self._known is None or self._known.rules != board.rules:
            return False
        try:
            self._order("RESTART")
        except ProcessError:
            return False
        return True

    def _request(self, board: gomoku.Board) -> list[str]:
        """Readies the engine, and returns the lines that ask it to move."""
        if len(self._new_plies(board) or ()) == 1:
            return [f"TURN {point_name(board.moves[-1], board.size)}"]
        stones, settings = _stones(board), []
        if not self._restarts(board):
            if self._known is not None:
                self.close()
                self._launch()
            self._order(f"START {board.size}")
            settings = [f"INFO rule {_gomocup.RULE_BITS[board.rule]}", *self._limits]
        lines = [f"{point_name(cell, board.size)},{owner}" for cell, owner in stones]
        return [*settings, *(["BOARD", *lines, "DONE"] if stones else ["BEGIN"])]

    def _ask(self, board: gomoku.Board) -> int:
        request = self._request(board)
        self._send(f"INFO time_left {_gomocup.UNLIMITED}", *request)
        # Like the tournament's judge, this skips other lines: engines carry on after an ERROR.
        while not _gomocup.POINT.fullmatch(answer := self._receive()):
            word, _, point = answer.partition(" ")
            if word.upper() == "SUGGEST":
                self._process.send(f"PLAY {point}", end=self.LINE_END)
        return _gomocup.parse_point(answer, board.size)


def _stones(board: gomoku.Board) -> list[Stone]:
    """The stones for BOARD. Many engines go by their order alone."""
    if board.connect != 5:
        raise ValueError(f"Gomocup engines play five in a row, not connect={board.connect}")
    cells = board.cells.ravel()
    if board.rule == "renju" and cells.sum() != (board.turn == Color.WHITE):
        raise ValueError(
            "a Gomocup engine tells its colour by counting the stones, "
            "and these do not fit the side to move"
        )
    placed = [*board.rewound().cells.ravel().nonzero()[0].tolist(), *board.moves]
    owned = [Stone(cell, OWN if cells[cell] == board.turn else OPPONENT) for cell in placed]
    return _gomocup.in_turn(owned)


class GomocupAgent(OutsideAgent):
    """An outside Gomoku engine that speaks the Gomocup protocol, a `pbrain-` program, as an agent.

    It starts a process for each thread that calls it, and ends them on `close` or after `with`.
    An engine that crashes, hangs or plays illegally raises `Forfeit`. The size and the rule come
    from each board.

    Args:
        command: The program and its arguments, as a list or as text. No shell reads it.
        time: The seconds that it is told to take over a move.
        memory_mb: The megabytes that it is told to keep within; 0 for no limit.
        timeout: Seconds until it counts as hung: by default, twice `time` and 5 more.
        cwd: The folder to run it in.
        name: Its name in results; by default the command.
    """

    _GAME = "gomoku"
    _CONVERSATION = _Gomocup

    def __init__(
        self,
        command: Command,
        *,
        time: float = 0.1,
        memory_mb: int = _TOURNAMENT_MEGABYTES,
        timeout: float | None = None,
        cwd: str | os.PathLike[str] | None = None,
        name: str | None = None,
    ) -> None:
        self.time = checked_time(time)
        self.memory_mb = checks.integer("memory_mb", memory_mb, 0, 2**40)
        super().__init__(command, self.time, timeout, cwd, name)
