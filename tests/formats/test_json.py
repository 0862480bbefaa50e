import json
from pathlib import Path

import pytest

import plyground as pg
from plyground import formats
from support.records import all_of, every_kind, names

FIXTURE = Path(__file__).parents[1] / "fixtures" / "games-v1.json"


def document(**fields):
    game = {"game": "othello", "moves": "f5 d6"} | fields
    return json.dumps({"format": "plyground-games", "version": 1, "games": [game]})


def test_nothing_is_lost(tmp_path):
    games = every_kind()
    games[0].headers["odd\r\n"] = "\ufeff\x1a\x00\ud800\r\u2028 "
    games[1].times[0] = 0.1 + 0.2
    pg.save(games, tmp_path / "games.json")
    assert list(map(all_of, pg.load(tmp_path / "games.json"))) == list(map(all_of, games))


@pytest.mark.parametrize("layout", [{"indent": 2}, {"sort_keys": True}, {"separators": ",:"}])
def test_another_program_may_rewrite_the_file(layout):
    games = every_kind()
    text = json.dumps(json.loads(formats.dumps(games)), **layout)
    assert list(map(all_of, formats.loads(text))) == list(map(all_of, games))


def test_version_1_still_loads():
    resigned, renju, balls = pg.load(FIXTURE)
    assert (names(resigned), resigned.result, resigned.times) == ("f5d6", -1, {1: 2.5})
    assert resigned.headers == {"Black": "Zoë", "Termination": "resignation"}
    assert (renju.board.rule, renju.board.cells[7, 7], renju.comments) == ("renju", 1, {1: "Solid"})
    assert (balls.board.seed, balls.board.ply, balls.board.rules["scoring"]) == (7, 12, "klines")


def test_a_loaded_game_can_be_taken_back_and_played_on():
    [game] = formats.loads(formats.dumps(pg.gomoku.Board.from_moves("h8a1i8a2j8a3k8a4l8")))
    game.board.pop()
    assert game.result is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (document().replace('"version": 1', '"version": 2'), "newer plyground"),
        ('{"games": []}', "lacks"),
        (document()[:-2], "end of the file"),
        (document()[:-5], "not valid JSON"),
        (document() + document(), "not valid JSON"),
        (document(moves="f5 a1"), "game 1.*move 2: a1 is illegal"),
        (document(moves=None), '"moves" must be text'),
        (document(game="chess"), '"game" must be one of'),
        (document(game="gomoku"), '"rules" must be an object'),
        (document(game="gomoku", rules={"sise": 9}), "'sise' is not one of the rules"),
        (document(game="lines", rules={}, moves=""), '"seed" must be'),
        (document(header={}), "'header' is not a field"),
        (document(headers={"Round": 1}), '"Round" must be text'),
        (document(times={"2": 1}), "'2' is not a move"),
        (document(times={"0": -1}), "a time must be"),
        (document(result=2), "result must be at most 1"),
        (document(start={"cells": ["X"], "turn": "black"}), "8 rows of 8"),
        (document().replace('"moves"', '"moves": "", "moves"'), "given twice"),
    ],
)
def test_a_bad_file_names_its_fault(text, cause):
    with pytest.raises(pg.ParseError, match=cause):
        formats.loads(text)
