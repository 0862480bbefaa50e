import pickle
import threading

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, othello, viz
from support.positions import names, played, stones

MIDDLE = gomoku.Board.from_moves("h8i8i9g7g9h9j7f10")


@pytest.mark.parametrize("rule", gomoku.RULES)
@pytest.mark.parametrize("size", [5, 8, 15, 26])
def test_it_plays_whole_games_under_every_rule(rule, size):
    start = gomoku.Board(size, rule)
    result = pg.match(gomoku.Engine(nodes=2000), gomoku.ClassicScorer(), start, 6)
    assert (result.losses, result.forfeits) == (0, (0, 0))
    assert size < 15 or result.wins == 6


def test_a_win_and_a_loss_are_scored_as_in_the_teaching_searches():
    for turn in (pg.BLACK, pg.WHITE):
        board = stones("g8 h8 i8 g10 h10 i10", "a1 c1 e2", turn=turn)
        found = gomoku.Engine(depth=4).search(board)
        assert found.score == pg.AlphaBeta(4).search(board).score
    assert found.score == 4 - pg.WIN


def test_it_moves_legally_when_the_only_block_is_forbidden():
    board = gomoku.Board.from_moves("h8g6f6g5f7g4h7g3g2a1", rule="renju")
    board.push_moves(["a15", "g8"])
    assert names(board, board.forbidden()) == ["g7"]
    found = gomoku.Engine(nodes=1000).search(board)
    assert board.is_legal(found.move)
    assert found.score == 2 - pg.WIN


def test_it_closes_the_far_end_of_a_caro_four_if_that_also_stops_another():
    board = stones("e8 f8 g8 h8 j9 j10 j11 j12", "d8 j13", turn=pg.WHITE, rule="caro")
    assert board.move_name(gomoku.Engine(nodes=1)(board)) == "j8"


def test_the_best_moves_come_in_order_with_their_own_lines():
    engine = gomoku.Engine(depth=6)
    best = engine.best_moves(MIDDLE, 4)
    assert len({choice.move for choice in best}) == 4
    assert [choice.score for choice in best] == sorted((c.score for c in best), reverse=True)
    for choice in best:
        assert (choice.depth, choice.exact) == (6, False)
        MIDDLE.copy().push_moves(choice.pv)
    everything = gomoku.Engine(depth=1).best_moves(MIDDLE)
    assert sorted(choice.move for choice in everything) == MIDDLE.legal_moves()


@pytest.mark.parametrize("nodes", [1, 30, 300])
def test_moves_that_there_was_no_time_for_are_marked_and_come_last(nodes):
    ranking = gomoku.Engine(nodes=nodes).best_moves(MIDDLE)
    scores = [move.score for move in ranking]
    assert scores == sorted(scores, reverse=True)
    assert [move.depth == 0 for move in ranking] == [score == -np.inf for score in scores]
    assert ranking[-1].depth == 0
    assert nodes < 300 or ranking[0].depth > 0


def test_othellos_engine_searches_every_move_however_small_its_budget():
    board = othello.Board.from_moves("f5d6c3d3")
    ranking = othello.Engine(nodes=1).best_moves(board)
    (depth,) = {move.depth for move in ranking}
    expected = othello.Engine(depth=depth).best_moves(board)
    assert {(m.move, m.score) for m in ranking} == {(m.move, m.score) for m in expected}


def test_a_depth_beyond_its_reach_is_reported():
    with pytest.warns(UserWarning, match="stops at depth 60"):
        gomoku.Engine(depth=61, nodes=10)(MIDDLE)


def test_moves_that_ignore_a_four_are_scored_as_lost():
    board = stones("e8 f8 g8 h8", "d8 a1 b3", turn=pg.WHITE)
    block, other = gomoku.Engine(depth=3).best_moves(board, 2)
    assert (board.move_name(block.move), other.score) == ("i8", 2 - pg.WIN)


def test_it_keeps_its_table_until_reset():
    engine = gomoku.Engine(depth=12)
    first = engine.search(MIDDLE).nodes
    assert engine.search(MIDDLE).nodes < first / 2
    assert pickle.loads(pickle.dumps(engine)).search(MIDDLE).nodes == first
    engine.reset()
    assert engine.search(MIDDLE).nodes == first


def test_a_game_clock_is_shared_out_and_starts_again_with_a_new_game():
    engine, start = gomoku.Engine(game_time=0.3), played(gomoku.Board(), 2)
    first = engine.search(start).nodes
    # The same position again is the same game, so the clock runs down until a move takes no time.
    assert any(engine.search(start).depth <= 1 for _ in range(2000))
    engine.search(played(gomoku.Board(), 1))
    assert min(first, engine.search(start).nodes) > 100


def test_a_game_clock_replaces_the_default_time_but_not_a_limit_that_is_given():
    assert gomoku.Engine(game_time=1e6, nodes=500).search(MIDDLE).nodes <= 500
    stop = threading.Event()
    threading.Timer(0.5, stop.set).start()
    with pytest.raises(pg.agents.Cancelled):
        gomoku.Engine(game_time=1e6).search(played(gomoku.Board(), 1), stop=stop)


def test_threads_share_the_nodes_and_find_the_win():
    found = gomoku.Engine(nodes=20_000, threads=2).search(played(gomoku.Board(), 2))
    assert 10_000 <= found.nodes <= 20_000
    board = stones("g8 h8 j10 j11", "a1 c1 e2 o15")
    assert gomoku.Engine(depth=8, threads=3).search(board).score > pg.WIN / 2


@pytest.mark.parametrize("threads", [1, 2])
def test_another_thread_can_stop_it(threads):
    stop = threading.Event()
    threading.Timer(0.05, stop.set).start()
    with pytest.raises(pg.agents.Cancelled):
        gomoku.Engine(time=1000, threads=threads).search(played(gomoku.Board(), 1), stop=stop)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: gomoku.Engine()(gomoku.Board(7, connect=4)), ValueError, "connect=5"),
        (lambda: gomoku.Engine()(othello.Board()), TypeError, "Gomoku board"),
        (lambda: gomoku.Engine().best_moves(stones("a1 a2 a3 a4 a5")), ValueError, "over"),
        (lambda: gomoku.Engine().search(MIDDLE, trace=True), ValueError, "no trace"),
        (lambda: gomoku.Engine(threads=0), ValueError, "threads"),
        (lambda: gomoku.Engine(game_time=0), ValueError, "game_time"),
        (lambda: gomoku.Engine(evaluator=len), TypeError, "NetworkEvaluator"),
        (lambda: gomoku.NetworkEvaluator([1, 2]), ValueError, "not 2"),
        (lambda: pg.arena.openings(MIDDLE, 2, judge=pg.Random()), ValueError, "no scores"),
        (lambda: pg.arena.openings(MIDDLE, 2, judge=len), TypeError, "built-in"),
    ],
)
def test_mistakes_are_explained(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_match_openings_are_more_level_than_a_shallow_search_makes_them():
    def imbalance(**options):
        openings = pg.arena.openings(gomoku.Board(), 40, seed=5, **options)
        scores = [gomoku.Engine(nodes=20_000).search(board).score for board in openings]
        return np.minimum(np.abs(scores), 500).mean()

    assert imbalance() < 0.7 * imbalance(judge=pg.AlphaBeta(2))


def test_neither_colour_is_favoured_by_a_matchs_openings():
    result = pg.match(gomoku.Engine(nodes=500), gomoku.Engine(nodes=600), gomoku.Board(), 200)
    assert abs(np.mean([game.result for game in result.games])) < 0.25


def test_openings_have_the_length_asked_for():
    assert {board.ply for board in pg.arena.openings(gomoku.Board(), 5, plies=8)} == {8}
    assert {board.ply for board in pg.arena.openings(othello.Board(), 5, plies=12)} == {12}


def test_a_replay_is_judged_by_the_engine_where_it_plays():
    review = viz.replay(gomoku.Board.from_moves("h8h9i9g7i8i10j8a1"))
    assert review.scores[-1] == pg.WIN - 3
    assert "Engine(nodes=20000)" in review.picture()._repr_svg_()
    assert viz.replay(gomoku.Board.from_moves("b2", size=3, connect=3)).scores
