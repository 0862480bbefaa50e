"""The positions that a check tries, and their smaller neighbours."""

import contextlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from plyground._base.registry import describe
from plyground._core import Board
from plyground.agents import Random

_GAMES = 40
#: From each game: this many positions from anywhere, and this many from its end.
_SPREAD, _ENDING = 3, 3
#: Random moves fill even a large board in a few hundred.
_MAX_PLIES = 700


def pieces(board: Board) -> int:
    return 0 if describe(board).grid is None else int(np.count_nonzero(board.cells))


def _random_game(start: Board, agent: Random, seed: int) -> Board:
    board = describe(start).reseeded(start, seed)
    while not board.is_over() and board.ply < start.ply + _MAX_PLIES:
        board.push(agent(board))
    return board


def sample(start: Board, seed: int, *, endings: bool = False) -> list[Board]:
    """Positions from random games, rich in what is rare: last moves and passes.

    The first is `start`. None is finished, unless `endings` adds those.
    """
    agent, rng = Random(seed), np.random.default_rng(seed)
    found = {start.key(): start}
    for _ in range(_GAMES):
        game = _random_game(start, agent, int(rng.integers(2**63)))
        plies = range(0 if describe(game).has_random_start else start.ply, game.ply)
        chosen = [*rng.choice(plies, _SPREAD).tolist(), *plies[-_ENDING:]]
        if (passing := describe(game).pass_move(game)) is not None:
            passes = [ply for ply in plies if game.moves[ply] == passing]
            chosen += [ply - back for ply in passes for back in (0, 1) if ply - back in plies]
        for board in map(game.rewound, chosen + [game.ply] * endings):
            found.setdefault(board.key(), board)
    return list(found.values())


def children(board: Board) -> Iterator[Board]:
    """The unfinished positions one move on."""
    for move in describe(board).moves_to_try(board):
        child = board.copy()
        child.push(move)
        if not child.is_over():
            yield child


def after_first_move(start: Board) -> list[Board]:
    """The position after the first legal move. A stone in a corner leaves few candidates."""
    child = describe(start).afterstate(start, start.legal_moves()[0])
    return [] if child.is_over() else [child]


def thinned(board: Board) -> Iterator[Board]:
    """The position with only one line of its pieces, without one line, or without one piece."""
    if describe(board).grid is None:
        return
    rows, columns = np.indices(board._shape)
    axes = (rows, columns, rows - columns, rows + columns)
    occupied = board.cells != 0
    straights = [axis == index for axis in axes for index in np.unique(axis[occupied])]
    singles = [rows * board.size + columns == cell for cell in np.flatnonzero(occupied)]
    for kept in (*straights, *(~lifted for lifted in (*straights, *singles))):
        if (occupied & kept).any() and (smaller := _set_up(board, board.cells * kept)) is not None:
            yield smaller


def _set_up(board: Board, cells: NDArray[np.int8]) -> Board | None:
    """The board with other pieces, unless that is no position, or changes whether it is over."""
    smaller: Board | None = None
    with contextlib.suppress(ValueError):
        smaller = describe(board).with_cells(board, cells)
    return None if smaller is None or smaller.is_over() != board.is_over() else smaller
