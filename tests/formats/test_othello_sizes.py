"""Othello on other boards than 8 by 8, in files and on the command line."""

import itertools
import json

import pytest

import plyground as pg
from plyground import formats, othello
from plyground.cli import main
from plyground.othello import Board
from support.positions import finished, played


def with_a_pass(start):
    games = (finished(start, seed) for seed in itertools.count())
    return next(game for game in games if start.pass_move in game.moves)


@pytest.mark.parametrize("format", ["json", "ggf", "sgf"])
def test_one_file_holds_games_of_every_size(format):
    boards = []
    for size in othello.SIZES:
        set_up = Board.from_string(played(Board(size=size), 3).to_string())
        off_centre = Board.from_string("XO".ljust(size * size, "-") + "X")
        boards += [Board(size=size), with_a_pass(Board(size=size)), finished(set_up), off_centre]
    games = formats.loads(formats.dumps(boards, format))
    for game, board in zip(games, boards, strict=True):
        assert (game.board, game.moves, game.result) == (board, board.moves, board.result())
        assert "Type" not in game.headers


@pytest.mark.parametrize(
    ("text", "size", "moves"),
    [
        ("(;GM[Othello]TY[6]B[c2]W[B2];)", 6, "c2 b2"),
        ("(;GM[Othello]BO[----\n-O*-\n-*O-\n---- *]B[b1];)", 4, "b1"),
        ("(;GM[Othello]TY[s10k]B[G6];)", 10, "g6"),
        ("(;GM[2]SZ[6];B[cb];W[b2])", 6, "c2 b2"),
        ("(;GM[2]SZ[10]RE[100-0];B[gf])", 10, "g6"),
        (f"{Board(size=10).to_string()}; g6", 10, "g6"),
        (f"{Board(size=6).to_string()};", 6, ""),
    ],
)
def test_the_size_is_read_as_other_programs_state_it(text, size, moves):
    [game] = formats.loads(text)
    assert game.board == Board.from_moves(moves, size=size)


def test_a_transcript_of_another_size_is_told_what_it_needs():
    with pytest.raises(pg.ParseError, match="legal on 6x6: give size=6"):
        formats.loads("c2b2")
    assert formats.loads("c2b2", size=6)[0].board == Board.from_moves("c2b2", size=6)


def test_ggf_gives_the_winner_of_a_resigned_game_all_the_squares():
    game = othello.Game(board=Board(size=6))
    game.result = pg.WHITE
    assert "TY[6]RE[-36.000]BO[6 ------ ------ --O*-- --*O-- " in formats.dumps(game, "ggf")


@pytest.mark.parametrize("format", ["transcript", "obf", "pgn", "wthor"])
def test_a_format_that_cannot_state_the_size_refuses_the_game(format, tmp_path):
    with pytest.raises(ValueError, match=f"game 2 does not fit {format}: .*8x8 only, not 6x6"):
        pg.save([Board(), Board(size=6)], tmp_path / "games", format=format)
    assert not list(tmp_path.iterdir())


def test_the_solve_command_takes_small_boards_and_reads_its_own_output(tmp_path, capsys):
    path = tmp_path / "games.sgf"
    pg.save([Board(size=4), played(Board(size=6), 22)], path)
    assert main(["solve", str(path)]) == 0
    solved = capsys.readouterr().out
    assert solved.startswith("-----OX--XO----- X; B1:-10;\n")
    (tmp_path / "solved.obf").write_text(solved)
    assert main(["solve", str(tmp_path / "solved.obf")]) == 0
    assert capsys.readouterr().out == solved
    pg.save([Board(size=4), Board(size=10)], path)
    assert main(["solve", str(path)]) == 2
    assert "game 2 is 10x10" in capsys.readouterr().err


def test_commands_take_a_size_from_their_flag_or_their_dataset(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tune = "tune othello --start squares --test-games 0"
    for command in (
        "selfplay othello random --size 6 --games 20 --out games",
        f"{tune} --data games --out fitted.json",
        f"{tune} --size 6 --games 16 --out tuned.json",
        "match othello alphabeta:depth=1,evaluator=fitted.json history --size 6 --games 2",
    ):
        assert main(command.split()) == 0
    assert len(json.loads((tmp_path / "tuned.json").read_text())["weights"]) == 36
    assert main(["match", "othello", "engine", "random", "--size", "6"]) == 2
    assert "the engine is for 8x8 only" in capsys.readouterr().err
