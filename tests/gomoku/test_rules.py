import collections
import random

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku
from plyground.gomoku import Board
from support import plain_gomoku as plain
from support.plain_grid import changed
from support.positions import names, played, stones

#: Size, rule and connect.
VARIANTS = [
    (3, "freestyle", 3),
    (6, "freestyle", 4),
    (5, "standard", 5),
    (26, "freestyle", 5),
    *((9, rule, 5) for rule in ("freestyle", "standard", "renju", "caro")),
]


@pytest.mark.parametrize("size", range(3, 27))
def test_the_arrays_hold_the_stones_and_the_legal_moves_at_every_size(size):
    board = Board(size, "renju") if size >= 5 else Board(size, connect=3)
    chance = random.Random(size)
    while True:
        black = np.full((size, size), board.turn == pg.BLACK)
        planes = [board.cells == board.turn, board.cells == -board.turn, black]
        dirty = np.full((3, size, size), 7, np.float32)
        assert np.array_equal(board.observation(out=dirty), planes)
        assert np.flatnonzero(board.legal_mask()).tolist() == board.legal_moves()
        if board.is_over():
            break
        board.push(chance.choice(board.legal_moves()))


@pytest.mark.parametrize(("size", "rule", "connect"), VARIANTS)
@pytest.mark.parametrize("seed", range(4))
def test_random_games_follow_the_plain_rules(size, rule, connect, seed):
    side = pg.WHITE if seed % 2 and rule != "renju" else pg.BLACK
    board, chance = Board(size, rule, connect, first=side), random.Random(seed)
    grid, wins = [[0] * size for _ in range(size)], []
    while not wins and (legal := plain.legal_moves(grid, side, rule)):
        assert (board.legal_moves(), board.turn) == (legal, side)
        assert (board.result(), board.winning_line()) == (None, [])
        move = chance.choice(legal)
        board.push(move)
        grid = changed(grid, [divmod(move, size)], side)
        wins, side = plain.winning_runs(grid, divmod(move, size), rule, connect), -side
    assert (board.cells.tolist(), board.is_over()) == (grid, True)
    assert board.result() == (-side if wins else 0)
    assert board.winning_line() in (wins or [[]])
    assert Board.from_array(grid, side, rule, connect=connect) == board


@pytest.mark.parametrize("rule", ["freestyle", "standard", "renju", "caro"])
@pytest.mark.parametrize("side", [pg.BLACK, pg.WHITE])
def test_every_winning_move_of_crowded_boards_is_the_plain_one(rule, side):
    generator, outcomes = np.random.default_rng(0), collections.Counter()
    while outcomes[True] < 100:
        cells = generator.choice([0, side, -side], (9, 9), p=[0.3, 0.5, 0.2])
        try:
            board = Board.from_array(cells, side, rule)
        except ValueError:
            continue
        for move in board.legal_moves():
            point = divmod(move, 9)
            wins = plain.winning_runs(changed(cells.tolist(), [point], side), point, rule)
            board.push(move)
            assert (board.result() == side) == bool(wins)
            assert board.winning_line() in (wins or [[]])
            outcomes[bool(wins)] += 1
            board.pop()


def test_renju_fouls_of_crowded_boards_are_the_plain_ones():
    generator, seen = np.random.default_rng(1), collections.Counter()
    for _ in range(120):
        size, black = generator.integers(7, 13), generator.uniform(0.15, 0.4)
        grid = generator.choice([0, 1, -1], (size, size), p=[0.95 - black, black, 0.05]).tolist()
        board = Board.from_array(grid, rule="renju")
        fouls = {point: plain.foul(grid, point) for point in plain.empty_points(grid)}
        fouls = {point: foul for point, foul in fouls.items() if foul}
        assert [divmod(move, size) for move in board.forbidden()] == list(fouls)
        for point, foul in fouls.items() if not board.is_over() else ():
            with pytest.raises(pg.IllegalMoveError, match=foul):
                board.push(point)
            seen[foul] += 1
    assert min(seen[foul] for foul in ("overline", "double-four", "double-three")) > 20


def test_tic_tac_toe_has_its_known_counts():
    board, results, nodes = Board(size=3, connect=3), collections.Counter(), 0

    def visit():
        nonlocal nodes
        nodes += 1
        results[board.result()] += 1
        for move in board.legal_moves():
            board.push(move)
            visit()
            board.pop()

    visit()
    assert (results[1], results[-1], results[0]) == (131_184, 77_904, 46_080)
    assert (nodes, nodes - results[None]) == (549_946, 255_168)


def test_points_are_named_from_the_bottom_with_i_included():
    assert names(Board(), [0, 112, 113, 224]) == ["a15", "h8", "i8", "o1"]
    assert Board.from_moves("a26z1p10", size=26).moves == [0, 675, 431]
    assert Board.from_moves("h8i9", first=pg.WHITE).cells[7, 7] == pg.WHITE


@pytest.mark.parametrize(
    ("rule", "black", "white"),
    [("freestyle", 1, -1), ("standard", None, None), ("caro", None, None), ("renju", "foul", -1)],
)
def test_an_overline_under_each_rule(rule, black, white):
    row = "c8 d8 e8 g8 h8"
    for board, result in (
        (stones(row, rule=rule), black),
        (stones("", row, turn=pg.WHITE, rule=rule), white),
    ):
        if result == "foul":
            with pytest.raises(pg.IllegalMoveError, match=r"f8 .* overline"):
                board.push("f8")
        else:
            board.push("f8")
            assert (board.result(), len(board.winning_line())) == (result, 6 if result else 0)


@pytest.mark.parametrize(
    ("black", "white", "result"),
    [("c8 d8 e8 f8", "b8 h8", None), ("c8 d8 e8 f8", "b8 i8", 1), ("c8 d8 e8 f8", "h8", 1)],
)
def test_caro_denies_a_five_that_is_touched_at_both_ends(black, white, result):
    board = stones(black, white, rule="caro")
    board.push("g8")
    assert board.result() == result


def test_the_edge_does_not_block_in_caro():
    assert stones("a8 b8 c8 d8 e8", "f8", rule="caro").result() == 1


@pytest.mark.parametrize(
    ("black", "foul"),
    [
        ("f8 g8 h6 h7", "double-three"),
        ("e8 f8 g8 h5 h6 h7", "double-four"),
        ("e8 g8 i8 k8", "double-four"),
        ("e8 f8 i8 k8 l8", "double-four"),
        ("d8 e8 f8 j8 k8 l8", "double-four"),
        ("e8 f8 g8 h6 h7 f6 g7", "double-three"),
        ("e8 f8 g8 h6 h7", None),
        ("d8 e8 f8 g8 h5 h6 h7 h9 h10", None),
        ("f8 i8 h7 h9 g4 g5 g6 g7", None),
    ],
    ids=[
        "three-three",
        "four-four",
        "X.XXX.X",
        "XX.XX.XX",
        "XXX.X.XXX",
        "four-three-three",
        "four-three",
        "five-with-an-overline",
        "three-whose-extension-makes-five",
    ],
)
def test_renju_judges_h8(black, foul):
    board = stones(black, rule="renju")
    assert plain.foul(board.cells.tolist(), (7, 7)) == foul
    assert board.is_legal("h8") == (112 not in board.forbidden()) == (foul is None)
    assert stones(black, turn=pg.WHITE, rule="renju").forbidden() == board.forbidden()
    assert stones("", black, turn=pg.WHITE, rule="renju").is_legal("h8")
    assert stones(black).forbidden() == []


def test_renju_is_drawn_when_black_has_only_forbidden_points():
    rows = ["XX.XXX", "OOXOO.", "XOOXXO", "OXXOOX", "XOOXXO", "OXXOOX"]
    cells = [["O.X".index(cell) - 1 for cell in row] for row in rows]
    board = Board.from_array(cells, turn=pg.WHITE, rule="renju")
    board.push((1, 5))
    assert (board.result(), board.forbidden(), board.legal_moves()) == (0, [2], [])


def test_a_five_on_a_diagonal_that_touches_the_edge_wins():
    line = [(6, 0), (5, 1), (4, 2), (3, 3), (2, 4)]
    for last in line:
        cells = changed([[0] * 10] * 10, set(line) - {last}, pg.BLACK)
        board = Board.from_array(cells)
        board.push(last)
        assert (board.result(), board.winning_line()) == (1, [24, 33, 42, 51, 60])
        assert Board.from_array(board.cells).result() == 1


@pytest.mark.parametrize("size", [5, 15, 26])
def test_a_line_does_not_wrap_around_the_edge(size):
    for step in (1, size - 1, size + 1):
        cells = np.zeros(size * size)
        first = 1 if step == size - 1 else size - 2
        cells[first : first + 5 * step : step] = 1
        assert not Board.from_array(cells.reshape(size, size)).is_over()


def test_both_sides_cannot_have_won():
    with pytest.raises(ValueError, match="both sides"):
        stones("a1 a2 a3 a4 a5", "c1 c2 c3 c4 c5")


@pytest.mark.parametrize(("size", "rule"), [(8, "caro"), (15, "renju"), (26, "freestyle")])
@pytest.mark.parametrize("plies", [1, 8, 40])
def test_candidates_are_the_legal_points_near_stones(size, rule, plies):
    board = played(Board(size, rule), plies)
    near = plain.near_stones(board.cells.tolist())
    assert board.candidates() == [move for move in near if board.is_legal(move)]
    few = board.candidates(width=5)
    assert few == sorted(set(few) & set(board.candidates(width=6)))
    assert len(few) == 5
    assert few == Board.from_array(board.cells, board.turn, rule).candidates(width=5)
    assert board.candidates(width=10**6) == board.candidates()


def test_candidates_are_never_empty_during_play():
    assert Board().candidates() == [112]
    assert Board(size=7).candidates() == list(range(49))
    assert Board.from_moves("a7", size=7).candidates() == list(range(1, 49))
    assert stones("a1 a2 a3 a4 a5").candidates() == []


def test_the_most_promising_candidate_wins_or_else_blocks():
    board = stones("a1 a2 a3 a4", "o1 o2 o3 o4")
    assert names(board, board.candidates(width=1)) == ["a5"]
    assert names(board, stones("h8 h9 h10", "o1 o2 o3 o4").candidates(width=1)) == ["o5"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 2}, "size is 3 to 26"),
        ({"size": 27}, "size is 3 to 26"),
        ({"connect": 2}, "connect is 3 to 5"),
        ({"connect": 6}, "connect is 3 to 5"),
        ({"size": 4}, "does not fit"),
        ({"rule": "pente"}, "choose from " + ", ".join(gomoku.RULES)),
        ({"rule": "caro", "connect": 4}, "needs connect=5"),
        ({"rule": "renju", "first": pg.WHITE}, "Black moves first"),
        ({"first": 0}, "BLACK"),
    ],
)
def test_impossible_rules_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        Board(**options)
    with pytest.raises(ValueError, match=message):
        Board.from_moves("", **options)


@pytest.mark.parametrize("moves", [b"h8i9", bytearray(b"h8i9"), {112, 113}])
def test_bytes_and_sets_are_not_move_lists(moves):
    with pytest.raises(TypeError):
        gomoku.Board.from_moves(moves)


def test_a_list_of_legal_moves_is_the_callers_own():
    board = gomoku.Board(size=9)
    for move in (40, 0, 80, 41):
        board.legal_moves().clear()
        board.push(move)
        assert board.legal_moves() == np.flatnonzero(board.cells == 0).tolist()
    board.pop()
    board.push(7)
    board.push(8)
    assert board.legal_moves() == np.flatnonzero(board.cells == 0).tolist()
