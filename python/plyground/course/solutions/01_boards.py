"""Solutions to notebook 1."""

import itertools

import numpy as np

from plyground import gomoku, othello

DIRECTIONS = [step for step in itertools.product((-1, 0, 1), repeat=2) if step != (0, 0)]


def gomoku_moves(board: gomoku.Board) -> list[int]:
    if board.is_over():
        return []
    return [int(point) for point in np.flatnonzero(board.cells == 0)]


def othello_squares(board: othello.Board, player: int) -> list[int]:
    # From that player's side, with a border of empty squares that stops every walk.
    cells = np.pad(board.cells * player, 1).tolist()

    def encloses(row: int, column: int, down: int, right: int) -> bool:
        steps = 1
        while cells[row + steps * down][column + steps * right] == -1:
            steps += 1
        return steps > 1 and cells[row + steps * down][column + steps * right] == 1

    return [
        8 * (row - 1) + column - 1
        for row, column in itertools.product(range(1, 9), repeat=2)
        if cells[row][column] == 0 and any(encloses(row, column, *step) for step in DIRECTIONS)
    ]


def othello_moves(board: othello.Board) -> list[int]:
    if squares := othello_squares(board, board.turn):
        return squares
    return [othello.PASS] if othello_squares(board, -board.turn) else []


def two_move_sequences(board: othello.Board) -> int:
    count = 0
    for move in board.legal_moves():
        board.push(move)
        count += 1 if board.is_over() else len(board.legal_moves())
        board.pop()
    return count
