"""Self-play and MCTS are as polite as the other long work."""

import pytest

from support.fresh_python import output_of
from support.processes import needs_fork

ENDLESS = {
    "mcts": "pg.MCTS(10**9)(gomoku.Board())",
    "selfplay": "pg.selfplay(othello.Board(), pg.MCTS(10**8), 4, threads=2)",
    "network": "pg.selfplay(othello.Board(), pg.MCTS(10**5, uniform_network(othello.Board())), 4)",
}


@pytest.mark.parametrize("work", ENDLESS)
def test_another_thread_runs_and_its_ctrl_c_stops_the_work(work):
    said = output_of(f"""
        import signal, threading
        from support.datasets import uniform_network
        pg.selfplay, pg.MCTS
        threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
        try:
            {ENDLESS[work]}
        except KeyboardInterrupt:
            print("stopped")
    """)
    assert said == "stopped"


@needs_fork
def test_a_forked_child_plays_and_writes_after_its_parent_has(tmp_path):
    said = output_of(f"""
        import os
        def rows(name):
            out = os.path.join({str(tmp_path)!r}, name)
            data = pg.selfplay(othello.Board(), pg.MCTS(5), 8, out=out, threads=2)
            return data.arrays()["action"].tolist()
        expected = rows("parent")
        if (child := os.fork()) == 0:
            os._exit(int(rows("child") != expected))
        print(os.waitpid(child, 0)[1])
    """)
    assert said == "0"
