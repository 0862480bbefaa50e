"""Seeded positions and trivial agents for tests."""

import random

import numpy as np

from plyground import Forfeit, gomoku, lines, othello

#: After these, Black must pass.
BEFORE_A_PASS = "e6f6c4c5c6d6g7f4g4g6e7h8h6g5g8f8"
#: Black must pass here too, and loses by 48.
STARTS_WITH_A_PASS = "OOOXXXXOOOOOOOOOOOOOOXOXOOOOXOXXOOOOXX-XOOOOOXX-OOXXXOXXOOOOOOOO X"

#: A function that makes a board, for each game and each kind of rule.
STARTS = {
    "othello": othello.Board,
    "othello-ring": lambda: othello.Board("ring", first=-1),
    "gomoku": gomoku.Board,
    "gomoku-caro": lambda: gomoku.Board(size=8, rule="caro", first=-1),
    "renju": lambda: gomoku.Board(rule="renju"),
    "tic-tac-toe": lambda: gomoku.Board(size=3, connect=3),
    "lines": lambda: lines.Board(seed=3),
    "lines-98": lambda: lines.Board(seed=4, scoring="klines", show_cells=True),
}


def played(board, plies, seed=0):
    """A copy after up to `plies` random moves, stopping short of the end of the game."""
    board, chance = board.copy(), random.Random(seed)
    for _ in range(plies):
        moves = board.candidates() if board.game == "gomoku" else board.legal_moves()
        board.push(chance.choice(moves))
        if board.is_over():
            board.pop()
            break
    return board


def finished(board, seed=0):
    board, chance = board.copy(), random.Random(seed)
    while not board.is_over():
        board.push(chance.choice(board.legal_moves()))
    return board


def endgame_error(evaluator):
    """The root mean square error in discs, on random Othello endgames, against the solver."""
    boards = [played(othello.Board(), 50, seed) for seed in range(300)]
    errors = othello.label(boards, evaluator).scores - othello.label(boards).scores
    return np.sqrt(np.mean(errors**2))


def stones(black, white="", *, size=15, turn=1, rule="freestyle"):
    """A Gomoku position from the names of its stones."""
    cells = np.zeros((size, size), dtype=int)
    for color, names in ((1, black), (-1, white)):
        for name in names.split():
            cells[size - int(name[1:]), ord(name[0]) - ord("a")] = color
    return gomoku.Board.from_array(cells, turn=turn, rule=rule)


def balls(*rows, **options):
    """A Color Lines position from its top rows, written with digits and dots."""
    cells = np.zeros((9, 9), dtype=int)
    for index, row in enumerate(rows):
        cells[index, : len(row)] = [int(cell) for cell in row.replace(".", "0")]
    return lines.Board.from_array(cells, **options)


def names(board, moves):
    return [board.move_name(move) for move in moves]


def first_move(board):
    """The simplest Python agent."""
    return board.legal_moves()[0]


def give_up(board):
    raise Forfeit("no reply")


def crowded_cells(*holes):
    """Color Lines cells with no two neighbours alike, full but for these."""
    cells = np.fromfunction(lambda row, column: (2 * row + column) % 7 + 1, (9, 9), dtype=int)
    cells.flat[list(holes)] = 0
    return cells
