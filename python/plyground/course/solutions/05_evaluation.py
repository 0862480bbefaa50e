"""Solutions to notebook 5. For exercise 4, try `my_squares(board) + 7 * my_mobility(board)`."""

import itertools

import numpy as np

from plyground import othello

DIRECTIONS = [step for step in itertools.product((-1, 0, 1), repeat=2) if step != (0, 0)]


def my_squares(board: othello.Board) -> float:
    return float((othello.TEXTBOOK_SQUARES * board.cells).sum() * board.turn)


def my_mobility(board: othello.Board) -> int:
    def squares(turn: int) -> int:
        moves = othello.Board.from_array(board.cells, turn).legal_moves()
        return sum(move != othello.PASS for move in moves)

    return squares(board.turn) - squares(-board.turn)


def my_stability(board: othello.Board) -> int:
    cells, total = (board.cells * board.turn).tolist(), 0
    for row, column in np.argwhere(board.cells).tolist():
        for down, right in DIRECTIONS:
            r, c = row, column
            while 0 <= r < 8 and 0 <= c < 8 and cells[r][c] == cells[row][column]:
                r, c = r + down, c + right
            if not (0 <= r < 8 and 0 <= c < 8):  # Its own colour all the way to the edge.
                total += cells[row][column]
    return total
