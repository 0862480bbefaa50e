"""Solutions to notebook 3.

Exercise 3: passing (-alpha, -beta) turns the window inside out, and gives wrong scores. Cutting off
on `alpha > beta` is right, but wastes time on ties. Never raising alpha is right too, and is plain
minimax, so the check says that it prunes nothing.
"""

import math
from collections.abc import Callable

import plyground as pg
from plyground import gomoku, othello
from plyground.evaluators import EvaluatorLike

Board = othello.Board | gomoku.Board


def alphabeta(
    board: Board,
    depth: int,
    evaluate: EvaluatorLike,
    alpha: float = -math.inf,
    beta: float = math.inf,
    ply: int = 0,
    order: Callable[[int], float] = float,
) -> float:
    if (result := board.result()) is not None:
        return result * board.turn * (pg.WIN - ply)
    if depth == 0:
        return evaluate(board)
    best = -math.inf
    for move in sorted(board.legal_moves(), key=order):
        board.push(move)
        score = -alphabeta(board, depth - 1, evaluate, -beta, -alpha, ply + 1, order)
        board.pop()  # Before the cutoff, or the move would stay on the board.
        best, alpha = max(best, score), max(alpha, score)
        if alpha >= beta:
            break
    return best


def best_squares_first(move: int) -> float:
    return 0 if move == othello.PASS else -float(othello.TEXTBOOK_SQUARES.flat[move])


def ordered_alphabeta(board: othello.Board, depth: int, evaluate: EvaluatorLike) -> float:
    return alphabeta(board, depth, evaluate, order=best_squares_first)
