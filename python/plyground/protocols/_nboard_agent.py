"""An outside Othello engine that speaks NBoard's protocol."""

import os
import re

from plyground import _core, othello
from plyground._support import checks
from plyground.othello._game import require_standard_size
from plyground.protocols import _othello
from plyground.protocols._outside import Command, Conversation, OutsideAgent

#: The move, before an evaluation and a time that follow slashes or spaces.
_ANSWER = re.compile(r"===\s*([^\s/]*)")
#: An engine must keep to the game's clock too, and takes a missing one for no time left.
_AMPLE_CLOCK = "24:00:00"


class _NBoard(Conversation):
    def __init__(self, agent: "NBoardAgent") -> None:
        super().__init__(agent)
        self._send("nboard 2", f"set depth {agent.depth}")

    def _ask(self, board: othello.Board) -> int:
        self._send(f"set game {_othello.to_ggf(board, TimeControl=_AMPLE_CLOCK)}", "go")
        while not (answer := _ANSWER.match(self._receive())):
            pass
        return board.parse_move(answer[1])


class NBoardAgent(OutsideAgent):
    """An outside Othello engine that speaks NBoard's protocol, such as Edax, as an agent.

    It starts a process for each thread that calls it, and ends them on `close` or after `with`.
    An engine that crashes, hangs or plays illegally raises `Forfeit`. It plays on 8 by 8 only.

    Args:
        command: The program and its arguments, as a list or as text. No shell reads it.
        depth: How deep it searches, from 1 to 60. It is given no limit on time.
        timeout: Seconds until it counts as hung; by default 30.
        cwd: The folder to run it in.
        name: Its name in results; by default the command.
    """

    _GAME = "othello"
    _CONVERSATION = _NBoard

    def __init__(
        self,
        command: Command,
        *,
        depth: int = 6,
        timeout: float | None = None,
        cwd: str | os.PathLike[str] | None = None,
        name: str | None = None,
    ) -> None:
        self.depth = checks.integer("depth", depth, 1, _othello.MAX_DEPTH)
        super().__init__(command, None, timeout, cwd, name)

    def _check_rules(self, board: _core.Board) -> None:
        require_standard_size(board, "NBoard's protocol", ": GTP can state a size")
