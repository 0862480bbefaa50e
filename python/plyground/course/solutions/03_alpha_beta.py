"""Solutions to notebook 3.

Exercise 3: passing (-alpha, -beta) turns the window inside out, and gives wrong scores. Cutting off
on `alpha > beta` is right, but wastes time on ties. Never raising alpha is right too, and is plain
minimax: the check refuses it for the leaves that it should have skipped.

Exercise 4: a table that takes every score for exact can call tic-tac-toe a win. `remembering`
stores the range in which the true score lies.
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


def remembering(board: Board, depth: int, evaluate: EvaluatorLike) -> float:
    table: dict[tuple[int, int], tuple[float, float]] = {}

    def search(depth: int, alpha: float, beta: float, ply: int) -> float:
        if (result := board.result()) is not None:
            return result * board.turn * (pg.WIN - ply)
        if depth == 0:
            return evaluate(board)
        low, high = table.get((board.key(), depth), (-math.inf, math.inf))
        if low == high or low >= beta:
            return low
        if high <= alpha:
            return high
        best = -math.inf
        for move in board.legal_moves():
            board.push(move)
            best = max(best, -search(depth - 1, -beta, -max(alpha, best), ply + 1))
            board.pop()
            if best >= beta:
                break
        # alpha is still the one that this node was given.
        table[board.key(), depth] = (best if best > alpha else low, best if best < beta else high)
        return best

    return search(depth, -math.inf, math.inf, 0)
