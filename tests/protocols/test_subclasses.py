"""Users' subclasses, and unusual settings, under a manager's limits."""

import dataclasses
import warnings

import pytest

import plyground as pg
from plyground import othello
from plyground.protocols import GtpAgent
from plyground.protocols._thinking import Limits, limited
from support.protocols import engine, transcript

BOARD = othello.Board()


def test_a_limited_subclass_keeps_its_attributes_whatever_its_constructor_takes():
    class Named(pg.AlphaBeta):
        def __init__(self, name):
            super().__init__(depth=3)
            self.name = name

    agent = Named("Ann")
    tighter = limited(agent, Limits(target=60, depth=2))
    assert (tighter.name, tighter.time, tighter.search(BOARD).depth) == ("Ann", 60, 2)
    assert (agent.time, agent.search(BOARD).depth) == (None, 3)


def test_a_setting_that_a_subclass_adds_is_no_limit():
    @dataclasses.dataclass(frozen=True)
    class Deep(pg.MCTS):
        depth: int = 9

    assert limited(Deep(), Limits(target=1, depth=2)).depth == 9


@pytest.mark.parametrize("memory", [None, 1 << 30])
def test_gumbel_plays_on_a_clock(memory):
    agent = limited(pg.MCTS(gumbel=True), Limits(target=60, memory=memory))
    assert (agent.simulations, agent.time) == (800, 60)
    assert BOARD.is_legal(agent(BOARD))


def test_limits_do_not_repeat_a_warning_at_each_move():
    with pytest.warns(UserWarning, match="noise_alpha"):
        agent = pg.MCTS(noise_alpha=0.03)
    with warnings.catch_warnings(action="error"):
        limited(agent, Limits(target=1))


@pytest.mark.parametrize(
    "method",
    [
        "def __call__(self, board): return board.parse_move('e6')",
        "def search(self, board):\n"
        "        return dataclasses.replace(super().search(board), move=board.parse_move('e6'))",
    ],
    ids=["call", "search"],
)
def test_nboard_plays_the_move_of_an_engines_subclass(method, tmp_path):
    assert othello.Engine(1)(BOARD) != BOARD.parse_move("e6")
    (path := tmp_path / "mine.py").write_text(
        "import dataclasses\nfrom plyground import othello\n"
        f"class Mine(othello.Engine):\n    {method}\n"
    )
    said = transcript(engine("nboard", f"{path}:Mine:depth=1"), "go", "analyze").splitlines()
    assert said[-2].startswith("=== E6")
    assert said[-1].startswith("analysis 0 ")


def test_an_outside_agents_own_call_stays_on_one_thread_unless_it_asks():
    class Logged(GtpAgent):
        def __call__(self, board):
            return super().__call__(board)

    class Safe(GtpAgent):
        concurrent = True
        __call__ = Logged.__call__

    assert (GtpAgent.concurrent, Logged.concurrent, Safe.concurrent) == (True, False, True)
