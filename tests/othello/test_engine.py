"""The engine as a player, and its analysis of games."""

import os
import pickle
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import plyground as pg
from plyground import gomoku, othello
from support.positions import BEFORE_A_PASS, finished, played

MIDGAME = played(othello.Board(), 20)


@pytest.mark.parametrize("evaluator", [None, othello.PatternEvaluator()], ids=["own", "patterns"])
def test_without_probcut_it_scores_as_alpha_beta_does_with_its_evaluator(evaluator):
    for seed in range(5):
        board = played(othello.Board(), 14, seed)
        expected = pg.AlphaBeta(4, evaluator or othello.NetworkEvaluator()).search(board).score
        assert othello.Engine(4, evaluator, selective=False).search(board).score == expected


def test_it_beats_the_history_player_from_half_the_depth():
    result = pg.match(othello.Engine(3), othello.HistoryPlayer(depth=6), othello.Board(), games=80)
    assert result.score >= 0.85


def test_a_match_is_the_same_on_any_threads():
    a, b = othello.Engine(nodes=3000), othello.Engine(3)
    first, second = (pg.match(a, b, othello.Board(), games=4, threads=n) for n in (1, 3))
    assert [game.moves for game in first.games] == [game.moves for game in second.games]


@pytest.mark.parametrize(
    "engine",
    [othello.Engine(1), othello.Engine(nodes=1), othello.Engine(time=1e-9), othello.Engine(9)],
    ids=repr,
)
def test_every_limit_gives_a_legal_line(engine):
    boards = [played(othello.Board(), plies, plies) for plies in range(0, 62, 4)]
    for board in [*boards, othello.Board.from_moves(BEFORE_A_PASS)]:
        result = engine.search(board)
        assert result.pv[0] == result.move
        assert abs(result.score) <= 64
        for move in result.pv:
            board.push(move)


def test_the_first_limit_reached_stops_it():
    assert othello.Engine(depth=5, time=60).search(MIDGAME).depth == 5
    result = othello.Engine(depth=40, time=60, nodes=50_000).search(MIDGAME)
    assert 50_000 <= result.nodes < 55_000
    assert 5 < result.depth < 40
    assert 0.05 <= othello.Engine(depth=40, time=0.05).search(MIDGAME).seconds < 5


@pytest.mark.parametrize("threads", [2, 5, None])
def test_threads_share_the_limits(threads):
    result = othello.Engine(nodes=400_000, threads=threads).search(MIDGAME)
    assert 400_000 <= result.nodes < 400_000 + 5000 * (threads or os.cpu_count())
    assert 0.05 <= othello.Engine(time=0.05, threads=threads).search(MIDGAME).seconds < 5


def test_threads_change_no_minimax_or_exact_score():
    for plies in (4, 36, 42):
        board = played(othello.Board(), plies, plies)
        alone, shared = (
            othello.Engine(10, endgame=18, selective=False, threads=threads).best_moves(board, 2)
            for threads in (1, 3)
        )
        assert [move.score for move in shared] == [move.score for move in alone]
        reply = board.copy()
        reply.push(shared[0].move)
        assert othello.Engine(9, endgame=17, selective=False).search(reply).score == -alone[0].score


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads as Linux lists them")
def test_threads_are_started_and_a_stop_ends_them_all():
    stop, before = threading.Event(), set(os.listdir("/proc/self/task"))
    with ThreadPoolExecutor(1) as pool:
        search = pool.submit(othello.Engine(time=20, threads=4).search, MIDGAME, stop=stop)
        while len(set(os.listdir("/proc/self/task")) - before) < 4 and not search.done():
            time.sleep(0.01)
        stop.set()
        with pytest.raises(pg.Cancelled):
            search.result(timeout=10)


def test_it_stops_early_once_the_game_is_solved():
    board = played(othello.Board(), 48)
    result = othello.Engine(time=60).search(board)
    assert (result.score, result.depth) == (othello.solve(board).score, 64 - sum(board.counts()))
    assert result.seconds < 30


def test_its_table_lasts_until_reset_and_is_not_pickled():
    engine = othello.Engine(10)
    first = engine.search(MIDGAME).nodes
    assert engine.search(MIDGAME).nodes < first / 2
    assert pickle.loads(pickle.dumps(engine)).search(MIDGAME).nodes == first
    engine.reset()
    assert engine.search(MIDGAME).nodes == first


def test_a_game_clock_runs_down_and_starts_again_with_a_new_game():
    engine, board = othello.Engine(game_time=0.5), played(othello.Board(), 30)
    # Each search takes a part of what is left, so together they cannot take sixty shares.
    results = [engine.search(board) for _ in range(60)]
    assert 0.3 < sum(result.seconds for result in results) < 1.5
    assert engine.search(MIDGAME).seconds > 0.01


def test_best_moves_are_the_head_of_the_whole_ranking():
    engine = othello.Engine(4, selective=False)
    ranking = engine.best_moves(MIDGAME)
    assert sorted(move.move for move in ranking) == MIDGAME.legal_moves()
    assert [move.score for move in engine.best_moves(MIDGAME, 3)] == [m.score for m in ranking[:3]]
    assert ranking[0].score == engine.search(MIDGAME).score
    assert {(move.depth, move.exact) for move in ranking} == {(4, False)}
    (forced,) = engine.best_moves(othello.Board.from_moves(BEFORE_A_PASS))
    assert forced.move == othello.PASS


def test_the_losses_of_an_endgame_add_up_to_the_change_in_its_margin():
    start = othello.Board.from_string(played(othello.Board(), 47).to_string())
    end = finished(start)
    analysis = othello.analyze(pg.Game.from_board(end))
    assert [review.played.move for review in analysis.moves] == end.moves
    for review in analysis.moves:
        before, after = (othello.solve(end.rewound(review.ply + step)).score for step in (0, 1))
        assert (review.best.score, review.loss) == (before, before + after)
    swing = analysis.total_loss(pg.WHITE) - analysis.total_loss(pg.BLACK)
    assert swing == end.margin() - othello.solve(start).score * start.turn
    assert max(analysis.losses) > 0


def test_analysis_finds_an_opening_blunder_on_any_threads():
    board = othello.Board.from_moves("f5f6e6f4g7")
    first, second = (othello.analyze(board, othello.Engine(6), threads=n) for n in (1, 3))
    assert first.moves == second.moves
    assert min(first.losses) == 0
    assert first.losses[-1] == max(first.losses) > 5
    assert "5. Black" in repr(first)
    assert othello.analyze(othello.Board()).moves == []


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: othello.Engine(0), ValueError, "depth"),
        (lambda: othello.Engine(game_time=0), ValueError, "game_time"),
        (lambda: othello.Engine(endgame=10), ValueError, "needs a depth"),
        (lambda: othello.Engine(threads=0), ValueError, "threads"),
        (lambda: othello.Engine(table_mb=0), ValueError, "table_mb"),
        (lambda: othello.Engine(evaluator=othello.SquareEvaluator()), TypeError, "Pattern"),
        (lambda: othello.Engine()(gomoku.Board()), TypeError, "Othello board"),
        (lambda: othello.Engine()(finished(othello.Board())), ValueError, "over"),
        (lambda: othello.Engine().search(MIDGAME, trace=True), ValueError, "trace"),
        (lambda: othello.Engine().best_moves(MIDGAME, 0), ValueError, "count"),
        (lambda: othello.analyze(gomoku.Game()), TypeError, "Othello board"),
        (lambda: othello.analyze(MIDGAME, pg.Random()), TypeError, "engine"),
    ],
)
def test_bad_arguments_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_extreme_settings_and_boards_are_played():
    sparse = othello.Board.from_string("XO" + "-" * 62 + " X")
    for engine in (
        othello.Engine(255),
        othello.Engine(time=1e300),
        othello.Engine(nodes=2**63 - 1),
    ):
        assert engine.search(sparse).score == 64
