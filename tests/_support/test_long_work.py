"""Long work releases the GIL, hears Ctrl-C, survives a fork and shows progress only if watched."""

import concurrent.futures
import contextlib
import io
import os
import sys
import sysconfig
import threading
import types

import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from support.fresh_python import output_of
from support.positions import first_move, played

ENDLESS = [
    "pg.Minimax(depth=30).search(gomoku.Board())",
    "pg.AlphaBeta(depth=40).search(othello.Board())",
    "pg.AlphaBeta(depth=40, evaluator=lambda board: board.key() % 99)(othello.Board())",
    "pg.Expectimax(depth=12).search(lines.Board())",
    "lines.Engine(time=1e6)(lines.Board())",
    "othello.HistoryPlayer(endgame=64)(othello.Board())",
    "othello.solve(othello.Board())",
    "othello.solve(othello.Board(), threads=2)",
    "othello.label([othello.Board()] * 4, threads=1)",
    "othello.label([othello.Board()] * 4, threads=2)",
    "othello.label([othello.Board()] * 4, othello.Engine(depth=50), threads=2)",
    "gomoku.Engine(depth=60)(gomoku.Board.from_moves('h8i9'))",
    "gomoku.Engine(depth=60, threads=2)(gomoku.Board.from_moves('h8i9'))",
    "othello.perft(othello.Board(), 30)",
    "othello.Game(pg.AlphaBeta(40), pg.Random()).play()",
    "pg.match(pg.AlphaBeta(40), pg.Random(), othello.Board(), games=4, threads=1)",
    "pg.match(pg.AlphaBeta(40), pg.Random(), othello.Board(), games=4, threads=2)",
    "pg.match(pg.Random(), pg.Random(), gomoku.Board(), games=1_000_000)",
    "pg.evaluate(pg.Expectimax(12), lines.Board(), threads=2)",
    "pg.round_robin([pg.Minimax(40), pg.Random()], othello.Board(), games=2, threads=2)",
]

# The signal comes from a second Python thread, which runs only if the work has released the GIL.
INTERRUPT = """
    import signal, threading, time
    import plyground.arena, plyground.gomoku, plyground.othello

    def interrupt():
        global sent
        sent = time.process_time()
        signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.1, interrupt).start()
    try:
        {work}
    except KeyboardInterrupt:
        print(time.process_time() - sent)
        before = time.process_time()
        time.sleep(0.1)
        print(time.process_time() - before)
    assert pg.match(pg.Random(), pg.Random(), othello.Board(), games=4, threads=2).games
"""


@pytest.mark.parametrize("work", ENDLESS)
def test_ctrl_c_from_another_python_thread_stops_the_work(work):
    # Processor time, unlike the clock, does not grow on a loaded machine.
    until_stopped, afterwards = map(float, output_of(INTERRUPT.format(work=work)).split())
    assert until_stopped < 0.5
    assert afterwards < 0.05


def test_another_thread_runs_during_a_search_and_can_stop_it():
    board, stop, started = othello.Board(), threading.Event(), threading.Event()

    def search():
        started.set()
        return pg.AlphaBeta(depth=40, time=60).search(board, stop=stop)

    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        running = pool.submit(search)
        started.wait()
        concurrent.futures.wait([running], 0.05)
        board.push("f5")
        assert not running.done()
        stop.set()
        with pytest.raises(pg.Cancelled):
            running.result()


def test_threads_may_share_an_agent_and_a_board():
    agent, board = pg.AlphaBeta(5), played(othello.Board(), 20)
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        results = [agent.search(board), *pool.map(agent.search, [board] * 20)]
    assert len({(found.move, found.score, found.nodes) for found in results}) == 1


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_forked_child_can_run_a_match():
    output = output_of("""
        import multiprocessing

        def run():
            return pg.match(pg.Random(), pg.AlphaBeta(2), othello.Board(), 20, threads=2).points

        before = run()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply_async(run).get(60) == before == run())
    """)
    assert output == "True"


def test_importing_loads_nothing_heavy():
    output = output_of("""
        import sys
        pg.match(pg.Random(), pg.Random(), othello.Board(), games=2)
        print([name for name in ("tqdm", "pyarrow", "cmaes", "chardet") if name in sys.modules])
    """)
    assert output == "[]"


@pytest.mark.parametrize(
    ("place", "progress", "shown"),
    [
        ("terminal", True, True),
        ("notebook", True, True),
        ("file", True, False),
        ("terminal", False, False),
    ],
)
@pytest.mark.parametrize(
    "run",
    [
        lambda **how: pg.match(first_move, pg.Random(), gomoku.Board(), games=6, **how),
        lambda **how: pg.evaluate(pg.Random(), lines.Board(), games=6, **how),
        lambda **how: othello.label([othello.Board()] * 6, othello.Engine(1), **how),
        lambda **how: othello.analyze(othello.Board.from_moves("f5d6c3d3c4f4"), **how),
    ],
    ids=["match", "evaluate", "label", "analyze"],
)
def test_progress_shows_only_where_someone_watches(
    run, place, progress, shown, monkeypatch, capsys
):
    stderr = io.StringIO()
    stderr.isatty = lambda: place == "terminal"
    shell = types.SimpleNamespace(kernel=object()) if place == "notebook" else None
    drawn = []
    output = types.SimpleNamespace(update=lambda data, raw: drawn.append(data))
    display = types.SimpleNamespace(display=lambda *_, **__: output)
    ipython = types.SimpleNamespace(get_ipython=lambda: shell, display=display)
    monkeypatch.setitem(sys.modules, "IPython", ipython)
    monkeypatch.setattr(sys, "stderr", stderr)
    monkeypatch.setattr("plyground._support.progress.DELAY_SECONDS", 0)
    run(progress=progress)
    on_terminal = shown and place == "terminal"
    assert "/6 " in stderr.getvalue() if on_terminal else stderr.getvalue() == ""
    assert ("/6 " in str(drawn) and drawn[-1] == {}) if place == "notebook" else drawn == []
    assert capsys.readouterr().out == ""


def test_threads_may_read_a_board_while_another_moves():
    board = gomoku.Board(size=26)

    def repeat(action):
        for _ in range(5000):
            action()

    actions = [
        board.observation,
        board.legal_mask,
        lambda: board.cells,
        lambda: (board.push(0), board.pop()),
    ]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(repeat, actions))
    assert board == gomoku.Board(size=26)


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="this Python has a GIL")
def test_a_free_threaded_python_stays_without_its_gil():
    code = "pg.match(pg.Random(), pg.Random(), othello.Board(), 2); print(sys._is_gil_enabled())"
    assert output_of(f"import sys; {code}") == "False"


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="this Python has a GIL")
def test_a_worker_keeps_its_thread_state_between_moves():
    local, states = threading.local(), []

    def agent(board):
        if not hasattr(local, "is_known"):
            local.is_known = True
            states.append(threading.get_ident())
        return board.legal_moves()[0]

    pg.match(agent, pg.Random(), othello.Board(), games=20, threads=2)
    assert threading.get_ident() not in states
    assert 1 <= len(states) <= 2


@pytest.mark.parametrize("game", [othello, gomoku, lines])
def test_threads_that_move_on_one_board_leave_it_whole(game):
    board, made = game.Board(), []

    def move_and_look(_):
        for _ in range(2000):
            with contextlib.suppress(pg.IllegalMoveError, IndexError):
                board.push(board.legal_moves()[0])
                made.append(1)
                board.cells, board.key(), str(board), board.copy()
                board.pop()
                made.append(-1)

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(move_and_look, range(4)))
    replayed = game.Board()
    replayed.push_moves(board.moves)
    assert (board.ply, board, board.cells.tolist()) == (
        sum(made),
        replayed,
        replayed.cells.tolist(),
    )
