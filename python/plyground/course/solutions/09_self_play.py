"""Solutions to notebook 9."""

import numpy as np
from numpy.typing import NDArray

from plyground import othello
from plyground.agents import Network


def planes(board: othello.Board) -> NDArray[np.float32]:
    return np.array([board.cells == board.turn, board.cells == -board.turn], dtype=np.float32)


def probabilities(board: othello.Board, network: Network) -> NDArray[np.float64]:
    logits, _ = network(planes(board)[None])
    legal = np.where(board.legal_mask(), np.asarray(logits)[0], -np.inf)
    # Subtracting the largest changes no ratio, and keeps exp from overflowing.
    odds = np.exp(legal - legal.max())
    return np.asarray(odds / odds.sum())
