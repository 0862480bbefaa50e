"""`pg.sprt`: when it stops, and what it counts."""

import concurrent.futures
import io
import itertools
import json
import math
import pickle
import sys

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from plyground._support import progress
from plyground.arena import _openings
from plyground.arena._likelihood import Hypotheses
from plyground.examples import Nim
from support.networks import Scrambler
from support.simulation import Declared

BOARD = othello.Board(size=6)
STRONG, WEAK = pg.AlphaBeta(2), pg.AlphaBeta(1)
STARTS = [othello.Board.from_moves(line) for line in ("f5d6", "f5f6", "f5f4")]


def summary(test):
    return test.decision, test.llr, test.pentanomial, [game.moves for game in test.games]


def counts(points):
    sums = [first + second for first, second in zip(points[::2], points[1::2], strict=True)]
    return tuple(sums.count(halves / 2) for halves in range(5))


@pytest.mark.parametrize("model", ["logistic", "normalized"])
@pytest.mark.parametrize(("a", "b", "decision"), [(STRONG, WEAK, "H1"), (WEAK, STRONG, "H0")])
def test_it_stops_at_the_first_pair_past_a_bound(a, b, decision, model):
    test = pg.sprt(a, b, BOARD, 0, 30, alpha=0.02, beta=0.1, model=model)
    assert isinstance(test, pg.arena.MatchResult)
    assert (test.decision, test.pentanomial) == (decision, counts(test.points))
    assert test.bounds == pytest.approx((math.log(0.1 / 0.98), math.log(0.9 / 0.02)))
    ratio = Hypotheses(0, 30, 0.02, 0.1, model).llr
    *earlier, last = (ratio(counts(test.points[: n + 2])) for n in range(0, len(test.points), 2))
    assert test.bounds[0] < min(earlier) <= max(earlier) < test.bounds[1]
    assert last == test.llr
    assert not test.bounds[0] < last < test.bounds[1]
    assert f"{decision} accepted" in str(test)
    assert json.loads(json.dumps(test.to_dict(), allow_nan=False))["decision"] == decision
    assert summary(pickle.loads(pickle.dumps(test))) == summary(test)


def test_it_is_the_same_wherever_it_is_played():
    agents = pg.MCTS(12), pg.MCTS(8), BOARD
    whole = summary(pg.sprt(*agents, elo1=20, threads=1))
    assert len(whole[-1]) > 200
    assert summary(pg.sprt(*agents, elo1=20, threads=3)) == whole
    with concurrent.futures.ThreadPoolExecutor(3) as pool:
        assert summary(pg.sprt(*agents, elo1=20, executor=pool)) == whole
    assert summary(pg.sprt(*agents, elo1=20, seed=1)) != whole


def test_a_batch_changes_nothing_and_fills_the_calls_of_each_network():
    networks = [Scrambler(BOARD, seed) for seed in (0, 1)]
    agents = [pg.MCTS(4, network=network) for network in networks]
    whole = summary(pg.sprt(*agents, BOARD, 0, 100))
    assert summary(pg.sprt(*agents, BOARD, 0, 100, batch=48)) == whole
    assert [max(network.sizes) for network in networks] == [48, 48]
    networks[0].calls.clear()
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        assert summary(pg.sprt(*agents, BOARD, 0, 100, batch=24, executor=pool)) == whole
    assert max(networks[0].sizes) == 24


def test_no_game_is_played_after_the_decision():
    moves = []
    test = pg.sprt(STRONG, lambda board: moves.append(0) or board.legal_moves()[0], BOARD, 0, 100)
    assert len(moves) == sum(
        game.board.rewound(ply).turn == (pg.BLACK if number % 2 else pg.WHITE)
        for number, game in enumerate(test.games)
        for ply in game.times
    )


def test_games_is_a_cap_that_changes_none_of_them():
    short, whole = (pg.sprt(STRONG, WEAK, BOARD, games=games) for games in (30, None))
    assert (short.decision, summary(short)[-1]) == (None, summary(whole)[-1][:30])
    assert "No decision" in str(short)
    with pytest.warns(UserWarning, match="games=7 is 6"):
        assert len(pg.sprt(STRONG, WEAK, BOARD, games=7).points) == 6


def test_given_openings_are_played_as_a_match_plays_them():
    test, match = (
        run(pg.Random(), WEAK, othello.Board(), openings=STARTS, names=("x", "y"))
        for run in (pg.sprt, pg.match)
    )
    assert [game.moves for game in test.games] == [game.moves for game in match.games]
    assert (test.decision, test.names, test.elo_interval) == (None, ("x", "y"), match.elo_interval)


def test_a_handful_of_won_pairs_decides_nothing():
    test = pg.sprt(pg.AlphaBeta(2), pg.Random(), gomoku.Board(size=9), games=40)
    assert (test.pentanomial, test.decision) == ((0, 0, 0, 0, 20), None)


def test_replayed_games_are_no_evidence():
    mirrored = [start.transformed(k) for start in STARTS for k in (0, 2)]
    with pytest.warns(UserWarning, match="counts only 3 pairs of the 300"):
        test = pg.sprt(STRONG, WEAK, othello.Board(), games=600, openings=mirrored)
    firsts = [point for game, point in enumerate(test.points[:12]) if game % 4 < 2]
    assert (test.decision, test.pentanomial) == (None, counts(firsts))


def test_agents_with_randomness_may_share_one_opening():
    test = pg.sprt(STRONG, pg.Random(), othello.Board(), games=2000, openings=STARTS[:1])
    assert (test.decision, test.pentanomial) == ("H1", counts(test.points))


def test_it_gives_up_once_a_small_game_has_no_more_to_tell():
    with pytest.warns(UserWarning, match="only replay their games"):
        test = pg.sprt(STRONG, WEAK, Nim((1, 2, 3)).board())
    assert test.decision is None
    assert sum(test.pentanomial) < 50


def test_identical_agents_end_although_every_pair_ties():
    test = pg.sprt(WEAK, WEAK, othello.Board())
    assert (test.decision, test.pentanomial) == ("H0", (0, 0, 102, 0, 0))
    assert pg.sprt(WEAK, WEAK, othello.Board(), -10, 0).decision == "H1"
    with pytest.warns(UserWarning, match="every pair ties"):
        assert pg.sprt(WEAK, WEAK, othello.Board(), -5, 5).decision is None


def test_it_draws_few_openings_that_it_does_not_play(monkeypatch):
    asked, draw = [], _openings.drawn

    def counting(board, count, *rest, **options):
        asked.append(count)
        return draw(board, count, *rest, **options)

    monkeypatch.setattr(_openings, "drawn", counting)
    test = pg.sprt(STRONG, WEAK, othello.Board(), threads=2)
    assert len(test.points) / 2 <= sum(asked) <= len(test.points)


@pytest.mark.parametrize(("size", "plies"), [(4, None), (8, 8)])
def test_late_openings_are_new_and_as_level_as_early_ones(size, plies):
    test = pg.sprt(WEAK, WEAK, othello.Board(size=size), -5, 5, games=1800)
    starts = [game.board.rewound(min(game.times)) for game in test.games[::2]]
    assert len({start.canonical_key() for start in starts}) == 900
    assert plies is None or {start.ply for start in starts} == {plies}
    leads = [abs(WEAK.search(start).score + STRONG.search(start).score) for start in starts]
    assert np.mean(leads[-200:]) < 1.25 * np.mean(leads[:200])


@pytest.mark.parametrize(("lead", "wrong"), [(100, "H1"), (200, "H0")])
def test_whole_tests_of_a_known_lead_seldom_err(lead, wrong):
    rules = Declared([0, 100, 200])
    a, b = (rules.agents()[str(rating)] for rating in (lead, 0))
    decisions = [pg.sprt(a, b, rules.board(), 100, 200, seed=seed).decision for seed in range(150)]
    assert None not in decisions
    assert 0 < decisions.count(wrong) <= 12


def test_the_progress_bar_shows_the_ratio(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    monkeypatch.setattr("tqdm.std.time", itertools.count().__next__)
    test = pg.sprt(STRONG, WEAK, BOARD, games=40)
    assert f"LLR {test.llr:+.2f} (bounds -2.94 and +2.94)" in sys.stderr.getvalue()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"elo0": 10}, ValueError, "elo0 must be less than elo1"),
        ({"elo1": math.nan}, ValueError, "elo1 must be finite"),
        ({"elo1": 500, "model": "normalized"}, ValueError, "at most 100"),
        ({"alpha": 0}, ValueError, "alpha must be more than 0"),
        ({"beta": 0.95}, ValueError, "add up to less than 1"),
        ({"model": "bayesian"}, ValueError, "choose from logistic, normalized"),
        ({"games": 1}, ValueError, "games must be at least 2"),
        ({"batch": 0}, ValueError, "batch must be at least 1"),
        ({"names": "ab"}, TypeError, "names must be a pair"),
        ({"names": ["a"]}, ValueError, "one for each"),
        ({"names": ("a", "a")}, ValueError, "names must differ"),
        ({"names": (3, 2)}, TypeError, "must be text"),
        ({"board": lines.Board()}, TypeError, "use evaluate"),
    ],
    ids=str,
)
def test_mistakes_are_named(options, error, message):
    with pytest.raises(error, match=message):
        pg.sprt(STRONG, WEAK, **{"board": BOARD} | options)
