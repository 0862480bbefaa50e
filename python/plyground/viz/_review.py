"""What an agent thinks of each position of a game."""

from typing import NamedTuple

from plyground import _core, gomoku, othello
from plyground._base.registry import describe
from plyground._support.progress import Progress
from plyground.agents import Agent, AlphaBeta, agent_name

#: These are quick enough to judge a long game at once.
_DEFAULT_JUDGE = AlphaBeta(depth=4, width=8)
_GOMOKU_NODES = 20_000


class Review(NamedTuple):
    """A score for each position, from the start to the end: for Black, in a game for two."""

    title: str
    scores: list[float]
    #: By ply, the judge's own move.
    choices: list[int]
    #: By ply, the discs that the move gave away, if the judge is the Othello engine.
    losses: list[float] | None = None


def _points(board: _core.LinesBoard) -> Review:
    position, scores = board.rewound(), []
    for move in board.moves:
        scores.append(float(position.score))
        position.push(move)
    return Review("Score", [*scores, float(position.score)], [])


def _final_score(board: _core.Board) -> float:
    return (-1.0 if describe(board).players == 1 else board._payoff) * _core.WIN + 0.0


def _searched(board: _core.Board, agent: Agent) -> Review:
    position, scores, choices = board.rewound(), [], []
    with Progress(board.ply + 1, "positions") as progress:
        for move in [*board.moves, None]:
            if position.is_over():
                scores.append(_final_score(position))
                break
            result = agent.search(position)
            if result.score is None:
                raise ValueError(f"{agent_name(agent)} gives no scores: use an agent that searches")
            scores.append(result.score * position.turn + 0.0)
            choices.append(result.move)
            progress(len(scores))
            if move is not None:
                position.push(move)
    whose = "" if board.game == "lines" else " for Black"
    return Review(f"Evaluation{whose}, by {agent_name(agent)}", scores, choices)


def _analysed(board: _core.OthelloBoard, engine: othello.Engine | None) -> Review:
    analysis = othello.analyze(board, engine)
    scores = [move.best.score * move.color + 0.0 for move in analysis.moves]
    if board.is_over():
        scores.append(float(board.margin()))
    elif analysis.moves:
        scores.append(analysis.moves[-1].played.score * analysis.moves[-1].color + 0.0)
    else:
        scores = _searched(board, engine or othello.Engine(depth=1)).scores
    choices = [move.best.move for move in analysis.moves]
    return Review("Black's expected final margin, in discs", scores, choices, analysis.losses)


def review(board: _core.Board, agent: Agent | None) -> Review:
    if isinstance(agent, type) or not (agent is None or hasattr(agent, "search")):
        found = f"the class {agent.__name__}" if isinstance(agent, type) else type(agent).__name__
        raise TypeError(f"agent must be one with search(), such as pg.AlphaBeta(), not {found}")
    if agent is None and isinstance(board, _core.LinesBoard):
        return _points(board)
    if isinstance(board, _core.OthelloBoard) and isinstance(agent, othello.Engine | None):
        return _analysed(board, agent)
    if agent is None and isinstance(board, _core.GomokuBoard) and board.connect == 5:
        agent = gomoku.Engine(nodes=_GOMOKU_NODES)
    return _searched(board, agent or _DEFAULT_JUDGE)
