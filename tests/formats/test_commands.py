"""`convert` and `show`, and loaded games as openings and as datasets."""

import json
import xml.etree.ElementTree as ET

import pytest

import plyground as pg
from plyground import gomoku, othello
from plyground.cli import main
from support.records import WIPEOUT, every_kind, names


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "discs.txt").write_text(f"f5d6c3\n{WIPEOUT}\n")
    (tmp_path / "bad.txt").write_text("f5d6\nf5a1\n")
    (tmp_path / "offsets.txt").write_text("0,0, 1,1\n9,9, 0,0\n")


def test_convert_joins_chooses_and_skips(capsys):
    assert main(["convert", "discs.txt", "bad.txt", "all.sgf", "--errors", "skip"]) == 0
    assert list(map(names, pg.load("all.sgf"))) == ["f5d6c3", WIPEOUT, "f5d6"]
    assert "warning: bad.txt: game 2" in capsys.readouterr().err
    assert main(["convert", "all.sgf", "-", "--to", "transcript", "--game", "2"]) == 0
    assert capsys.readouterr().out == WIPEOUT + "\n"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("convert bad.txt out.pgn", "bad.txt: game 2 (line 2): move 2"),
        ("convert absent.txt out.pgn", "absent.txt"),
        ("convert discs.txt out.psq", "holds gomoku"),
        ("convert discs.txt out", "give a format"),
        ("show discs.txt --game 3", "no game 3"),
        ("show discs.txt --ply 99", "ply"),
    ],
)
def test_a_mistake_gets_one_line(capsys, tmp_path, command, cause):
    assert main(command.split()) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not list(tmp_path.glob("*out*"))


def test_show_prints_and_draws(capsys):
    assert main(["show", "discs.txt", "--game", "2", "--ply", "1"]) == 0
    printed = capsys.readouterr().out
    assert "Game 2: Othello, 9 moves, Black wins" in printed
    assert str(othello.Board.from_moves("e6")) in printed
    assert main(["show", "discs.txt", "--svg", "board.svg"]) == 0
    assert ET.parse("board.svg").getroot().tag.endswith("svg")


def test_show_keeps_text_from_the_terminal(capsys):
    games = every_kind()
    games[0].headers["Black"] = games[0].comments[0] = "\x1b[2J"
    pg.save(games, "all.json")
    assert main(["show", "all.json"]) == 0
    assert "\x1b" not in capsys.readouterr().out
    assert main(["show", "all.json", "--list"]) == 0
    assert len(capsys.readouterr().out.splitlines()) == len(games)


def test_convert_writes_a_dataset():
    assert main(["convert", "discs.txt", "data", "--to", "dataset"]) == 0
    arrays = pg.Dataset.open("data").arrays()
    assert arrays["action"].tolist() == [m for game in pg.load("discs.txt") for m in game.moves]
    assert arrays["value"][3:].tolist() == [1, -1, 1, -1, 1, -1, 1, -1, 1]


def test_opening_lists_feed_matches_and_self_play(capsys):
    board, openings = gomoku.Board(20), pg.load("offsets.txt", size=20)
    starts = [opening.moves for opening in openings]
    data = pg.selfplay(board, pg.Random(), games=2, openings=openings)
    assert sorted(data.game(index).moves[:2] for index in range(2)) == starts
    result = pg.match(pg.Random(), pg.Random(1), board, openings=openings)
    assert [game.moves[:2] for game in result.games[::2]] == starts
    command = "match gomoku random random --size 20 --openings offsets.txt --json"
    assert main(command.split()) == 0
    games = json.loads(capsys.readouterr().out)["games"]
    assert [game[:2] for game in games[::2]] == [["k10", "l9"], ["t1", "k10"]]
