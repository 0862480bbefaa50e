import json
import subprocess
import sys

import numpy as np
import pytest

import plyground as pg
from plyground import othello
from plyground.cli import main

QUICK = "--games 40 --depth 1 --test-games 8"


@pytest.fixture(autouse=True)
def _in_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_command_equals_the_function_and_a_match_loads_its_file(capsys):
    line = f"tune othello --start squares --weights 1 {QUICK} --seed 3 --out w.json --json"
    output = subprocess.check_output([sys.executable, "-m", "plyground", *line.split()])
    start = othello.SquareEvaluator(np.ones(64))
    expected = pg.tune.by_play(start, othello.Board(), depth=1, games=40, seed=3, test_games=8)
    assert pg.Evaluator.load("w.json") == expected.evaluator
    assert json.loads(output)["gain_interval"] == list(expected.gain_interval)
    assert main(["match", "othello", "alphabeta:depth=1,evaluator=w.json", "random"]) == 0


@pytest.mark.parametrize("game", ["othello", "gomoku --size 7", "lines --max-turns 3"])
def test_every_game_is_tuned_with_a_plot_and_a_checkpoint(game, tmp_path, capsys):
    line = f"tune {game} {QUICK} --out w.json --plot h.svg --checkpoint run.json".split()
    assert main(line) == 0
    first = capsys.readouterr().out
    assert "95% interval" in first
    assert pg.Evaluator.load("w.json").game == line[1]
    assert "<svg" in (tmp_path / "h.svg").read_text(encoding="utf-8")
    assert json.loads((tmp_path / "run.json").read_text())["rounds"]
    assert main(line) == 0
    assert capsys.readouterr().out == first


def test_a_dataset_is_fitted():
    data = pg.selfplay(othello.Board(), pg.AlphaBeta(1), 20, out="games")
    line = "tune othello --data games --target margin --test-games 0 --out w.json"
    assert main(line.split()) == 0
    expected = pg.tune.fit(othello.FeatureEvaluator(), data, target="margin", test_games=0)
    assert pg.Evaluator.load("w.json") == expected.evaluator


def test_a_function_is_tuned(tmp_path, capsys):
    source = "def judge(board, weights):\n    return weights[0] * board.turn * board.margin()\n"
    (tmp_path / "own_judge.py").write_text(source)
    line = f"tune othello --start own_judge.py:judge --weights 2 {QUICK} --json"
    assert main(line.split()) == 0
    assert json.loads(capsys.readouterr().out)["start"] == [2]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--start patterns", "features, squares"),
        ("--weights 1,2", "expected 8 weights"),
        ("--target score", "--target needs --data"),
        ("--data games --games 10", "--games does not apply"),
        ("--data absent", "absent"),
        ("--out absent/w.json", "No such file"),
        ("--out .", "directory"),
        ("--out w.json --checkpoint w.json", "different files"),
        ("--plot h.doc", ".png"),
        ("--games 1", "at least 8"),
        ("--rule caro", "does not apply"),
    ],
)
def test_a_mistake_gets_one_line(options, words, capsys, tmp_path):
    assert main(["tune", "othello", *options.split()]) == 2
    output = capsys.readouterr()
    assert words in output.err
    assert (output.out, output.err.count("\n")) == ("", 1)
    assert not list(tmp_path.iterdir())
