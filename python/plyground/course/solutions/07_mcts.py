"""Solutions to notebook 7.

Exercise 3: with c = 0, a good move that loses its first playout may never be tried again. With
c = 10 the visits are spread almost evenly, which is little more than playouts alone.
"""

import math

import plyground as pg
from plyground import gomoku


def next_child(root: pg.Node) -> pg.Node:
    def ucb(child: pg.Node) -> float:
        if not root.visits or not child.visits or child.score is None:
            return math.inf
        # The child's score is for the opponent.
        return -child.score + 1.4 * math.sqrt(math.log(root.visits) / child.visits)

    return max(root.children, key=ucb)


def can_win(board: gomoku.Board) -> bool:
    mover = board.turn
    for move in board.legal_moves():
        board.push(move)
        wins = board.result() == mover
        board.pop()
        if wins:
            return True
    return False


def safe_moves(board: gomoku.Board) -> list[int]:
    safe = []
    for move in board.legal_moves():
        board.push(move)
        if not can_win(board):
            safe.append(move)
        board.pop()
    return safe
