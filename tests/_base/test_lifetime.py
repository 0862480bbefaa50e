"""Objects are freed when nothing else holds them, and the interpreter exits cleanly."""

import gc
import weakref

import pytest

import plyground as pg
from plyground.examples import Nim
from support.datasets import uniform_network
from support.fresh_python import PREAMBLE, run_python

BOARD = pg.othello.Board()


class Owner(Nim):
    """Its methods serve as an evaluator, a network and an agent, and it can be a move."""

    def judge(self, board):
        return 0

    def network(self, observations):
        return uniform_network(BOARD)(observations)

    def choose(self, board):
        return board.legal_moves()[0]


def used(agent, board):
    agent(board)
    return agent


def stepped(env):
    env.reset(seed=0)
    env.step(env.unwrapped.board.legal_moves()[0])
    return env


def with_itself_as_moves(owner):
    class Tree(pg.GameTree):
        def actions(self, state):
            return [owner]

        def result(self, state, action):
            return (0,)

    return Tree([1]).board()


def pushed(board):
    board.push(board.legal_moves()[0])
    return board


HOLDERS = {
    "evaluator": lambda owner: used(pg.MCTS(9, reuse=True, evaluator=owner.judge), BOARD),
    "network": lambda owner: used(pg.MCTS(9, owner.network, reuse=True), BOARD),
    "opponent": lambda owner: stepped(pg.envs.gymnasium(BOARD, opponent=owner.choose)),
    "board": lambda owner: owner.board(),
    "tree": lambda owner: used(pg.MCTS(9, reuse=True), owner.board()),
    "environment": lambda owner: pg.VecEnv(owner.board(), 3),
    "trace": lambda owner: pg.Minimax().search(with_itself_as_moves(owner), trace=True),
    "history": lambda owner: pushed(with_itself_as_moves(owner)),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_cycle_through_the_extension_is_collected(holder):
    owner = Owner()
    owner.held = HOLDERS[holder](owner)
    gc.collect()
    assert owner.held is not None
    reference = weakref.ref(owner)
    del owner
    gc.collect()
    assert reference() is None


WORK = [
    "pg.AlphaBeta(60, lambda board: sum(range(200)))(othello.Board())",
    "pg.AlphaBeta(60, lambda board: time.sleep(0.001) or 0)(othello.Board())",
    "pg.AlphaBeta(60, lambda board: [n for n in range(10**12) if n < 0])(othello.Board())",
    "pg.match(lambda board: board.legal_moves()[0], pg.Random(), gomoku.Board(), 4000, threads=2)",
    "pg.MCTS(10**8)(pg.examples.ConnectFour().board())",
    "pg.examples.ConnectFour().board().push(3)",
]


def test_python_exits_cleanly_while_daemon_threads_run_callbacks():
    code = f"""{PREAMBLE}
import functools, sys, threading, time
pg.match, pg.examples

def repeat(work):
    while True:
        eval(work)

# The threads get their turns while the interpreter is being taken down.
(held := threading.Lock()).acquire()
wait = functools.partial(held.acquire, True, 0.2)
sys.modules["slow"] = type("Slow", (), dict(__del__=staticmethod(wait)))()
for work in {WORK}:
    threading.Thread(target=repeat, args=[work], daemon=True).start()
time.sleep(1)
"""
    ended = run_python("-c", code)
    assert (ended.returncode, ended.stderr) == (0, "")
