"""The positions, evaluators and network of the recorded cases. None has shipped weights."""

import functools
import random
from pathlib import Path

import numpy as np

from plyground import MCTS, gomoku, lines, othello
from support.fingerprint import uneven

FOLDER = Path(__file__).parents[2] / "fixtures" / "release-0.1.0"

#: A start, and the plies that lead to a middle game.
_STARTS = {
    "othello": (othello.Board, 20),
    "othello-ring": (lambda: othello.Board("ring", first=-1), 9),
    "gomoku": (gomoku.Board, 12),
    "renju": (lambda: gomoku.Board(rule="renju"), 24),
    "standard-9": (lambda: gomoku.Board(9, "standard"), 14),
    "caro-8": (lambda: gomoku.Board(8, "caro", first=-1), 11),
    "tic-tac-toe": (lambda: gomoku.Board(3, connect=3), 1),
    "lines": (lambda: lines.Board(3), 12),
    "lines-shown": (lambda: lines.Board(4, scoring="klines", show_cells=True), 16),
}
ALL = tuple(_STARTS)
SINGLE_PLAYER = ("lines", "lines-shown")
TWO_PLAYER = tuple(name for name in ALL if name not in SINGLE_PLAYER)
FIVE_IN_A_ROW = ("gomoku", "renju", "standard-9", "caro-8")
#: One of each game.
MAIN = ("othello", "standard-9", "lines")
_LINEAR = {
    "othello": othello.FeatureEvaluator,
    "gomoku": gomoku.PatternEvaluator,
    "lines": lines.WindowEvaluator,
}


def start(name):
    return _STARTS[name][0]()


@functools.cache
def _random_game(name, seed):
    board, chance = start(name), random.Random(seed)
    while not board.is_over():
        moves = sorted(board.candidates()) if board.game == "gomoku" else board.legal_moves()
        # Python promises the stream of `random` alone.
        board.push(moves[int(chance.random() * len(moves))])
    return board


def finished(name, seed=1):
    return _random_game(name, seed).copy()


def ending(name, plies=4, seed=1):
    """The position so many plies before the end of a random game."""
    board = finished(name, seed)
    return board.rewound(max(board.ply - plies, 0))


def middle(name, seed=1):
    board = finished(name, seed)
    return board.rewound(min(_STARTS[name][1], board.ply - 1))


def linear(board):
    return uneven(_LINEAR[board.game])


@functools.cache
def synthetic(kind, count, size, period):
    """An engine's evaluator, with weights up to `size`. A short period makes them compress."""
    return kind((np.arange(count) % period * 7919 % 257 - 128) / 128 * size)


def as_evaluated(board):
    """The position as the evaluators of 0.1.0 saw it, which took every rule for freestyle."""
    if board.game != "gomoku" or board.rule == "freestyle":
        return board
    return gomoku.Board.from_array(board.cells, board.turn)


def textbook_mcts(name, *arguments, **options):
    """The search of 0.1.0, which knew no decisive moves."""
    if start(name).game == "gomoku" and hasattr(MCTS, "decisive_moves"):
        options["decisive_moves"] = False
    return MCTS(*arguments, **options)


def engine_evaluator(game, period=251):
    """It has as many weights as in 0.1.0."""
    kind, count, size = {
        "othello": (othello.PatternEvaluator, 2_876_340, 1),
        "gomoku": (gomoku.NetworkEvaluator, 245_888, 0.125),
        "lines": (lines.NetworkEvaluator, 283_226, 0.125),
    }[game]
    return synthetic(kind, count, size, period)


def by_key(board):
    """An evaluator in Python, which tells any two positions apart."""
    return board.key() % 201 / 8 - 12.5


def network(num_actions):
    """A network whose sums are whole numbers, and so are the same on every processor."""

    def forward(observations):
        flat = (observations.reshape(len(observations), -1) * 16).astype(np.int64)
        code = (flat * (np.arange(flat.shape[1]) % 97 + 1)).sum(axis=1)
        logits = (code[:, None] + 1) * (np.arange(num_actions) + 3) % 17 / 8
        return logits, code % 31 / 16 - 0.9375

    return forward
