"""The decisions of a Swap2 opening, which no agent is asked to make."""

import random

from plyground import gomoku
from plyground.agents import AlphaBeta

#: An odd and an even depth, whose leanings towards the last mover cancel.
_JUDGES = [AlphaBeta(depth, width=8) for depth in (2, 3)]
_PROPOSALS_TRIED = 12
#: How far a proposed stone may lie from the centre.
_SPREAD = 4


def advantage(board: gomoku.Board) -> float:
    """Above zero if the side to move stands better."""
    return sum(judge.search(board).score or 0 for judge in _JUDGES)


def proposal(empty: gomoku.Board, stream: random.Random) -> list[int]:
    """Black, White and Black stones that leave the opponent little to choose between the sides."""
    middle = empty.size // 2
    near = range(max(0, middle - _SPREAD), min(empty.size, middle + _SPREAD + 1))
    cells = [row * empty.size + column for row in near for column in near]

    def imbalance(stones: list[int]) -> float:
        board = empty.copy()
        board.push_moves(stones)
        return abs(advantage(board))

    return min((stream.sample(cells, 3) for _ in range(_PROPOSALS_TRIED)), key=imbalance)
