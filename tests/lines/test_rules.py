import collections
import inspect
import itertools
import random

import numpy as np
import pytest

import plyground as pg
from plyground import lines
from plyground.lines import Board
from support import plain_lines as plain
from support.plain_grid import at
from support.positions import balls, crowded_cells, played


def possible_landings(grid, board):
    """Every way in which the preview could have landed on `grid`, given what `board` shows."""
    empty = plain.empty_cells(grid)
    arrived = [cell for cell in empty if board.cells[cell]]
    # A ball that vanished again landed beside one that vanished with it.
    gone = np.argwhere((np.array(grid) != 0) & (board.cells == 0))
    hidden = [cell for cell in empty if (abs(gone - cell).max(axis=1) <= 3).any()]
    return itertools.permutations(dict.fromkeys(arrived + hidden), 3)


@pytest.mark.parametrize("scoring", lines.SCORINGS)
@pytest.mark.parametrize("show_cells", [False, True])
def test_games_follow_the_plain_rules(scoring, show_cells):
    board = Board(seed=len(scoring), scoring=scoring, show_cells=show_cells)
    builder = pg.Expectimax(1, lines.WindowEvaluator({"two": 1, "three": 4, "four": 9}))
    chance = random.Random(0)
    while not board.is_over():
        grid, before = board.cells.tolist(), board.copy()
        assert board.legal_moves() == plain.legal_moves(grid)
        move = builder(board) if board.ply < 25 else chance.choice(board.legal_moves())
        grid, points = plain.afterstate(grid, move, scoring)
        after = board.afterstate(move)
        assert (after.cells.tolist(), after.score - before.score) == (grid, points)
        assert (after.preview, board) == (before.preview, before)
        board.push(move)
        outcome = board.cells.tolist(), board.score - before.score
        if points or len(plain.empty_cells(grid)) < 3:
            assert (board, board.is_over()) == (after, not points)
            continue
        assert outcome in (
            plain.landed(grid, before.preview, cells, scoring)
            for cells in possible_landings(grid, board)
        )
        assert board.is_over() == board.cells.all()
        for color, cell in zip(before.preview, before.preview_cells or (), strict=False):
            if cell is not None and at(grid, divmod(cell, 9)) == 0 and not outcome[1]:
                assert board.cells.flat[cell] == color
    assert board.score > 0


@pytest.mark.parametrize("seed", range(8))
def test_mazes_have_the_plain_moves_paths_and_runs(seed):
    generator = np.random.default_rng(seed)
    grid = generator.choice([0, 1, 2], (9, 9), p=[0.5, 0.4, 0.1]).tolist()
    board = Board.from_array(grid, scoring="klines")
    assert board.legal_moves() == plain.legal_moves(grid)
    for move in generator.choice(board.legal_moves(), 60).tolist():
        after = board.afterstate(move)
        assert (after.cells.tolist(), after.score) == plain.afterstate(grid, move, "klines")
        path = [divmod(cell, 9) for cell in board.path(move)]
        assert [path[0], path[-1]] == [divmod(cell, 9) for cell in divmod(move, 81)]
        assert len(path) - 1 == plain.distances(grid, path[0])[path[-1]]
        assert (abs(np.diff(path, axis=0)).sum(axis=1) == 1).all()
        assert not any(at(grid, cell) for cell in path[1:])


def test_moves_are_named_from_the_top_left():
    board = balls("1")
    assert board.num_actions == 81 * 81
    assert board.move_name(40) == "a1-e5"
    for spelled in ("a1e5", "A1 E5", ("a1", "e5"), (0, 40), ((0, 0), (4, 4))):
        assert board.move_name(spelled) == "a1-e5"


@pytest.mark.parametrize(
    ("move", "cause"),
    [("a1-e5", "no free path"), ("e5-e6", "no ball"), ("b1-a2", "taken"), ("b1-b1", "taken")],
)
def test_an_illegal_move_names_its_cause(move, cause):
    board = balls("12", "3")
    for method in (board.push, board.path, board.afterstate):
        with pytest.raises(pg.IllegalMoveError, match=cause):
            method(move)


@pytest.mark.parametrize(("scoring", "points"), [("balls", 9), ("klines", 42), ("quadratic", 45)])
def test_a_ball_at_a_crossing_counts_once(scoring, points):
    board = balls("1111", "....1", "....1", "....1", "....1", "1.......2", scoring=scoring)
    board.push("a6-e1")
    assert (board.score, np.count_nonzero(board.cells), board.preview) == (points, 1, (1, 2, 3))


def test_a_new_ball_that_was_already_removed_scores_nothing():
    options = {"preview": (1, 1, 1), "show_cells": True, "preview_cells": ("c1", "d1", "e1")}
    board = balls("11", "2", **options)
    board.push("a2-a9")
    assert (board.score, np.count_nonzero(board.cells)) == (5, 1)


def test_balls_land_on_a_board_that_a_move_has_emptied():
    board = balls("1111", "1", preview=(4, 5, 6))
    assert not board.afterstate("a2-e1").cells.any()
    with pytest.raises(ValueError, match="until chance has played"):
        pg.Random()(board.afterstate("a2-e1"))
    board.push("a2-e1")
    assert (board.score, sorted(board.cells[board.cells != 0])) == (5, [4, 5, 6])


def test_balls_land_again_on_a_board_that_they_have_emptied():
    options = {"preview": (1, 1, 1), "show_cells": True, "preview_cells": ("c1", "d1", "e1")}
    board = balls("1", "1", **options)
    board.push("a2-b1")
    assert (board.score, np.count_nonzero(board.cells), board.is_over()) == (5, 3, False)


def test_a_ball_whose_cell_was_taken_lands_elsewhere():
    board = balls("7", show_cells=True, preview_cells=("e5", "a9", "i9"))
    board.push("a1-e5")
    assert board.cells.flat[[40, 72, 80]].tolist() == [7, 2, 3]
    assert sorted(board.cells[board.cells != 0]) == [1, 2, 3, 7]


@pytest.mark.parametrize(("holes", "left", "over"), [(2, 2, True), (3, 0, True), (4, 1, False)])
def test_the_game_ends_when_the_preview_has_no_room_or_fills_the_board(holes, left, over):
    board = Board.from_array(crowded_cells(*range(holes)))
    board.push("a2-a1")
    assert (np.count_nonzero(board.cells == 0), board.is_over()) == (left, over)


def test_draws_are_uniform():
    counts = collections.defaultdict(list)
    for seed in range(2000):
        board = Board(seed)
        assert (np.count_nonzero(board.cells), board.score) == (5, 0)
        counts["cells", 81] += np.flatnonzero(board.cells).tolist()
        counts["colours", 7] += board.cells[board.cells != 0].tolist()
        counts["preview", 7] += board.preview
        board = balls("7", seed=seed)
        board.push("a1-i9")
        counts["landings", 80] += np.flatnonzero(board.cells)[:3].tolist()
        counts["next preview", 7] += board.preview
    for (name, kinds), draws in counts.items():
        observed = np.unique(draws, return_counts=True)[1]
        chi_square = ((observed - observed.mean()) ** 2).sum() / observed.mean()
        assert len(observed) == kinds, name
        assert chi_square < kinds + 5 * (2 * kinds) ** 0.5, name


def test_a_seed_and_the_moves_replay_a_game():
    board = played(Board(seed=2**64 - 1), 15)
    text = " ".join(map(board.move_name, board.moves))
    assert Board.from_moves(text, seed=board.seed) == board
    last = board.pop()
    board.push(board.legal_moves()[0])
    board.pop()
    board.push(last)
    assert Board.from_moves(text, seed=board.seed) == board


def test_reseeding_changes_the_future_and_nothing_else():
    board = played(Board(seed=1), 5)
    twin = board.reseeded(2)
    assert (twin, twin.key(), twin.moves, twin.seed) == (board, board.key(), [], 2)
    assert np.array_equal(twin.observation(), board.observation())
    assert played(twin, 1) == played(board.reseeded(2), 1) != played(board, 1)


def test_the_observation_has_a_plane_for_each_colour_and_then_the_preview():
    hidden = balls("1.7", preview=(2, 5, 2))
    shown = balls("1.7", preview=(2, 5, 2), show_cells=True, preview_cells=(9, 10, 11))
    for board in (hidden, shown):
        assert np.array_equal(board.observation()[:7], [board.cells == c for c in range(1, 8)])
    shares = np.reshape([0, 2 / 3, 0, 0, 1 / 3, 0, 0], (7, 1, 1))
    assert np.allclose(hidden.observation()[7:], shares)
    assert np.argwhere(shown.observation()[7:]).tolist() == [[1, 1, 0], [1, 1, 2], [4, 1, 1]]
    assert (hidden.preview_cells, shown.preview_cells) == (None, (9, 10, 11))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cells": np.zeros((9, 9))}, "at least one ball"),
        ({"cells": np.eye(8)}, "9 by 9"),
        ({"cells": 8 * np.eye(9)}, "to 7"),
        ({"cells": -np.eye(9)}, "to 7"),
        ({"preview": (1, 2)}, "three balls"),
        ({"preview": itertools.repeat(1)}, "three balls"),
        ({"preview": (0, 1, 2)}, "1 to 7"),
        ({"preview_cells": (1, 2, 3)}, "show_cells"),
        ({"preview_cells": (1, 1, 3), "show_cells": True}, "distinct"),
        ({"scoring": "double"}, "choose from balls, klines, quadratic"),
        ({"seed": -1}, "seed"),
        ({"seed": 2**64}, "seed"),
        ({"score": -1}, "score"),
    ],
)
def test_an_impossible_position_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        Board.from_array(**{"cells": np.eye(9), **options})


def test_the_signature_shows_the_default_preview():
    assert inspect.signature(Board.from_array).parameters["preview"].default == (1, 2, 3)
