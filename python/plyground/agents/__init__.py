"""Computer players. An agent is any callable from a board to a move; these also `search`."""

from plyground._base.agent import Agent, AgentLike, agent_name
from plyground._support.cancellation import Cancelled
from plyground._support.pickles import publish
from plyground.agents._engines import ScoredMove
from plyground.agents._mcts import MCTS, Network
from plyground.agents._random import Random
from plyground.agents._teaching import AlphaBeta, Expectimax, Expectiminimax, Minimax

__all__ = [
    "MCTS",
    "Agent",
    "AgentLike",
    "AlphaBeta",
    "Cancelled",
    "Expectimax",
    "Expectiminimax",
    "Minimax",
    "Network",
    "Random",
    "ScoredMove",
    "agent_name",
]


publish(globals())
