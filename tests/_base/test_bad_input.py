"""Bad input whose right answer is known. `test_misuse.py` tries everything else."""

import itertools
import pickle
import sys

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, othello
from plyground.evaluators import LinearEvaluator
from support.fresh_python import output_of
from support.positions import first_move


@pytest.mark.parametrize("kind", [pg.Minimax, pg.AlphaBeta])
def test_the_greatest_depth_follows_a_line_to_its_end(kind):
    board = gomoku.Board(size=26, rule="caro")
    found = kind(depth=255, evaluator=gomoku.PatternEvaluator({}), width=1).search(board, True)
    board.push_moves(found.pv)
    assert (board.is_over(), found.tree.size) == (True, board.ply + 1)


def test_an_evaluator_that_searches_without_end_is_a_recursion_error():
    output = output_of("""
        agent = pg.AlphaBeta(50, lambda _: agent.search(othello.Board()).score, iterative=False)
        try:
            agent(othello.Board())
        except RecursionError:
            print("caught")
    """)
    assert output == "caught"


@pytest.mark.parametrize(
    "call",
    [
        lambda: pg.Random().search(othello.Board(), stop=5),
        lambda: pg.Agent()(othello.Board()),
        lambda: pg.Evaluator()(othello.Board()),
        LinearEvaluator,
        lambda: pg.Game({}, None),
        lambda: othello.Game().resign(reason=3),
        lambda: othello.SquareEvaluator().with_weights(None),
        lambda: pg.match(first_move, first_move, othello.Board(), 2, progress="no"),
    ],
)
def test_a_wrong_type_is_a_type_error(call):
    with pytest.raises(TypeError):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: othello.FeatureEvaluator(range(10**12)), "weights may have at most"),
        (
            lambda: othello.PatternEvaluator(np.broadcast_to(np.int8(0), min(10**12, sys.maxsize))),
            "weights may have at most",
        ),
        (lambda: pg.viz.board(othello.Board(), highlight=itertools.repeat(0)), "at most 10,000"),
        (lambda: pg.Dataset.from_games(itertools.repeat(othello.Board())), "at most 250,000"),
        (lambda: pg.load("games.json", errors="ignore"), "'ignore': choose from raise, skip"),
        (lambda: othello.Game().resign(0), "color must be pg.BLACK or pg.WHITE, not 0"),
    ],
)
def test_a_bad_value_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_pickled_agent_is_checked_as_a_new_one_is():
    content = pickle.dumps(pg.Expectimax(samples=77))
    assert pickle.loads(content).samples == 77
    with pytest.raises(ValueError, match="samples must be at least 1"):
        pickle.loads(content.replace(b"KM", b"K\0"))


@pytest.mark.parametrize("damage", [{"times": {"a1": 1}}, {"comments": {None: ""}}, {"board": 3}])
def test_a_damaged_pickle_of_a_game_is_refused(damage):
    game = othello.Game()
    vars(game).update(damage)
    with pytest.raises((TypeError, ValueError), match="pickled game"):
        pickle.loads(pickle.dumps(game))
