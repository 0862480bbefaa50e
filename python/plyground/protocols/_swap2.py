"""The decisions of a Swap2 opening, which no agent is asked to make."""

import random

from plyground import gomoku

#: The nodes for choosing a side, and for judging each proposal: some 20 ms in all.
_CHOOSING_NODES, _PROPOSING_NODES = 20_000, 1000
_PROPOSALS_TRIED = 20
#: How far a proposed stone may lie from the centre.
_SPREAD = 4


def advantage(board: gomoku.Board, nodes: int = _CHOOSING_NODES) -> float:
    """Above zero if the side to move stands better."""
    return gomoku.Engine(nodes=nodes).search(board).score or 0


def proposal(empty: gomoku.Board, stream: random.Random) -> list[int]:
    """Black, White and Black stones that leave the opponent little to choose between the sides."""
    middle = empty.size // 2
    near = range(max(0, middle - _SPREAD), min(empty.size, middle + _SPREAD + 1))
    cells = [row * empty.size + column for row in near for column in near]

    def imbalance(stones: list[int]) -> float:
        board = empty.copy()
        board.push_moves(stones)
        return abs(advantage(board, _PROPOSING_NODES))

    return min((stream.sample(cells, 3) for _ in range(_PROPOSALS_TRIED)), key=imbalance)
