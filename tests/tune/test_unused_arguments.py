"""What tuning does not use is reported, and the order of a dataset's games is not used at all."""

import json

import pytest

import plyground as pg
from plyground import othello

START = othello.FeatureEvaluator({"discs": 1})


@pytest.mark.parametrize(
    ("options", "message"),
    [({"tag": "a"}, "tag is not used"), ({"test_games": 5}, "test_games=5 is 4")],
)
def test_by_play_reports(options, message):
    with pytest.warns(UserWarning, match=message):
        pg.tune.by_play(START, othello.Board(), games=8, depth=1, **options)


@pytest.mark.parametrize("name", ["depth", "threads"])
def test_fit_reports_settings_of_a_match_that_is_not_played(name):
    data = pg.selfplay(othello.Board(), pg.Random(), 4)
    with pytest.warns(UserWarning, match=f"{name} is for the closing match"):
        pg.tune.fit(START, data, test_games=0, **{name: 1})


def test_fit_reports_leaving_out_most_rows():
    games = pg.match(pg.Random(), pg.Random(1), othello.Board(), 30).games
    data = pg.Dataset.from_games([g.board.rewound(40) if n % 3 else g for n, g in enumerate(games)])
    with pytest.warns(UserWarning, match="rows have a result to fit"):
        pg.tune.fit(START, data, validation=0.5, test_games=0)


@pytest.mark.filterwarnings("ignore:games.0. has no moves")
@pytest.mark.parametrize("opening", ["standard", "ring"])
def test_the_closing_match_does_not_start_where_the_first_game_does(opening):
    def closing_starts(games):
        result = pg.tune.fit(START, pg.Dataset.from_games(games), depth=1, test_games=4)
        return {game.board.rewound().to_string() for game in result.match.games}

    games = pg.match(pg.Random(), pg.Random(1), othello.Board(opening), 6).games
    late = othello.Board.from_string(games[0].board.rewound(games[0].board.ply - 4).to_string())
    endgame = othello.Game(pg.Random(), pg.Random(), late)
    endgame.play()
    own, usual = {othello.Board(opening).to_string()}, {othello.Board().to_string()}
    assert closing_starts(games) == closing_starts([late, *games]) == own
    assert closing_starts([endgame, *games]) == closing_starts([*games, endgame]) == usual


def test_validation_games_without_a_target_are_reported_and_null_in_json():
    finished = pg.match(pg.Random(), pg.Random(), othello.Board(), 2).games[0]
    data = pg.data.Dataset.from_games([finished, othello.Board.from_moves("f5d6")])
    with pytest.warns(UserWarning, match="no row of the validation games has a margin"):
        result = pg.tune.fit(othello.PatternEvaluator(), data, target="margin", test_games=0)
    figures = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert figures["history"][-1]["validation_loss"] is None
    assert "nan" not in repr(result)
