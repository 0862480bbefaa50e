"""Choosing who judges the positions of a game."""

from plyground import _core
from plyground._base.registry import describe
from plyground._base.review import Review, searched
from plyground.agents import Agent, AlphaBeta

#: It is quick enough to judge a long game at once.
_DEFAULT_JUDGE = AlphaBeta(depth=4, width=8)


def review(board: _core.Board, agent: Agent | None) -> Review:
    if isinstance(agent, type) or not (agent is None or hasattr(agent, "search")):
        found = f"the class {agent.__name__}" if isinstance(agent, type) else type(agent).__name__
        raise TypeError(f"agent must be one with search(), such as pg.AlphaBeta(), not {found}")
    return describe(board).review(board, agent) or searched(board, agent or _DEFAULT_JUDGE)
