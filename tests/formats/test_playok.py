"""PlayOK's PGN, and Gomoku in PGN at large."""

from pathlib import Path

import pytest

import plyground as pg
from plyground import formats, othello
from support.records import WIPEOUT, names, played

FIXTURES = Path(__file__).parents[1] / "fixtures" / "cases"
SEATS = '[Black "Ann"]\n[White "Bo"]\n[BlackElo "1500"]\n[Result "1-0"]\n'
GOMOKU = f'{SEATS}[GameType "61,15"]\n'


def one(text, **options):
    [game] = formats.loads(text, **options)
    return game


def test_dashes_are_a_pass_in_othello():
    [game] = pg.load(FIXTURES / "dash_pass.pgn")
    assert (game.board.ply, game.board.counts(), game.result) == (62, (26, 38), -1)
    with pytest.raises(pg.ParseError, match=r"move 2.*only when it has no move"):
        one(f"{SEATS}1. f5 -- 2. d6")


def test_the_game_type_gives_gomoku_its_size_and_rule():
    [game] = pg.load(FIXTURES / "gomoku_plain.pgn")
    assert (game.board.game, game.board.ply, game.board.result()) == ("gomoku", 9, 1)
    assert (game.board.size, game.board.rule, game.headers["Black"]) == (15, "standard", "Ann")
    other = one('[GameType "60,19"]\n1. f5 d6', rule="freestyle")
    assert (other.board.game, other.board.size, other.board.rule) == ("gomoku", 19, "freestyle")


@pytest.mark.parametrize(
    ("turns", "swap", "black"),
    [
        ("1. h8 i9 2. j8 white 3. -- k9 4. g7 g6", "white after move 3", "Ann"),
        ("1. h8 i9 2. j8 black 3. k9 g7 4. g6", "black after move 3", "Bo"),
        ("1. h8 i9 2. j8 k9 3. -- g7 4. white -- 5. g6", "white after move 5", "Bo"),
        ("1. h8 i9 2. j8 k9 3. -- g7 4. black g6", "black after move 5", "Ann"),
    ],
)
def test_names_and_result_follow_the_choice_of_colour(turns, swap, black, recwarn):
    game = one(f"{GOMOKU}{turns} 1-0")
    assert (names(game), game.headers["Swap"]) == ("h8i9j8k9g7g6", swap)
    ann = "Black" if black == "Ann" else "White"
    assert (game.headers["Black"], game.headers[ann]) == (black, "Ann")
    assert (game.headers[f"{ann}Rating"], game.result) == ("1500", 1 if black == "Ann" else -1)
    assert not recwarn


def test_turns_that_contradict_the_choice_are_reported():
    with pytest.warns(UserWarning, match="do not fit the choice of black"):
        one(f"{GOMOKU}1. h8 i9 2. j8 black 3. -- k9 4. g7 g6")


@pytest.mark.parametrize(
    ("turns", "black"),
    [
        ("3. h6 white 4. -- i8 5. j7 -- 6. i7 i7 7. -- j7 {Sixth} 8. k6", "Ann"),
        ("3. h6 black 4. i8 j7 5. -- i7 6. i7 -- 7. j7 {Sixth} k6", "Bo"),
    ],
)
def test_renju_keeps_the_fifth_move_that_was_chosen(turns, black):
    game = one(f"{SEATS}1. h8 -- 2. h9 -- {turns}")
    assert (game.board.rule, names(game), game.comments) == (
        "renju",
        "h8h9h6i8i7j7k6",
        {6: "Sixth"},
    )
    assert (game.headers["Alternatives"], game.headers["Black"]) == ("j7 i7", black)


def test_a_last_forbidden_move_is_the_foul_that_lost():
    game = one('[Variant "Renju"]\nh8 a1 i8 a3 j9 a5 j10 a7 j8 0-1')
    assert (game.board.ply, game.headers["Termination"]) == (8, "forfeit: j8 is forbidden")


@pytest.mark.filterwarnings("ignore:.* is not used for it")
@pytest.mark.parametrize(
    ("moves", "options", "kind"),
    [
        ("1. h8 g7 2. f6", {}, "gomoku"),
        ("1. d11 e13 2. e14", {}, "gomoku"),
        ("1. d4 d5 2. e5 black 3. f6", {}, "gomoku"),
        ("1. d4 d5", {"rule": "renju"}, "gomoku"),
        ("1. f5 d6", {"size": 20}, "gomoku"),
        ("1. f5 d6", {}, "othello"),
        (WIPEOUT, {"rule": "renju"}, "othello"),
    ],
)
def test_without_a_game_type_the_moves_or_the_options_tell(moves, options, kind):
    assert one(f'[Rules "standard"]\n{moves}', **options).board.game == kind


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{SEATS}1. f5 d6 2. z9 y9", "move 3"),
        (f"{SEATS}1. f5 white", "move 2: 'white' is not a move"),
        (f"{GOMOKU}1. h8 i9 2. -- j8", "with a pass"),
        (f"{GOMOKU}1. h8 i9 2. j8 white 3. -- k9 4. g7 g6 5. -- a1", "with a pass"),
        (f"{GOMOKU}1. h8 i9 2. j8 k9 3. g7 g6 4. white", "after the opening"),
        (f"{GOMOKU}1. h8 h8", "move 2.*taken"),
        (SEATS + names(played(othello.Board(size=10), 60)), "move [12]"),
    ],
)
def test_a_bad_game_is_refused(text, cause):
    with pytest.raises(pg.ParseError, match=cause):
        one(text)


def test_gomoku_is_suggested_only_where_it_would_read_the_game():
    corner = f"{SEATS}1. d4 d5 2. e5 c3"
    with pytest.raises(pg.ParseError, match="if this is Gomoku, give its rule"):
        one(corner)
    assert names(one(corner, rule="standard")) == "d4d5e5c3"
    slip = f"{SEATS}a1{WIPEOUT[2:]}"
    for text in (slip, f"{SEATS}1. d4 d4", '[Result "40-24"]\n1. d4 d5'):
        with pytest.raises(pg.ParseError, match="move 1") as caught:
            one(text)
        assert "Gomoku" not in str(caught.value)
