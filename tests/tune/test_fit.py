import json

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from plyground.tune import fit
from plyground.tune._target import untuned

TEACHER = othello.FeatureEvaluator([8, -6, 12, 3, 50, -45, -15, 0])
START = othello.FeatureEvaluator({"discs": 1})


@pytest.fixture(scope="module")
def data():
    return pg.selfplay(othello.Board(), pg.AlphaBeta(2, TEACHER), 120, explore=0.1)


def table(evaluator, data, key):
    """Features and targets, by way of boards rather than packed rows."""
    rows = [
        evaluator.features(game.board.rewound(ply))
        for game in data.games()
        for ply in range(game.board.ply)
    ]
    return np.array(rows), data.arrays()[key].astype(float)


@pytest.mark.parametrize("penalty", [0, 0.1])
@pytest.mark.parametrize("target", ["margin", "score"])
def test_least_squares_equals_the_textbook_formula(data, target, penalty):
    result = fit(START, data, target=target, regularization=penalty, seed=3, test_games=0)
    (x, y), (held_x, held_y) = (table(START, part, target) for part in data.split(0.1, seed=3))
    known, held = np.abs(y) < pg.WIN / 2, np.abs(held_y) < pg.WIN / 2
    x, y = x[known], y[known]
    expected = np.linalg.solve(x.T @ x + penalty * np.diag((x**2).sum(axis=0)), x.T @ y)
    np.testing.assert_allclose(result.weights, expected, rtol=1e-3)
    losses = np.mean((x @ expected - y) ** 2), np.mean((held_x @ expected - held_y)[held] ** 2)
    assert result.history[-1] == pytest.approx(losses)


def test_logistic_regression_equals_plain_gradient_descent(data):
    result = fit(START, data, regularization=0.01, test_games=0)
    x, y = table(START, data.split()[0], "value")
    sizes, point = np.sqrt((x**2).mean(axis=0)), np.zeros(8)
    x = x / sizes
    for _ in range(1000):
        errors = 1 / (1 + np.exp(-x @ point)) - (y + 1) / 2
        point -= errors @ x / len(x) + 0.02 * point
    np.testing.assert_allclose(result.weights, point / sizes, rtol=2e-3, atol=1e-5)
    assert result.history[0].training_loss == pytest.approx(np.log(2))


def test_validation_chooses_the_penalty(data):
    start, options = othello.SquareEvaluator(), {"ties": False, "test_games": 0}
    chosen = fit(start, data, **options)
    for penalty in (1e-6, 1e-3, 1e-1):
        other = fit(start, data, regularization=penalty, **options)
        assert chosen.history[-1].validation_loss <= other.history[-1].validation_loss
    assert fit(start, data, regularization=chosen.regularization, **options).evaluator == (
        chosen.evaluator
    )


def test_the_fit_plays_better_and_says_so(data):
    result = fit(START, data, test_games=100)
    assert result.gain_interval[0] > 100
    assert len(result.match.games) == 100
    assert json.loads(json.dumps(result.to_dict()))["gain"] == result.gain
    training, validation = result.plot().axes[0].lines
    assert list(zip(training.get_ydata(), validation.get_ydata(), strict=True)) == result.history


def test_symmetric_weights_are_tied(data):
    matrix = fit(othello.SquareEvaluator(), data, test_games=0).evaluator.matrix
    np.testing.assert_array_equal(matrix, np.rot90(matrix))
    np.testing.assert_array_equal(matrix, matrix.T)
    assert matrix[0, 0] == matrix.max()


def test_gomoku_learns_that_its_own_four_wins():
    player = pg.AlphaBeta(1, untuned("gomoku.patterns"))
    games = pg.selfplay(gomoku.Board(size=9), player, 400, explore=0.1)
    result = fit(gomoku.PatternEvaluator(), games, test_games=0)
    assert dict(zip(result.names, result.weights, strict=True))["own_four"] > 1
    assert result.history[-1].validation_loss < np.log(2)


def test_color_lines_is_fitted_beside_a_constant():
    start = lines.WindowEvaluator()
    games = pg.selfplay(lines.Board(), pg.Expectimax(), 6, explore=0.3)
    result = fit(start, games, regularization=0, test_games=4, max_turns=5)
    x, y = table(start, games.split()[0], "value")
    expected = np.linalg.lstsq(np.c_[x, np.ones(len(x))], y, rcond=None)[0]
    np.testing.assert_allclose(result.weights, expected[:-1], rtol=2e-3)
    assert "fresh deals" in str(result)


def test_rows_without_the_target_are_left_out():
    unfinished = [othello.Board.from_moves(moves) for moves in ("f5d6", "f5f6", "d3c3")]
    for target in ("result", "score", "margin"):
        with pytest.raises(ValueError, match=f"has a {target} to fit"):
            fit(START, pg.Dataset.from_games(unfinished), target=target)


def test_the_engines_patterns_are_fitted(data):
    start = othello.PatternEvaluator.untrained()
    result = fit(start, data, target="margin", test_games=4)
    assert result.evaluator != start
    assert result.history[-1].training_loss < np.mean(data.arrays("margin")["margin"] ** 2)
    assert len(str(result)) + len(json.dumps(result.to_dict())) < 10_000


def test_another_kind_of_evaluator_fits_itself(data):
    calls = []

    class Own(pg.Evaluator):
        _KIND, _heuristic, weights = "othello.own", START._heuristic, np.zeros(200)

        def _fit(self, train, validation, **options):
            calls.append((train.num_games, validation.num_games, options))
            return self, [(2.0, 3.0), (1.0, 2.5)]

    result = fit(Own(), data, target="margin", validation=0.25, seed=4, test_games=4)
    assert calls == [
        (90, 30, {"target": "margin", "regularization": None, "seed": 4, "progress": True})
    ]
    assert result.history[1].validation_loss == 2.5
    assert "mean size of 200" in str(result)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"evaluator": lambda board: 0}, TypeError, "by_play"),
        ({"evaluator": gomoku.PatternEvaluator()}, TypeError, "for gomoku"),
        ({"data": "folder"}, TypeError, "Dataset"),
        ({"target": "wins"}, ValueError, "choose from"),
        ({"regularization": -1}, ValueError, "regularization"),
        ({"validation": 0}, ValueError, "validation"),
        ({"validation": 1}, ValueError, "validation"),
        ({"depth": 0}, ValueError, "depth"),
    ],
)
def test_mistakes_are_named(data, options, error, words):
    with pytest.raises(error, match=words):
        fit(**{"evaluator": START, "data": data} | options)


def test_one_game_cannot_be_split():
    with pytest.raises(ValueError, match="two games"):
        fit(START, pg.selfplay(othello.Board(), pg.Random(), 1))
