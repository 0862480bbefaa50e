"""The Color Lines engine as a player."""

import json
import pickle
import threading
import time

import numpy as np
import pytest

import plyground as pg
from plyground import lines, othello
from support.fresh_python import output_of, run_python
from support.positions import balls, crowded_cells, played

SHOWN = pytest.mark.parametrize("show_cells", [False, True])


def found(agent, board):
    result = agent.search(board)
    return result.move, result.score, result.nodes


def crowded(seed=0, **options):
    return played(lines.Board(seed=seed, **options), 15, seed)


@SHOWN
def test_boards_that_differ_only_in_their_seed_get_the_same_move(show_cells):
    engine = lines.Engine(nodes=1500)
    for seed in range(10):
        board = crowded(seed, show_cells=show_cells)
        twins = [board.reseeded(other) for other in (1, 2**63)]
        assert [found(engine, twin) for twin in twins] == [found(engine, board)] * 2
        for twin in twins:
            twin.push(engine(board))
        assert twins[0].seed != twins[1].seed


def test_the_network_alone_outlives_the_teaching_player():
    ours, theirs = (
        pg.evaluate(agent, lines.Board(), games=40, seed=7, max_turns=400)
        for agent in (lines.Engine(depth=1), pg.Expectimax())
    )
    assert ours.turns_interval[0] > 1.3 * theirs.turns_interval[1]


def test_looking_ahead_chooses_moves_that_leave_more_room():
    """Losses are too rare to tell, so plain playouts judge the moves on which the two differ."""
    alone, searcher, room = (
        lines.Engine(depth=1),
        lines.Engine(nodes=4000),
        lines.NetworkEvaluator(),
    )

    def room_after(board, move, seed):
        future = board.reseeded(seed)
        future.push(move)
        for _ in range(2):
            if not future.is_over():
                future.push(alone(future))
        return room(future)

    gains = []
    for board in (lines.Board(seed=seed) for seed in range(200)):
        while np.count_nonzero(board.cells) < 45:
            board.push(pg.Random()(board))
        first, second = alone(board), searcher(board)
        if first != second:
            futures = (
                room_after(board, second, n) - room_after(board, first, n) for n in range(40)
            )
            gains.append(sum(futures) / 40)
    assert np.mean(gains) > 3 * np.std(gains) / np.sqrt(len(gains))


def test_seeing_the_cells_keeps_the_board_emptier():
    def mean_balls(agent, show_cells):
        board = lines.Board(show_cells=show_cells)
        games = pg.evaluate(agent, board, 30, seed=8, max_turns=300).games
        later = (game.board.rewound(ply) for game in games for ply in range(50, game.board.ply, 5))
        return np.mean([np.count_nonzero(board.cells) for board in later])

    searcher = lines.Engine(nodes=600)
    assert mean_balls(searcher, False) > mean_balls(searcher, True) + 3


def test_it_clears_a_run_to_save_a_full_board():
    cells = crowded_cells(4, 14, 40)
    cells[0, :4], cells[1, 4] = 7, 7
    board = lines.Board.from_array(cells)
    for engine in (lines.Engine(depth=1), lines.Engine(depth=3)):
        assert board.move_name(engine(board)) == "e2-e1"


def test_it_builds_for_a_ball_that_is_shown_to_land():
    # The game goes on only if the move fills the one gap and the landing the other.
    cells = crowded_cells(3, 4, 75, 76)
    cells[0, :3], cells[1, 3], cells[1, 4] = 7, 7, 2
    for cell, move in ((4, "d2-d1"), (3, "d2-e1")):
        shown = {"preview_cells": (cell, 75, 76), "show_cells": True}
        board = lines.Board.from_array(cells, preview=(7, 1, 2), **shown)
        assert board.move_name(lines.Engine(depth=1)(board)) == move


def test_the_colours_of_the_preview_count():
    rows = ("", "..1111", "", "", "23.456.72", "56.723.45", "72.345.67")
    scores = [lines.Engine(depth=2).search(balls(*rows, preview=(c, 3, 4))).score for c in (1, 7)]
    assert scores[0] > scores[1]


@SHOWN
@pytest.mark.parametrize("holes", [(0,), (0, 80), (0, 1, 2), (3, 30, 50, 77)])
def test_it_answers_where_every_future_is_lost(holes, show_cells):
    board = lines.Board.from_array(crowded_cells(*holes), show_cells=show_cells)
    for engine in (lines.Engine(nodes=1), lines.Engine(nodes=500), lines.Engine(16)):
        result = engine.search(board)
        assert board.is_legal(result.move)
        assert 0 <= result.score < 3


@SHOWN
@pytest.mark.parametrize("scoring", lines.SCORINGS)
def test_it_plays_whole_games_under_every_option(scoring, show_cells):
    cells = crowded_cells(*range(0, 81, 7))
    board = lines.Board.from_array(cells, scoring=scoring, show_cells=show_cells)
    game = lines.Game(lines.Engine(nodes=200), board)
    game.play()
    assert game.board.is_over()
    assert game.result == game.board.score


def test_it_may_clear_the_whole_board():
    board = balls("1111", "....1")
    assert board.is_legal(lines.Engine(depth=3)(board))


def test_limits_are_kept():
    board = crowded()
    assert lines.Engine(nodes=10).search(board).nodes == 10
    assert 1000 < lines.Engine(nodes=3000).search(board).nodes < 3050
    assert [lines.Engine(depth).search(board).depth for depth in (1, 2, 4)] == [1, 2, 4]
    assert lines.Engine(depth=4, nodes=500).search(board).nodes < 550
    assert lines.Engine(time=1e-9).search(board).depth == 1
    started = time.process_time()
    lines.Engine(time=0.05).search(board)
    assert time.process_time() - started < 0.1


def test_it_answers_sooner_on_a_safe_board():
    engine = lines.Engine(nodes=4000)
    assert 4 * engine.search(lines.Board()).nodes < engine.search(crowded()).nodes


def test_results_do_not_depend_on_threads_or_instruction_sets():
    code = """
        agent, board = lines.Engine(nodes=300), lines.Board()
        report = pg.evaluate(agent, board, games=3, max_turns=40, threads={})
        print([game.moves for game in report.games], agent.search(report.games[0].board).score)
    """
    assert output_of(code.format(1), PLYGROUND_SIMD="scalar") == output_of(code.format(2))


def test_it_is_picklable_settings():
    engine = lines.Engine(2, lines.NetworkEvaluator(), nodes=300)
    copy = pickle.loads(pickle.dumps(engine))
    assert copy == engine
    assert found(copy, crowded()) == found(engine, crowded())
    assert repr(lines.Engine(time=0.02)) == "Engine(time=0.02)"


def test_selfplay_records_its_moves():
    data = pg.selfplay(lines.Board(), lines.Engine(depth=1), games=2, max_turns=30)
    rows = data.arrays()
    assert len(data) == 60
    assert rows["legal"][np.arange(60), rows["action"]].all()


def test_another_thread_can_stop_it():
    stop = threading.Event()
    threading.Timer(0.05, stop.set).start()
    with pytest.raises(pg.Cancelled):
        lines.Engine(time=1e6).search(crowded(), stop=stop)


def test_the_command_line_knows_it():
    options = ["--games", "2", "--max-turns", "20", "--json"]
    done = run_python("-m", "plyground", "evaluate", "lines", "engine:depth=1", *options)
    assert json.loads(done.stdout)["truncated"] == [True, True], done.stderr


@pytest.mark.parametrize(
    ("work", "error", "words"),
    [
        (lambda: lines.Engine(depth=17), ValueError, "depth"),
        (lambda: lines.Engine(time=0), ValueError, "time"),
        (lambda: lines.Engine(nodes=1.5), TypeError, "nodes"),
        (lambda: lines.Engine(1, lines.WindowEvaluator()), TypeError, "only a NetworkEvaluator"),
        (lambda: lines.Engine()(othello.Board()), TypeError, "Color Lines board"),
        (lambda: lines.Engine().search(lines.Board(), trace=True), ValueError, "no trace"),
        (lambda: lines.Engine()(lines.Board.from_array(crowded_cells())), ValueError, "over"),
    ],
)
def test_mistakes_are_named(work, error, words):
    with pytest.raises(error, match=words):
        work()
