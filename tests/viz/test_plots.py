import numpy as np
import pytest
from matplotlib.figure import Figure

import plyground as pg
from plyground import lines, othello, viz
from support.pictures import AWKWARD
from support.positions import give_up


@pytest.fixture(scope="module")
def league():
    agents = {AWKWARD: pg.Random(), "_one": pg.AlphaBeta(1), "two": pg.AlphaBeta(2)}
    return pg.round_robin(agents, othello.Board(), games=12)


def error_bars(figure, axis):
    bars = [c.lines[2][0].get_segments() for c in figure.axes[0].containers]
    return np.concatenate(bars)[:, :, axis]


def assert_renders(figure):
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert figure.get_facecolor()[3] == 1


def test_the_running_score_ends_at_the_result(league):
    result = league.matches[AWKWARD, "_one"]
    figure = viz.plot_match(result)
    games, scores = figure.axes[0].lines[-1].get_data()
    assert list(games) == [2, 4, 6, 8, 10, 12]
    assert scores == pytest.approx([np.mean(result.points[:n]) for n in games])
    band = figure.axes[0].collections[0].get_paths()[0].vertices
    assert set(band[band[:, 0] == 12, 1]) == set(result.score_interval)
    assert_renders(figure)


@pytest.mark.parametrize("elo", [False, True])
def test_matches_have_their_intervals_in_order_of_depth(league, elo):
    results = dict(zip((4, 1, 2), league.matches.values(), strict=True))
    figure = viz.plot_matches(results, elo=elo, xlabel="depth")
    intervals = [results[d].elo_interval if elo else results[d].score_interval for d in (1, 2, 4)]
    # An end without bound is drawn at the lead of a perfect score in these 12 games.
    intervals = np.where(np.abs(intervals) == 2520, np.sign(intervals) * 559.176, intervals)
    assert error_bars(figure, 1) == pytest.approx(intervals)
    assert list(error_bars(figure, 0)[:, 0]) == [1, 2, 4]


def test_every_series_is_named_and_differs_in_more_than_colour(league):
    matches = dict(zip("abc", league.matches.values(), strict=True))
    figure = viz.plot_matches({"_first": matches, AWKWARD: matches})
    assert len(figure.axes[0].get_legend().get_texts()) == 2
    assert len({series.lines[0].get_marker() for series in figure.axes[0].containers}) == 2
    assert_renders(figure)


def test_ratings(league):
    figure = viz.plot_ratings(league)
    intervals = np.array([rating.elo_interval for rating in league.ratings])
    assert error_bars(figure, 0) == pytest.approx(intervals)
    assert figure.axes[0].get_yticklabels()[0].get_text() == league.ratings[0].name
    assert_renders(figure)


def test_a_ladder_is_drawn_from_its_anchor_with_arrows_for_open_ends():
    close = pg.match(pg.MCTS(4), pg.Random(), othello.Board(), 20, names=("two", AWKWARD))
    swept = pg.match(pg.MCTS(4), give_up, othello.Board(), 4, names=("two", "none"))
    ladder = pg.ratings([close, swept], anchor=AWKWARD)
    figure = viz.plot_ratings(ladder)
    bars = dict(zip((r.name for r in ladder.ratings), error_bars(figure, 0), strict=True))
    for name, _, interval, *_ in ladder.ratings:
        assert (bars[name] == pytest.approx(interval)) == (name != "none")
    arrows = [line.get_xdata()[0] for line in figure.axes[0].lines if line.get_markersize() == 10]
    assert pytest.approx(bars["none"][0]) in arrows
    assert_renders(figure)


def test_the_likelihood_ratio_runs_from_zero_to_a_bound():
    test = pg.sprt(pg.AlphaBeta(2), pg.Random(), othello.Board(), 0, 50, names=(AWKWARD, "$"))
    figure = viz.plot_sprt(test)
    *_, upper, lower, curve = figure.axes[0].lines
    assert (lower.get_ydata()[0], upper.get_ydata()[0]) == test.bounds
    assert curve.get_xydata()[[0, -1]].tolist() == [[0, 0], [len(test.points), test.llr]]
    assert_renders(figure)


def test_nodes_are_averaged_by_depth_on_the_given_axes():
    boards = [othello.Board(), othello.Board.from_moves("f5")]
    searches = [pg.Minimax(depth).search(board) for board in boards for depth in (2, 1)]
    ax = Figure().add_subplot()
    assert viz.plot_nodes({"minimax": searches, "mine": {1: 3, 3: 9}}, ax=ax) is ax.figure
    drawn = [line.get_xydata().tolist() for line in ax.lines]
    assert drawn == [[[1, (5 + 4) / 2], [2, (17 + 18) / 2]], [[1, 3], [3, 9]]]
    assert ax.get_yscale() == "log"


def test_scores_show_every_game_even_a_single_one():
    many, one = (pg.evaluate(pg.Expectimax(), lines.Board(), n, max_turns=15) for n in (4, 1))
    figure = viz.plot_scores(many, {"once": one}, log=True)
    ticks = [line.get_xdata() for line in figure.axes[0].lines if line.get_color() == "#777777"]
    assert [list(row) for row in ticks] == [list(many.scores), list(one.scores)]
    assert_renders(figure)


@pytest.mark.parametrize("name", [name for name in viz.__all__ if name.startswith("plot_")])
def test_plots_refuse_other_things(name):
    for wrong in (None, [1], {"a": 1}):
        with pytest.raises(TypeError, match="must be"):
            getattr(viz, name)(wrong)
