"""`pg.ratings`: separate matches on one scale."""

import json
import math
import pickle

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, othello
from plyground.examples import Pig
from support.pictures import AWKWARD
from support.positions import give_up
from support.simulation import Declared

BOARD = othello.Board(size=6)
RANDOM, ONE, TWO = pg.Random(), pg.AlphaBeta(1), pg.AlphaBeta(2)


def match(a, b, games=40, board=BOARD, **options):
    return pg.match(a, b, board, games, **options)


def by_name(ladder):
    return {rating.name: rating for rating in ladder.ratings}


def firth_lead(*matches):
    """The estimate for two agents alone, which adds half a game each way."""
    points = [point for each in matches for point in each.points]
    return 400 * math.log10((sum(points) + 0.5) / (len(points) - sum(points) + 0.5))


def test_a_chain_adds_its_leads_up_from_the_anchor():
    low, high = match(ONE, RANDOM), pg.sprt(TWO, ONE, BOARD, 0, 50)
    ladder = pg.ratings([low, high], anchor="random")
    top, middle, bottom = ladder.ratings
    assert (ladder.anchor, bottom[:3]) == ("Random()", ("Random()", 0, (0, 0)))
    assert middle.elo == pytest.approx(firth_lead(low), abs=0.01)
    assert top.elo == pytest.approx(firth_lead(low) + firth_lead(high), abs=0.01)
    assert np.ptp(top.elo_interval) > np.ptp(middle.elo_interval) > 0
    assert (middle.wins, middle.losses) == (low.wins + high.losses, low.losses + high.wins)
    assert json.loads(json.dumps(ladder.to_dict(), allow_nan=False))["anchor"] == "Random()"
    assert (
        pg.ratings(pickle.loads(pickle.dumps([low, high])), anchor=RANDOM).ratings == ladder.ratings
    )
    assert sum(rating.elo for rating in pg.ratings([low, high]).ratings) == pytest.approx(0)


def test_a_round_robin_keeps_its_ratings_and_a_ladder_grows():
    league = pg.round_robin([RANDOM, ONE, TWO], BOARD, 20)
    assert pg.ratings([league]).ratings == pg.ratings(league.matches).ratings == league.ratings
    later = match(pg.AlphaBeta(3), TWO)
    assert pg.ratings([pg.ratings(league), later]).ratings == pg.ratings([league, later]).ratings


def test_two_meetings_are_pooled_in_either_order():
    a, b = pg.MCTS(20), pg.MCTS(8)
    first, second = match(a, b), match(b, a, 60)
    best, _ = pg.ratings([first, second], anchor=b).ratings
    points = sum(first.points) + 60 - sum(second.points)
    assert best.elo == pytest.approx(400 * math.log10((points + 0.5) / (100.5 - points)), abs=0.01)
    assert np.ptp(best.elo_interval) < np.ptp(pg.ratings([first], anchor=b).ratings[0].elo_interval)


def test_a_match_given_or_played_twice_counts_once():
    first = match(ONE, RANDOM)
    for again in (first, match(ONE, RANDOM)):
        with pytest.warns(UserWarning, match="counts once"):
            assert pg.ratings([first, again]).ratings == pg.ratings([first]).ratings


@pytest.mark.parametrize(
    ("a", "b", "board"),
    [(TWO, ONE, BOARD), (pg.Expectiminimax(3), pg.Expectiminimax(1), Pig(10).board())],
    ids=["openings", "deals"],
)
def test_the_same_games_with_the_sides_exchanged_narrow_nothing(a, b, board):
    first = match(a, b, board=board)
    with pytest.warns(UserWarning, match="replay each other's games"):
        both = pg.ratings([first, match(b, a, board=board)])
    assert [r[:3] for r in both.ratings] == [r[:3] for r in pg.ratings([first]).ratings]
    other = pg.ratings([first, match(b, a, board=board, seed=1)])
    assert np.ptp(other.ratings[0].elo_interval) < np.ptp(both.ratings[0].elo_interval)


def test_a_perfect_score_leaves_open_only_the_ends_that_depend_on_it():
    results = [match(ONE, RANDOM), match(TWO, ONE), match(TWO, give_up)]
    ladder = pg.ratings(results, anchor="random")
    found = by_name(ladder)
    assert found["give_up"].elo_interval[0] < -1500
    assert all(0 < end < 1500 for end in found[repr(TWO)].elo_interval)
    assert str(ladder).count("any loss") == 1
    assert "any gain" not in str(ladder)
    assert str(pg.ratings(results, anchor=give_up)).count("any gain") == 3


def test_whole_chains_cover_known_ratings():
    truth = [0, 150, 250, 300, 320]
    rules, covered = Declared(truth), []
    agents = list(rules.agents().items())
    for run in range(25):
        results = [
            match(a, b, board=rules.board(), names=(new, old), seed=10 * run + step)
            for step, ((new, a), (old, b)) in enumerate(zip(agents[1:], agents, strict=False))
        ]
        found = (r for r in pg.ratings(results, anchor="0").ratings if r.name != "0")
        covered += [r.elo_interval[0] <= int(r.name) <= r.elo_interval[1] for r in found]
    assert np.mean(covered) >= 0.92


def test_names_are_kept_in_games_and_escaped_in_tables():
    result = match(ONE, RANDOM, names=(AWKWARD, "gen 0"))
    assert [game.headers["Black"] for game in result.games[:2]] == [AWKWARD, "gen 0"]
    assert AWKWARD not in pg.ratings([result], anchor=AWKWARD)._repr_html_()


def test_anchors_are_found_only_where_there_is_no_doubt():
    results = [match(ONE, pg.Random(seed=1), 4), match(TWO, ONE, 4)]
    assert pg.ratings(results, anchor="RANDOM").anchor == "Random(seed=1)"
    assert pg.ratings([*results, match(ONE, RANDOM, 4)], anchor="random").anchor == "Random()"
    with pytest.raises(ValueError, match=r"could be any of 'AlphaBeta\(depth=1\)', 'Alpha"):
        pg.ratings(results, anchor="alphabeta")
    with pytest.raises(ValueError, match=r"unknown anchor 'mcts': choose from 'AlphaBeta"):
        pg.ratings(results, anchor="mcts")


def test_one_name_for_two_agents_is_refused_or_doubted():
    def squares(seed):
        weights = np.random.default_rng(seed).normal(size=64)
        return match(pg.AlphaBeta(1, othello.SquareEvaluator(weights)), RANDOM, 4, othello.Board())

    with pytest.raises(ValueError, match=r"two agents are called 'AlphaBeta.*names="):
        pg.ratings([squares(0), squares(1)])
    with pytest.raises(ValueError, match=r"both agents of results\[0\] are called"):
        pg.ratings([match(RANDOM, RANDOM, 4)])
    ends = [match(lambda board, n=n: board.legal_moves()[n], RANDOM, 4) for n in (0, -1)]
    with pytest.warns(UserWarning, match="'<lambda>' is taken for one agent in 2 results"):
        pg.ratings(ends)
    seeds = [match(ONE, pg.Random(seed=n), 4, names=("one", "random")) for n in (1, 2)]
    assert len(pg.ratings(seeds).ratings) == 2


def test_results_that_share_no_scale_are_refused():
    first = match(ONE, RANDOM, 4)
    with pytest.raises(ValueError, match=r"no match links .*'Random\(\)' to 'x', 'y'"):
        pg.ratings([first, match(TWO, ONE, 4, names=("x", "y"))])
    with pytest.raises(ValueError, match=r"results\[1\] is of another game.*rules"):
        pg.ratings([first, match(ONE, RANDOM, 4, othello.Board())])
    with pytest.raises(ValueError, match="it has game 'gomoku', not 'othello'"):
        pg.ratings([first, match(ONE, RANDOM, 4, gomoku.Board(size=7))])
    with pytest.raises(ValueError, match="empty"):
        pg.ratings([])
    with pytest.raises(TypeError, match=r"results\[1\] must be a result"):
        pg.ratings([first, 0.5])
