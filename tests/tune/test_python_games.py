"""Tuning a function on a game written in Python."""

import pytest

import plyground as pg
from plyground.examples import Nim, Pig


def nim_sum(board, weights):
    """With a positive weight it knows who wins."""
    first, second, third = board.state[0]
    return weights[0] * (0.1 if first ^ second ^ third else -0.1)


def banked(weights):
    return lambda board: weights[0] * (board.state.own - board.state.other) / 100


@pytest.mark.parametrize("method", ["spsa", "cmaes"])
def test_the_sign_of_a_single_weight_is_mended(method):
    options = {"depth": 1, "games": 240, "test_games": 20, "step": 1.5, "method": method}
    result = pg.tune.by_play(nim_sum, Nim((5, 6, 9)).board(), weights=[-1], **options)
    assert result.weights[0] > 0
    assert result.gain > 0


def test_a_game_with_chance_resumes_only_under_its_own_rules(tmp_path):
    options = {"games": 16, "depth": 1, "weights": [1], "checkpoint": tmp_path / "run.json"}
    first, again = (pg.tune.by_play(banked, Pig(9).board(), tag="a", **options) for _ in range(2))
    assert again.to_dict()["history"] == first.to_dict()["history"]
    assert again.match.points == first.match.points
    assert len({tuple(game.board._steps) for game in first.match.games}) > 2
    with pytest.raises(ValueError, match="another run: it has rules"):
        pg.tune.by_play(banked, Pig(8).board(), tag="a", **options)
    for tag in (None, ""):
        with pytest.raises(ValueError, match="needs tag="):
            pg.tune.by_play(banked, Pig(9).board(), tag=tag, **options)


def test_what_cannot_be_tuned_is_refused():
    board = Nim().board()
    with pytest.raises(TypeError, match="must return an evaluator or an agent, not int"):
        pg.tune.by_play(lambda weights: 1, board, weights=[1], games=8)
    with pytest.raises(TypeError, match="for othello, not for Nim"):
        pg.tune.by_play(pg.othello.SquareEvaluator(), board)
    with pytest.raises(TypeError, match="by_play"):
        pg.tune.fit(pg.othello.SquareEvaluator(), pg.selfplay(board, pg.Random(), 2))
