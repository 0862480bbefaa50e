"""Gomocup's rule 8: Caro in which six or more in a row also wins, blocked or not.

No board has this rule. Agents see Caro, and the overlines that are one move away are seen to here.
"""

import itertools

from plyground import gomoku

_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))
_FIVE = 5


def _overline_points(board: gomoku.Board, side: int) -> list[int]:
    stones = {divmod(int(at), board.size) for at in (board.cells.ravel() == side).nonzero()[0]}

    def run(cell: int, down: int, across: int) -> int:
        row, column = divmod(cell, board.size)
        steps = itertools.count(1)
        return next(n for n in steps if (row + n * down, column + n * across) not in stones) - 1

    return [
        cell
        for cell in board.legal_moves()
        if any(run(cell, *way) + run(cell, -way[0], -way[1]) >= _FIVE for way in _DIRECTIONS)
    ]


def urgent_move(board: gomoku.Board) -> int | None:
    """The move that an overline calls for, if any: a win, or else the block."""
    if wins := _overline_points(board, board.turn):
        return wins[0]
    if not (threats := _overline_points(board, -board.turn)):
        return None
    for move in board.legal_moves():
        after = board.copy()
        after.push(move)
        if after.result() == board.turn:
            return move
    return threats[0]
