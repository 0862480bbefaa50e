"""Choosing who judges the positions of a game."""

from plyground import _core
from plyground._base.registry import describe
from plyground._base.review import Review, searched
from plyground.agents import MCTS, Agent, AlphaBeta

#: These are few enough to judge a long game at once.
_DEPTH, _WIDTH, _SIMULATIONS = 4, 8, 300


def _default_judge(board: _core.Board) -> Agent:
    # Playouts need no evaluator, which a game written in Python lacks.
    return AlphaBeta(_DEPTH, width=_WIDTH) if describe(board).evaluators else MCTS(_SIMULATIONS)


def review(board: _core.Board, agent: Agent | None) -> Review:
    if isinstance(agent, type) or not (agent is None or hasattr(agent, "search")):
        found = f"the class {agent.__name__}" if isinstance(agent, type) else type(agent).__name__
        raise TypeError(f"agent must be one with search(), such as pg.AlphaBeta(), not {found}")
    return describe(board).review(board, agent) or searched(board, agent or _default_judge(board))
