"""Solutions to notebook 8.

Exercise 3: the 95% interval of a mean reaches about 2 * std / sqrt(games) each way, so it takes
(40 * std / mean) ** 2 games. If the deviation is half of the mean, that is 400.
"""

import numpy as np

import plyground as pg
from plyground import lines
from plyground.evaluators import EvaluatorLike


def neighbours(cell: int) -> list[int]:
    row, column = divmod(cell, 9)
    around = [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
    return [9 * r + c for r, c in around if 0 <= r < 9 and 0 <= c < 9]


NEIGHBOURS = [neighbours(cell) for cell in range(81)]


def lines_moves(board: lines.Board) -> list[int]:
    if board.is_over():
        return []
    cells, moves = board.cells.ravel().tolist(), []
    for source in np.flatnonzero(board.cells).tolist():
        reached, unexplored = set(), [source]
        while unexplored:
            for cell in NEIGHBOURS[unexplored.pop()]:
                if cells[cell] == 0 and cell not in reached:
                    reached.add(cell)
                    unexplored.append(cell)
        moves += [source * 81 + target for target in reached]
    return moves


def one_ply_value(board: lines.Board, evaluate: EvaluatorLike) -> float:
    return max(
        after.score - board.score + (1 - pg.WIN if after.is_over() else evaluate(after))
        for after in map(board.afterstate, board.legal_moves())
    )
