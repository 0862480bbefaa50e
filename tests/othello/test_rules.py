import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plyground as pg
from plyground import othello
from plyground.othello import PASS, Board
from support import plain_othello as plain
from support.plain_othello import assert_follows_the_rules
from support.positions import BEFORE_A_PASS, STARTS_WITH_A_PASS, names

DRAWN_GAME = (
    "f5d6c5f4e3c6d3f6e6d7g3c4e7f7g5c3b4g4g6h4h5h6h3h2f3b3d2b5a3c2a4a5e2a2b6a6c7d8e8c1f2c8b8f8g8d1"
    "g2e1f1b7a8a7a1h1g7g1b2b1"
)


@pytest.mark.parametrize("opening", othello.OPENINGS)
@pytest.mark.parametrize("side", [pg.BLACK, pg.WHITE])
def test_random_games_follow_the_plain_rules(opening, side):
    board, chance = Board(opening, first=side), random.Random(f"{opening}{side}")
    grid = board.cells.tolist()
    while not board.is_over():
        move = chance.choice(board.legal_moves())
        board.push(move)
        grid, side = plain.after(grid, side, move), -side
        assert_follows_the_rules(board, grid, side)


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.floats(0, 1), st.floats(0, 1), st.sampled_from([1, -1]))
def test_any_arrangement_follows_the_plain_rules(seed, filled, black, side):
    shares = [1 - filled, filled * black, filled * (1 - black)]
    cells = np.random.default_rng(seed).choice([0, 1, -1], (8, 8), p=shares)
    board = Board.from_array(cells, turn=side)
    assert_follows_the_rules(board, cells.tolist(), side)
    assert Board.from_string(board.to_string()) == board


@pytest.mark.parametrize(
    ("opening", "black", "white"),
    [
        ("standard", "e4 d5", "d4 e5"),
        ("mirrored", "d4 e5", "e4 d5"),
        ("parallel", "d5 e5", "d4 e4"),
    ],
)
def test_the_three_given_openings(opening, black, white):
    board = Board(opening=opening)
    assert names(board, np.flatnonzero(board.cells == pg.BLACK)) == black.split()
    assert names(board, np.flatnonzero(board.cells == pg.WHITE)) == white.split()


def test_the_ten_openings_are_level_playable_and_unlike():
    assert len(othello.OPENINGS) == 10
    shapes = set()
    for opening in othello.OPENINGS:
        assert Board(opening).margin() == 0
        for first in (pg.BLACK, pg.WHITE):
            assert Board(opening, first).legal_moves()[0] != PASS
        shapes.add(min(Board(opening).transformed(k).key() for k in range(8)))
    # "mirrored" is the mirror image of "standard" by definition.
    assert len(shapes) == 9
    with pytest.raises(ValueError, match=r"unknown opening .* standard, mirrored"):
        Board("diagonal")


def test_perft_counts_a_pass_as_a_ply_and_a_finished_game_as_a_leaf():
    ending = Board.from_moves(DRAWN_GAME[:-10])
    for board, deepest in ((Board.from_moves(BEFORE_A_PASS), 4), (ending, 10)):
        for depth in range(deepest + 1):
            assert othello.perft(board, depth) == plain.leaves(
                board.cells.tolist(), board.turn, depth
            )


def test_a_pass_does_not_end_the_game():
    board = Board.from_moves(BEFORE_A_PASS)
    assert (board.ply, board.turn, board.legal_moves()) == (16, pg.BLACK, [PASS])
    assert (board.is_over(), board.result(), board.flips("pass")) == (False, None, [])
    with pytest.raises(pg.IllegalMoveError, match="must pass"):
        board.push("c3")
    board.push("pass")
    assert names(board, board.legal_moves()) == ["c3", "g3", "b4"]
    with pytest.raises(pg.IllegalMoveError, match="only when it has no move"):
        board.push(PASS)


@pytest.mark.parametrize("spelled", ["", "pass", " PASS ", "pa", "PS", "@@@@"])
def test_a_forced_pass_may_be_spelled_or_left_out(spelled):
    board = Board.from_moves(BEFORE_A_PASS + spelled + "c3")
    assert board.moves[-2:] == [PASS, 18]
    assert board.cells[2, 2] == pg.WHITE


def test_a_set_up_position_may_start_with_a_pass():
    board = Board.from_string(STARTS_WITH_A_PASS)
    assert (board.is_over(), board.legal_moves()) == (False, [PASS])
    assert board.to_string() == STARTS_WITH_A_PASS


def test_equal_discs_are_a_draw():
    board = Board.from_moves(DRAWN_GAME)
    assert (board.is_over(), board.counts()) == (True, (31, 31))
    assert (board.result(), board.margin()) == (0, 0)
    with pytest.raises(pg.IllegalMoveError, match="over"):
        board.push(PASS)


def test_the_winner_gets_the_empty_squares():
    board = Board.from_moves("e6f4e3f6g5d6e7f5c5")
    assert (board.counts(), board.margin(), board.result()) == ((13, 0), 64, 1)


def test_the_mirror_moves_f5_to_c5_and_keeps_the_pass():
    board = Board()
    assert board.move_name(board.action_map(4)[board.parse_move("f5")]) == "c5"
    assert all(board.action_map(k)[PASS] == PASS for k in range(8))


@pytest.mark.parametrize(
    "moves",
    [
        "F5d6C3",
        "f5 d6\r\nc3\n",
        "\ufefff5, d6, c3",
        "f5-d6-c3",
        "1. F5 D6 2. C3",
        "f5\u00a0d6\tc3",
        ["f5", 43, (2, 2)],
        np.array([37, 43, 18]),
    ],
)
def test_a_transcript_reads_as_people_type_it(moves):
    assert Board.from_moves(moves).moves == [37, 43, 18]


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        ("f5d6x9", 'move 3: "x9" is not on this board'),
        ("f5d6c", "move 3"),
        ("f5f5", "move 2: f5 is illegal: the square is taken"),
        ("f5a1", "move 2: a1 is illegal: it flips no disc"),
        ("f5pass", "move 2: pass is illegal"),
    ],
)
def test_a_bad_transcript_names_the_place_and_the_cause(moves, message):
    with pytest.raises(pg.ParseError, match=message) as caught:
        Board.from_moves(moves)
    assert isinstance(caught.value, pg.IllegalMoveError)


def test_a_board_string_reads_in_its_other_spellings():
    board = Board.from_moves("f5")
    text = board.to_string()
    assert text == "-" * 27 + "OX------XXX" + "-" * 26 + " O"
    rows = "\r\n".join(text[start : start + 8] for start in range(0, 72, 8))
    for spelled in (text.lower(), text.replace(" ", ""), f"{text};", rows):
        assert Board.from_string(spelled) == board
    for symbols in ("*O.", "BW-"):
        assert Board.from_string(text.translate(str.maketrans("XO-", symbols))) == board


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "0 symbols"),
        ("-" * 64, "64 symbols"),
        ("-" * 64 + " XX", "66 symbols"),
        ("-" * 65, "side to move"),
        ("--?" + "-" * 61 + " X", "cell 3"),
    ],
)
def test_a_bad_board_string_names_the_place_and_the_cause(text, message):
    with pytest.raises(pg.ParseError, match=message):
        Board.from_string(text)


def test_from_array_copies_any_array_of_whole_numbers():
    board = Board.from_moves("f5d6c3")
    cells = board.cells.copy()
    for array in (
        cells.tolist(),
        cells.astype(float),
        np.asfortranarray(cells),
        cells.astype(">i4"),
    ):
        assert Board.from_array(array, turn=pg.WHITE) == board
    set_up = Board.from_array(cells, turn=pg.WHITE)
    cells[:] = 0
    assert (set_up, set_up.moves) == (board, [])


@pytest.mark.parametrize("value", [2, -2, 257, 0.5, np.nan, np.inf])
def test_from_array_refuses_a_cell_that_is_no_colour(value):
    with pytest.raises(ValueError, match=r"cells\[0, 0\]"):
        Board.from_array(np.full((8, 8), value))


@pytest.mark.parametrize(
    "shape",
    [
        (),
        (64,),
        (7, 7),
        (8, 9),
        (8, 8, 1),
        pytest.param(
            (10**6, 10**6), marks=pytest.mark.not_under("Pyodide", reason="no array is so large")
        ),
    ],
)
def test_from_array_refuses_another_shape(shape):
    with pytest.raises(ValueError, match=r"8 by 8|square array|rows and columns|1000000 rows"):
        Board.from_array(np.broadcast_to(0, shape))


def test_text_that_is_not_unicode_is_a_parse_error():
    for read in (othello.Board().parse_move, othello.Board.from_string):
        with pytest.raises(pg.ParseError):
            read("\ud800")
