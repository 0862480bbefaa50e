"""The engine, as an agent."""

from dataclasses import KW_ONLY

from plyground import _core
from plyground._base.agent import check_limits, limits, settings
from plyground._base.board_checks import own_board
from plyground.agents._engines import UntracedEngine
from plyground.lines._network import NetworkEvaluator

_DEFAULT_SECONDS = 0.02


@settings
class Engine(UntracedEngine):
    """A strong Color Lines player, which plays to survive under any scoring.

    It judges moves with a learned network, and plays the best few out over imagined landings. It
    uses the preview, and its cells where they are shown, but never the board's random stream. Its
    score is the room that it sees ahead, in empty cells.

    The first limit to be reached stops a search; with none, it takes up to 0.02 s. It spends all
    of a limit only on a crowded board, and answers sooner when the board is safe or the move clear.

    Attributes:
        depth: One more than the landings to look past, up to 16. At 1 the network alone chooses.
        evaluator: A `NetworkEvaluator`; by default the trained one.
        time: The most seconds for a move.
        nodes: The most moves to judge for a move. It may go over by a few dozen.
    """

    _TRACEABLE = "Expectimax"

    depth: int | None = None
    evaluator: NetworkEvaluator | None = None
    _: KW_ONLY
    time: float | None = None
    nodes: int | None = None

    def __post_init__(self) -> None:
        check_limits(self, _core.LINES_MAX_DEPTH)
        NetworkEvaluator._check_for_engine(self.evaluator)

    def _player(self, board: _core.Board) -> _core.Player:
        own_board(_core.LinesBoard, "a Color Lines board", board)
        model: _core.LinesModel = (self.evaluator or NetworkEvaluator())._model
        return model.player(limits(self, (None, _DEFAULT_SECONDS, None)))
