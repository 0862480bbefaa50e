"""Fair colours, openings that count once, and arguments that go unused."""

import itertools
import warnings

import numpy as np
import pytest

import plyground as pg
from plyground import arena, gomoku, lines, othello
from plyground.examples import Pig
from plyground.tune._match_runner import checked_runner
from support.positions import first_move

pytestmark = pytest.mark.filterwarnings("error")

BOARD = othello.Board()
OPENING = othello.Board.from_moves("f5d6c3d3")
FIXED = pg.AlphaBeta(2), pg.AlphaBeta(1)


def warned(run, *arguments, **options):
    """The result, and all its warnings as one text. Each must point at the caller."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        result = run(*arguments, **options)
    assert {warning.filename for warning in caught} <= {__file__}
    return result, "\n".join(str(warning.message) for warning in caught)


def width(interval):
    return interval[1] - interval[0]


@pytest.mark.parametrize("games", [1, 3])
def test_an_odd_round_robin_is_fair_to_equal_agents(games):
    field = dict.fromkeys("abcd", pg.AlphaBeta(1))
    result, said = warned(pg.round_robin, field, BOARD, games)
    assert f"games={games} is odd, so each pair plays {games + 1}" in said
    assert [(r.name, r.score, r.elo) for r in result.ratings] == [(n, 0.5, 0) for n in "abcd"]


def test_an_odd_match_is_played_as_asked_with_a_warning():
    result, said = warned(pg.match, *FIXED, BOARD, 3)
    assert "AlphaBeta(depth=2) has Black once more" in said
    assert len(result.points) == 3


def test_symmetries_of_an_opening_count_once():
    turned = [OPENING.transformed(k) for k in range(8)]
    result, said = warned(pg.match, *FIXED, BOARD, openings=turned)
    assert "16 games share only 1 opening" in said
    assert "16 games in 1 independent trial" in str(result)
    assert width(result.score_interval) > 0.8


def test_transpositions_and_repeats_count_once():
    board, agents = gomoku.Board(9), (gomoku.ClassicScorer(), pg.AlphaBeta(1))
    orders = itertools.product(itertools.permutations(["e5", "d4"]), [("e4", "f6"), ("f6", "e4")])
    same = [gomoku.Board.from_moves([b[0], w[0], b[1], w[1]], size=9) for b, w in orders]
    once = pg.match(*agents, board, openings=same[:1])
    for options in ({"openings": same}, {"openings": same[:1], "games": 8}):
        result, said = warned(pg.match, *agents, board, **options)
        assert "only 2 of the 8 games differ" in said
        assert (result.score, result.score_interval) == (once.score, once.score_interval)


def test_replayed_games_do_not_narrow_ratings():
    field, given = [*FIXED, first_move], arena.openings(BOARD, 3)
    once = pg.round_robin(field, BOARD, openings=given)
    again, said = warned(pg.round_robin, field, BOARD, 60, openings=given)
    assert "only 18 of the 180 games differ" in said
    assert [r[:3] for r in again.ratings] == [r[:3] for r in once.ratings]


def test_agents_with_randomness_make_a_new_trial_of_each_visit():
    result, said = warned(pg.match, pg.Random(), pg.Random(1), BOARD, 200, openings=[BOARD])
    pairs = np.reshape(result.points, (-1, 2)).mean(axis=1)
    assert width(result.score_interval) == pytest.approx(2 * 1.96 * pairs.std() / 10, rel=0.05)
    assert "differ" not in said


def test_a_probe_of_tuning_counts_its_repeated_openings_once():
    runner = checked_runner(gomoku.Board(3, connect=3), 1, 0, 0, None, 1)
    gain = runner.gain(lambda board: board.key() % 7, lambda board: 0, 4000, ("probe", 0))
    distinct = len({tuple(game.moves[: min(game.times)]) for game in gain.match.games})
    assert f"4,000 games in {distinct} independent trials" in str(gain.match)


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (lambda: pg.match(*FIXED, BOARD, 2, openings=[BOARD, OPENING]), "first 1 of the 2"),
        (lambda: pg.round_robin(FIXED, BOARD, 2, openings=(BOARD, OPENING)), "first 1 of the 2"),
        (lambda: pg.match(*FIXED, OPENING, openings=[BOARD]), "position on board is not used"),
        (lambda: pg.match(*FIXED, othello.Board("ring"), openings=[BOARD]), "position on board"),
        (lambda: pg.match(first_move, first_move, Pig(5).board(seed=1), 2), "seed of board"),
        (lambda: pg.evaluate(pg.Random(), lines.Board(3), 1), "seed of board"),
    ],
)
def test_what_goes_unused_is_reported(run, message):
    assert message in warned(run)[1]


def test_openings_may_continue_from_the_board():
    further = arena.openings(OPENING, 2)
    assert len(pg.match(*FIXED, OPENING, openings=further).games) == 4


def test_no_name_hides_another():
    result = pg.round_robin({1: FIXED[0], "1": FIXED[1], "1 #2": first_move}, BOARD, 2)
    assert len(result.matches) == len({rating.name for rating in result.ratings}) == 3


def test_max_turns_draws_a_built_in_game():
    result = pg.match(*FIXED, BOARD, 4, max_turns=5)
    assert (result.points, result.truncated) == ([0.5] * 4, 4)
    assert [(len(game.times), game.result) for game in result.games] == [(5, 0)] * 4
