"""Solutions to notebook 4."""

import numpy as np
from numpy.typing import NDArray

from plyground import gomoku

AXES = [(0, 1), (1, 0), (1, 1), (1, -1)]
#: By the length of the run: the points for each open end, and for each stone.
POINTS = {1: (5, 1), 2: (50, 10), 3: (500, 100), 4: (5000, 1000)}


def line_score(
    cells: list[list[int]], row: int, column: int, axis: tuple[int, int], color: int
) -> int:
    run, stones, open_ends = 1, 1, 0
    for way in (1, -1):
        unbroken = True
        for steps in range(1, 6):
            r, c = row + way * steps * axis[0], column + way * steps * axis[1]
            if not (0 <= r < len(cells) and 0 <= c < len(cells)) or cells[r][c] == -color:
                break
            if cells[r][c] == color:
                stones += 1
                run += unbroken
            elif unbroken:
                open_ends += 1
                unbroken = False
    if run >= 5:
        return 5_000_000
    return POINTS[run][0] * open_ends + POINTS[run][1] * stones


def my_marks(board: gomoku.Board) -> NDArray[np.int64]:
    cells, marks = board.cells.tolist(), np.zeros(board.cells.shape, dtype=np.int64)
    for row, column in np.argwhere(board.cells == 0).tolist():
        for axis in AXES:
            both = sum(line_score(cells, row, column, axis, color) for color in (1, -1))
            marks[row, column] += both // 10
    return marks


def finisher(board: gomoku.Board) -> int:
    mover = board.turn
    for move in board.candidates():
        board.push(move)
        wins = board.result() == mover
        board.pop()
        if wins:
            return move
    return gomoku.ClassicScorer()(board)
