"""The native evaluators and their files."""

import errno
import json
import math
import os
import pickle
from pathlib import Path

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from plyground.evaluators import default_evaluator
from support import plain_gomoku, plain_lines, plain_othello
from support.platforms import deep_json
from support.positions import finished, played

FIXTURE = Path(__file__).parents[1] / "fixtures" / "weights-v1.json"
FIXTURE_WEIGHTS = [1.5, -2, 3, 0.25, 50, -6, -7, 0]
KINDS = [
    othello.SquareEvaluator,
    othello.FeatureEvaluator,
    othello.StabilityEvaluator,
    gomoku.PatternEvaluator,
    lines.WindowEvaluator,
]


@pytest.fixture(params=KINDS, ids=lambda kind: kind.__name__)
def evaluator(request):
    shipped = request.param()
    return shipped.with_weights(np.random.default_rng(0).normal(size=shipped.weights.shape))


def board_for(evaluator):
    return played(getattr(pg, evaluator.game).Board(), 21)


def named_features(evaluator, board):
    return dict(zip(evaluator.names, evaluator.features(board).tolist(), strict=True))


@pytest.mark.parametrize("plies", range(0, 60, 3))
def test_othello_features_are_the_plain_ones(plies):
    board = played(othello.Board(), plies, seed=plies)
    grid, found = board.cells.tolist(), named_features(othello.FeatureEvaluator(), board)
    del found["stability"]
    assert found == plain_othello.features(grid, board.turn)
    assert othello.StabilityEvaluator([1])(board) == plain_othello.stability_points(
        grid, board.turn
    )
    matrix = np.arange(64).reshape(8, 8)
    assert othello.SquareEvaluator(matrix)(board) == (matrix * board.cells).sum() * board.turn


@pytest.mark.parametrize(
    ("rows", "stable"),
    [
        (["-XXX----", "-XX-----"], 0),
        (["XXX-X--O"], 3 - 1),
        (["XXX-----", "XX------", "X-------"], 6),
        (["X-------", "-X------"], 1),
        (["XOXXOXXX"], 6 - 2),
        (["XXXXXOOO"] * 8, 40 - 24),
    ],
)
def test_stability_counts_discs_that_cannot_flip(rows, stable):
    cells, evaluator = "".join(rows).ljust(64, "-"), othello.FeatureEvaluator({"stability": 1})
    assert evaluator(othello.Board.from_string(cells + "X")) == stable
    assert evaluator(othello.Board.from_string(cells + "O")) == -stable


@pytest.mark.parametrize(("size", "plies"), [(5, 8), (9, 31), (15, 12), (15, 90), (26, 151)])
def test_gomoku_patterns_are_the_plain_ones_however_the_position_arose(size, plies):
    evaluator, board = gomoku.PatternEvaluator(), played(gomoku.Board(size), plies)
    counts = plain_gomoku.features(board.cells.tolist(), board.turn)
    expected = {name: n if name.startswith("own") else -n for name, n in counts.items()}
    retraced = finished(board).rewound(board.ply)
    for twin in (board, retraced, gomoku.Board.from_array(board.cells, board.turn)):
        assert named_features(evaluator, twin) == expected


@pytest.mark.parametrize("colors", [2, 3, 7])
@pytest.mark.parametrize("filled", [0.2, 0.5, 0.9])
def test_color_lines_windows_are_the_plain_ones(colors, filled):
    generator = np.random.default_rng(0)
    cells = generator.integers(8 - colors, 8, (9, 9)) * (generator.random((9, 9)) < filled)
    found = named_features(lines.WindowEvaluator(), lines.Board.from_array(cells))
    assert found == plain_lines.features(cells.tolist())


def test_the_value_is_the_weighted_sum_of_the_features(evaluator):
    board = board_for(evaluator)
    assert evaluator(board) == pytest.approx(evaluator.weights @ evaluator.features(board))


@pytest.mark.parametrize("kind", KINDS)
def test_shipped_weights_judge_symmetric_positions_alike(kind):
    board = board_for(kind())
    assert [kind()(board.transformed(k)) for k in range(8)] == pytest.approx([kind()(board)] * 8)


@pytest.mark.parametrize("game", ["othello", "gomoku", "lines"])
def test_a_search_without_an_evaluator_uses_the_games_own(game):
    kind = pg.Expectimax if game == "lines" else pg.AlphaBeta
    evaluator = default_evaluator(game)
    board = board_for(evaluator)
    assert kind(1).search(board).score == kind(1, evaluator).search(board).score


def test_an_evaluator_never_changes(evaluator):
    board, weights = board_for(evaluator), evaluator.weights
    value, twin = evaluator(board), evaluator.with_weights(weights)
    weights *= 2
    assert (evaluator(board), twin(board), twin) == (value, value, evaluator)
    assert evaluator.with_weights(weights)(board) == 2 * value
    assert evaluator.with_weights(weights) != evaluator


def test_weights_may_be_given_by_name():
    assert othello.FeatureEvaluator({"frontier": 2}).weights.tolist() == [0, 2, 0, 0, 0, 0, 0, 0]
    assert othello.SquareEvaluator({"b1": 3}).matrix[0].tolist() == [0, 3, 0, 0, 0, 0, 0, 0]
    with pytest.raises(ValueError, match="unknown feature 'mobilty': choose from mobility"):
        othello.FeatureEvaluator({"mobilty": 1})


def test_unfit_weights_are_refused(evaluator):
    count = len(evaluator.weights)
    with pytest.raises(ValueError, match=f"expected {count} weights"):
        evaluator.with_weights([1] * (count + 1))
    with pytest.raises(ValueError, match="finite"):
        evaluator.with_weights([math.nan] * count)
    with pytest.raises(TypeError, match="numbers"):
        evaluator.with_weights(["1"] * count)


def test_a_subclass_with_its_own_call_is_obeyed():
    class Constant(othello.SquareEvaluator):
        def __call__(self, board):
            return 42

    assert pg.AlphaBeta(2, Constant()).search(othello.Board()).score == 42


def test_weights_survive_a_file_and_a_pickle_exactly(evaluator, tmp_path):
    path, board = tmp_path / "weights.json", board_for(evaluator)
    evaluator.save(path)
    twins = type(evaluator).load(path), pg.Evaluator.load(str(path))
    for twin in (*twins, pickle.loads(pickle.dumps(evaluator))):
        assert (twin, twin(board)) == (evaluator, evaluator(board))
    assert list(tmp_path.iterdir()) == [path]


def test_a_version_1_file_loads():
    assert pg.Evaluator.load(FIXTURE) == othello.FeatureEvaluator(FIXTURE_WEIGHTS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_may_be_reordered_and_saved_by_any_editor(encoding, tmp_path):
    text = json.dumps(json.loads(FIXTURE.read_bytes()), sort_keys=True, indent="\t")
    (tmp_path / "edited").write_text(text, encoding=encoding, newline="\r\n")
    assert pg.Evaluator.load(tmp_path / "edited").weights.tolist() == FIXTURE_WEIGHTS


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1.5,", "1.5", "line 7, column 5"),
        ('"version": 1', '"version": 99', "version 99 needs a newer"),
        ('"version": 1,', "", "version"),
        ("plyground-weights", "other", "not a plyground-weights file"),
        ("othello.features", "chess.material", "unknown evaluator"),
        ('"mobility": 1.5,', "", "no weight for mobility"),
        ("mobility", "mobilty", "unknown feature 'mobilty'"),
        ("1.5", '"high"', "mobility must be a number"),
        ("1.5", "NaN", "mobility must be finite"),
        pytest.param("1.5", "[" * 100_000, "not readable", marks=deep_json),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_names_the_place_and_the_cause(old, new, message, tmp_path):
    path = tmp_path / "bad.json"
    path.write_text(FIXTURE.read_text().replace(old, new))
    with pytest.raises(pg.ParseError, match=rf"bad\.json: .*{message}"):
        pg.Evaluator.load(path)


def test_an_empty_file_is_called_empty(tmp_path):
    (tmp_path / "weights").touch()
    with pytest.raises(pg.ParseError, match="weights: not a plyground-weights file: it is empty"):
        othello.NetworkEvaluator.load(tmp_path / "weights")


def test_a_file_of_another_kind_or_of_endless_size_is_refused(tmp_path):
    with pytest.raises(pg.ParseError, match=r"othello\.features, not PatternEvaluator"):
        gomoku.PatternEvaluator.load(FIXTURE)
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(2**26 + 1)
    with pytest.raises(pg.ParseError, match="over the limit"):
        pg.Evaluator.load(tmp_path / "huge")


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "weights.json"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"No space.*weights\.json"):
        othello.FeatureEvaluator().save(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_weight_given_twice_is_refused(tmp_path):
    path = tmp_path / "twice.json"
    othello.FeatureEvaluator().save(path)
    path.write_text(path.read_text().replace('"discs"', '"discs": 1, "discs"'))
    with pytest.raises(pg.ParseError, match="discs"):
        pg.Evaluator.load(path)
