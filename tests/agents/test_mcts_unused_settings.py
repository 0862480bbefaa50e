import pickle
import warnings

import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from plyground.examples import Nim


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"noise_alpha": 0.03}, "noise_alpha has no effect without noise"),
        ({"gumbel_moves": 4}, "gumbel_moves has no effect without gumbel"),
        ({"gumbel_scale": 0}, "gumbel_scale has no effect without gumbel"),
        ({"cache": 100}, "cache has no effect without a network"),
        ({"leaves": 8}, "leaves has no effect without a network"),
        ({"scale": 3}, "scale has no effect without an evaluator"),
        ({"temperature_plies": 9}, "temperature_plies has no effect"),
        ({"temperature": 1, "temperature_plies": 0}, "no effect from ply 0 on"),
        ({"temperature": [1, 1, 0.5], "temperature_plies": 2}, "no effect from ply 2 on"),
    ],
)
def test_a_setting_that_needs_another_is_reported_once(settings, words):
    with pytest.warns(UserWarning, match=words) as said:
        pickle.loads(pickle.dumps(pg.MCTS(5, **settings)))(othello.Board())
    assert [warning.filename for warning in said] == [__file__]


@pytest.mark.parametrize(
    ("board", "settings"),
    [
        (othello.Board(), {"playouts": "heavy"}),
        (Nim().board(), {"playouts": "heavy"}),
        (othello.Board(), {"decisive_moves": True}),
        (othello.Board(), {"candidates": True}),
        (lines.Board(), {"reuse": True}),
        (lines.Board(), {"prove": False}),
        (lines.Board(), {"scale": 2, "evaluator": lines.WindowEvaluator()}),
    ],
)
def test_a_setting_for_another_game_is_reported_and_changes_nothing(board, settings):
    name, *others = settings
    with pytest.warns(UserWarning, match=f"{name}.* has no effect in"):
        found = pg.MCTS(20, **settings).search(board)
    usual = pg.MCTS(20, **{other: settings[other] for other in others}).search(board)
    assert (found.score, list(found.visits)) == (usual.score, list(usual.visits))


def test_heavy_playouts_are_refused_where_nothing_is_played_out():
    for judge in ("network", "evaluator"):
        with pytest.raises(ValueError, match="replaces playouts"):
            pg.MCTS(playouts="heavy", **{judge: print})
    with pytest.raises(ValueError, match="playouts"):
        pg.MCTS(playouts="light")


def test_settings_that_are_used_bring_no_warning():
    settings = {"noise": 0.2, "noise_alpha": 1, "gumbel": True, "gumbel_moves": 4, "reuse": True}
    settings |= {"temperature": 1, "temperature_plies": 4, "candidates": False}
    with warnings.catch_warnings(action="error"):
        pg.MCTS(5, playouts="heavy", decisive_moves=False, **settings)(gomoku.Board())
