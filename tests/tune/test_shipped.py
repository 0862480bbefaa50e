import re
from pathlib import Path

import numpy as np
import pytest

import plyground as pg
from plyground import othello
from plyground.cli import main
from plyground.tune._target import untuned

MANUAL = Path(__file__).parents[2] / "docs" / "tuning.md"


def test_the_untuned_squares_are_the_textbook_table():
    np.testing.assert_array_equal(untuned("othello.squares").matrix, othello.TEXTBOOK_SQUARES)


@pytest.mark.parametrize("depth", [2, 3])
def test_the_shipped_squares_beat_the_textbook_table(depth):
    tables = othello.SquareEvaluator(), othello.SquareEvaluator(othello.TEXTBOOK_SQUARES)
    result = pg.match(*(pg.AlphaBeta(depth, table) for table in tables), othello.Board(), seed=5)
    assert result.elo_interval[0] > 0


@pytest.mark.slow
@pytest.mark.timeout(1200)
@pytest.mark.parametrize(
    "kind", ["othello.squares", "othello.features", "gomoku.patterns", "lines.windows"]
)
def test_the_manuals_command_reproduces_the_shipped_weights(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = MANUAL.read_text(encoding="utf-8")
    (command,) = re.findall(rf"^plyground (tune .* --out {kind}\.json)$", text, re.MULTILINE)
    assert main(command.split()) == 0
    tuned = pg.Evaluator.load(f"{kind}.json")
    assert tuned == type(tuned)()
