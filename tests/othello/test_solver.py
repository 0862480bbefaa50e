"""The solver and batch labelling, against a plain search and the published FFO scores."""

import threading

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, othello
from support.fresh_python import output_of
from support.plain_othello import exact_margin
from support.positions import STARTS_WITH_A_PASS, finished, played


def endgames(count, plies=50):
    return [played(othello.Board(), plies, seed) for seed in range(count)]


def ffo(samples, first, last):
    """Each position, with the published scores of its moves, best first."""
    names = ("fforum-1-19.obf", "fforum-20-39.obf", "fforum-40-59.obf")
    lines = [line for name in names for line in (samples / "obf" / name).read_text().splitlines()]
    for line in [line for line in lines if line.strip()][first - 1 : last]:
        cells, *scored = (part for part in line.split(";") if part.strip())
        board = othello.Board.from_string(cells)
        pairs = (part.split(":") for part in scored)
        yield board, {board.parse_move(name.strip()): int(score) for name, score in pairs}


def test_the_margin_is_that_of_plain_minimax_and_the_line_ends_in_it():
    for board in [*endgames(20, 54), othello.Board.from_string(STARTS_WITH_A_PASS)]:
        before, solution = board.copy(), othello.solve(board)
        assert board == before
        assert solution.score == exact_margin(board.cells.tolist(), board.turn)
        assert othello.solve(board, outcome_only=True).score == np.sign(solution.score)
        board.push_moves(solution.pv)
        assert board.is_over()
        assert board.margin() * before.turn == solution.score


def test_a_forced_pass_is_the_move_and_a_finished_game_has_none():
    assert othello.solve(othello.Board.from_string(STARTS_WITH_A_PASS)).move == othello.PASS
    wiped_out = othello.solve(othello.Board.from_string("X" * 5 + "-" * 59 + " O"))
    assert (wiped_out.score, wiped_out.move, wiped_out.pv) == (-64, None, [])
    assert str(wiped_out) == "game over: score -64"


@pytest.mark.parametrize(
    ("first", "last", "threads"),
    [
        (1, 24, 1),
        (40, 40, 2),
        pytest.param(25, 49, 1, marks=pytest.mark.slow),
        pytest.param(1, 49, 2, marks=pytest.mark.slow),
    ],
)
def test_the_ffo_positions(samples, first, last, threads):
    positions = list(ffo(samples, first, last))
    assert len(positions) == last - first + 1
    for board, scores in positions:
        solution = othello.solve(board, threads)
        assert solution.score == scores[solution.move] == max(scores.values())


def solved_within_a_minute(board):
    stop = threading.Event()
    timer = threading.Timer(60, stop.set)
    timer.start()
    try:
        return othello.solve(board, stop=stop)
    finally:
        timer.cancel()


def test_wipe_outs_and_their_lines_take_few_nodes():
    games = pg.match(othello.Engine(4), pg.Random(), othello.Board(), games=20).games
    boards = [game.board.rewound(40) for game in games if game.board.ply > 40]
    labels = othello.label(boards, othello.Engine(nodes=2_000_000))
    wipe_outs = np.flatnonzero(labels.exact & (np.abs(labels.scores) == 64))
    assert len(wipe_outs) >= 8
    for row in wipe_outs:
        solution = solved_within_a_minute(boards[row])
        assert solution.score == labels.scores[row]
        assert solution.nodes < 10_000_000


def test_the_ffo_wipe_out_takes_few_nodes(samples):
    ((board, _),) = ffo(samples, 39, 39)
    solution = solved_within_a_minute(board)
    assert solution.score == 64
    assert solution.nodes < 10_000_000


def test_the_engine_gives_every_ffo_move_its_published_score(samples):
    for board, scores in ffo(samples, 1, 10):
        ranked = othello.Engine(depth=20).best_moves(board)
        assert {move.move: move.score for move in ranked} == scores
        assert all(move.exact for move in ranked)


def test_every_form_of_positions_gets_the_solver_s_labels():
    boards = [
        *endgames(12),
        finished(othello.Board()),
        othello.Board.from_string(STARTS_WITH_A_PASS),
    ]
    solutions = [othello.solve(board) for board in boards]
    forms = [
        boards,
        (board.to_string() for board in boards),
        np.array([board.observation() for board in boards]),
        np.asfortranarray([board.cells * board.turn for board in boards]),
        np.array([board.bitboards()[:: board.turn] for board in boards], dtype=np.uint64),
    ]
    for threads, positions in enumerate(forms, 1):
        labels = othello.label(positions, threads=threads)
        assert labels.scores.tolist() == [solution.score for solution in solutions]
        assert labels.moves.tolist() == [-1 if s.move is None else s.move for s in solutions]
        assert labels.exact.all()
    outcomes = othello.label(boards, outcome_only=True).scores
    assert outcomes.tolist() == [np.sign(solution.score) for solution in solutions]
    assert len(othello.label([])) == len(othello.label(np.zeros((0, 8, 8)))) == 0


def test_a_dataset_is_labelled_row_by_row_by_an_engine_or_an_evaluator():
    data = pg.selfplay(othello.Board(), pg.Random(), games=2)
    boards = [data.board(row) for row in range(len(data))]
    labels = othello.label(data, othello.Engine(depth=2, endgame=6), threads=3)
    results = [othello.Engine(depth=2, endgame=6).search(board) for board in boards]
    assert labels.scores.tolist() == [result.score for result in results]
    assert labels.moves.tolist() == [result.move for result in results]
    assert labels.exact.tolist() == [sum(board.counts()) >= 58 for board in boards]
    for evaluator in (othello.PatternEvaluator(), othello.SquareEvaluator()):
        assert othello.label(data, evaluator).scores.tolist() == list(map(evaluator, boards))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: othello.solve(gomoku.Board()), TypeError, "Othello board"),
        (lambda: othello.solve(othello.Board(), 0), ValueError, "threads"),
        (lambda: othello.solve(othello.Board(), table_mb=10**9), ValueError, "table_mb"),
        (lambda: othello.label(othello.Board()), TypeError, "positions must be"),
        (lambda: othello.label([othello.Board(), 3]), TypeError, "position 1"),
        (lambda: othello.label([STARTS_WITH_A_PASS, "XO"]), pg.ParseError, "position 1"),
        (lambda: othello.label(np.zeros((8, 8))), ValueError, "shape"),
        (lambda: othello.label(np.full((1, 8, 8), np.nan)), ValueError, "position 0.*nan"),
        (lambda: othello.label(np.ones((1, 2, 8, 8))), ValueError, "position 0.*both colours"),
        (lambda: othello.label([], len), TypeError, "judge"),
        (lambda: othello.label([], othello.Engine(), outcome_only=True), ValueError, "solver"),
        (lambda: othello.label([], pg.evaluators.default_evaluator("gomoku")), TypeError, "gomoku"),
    ],
)
def test_bad_arguments_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize(
    "work",
    [
        "othello.solve(board, stop=stop)",
        "othello.solve(board, 3, stop=stop)",
        "othello.label([board] * 3, threads=2, stop=stop)",
        "othello.Engine(depth=50).best_moves(board, stop=stop)",
        "othello.analyze(board, othello.Engine(depth=50), stop=stop)",
    ],
)
def test_endless_work_can_be_stopped_and_leaves_no_thread_running(work):
    code = f"""
        import threading, time
        board, stop = othello.Board.from_moves("f5d6c3d3c4f4"), threading.Event()
        threading.Timer(0.2, stop.set).start()
        try:
            {work}
        except pg.Cancelled:
            before = time.process_time()
            time.sleep(0.1)
            print(time.process_time() - before)
    """
    assert float(output_of(code)) < 0.05


def test_a_search_that_is_already_stopped_does_not_start():
    stop = threading.Event()
    stop.set()
    with pytest.raises(pg.Cancelled):
        othello.solve(endgames(1)[0], stop=stop)


def test_a_table_size_that_the_judge_does_not_use_is_reported():
    with pytest.warns(UserWarning, match="table_mb is for the solver"):
        othello.label(endgames(1), othello.Engine(depth=1), table_mb=16)
