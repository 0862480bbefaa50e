"""Computer players. An agent is any callable from a board to a move; these also `search`."""

from plyground.agents._base import Agent, AgentLike, Cancelled, Random, agent_name
from plyground.agents._mcts import MCTS, Network
from plyground.agents._teaching import AlphaBeta, Expectimax, Minimax

__all__ = [
    "MCTS",
    "Agent",
    "AgentLike",
    "AlphaBeta",
    "Cancelled",
    "Expectimax",
    "Minimax",
    "Network",
    "Random",
    "agent_name",
]
