"""The pattern evaluator: its accuracy, its files and its training."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest

import plyground as pg
from plyground import othello
from plyground.evaluators import Evaluator
from support.fresh_python import run_python
from support.positions import endgame_error

Patterns = othello.PatternEvaluator
GAME = "d3c3c4e3c2c5e2b3b5d2c6f1f4b6d6b4a6f3f5c1a5g4h3e6a4g3a3d7f2c7h4g1e7g5f6g2e8b7e1d1d8c8a8b2b8"
FIXTURE = Path(__file__).parents[1] / "fixtures" / "patterns-v1.bin.gz"


def test_it_predicts_the_exact_margin():
    assert endgame_error(Patterns()) < 9 < 20 < endgame_error(Patterns.untrained())


def test_it_serves_the_teaching_searches():
    board = othello.Board()
    for make in (lambda e: pg.AlphaBeta(2, e), lambda e: pg.MCTS(100, evaluator=e)):
        result = pg.match(make(Patterns()), make(othello.SquareEvaluator()), board, games=20)
        assert result.score > 0.75


def test_weights_survive_files_and_pickles(tmp_path):
    trained = Patterns()
    halved = trained.with_weights(trained.weights / 2)
    assert np.abs(halved.weights - trained.weights / 2).max() <= 1 / 16
    halved.save(tmp_path / "half")
    assert (tmp_path / "half").stat().st_size < 4_000_000
    assert Evaluator.load(tmp_path / "half") == pickle.loads(pickle.dumps(halved)) == halved
    assert halved != trained == Patterns(trained.weights)


def test_a_file_of_the_first_format_keeps_its_meaning(tmp_path):
    """Its weights run from -1 to 1 disc by eighths, over and over."""
    (tmp_path / "old").write_bytes(gzip.decompress(FIXTURE.read_bytes()))
    evaluator = Patterns.load(tmp_path / "old")
    assert np.array_equal(evaluator.weights, np.arange(len(evaluator.weights)) % 17 / 8 - 1)
    board = othello.Board.from_moves(GAME)
    assert [evaluator(board.rewound(ply)) for ply in (0, 11, 30, 45)] == [-11.125, 0.0, 3.5, 3.125]


def test_bad_weights_are_refused():
    for weights in ([1, 2], np.full_like(Patterns().weights, np.nan), np.zeros((2, 2))):
        with pytest.raises(ValueError, match="weights"):
            Patterns(weights)


@pytest.mark.parametrize("target", ["score", "margin"])
def test_fitting_learns_from_self_play_and_a_seed_fixes_it(target):
    data = pg.selfplay(othello.Board(), othello.Engine(1, endgame=6), games=1000, explore=0.1)
    first, second = (
        pg.tune.fit(Patterns.untrained(), data, target=target, test_games=0) for _ in range(2)
    )
    assert first.evaluator == second.evaluator
    assert first.history[-1].training_loss < first.history[0].training_loss
    assert endgame_error(first.evaluator) < 0.7 * endgame_error(Patterns.untrained())


def test_scores_that_are_not_discs_are_refused():
    data = pg.selfplay(othello.Board(), pg.AlphaBeta(1), games=10)
    with pytest.raises(ValueError, match="not in discs"):
        pg.tune.fit(Patterns(), data, target="score")


def test_the_command_trains_weights_from_nothing(tmp_path):
    options = ["--generations", "2", "--games", "1500", "--depth", "1"]
    command = ["-m", "plyground", "retrain", "othello", "--out", str(tmp_path / "new")]
    done = run_python(*command, *options)
    assert done.stdout.count("generation") == 2, done.stderr
    assert endgame_error(Patterns.load(tmp_path / "new")) < 0.7 * endgame_error(
        Patterns.untrained()
    )
