"""Users' files on a pool of processes, and on a local cluster that cannot import them."""

import json

import pytest
from distributed import LocalCluster

GAME = """
    import functools
    from plyground.examples import Nim
    import sizes

    class Mine(Nim):
        def __init__(self): super().__init__(sizes.HEAPS)

    @functools.cache
    def even(n): return n == 0 or not even(n - 1)

    def choose(board): return board.legal_moves()[even(board.ply) - 1]
    def crash(board): return 1 / 0

    class Worded(Mine):
        all_actions = None
        def actions(self, state): return {f"{a}{b}" for a, b in super().actions(state)}
        def result(self, state, action): return super().result(state, tuple(map(int, action)))
"""


@pytest.fixture(scope="module")
def scheduler():
    """Its worker is a process that starts before any of the files exist."""
    with LocalCluster(1, 1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        yield f"--scheduler {cluster.scheduler_address}"


@pytest.fixture(autouse=True)
def _the_users_files(scheduler, write):
    write({"mine.py": GAME, "sizes.py": "HEAPS = 4, 5, 6"})
    for folder, index in (("new", 0), ("old", -1)):
        write({f"{folder}/helper.py": f"def pick(board): return board.legal_moves()[{index}]"})
        write({f"{folder}/bot.py": "import helper\ndef play(board): return helper.pick(board)"})


@pytest.mark.parametrize(
    "words",
    [
        "othello mine.py:choose random",
        "othello new/bot.py:play old/bot.py:play",
        "mine:Mine mine:choose old/bot.py:play",
    ],
)
def test_files_are_sent_by_value(words, scheduler, run):
    here, there = (run(f"match {words} --games 2 --json{flag}") for flag in ("", f" {scheduler}"))
    assert there[::2] == (0, "")
    assert json.loads(there[1])["games"] == json.loads(here[1])["games"]


def test_a_pool_has_each_files_neighbours_and_its_own_order_of_a_set(run, write, monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "12345")
    write({"old/bot.py": "def play(board):\n    import helper\n    return helper.pick(board)"})
    for folder, best in (("new", "min"), ("old", "max")):
        write({f"{folder}/helper.py": f"def pick(board): return {best}(board.legal_moves())"})
    command = "match mine.py:Worded new/bot.py:play old/bot.py:play --games 4 --json"
    here, there = run(command), run(f"{command} --processes 1")
    assert there[::2] == (0, "")
    assert json.loads(there[1])["games"] == json.loads(here[1])["games"]


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_an_error_in_a_pool_has_its_file_and_line(run):
    status, _, errors = run("match othello mine.py:crash random --games 40 --processes 1")
    assert (status, errors.count("\n")) == (2, 1)
    assert "mine.py, line 12: ZeroDivisionError" in errors


def test_self_play_sends_its_game(scheduler, run):
    command = "selfplay mine.py:Mine mine.py:choose --games 2 --tag a --out data"
    status, _, errors = run(f"{command} {scheduler}")
    assert status == 0, errors


def test_an_error_on_a_worker_has_its_file_and_line(scheduler, run):
    status, _, errors = run(f"match othello mine.py:crash random --games 2 {scheduler}")
    assert status == 2
    assert "mine.py, line 12: ZeroDivisionError" in errors
