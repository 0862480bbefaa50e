import json
import math

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from plyground.arena import _playing
from plyground.tune import by_play

ONES = othello.SquareEvaluator(np.ones((8, 8)))
CORNERS = 1 | 1 << 7 | 1 << 56 | 1 << 63


def corners_and_discs(board, weights):
    black, white = board.bitboards()
    corners = (black & CORNERS).bit_count() - (white & CORNERS).bit_count()
    return board.turn * (weights[0] * corners + weights[1] * board.margin())


def tuned(evaluator=ONES, board=None, **options):
    options = {"depth": 1, "games": 80, "test_games": 0} | options
    return by_play(evaluator, board or othello.Board(), **options)


@pytest.fixture
def played(monkeypatch):
    """Every batch of games, as (seed, fixtures, records)."""
    batches, play = [], _playing._play_batch

    def spy(agents, fixtures, seed, *rest):
        records = play(agents, fixtures, seed, *rest)
        batches.append((seed, fixtures, records))
        return records

    monkeypatch.setattr(_playing, "_play_batch", spy)
    return batches


@pytest.mark.parametrize("method", ["spsa", "cmaes"])
def test_squares_improve_as_an_independent_match_confirms(method):
    result = tuned(games=2000, method=method, test_games=200)
    check = pg.match(pg.AlphaBeta(1, result.evaluator), pg.AlphaBeta(1, ONES), othello.Board())
    assert check.elo_interval[0] > 50
    assert result.gain_interval[0] > 50
    assert (result.gain, result.gain_interval) == (result.match.elo, result.match.elo_interval)
    assert "A gain over the start" in str(result)
    assert result.evaluator.matrix[0, 0] == result.weights.max()


def test_gomoku_improves_from_all_ones():
    start, board = gomoku.PatternEvaluator(np.ones(16)), gomoku.Board(size=9)
    result = tuned(start, board, games=600, test_games=100)
    assert result.gain_interval[0] > 0


def test_color_lines_improves_on_common_deals(played):
    start = lines.WindowEvaluator({"empty_cells": 1})
    result = tuned(start, lines.Board(), games=60, test_games=16, max_turns=25)
    assert result.gain_interval[0] > 0
    assert result.match is None
    _, fixtures, records = played[-1]
    assert [fixture.number for fixture in fixtures] == [n // 2 for n in range(16)]
    scores = np.array([record.payoff for record in records])
    assert result.gain == pytest.approx(scores[::2].mean() - scores[1::2].mean())
    assert max(len(record.moves) for record in records) == 25
    assert played[-1][0] not in [seed for seed, *_ in played[:-1]]


def test_cmaes_gives_every_candidate_the_same_deals(played):
    tuned(lines.WindowEvaluator(), lines.Board(), games=16, max_turns=3, method="cmaes")
    _, fixtures, _ = played[1]
    assert {(f.black, f.number) for f in fixtures} == {(c, d) for c in range(8) for d in (0, 1)}


def native_corners_and_discs(weights):
    return othello.FeatureEvaluator({"corners": weights[0], "discs": weights[1]})


def test_a_function_of_weights_may_return_a_native_evaluator():
    result = tuned(native_corners_and_discs, weights=[0, 1], games=4000, test_games=400)
    assert result.evaluator == native_corners_and_discs(result.weights)
    assert result.weights[0] > abs(result.weights[1])
    assert result.gain_interval[0] > 0


def test_a_function_of_board_and_weights_is_tuned_as_its_native_twin():
    result = tuned(corners_and_discs, weights=[0, 1])
    twin = tuned(native_corners_and_discs, weights=[0, 1])
    assert result.weights.tolist() == twin.weights.tolist() != [0, 1]
    board = othello.Board.from_moves("f5")
    assert result.evaluator(board) == corners_and_discs(board, result.weights)
    assert "weights[0]" in str(result)


def test_a_function_may_have_default_weights():
    def judge(board, weights=(0, 1)):
        return corners_and_discs(board, weights)

    results = [tuned(each, weights=[1, 1], games=8) for each in (judge, corners_and_discs)]
    assert results[0].weights.tolist() == results[1].weights.tolist()


def test_a_subclass_with_its_own_call_is_not_ignored():
    class Broken(othello.SquareEvaluator):
        def __call__(self, board):
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        tuned(Broken())


@pytest.mark.parametrize("method", ["spsa", "cmaes"])
def test_the_seed_alone_fixes_the_result(method):
    one, three = (tuned(method=method, test_games=8, threads=count) for count in (1, 3))
    assert one.evaluator == three.evaluator
    assert one.match.points == three.match.points
    assert tuned(method=method, seed=1).evaluator != one.evaluator


@pytest.mark.parametrize("scale", [1e-9, 0.01, 3, 1e5])
def test_the_scale_of_the_weights_does_not_matter(scale):
    plain = tuned(othello.SquareEvaluator(othello.TEXTBOOK_SQUARES))
    scaled = tuned(othello.SquareEvaluator(othello.TEXTBOOK_SQUARES * scale))
    np.testing.assert_allclose(scaled.weights / scale, plain.weights, rtol=2e-3)


def test_weights_of_zero_can_be_tuned():
    matrix = tuned(othello.SquareEvaluator(np.zeros(64)), games=6000).evaluator.matrix
    assert matrix[0, 0] == matrix.max() > 0 > matrix[1, 1]


def test_symmetric_weights_are_tied_unless_told_otherwise():
    lopsided = othello.SquareEvaluator(np.arange(64))
    matrix = tuned(lopsided).evaluator.matrix
    for image in (matrix.T, matrix[::-1], matrix[:, ::-1]):
        np.testing.assert_array_equal(matrix, image)
    assert len(set(matrix.flat)) == 10
    assert len(set(tuned(ties=False).weights)) > 50
    rows = tuned(ties=np.indices((8, 8))[0]).evaluator.matrix
    assert (rows == rows[:, :1]).all()
    assert len(set(rows.flat)) == 8


def test_the_closing_match_has_openings_of_its_own(played):
    def identities(fixtures):
        boards = [gomoku.Board.from_moves(f.opening, size=4, connect=3) for f in fixtures]
        return {min(b.transformed(k).cells.tobytes() for k in range(8)) for b in boards}

    tuned(gomoku.PatternEvaluator(), gomoku.Board(size=4, connect=3), games=400, test_games=20)
    closing = identities(played[-1][1])
    assert len(closing) == 10
    assert not closing & identities([f for _, fixtures, _ in played[:-1] for f in fixtures])


def test_a_board_with_few_openings_has_a_shorter_closing_match():
    with pytest.warns(UserWarning, match="closing match is shorter"):
        result = tuned(gomoku.PatternEvaluator(), gomoku.Board(size=3, connect=3), test_games=2000)
    assert 0 < len(result.match.points) < 2000


def test_no_gain_is_reported_as_such():
    result = tuned(lambda weights: ONES, weights=[1.0], test_games=40)
    assert result.gain == 0
    assert result.gain_interval[0] < 0 < result.gain_interval[1]
    assert "No clear gain" in str(result)


@pytest.mark.parametrize("method", ["spsa", "cmaes"])
def test_the_history_runs_from_the_start_to_the_result(method, played):
    result = tuned(games=800, method=method, depth=(1, 2))
    assert [step.games for step in result.history] == list(range(0, 801, 80))
    assert sum(len(fixtures) for _, fixtures, _ in played[1:]) == 800 + 80
    np.testing.assert_array_equal(result.history[0].weights, ONES.weights)
    np.testing.assert_array_equal(result.history[-1].weights, result.evaluator.weights)
    assert result.gain is result.gain_interval is result.match is None
    assert json.loads(json.dumps(result.to_dict()))["history"][3]["games"] == 240


def test_the_plot_shows_the_history():
    result = tuned(test_games=8)
    gains, weights = result.plot().axes
    probes = next(line for line in gains.lines if line.get_label() == "probes")
    assert list(probes.get_ydata()) == [step.gain for step in result.history]
    corner = next(line for line in weights.lines if line.get_label() == "a1")
    assert list(corner.get_ydata()) == [step.weights[0] for step in result.history]


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"evaluator": gomoku.PatternEvaluator()}, TypeError, "for gomoku, not for othello"),
        ({"evaluator": othello.SquareEvaluator}, TypeError, "call it"),
        ({"evaluator": 3, "weights": [1]}, TypeError, "callable"),
        ({"evaluator": corners_and_discs}, TypeError, "needs weights="),
        ({"evaluator": corners_and_discs, "weights": []}, ValueError, "vector"),
        ({"evaluator": corners_and_discs, "weights": [1, math.nan]}, ValueError, "finite"),
        ({"evaluator": corners_and_discs, "weights": "ab"}, TypeError, "numbers"),
        ({"evaluator": lambda: 0, "weights": [1]}, TypeError, "must take"),
        ({"evaluator": lambda weights: 0, "weights": [1]}, TypeError, "return an evaluator"),
        ({"evaluator": lambda w: ONES, "weights": [1] * 600, "method": "cmaes"}, ValueError, "512"),
        ({"evaluator": lambda w: ONES, "weights": [1] * 5000}, ValueError, "use fit"),
        ({"board": "othello"}, TypeError, "must be a board"),
        ({"board": othello.Board.from_string("X" * 64 + " X")}, ValueError, "already over"),
        ({"method": "adam"}, ValueError, "choose from spsa, cmaes"),
        ({"games": 7}, ValueError, "at least 8"),
        ({"games": 1e3}, TypeError, "integer"),
        ({"depth": 0}, ValueError, "depth"),
        ({"depth": ()}, ValueError, "depth"),
        ({"step": 0}, ValueError, "step"),
        ({"step": 100}, ValueError, "step"),
        ({"ties": [0, 1]}, ValueError, "2 labels for 64"),
        ({"ties": 3}, TypeError, "label"),
        ({"test_games": 2}, ValueError, "at least 4"),
        ({"max_turns": 5}, ValueError, "one player"),
        ({"seed": -1}, ValueError, "seed"),
        ({"threads": 0}, ValueError, "threads"),
        ({"tag": 1}, TypeError, "tag"),
    ],
)
def test_mistakes_are_named(options, error, words):
    with pytest.raises(error, match=words):
        tuned(**options)


def test_a_function_that_returns_agents_tunes_their_settings():
    def searcher(weights):
        return pg.AlphaBeta(nodes=round(2 ** min(max(weights[0], 3), 12)))

    with pytest.warns(UserWarning, match="depth has no effect"):
        found = tuned(searcher, games=400, weights=[6])
    assert found.evaluator == searcher(found.weights)
    assert found.weights[0] > 7
