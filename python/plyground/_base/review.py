"""What an agent thinks of each position of a game."""

from typing import Any, NamedTuple

from plyground import _core
from plyground._base.agent import Agent, agent_name
from plyground._base.registry import describe
from plyground._support.progress import Progress

DECIMALS = 1


class Review(NamedTuple):
    """A score for each position, from the start to the end: for Black, in a game for two."""

    title: str
    scores: list[float]
    #: By ply, the judge's own move.
    choices: list[Any]
    #: By ply, what the move gave away, if the judge can tell: the fall of the mover's score.
    #: Both are then rounded to `DECIMALS`, so that they agree as they are written.
    losses: list[float] | None = None
    #: What the losses count.
    unit: str = "points"


def _final_score(board: _core.Board) -> float:
    game = describe(board)
    payoff = -1.0 if game.players == 1 else board._payoff
    return payoff * (_core.WIN if game.is_native else 1) + 0.0


def searched(board: _core.Board, agent: Agent) -> Review:
    scores, choices = [], []
    with Progress(board.ply + 1, "positions") as progress:
        for ply in range(board.ply + 1):
            position = board.rewound(ply)
            if position.is_over():
                scores.append(_final_score(position))
                break
            result = agent.search(position)
            if result.score is None:
                raise ValueError(f"{agent_name(agent)} gives no scores: use an agent that searches")
            scores.append(result.score * position.turn + 0.0)
            choices.append(result.move)
            progress(len(scores))
    whose = "" if describe(board).players == 1 else " for Black"
    return Review(f"Evaluation{whose}, by {agent_name(agent)}", scores, choices)
