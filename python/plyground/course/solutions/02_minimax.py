"""Solutions to notebook 2.

Exercise 4: without `- ply` the program still wins every won game of tic-tac-toe, because each move
keeps the win and the board must fill. It may just take longer. Where positions can repeat, it can
move from one won position to another for ever.
"""

import math
from typing import Any

import plyground as pg
from plyground import course, gomoku, othello
from plyground.evaluators import EvaluatorLike

Board = othello.Board | gomoku.Board


def minimax_value(game: pg.Rules, state: Any) -> float:
    """The notebook's `max_value` and `min_value` in one, so that this file stands alone."""
    if game.is_terminal(state):
        return game.utility(state)
    values = [minimax_value(game, game.result(state, action)) for action in game.actions(state)]
    return max(values) if game.to_move(state) == pg.BLACK else min(values)


def minimax_search(game: pg.Rules, state: Any) -> Any:
    # Of equal items, max and min both keep the first.
    best = max if game.to_move(state) == pg.BLACK else min
    return best(game.actions(state), key=lambda a: minimax_value(game, game.result(state, a)))


def max_score(board: Board, depth: int, evaluate: EvaluatorLike, ply: int = 0) -> float:
    """The root's player is to move. Both functions answer for that player."""
    if (result := board.result()) is not None:
        return result * board.turn * (pg.WIN - ply)
    if depth == 0:
        return evaluate(board)
    best = -math.inf
    for move in board.legal_moves():
        board.push(move)
        best = max(best, min_score(board, depth - 1, evaluate, ply + 1))
        board.pop()
    return best


def min_score(board: Board, depth: int, evaluate: EvaluatorLike, ply: int) -> float:
    """The opponent is to move, so whatever is measured for the mover is negated."""
    if (result := board.result()) is not None:
        return -result * board.turn * (pg.WIN - ply)
    if depth == 0:
        return -evaluate(board)
    worst = math.inf
    for move in board.legal_moves():
        board.push(move)
        worst = min(worst, max_score(board, depth - 1, evaluate, ply + 1))
        board.pop()
    return worst


def best_move(board: Board) -> int:
    def worth(move: int) -> float:
        board.push(move)
        # The same as -minimax(board, 1, course.piece_lead, ply=1).
        score = min_score(board, 1, course.piece_lead, ply=1)
        board.pop()
        return score

    # Of equal items, max keeps the first, and the legal moves ascend.
    return max(board.legal_moves(), key=worth)
