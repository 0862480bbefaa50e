"""Solutions to notebook 6.

Exercise 3: a frontier disc is bad, because it is what the opponent moves against. Its weight turns
negative.
"""

import numpy as np
from numpy.typing import NDArray

from plyground import othello


def symmetrised(matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    images = [np.rot90(side, turns) for side in (matrix, matrix.T) for turns in range(4)]
    return np.asarray(np.mean(images, axis=0))


def frontier(board: othello.Board) -> int:
    empty = np.pad(board.cells == 0, 1)
    shifted = [empty[row : row + 8, column : column + 8] for row in range(3) for column in range(3)]
    return int(board.cells[np.any(shifted, axis=0)].sum()) * board.turn
