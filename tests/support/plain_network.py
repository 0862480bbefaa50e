"""Othello's network, slowly and in floating point, from its vector of weights."""

import functools

import numpy as np

from plyground import othello

WIDTH, HIDDEN, PHASES = 64, 16, 20
HEAD_SIZE = WIDTH * HIDDEN + 2 * HIDDEN + WIDTH
BLOCK = "a1 b1 c1 a2 b2 c2 a3 b3 c3"
SHAPES = (
    BLOCK,
    "b2 c2 d2 b3 c3 d3 b4 c4 d4",
    "a1 b2 c3 d4 e5 f6 g7 h8",
    "b1 c2 d3 e4 f5 g6 h7",
    "a2 b2 c2 d2 e2 f2 g2 h2",
    "c1 d1 e1 c2 d2 e2 c3 d3 e3",
    "c1 d2 e3 f4 g5 h6 b2 a3",
    "a1 b1 c1 d1 a2 b2 c2 d2",
    "a1 b1 c1 d1 e1 f1 g1 h1 b2",
)
#: Each table's squares, and the states that a square has. The first two are the sides' legal moves.
TABLES = [(BLOCK, 2), (BLOCK, 2), *((shape, 3) for shape in SHAPES)]


def _squares(shape):
    return [(int(name[1]) - 1, ord(name[0]) - ord("a")) for name in shape.split()]


@functools.cache
def _numbering(shape, base):
    """Each index's embedding within its table, and whether the shape is its own transpose."""
    squares = _squares(shape)
    indices = np.arange(base ** len(squares))
    if {square[::-1] for square in squares} != set(squares):
        return indices, False
    transposed = sum(
        indices // base**digit % base * base ** squares.index(square[::-1])
        for digit, square in enumerate(squares)
    )
    return np.unique(np.minimum(indices, transposed), return_inverse=True)[1], True


def _legal(cells):
    return othello.Board.from_array(cells).legal_mask()[:64].reshape(8, 8).astype(int)


def margin(weights, board):
    """For a board whose mover has a move."""
    embeddings = weights[: -PHASES * HEAD_SIZE].reshape(-1, WIDTH)
    cells = (board.cells * board.turn).astype(int)
    own, other, empties = _legal(cells), _legal(-cells), int((cells == 0).sum())
    pooled = np.zeros(WIDTH)
    for axes in ((), (0,), (1,), (0, 1)):
        rows, start = [own.sum(), 64 + other.sum(), 128 + empties], 192
        for (shape, base), grid in zip(TABLES, [own, other, *[cells % 3] * 9], strict=True):
            numbers, is_symmetric = _numbering(shape, base)
            seen = np.flip(grid, axes)
            for view in [seen] if is_symmetric else [seen, seen.T]:
                index = sum(view[at] * base**digit for digit, at in enumerate(_squares(shape)))
                rows.append(start + numbers[index])
            start += numbers.max() + 1
        pooled += embeddings[rows].sum(axis=0).clip(0, 1) ** 2 / 2
    head = weights[-PHASES * HEAD_SIZE :].reshape(PHASES, -1)[
        2 * min(empties // 6, 9) + empties % 2
    ]
    hidden, bias, output, skip = np.split(head, np.cumsum([WIDTH * HIDDEN, HIDDEN, HIDDEN]))
    units = np.maximum(hidden.reshape(HIDDEN, WIDTH) @ pooled + bias, 0)
    return float(np.clip(16 * (output @ units + skip @ pooled), -63, 63))
