"""A student's search is recorded as the native one that does the same."""

import math
import pickle
import sys

import pytest

import plyground as pg
from plyground import course, gomoku, lines, othello, viz
from plyground.examples import Pig
from support.student_searches import NEGAMAX, NO_PRUNING, RIGHT, written

PLAIN = dict.fromkeys(("ordering", "table", "iterative", "pvs", "history", "killers"), False)
SQUARES = othello.SquareEvaluator(othello.TEXTBOOK_SQUARES)
MIDDLE = othello.Board.from_moves("c4c3c2c5e6b4c6d2e3")
ENDING = gomoku.Board.from_moves("c1 b2 a2 b1", size=3, connect=3)
TEXTBOOK = pg.GameTree([[3, 12, 8], [2, 4, 6], [14, 5, 2]])


def nodes(result, fields=("path", "depth", "alpha", "beta", "score", "pruned")):
    return [[getattr(node, name) for name in fields] for node in result.tree.walk()]


@pytest.mark.parametrize("style", ["negamax", "max and min"])
@pytest.mark.parametrize(("board", "evaluator"), [(MIDDLE, SQUARES), (ENDING, course.piece_lead)])
def test_the_tree_is_that_of_plain_alpha_beta(style, board, evaluator):
    native = pg.AlphaBeta(4, evaluator, **PLAIN).search(board, trace=True)
    traced = course.trace(RIGHT[style](), board, 4, evaluator=evaluator)
    assert nodes(traced) == nodes(native)
    assert (traced.move, traced.score, traced.pv) == (native.move, native.score, native.pv)
    assert (traced.nodes, traced.depth, traced.board) == (native.nodes, 4, board)
    assert nodes(pickle.loads(pickle.dumps(traced))) == nodes(native)


@pytest.mark.parametrize("style", RIGHT)
def test_every_style_gives_its_score_and_can_be_stepped_through(style):
    traced = course.trace(RIGHT[style](), MIDDLE, evaluator=SQUARES)
    assert traced.score == pg.Minimax(3, SQUARES).search(MIDDLE).score
    assert max(len(node.path) for node in traced.tree.walk()) == 3
    widget = viz.tree(traced)
    for widget.step in range(0, traced.nodes, 17):
        assert widget.node.index == widget.step


@pytest.mark.parametrize("style", ["sorted by evaluate", "sorted by mobility"])
def test_calls_that_order_the_moves_are_not_nodes(style):
    traced = course.trace(RIGHT[style](), MIDDLE, evaluator=SQUARES)
    paths = [tuple(node.path) for node in traced.tree.walk()]
    assert len(set(paths)) == len(paths)
    assert any(node.pruned for node in traced.tree.walk() if node.depth == 1)


def test_an_answer_from_a_table_is_shown_as_one():
    traced = course.trace(RIGHT["a table of bounds"](), gomoku.Board(size=3, connect=3), 4)
    assert {len(node.path) for node in traced.tree.walk() if node.cutoff == "table"} == {3}


def test_a_wrong_search_is_shown_as_it_ran():
    traced = course.trace(written(NEGAMAX, ("best = -math.inf", "best = 0"), NO_PRUNING), MIDDLE, 2)
    assert traced.nodes == pg.Minimax(2).search(MIDDLE).nodes
    assert min(node.score for node in traced.tree.walk() if node.depth) == 0


def test_an_integer_too_large_for_a_float_is_shown_as_infinite():
    huge = written(NEGAMAX, ("-math.inf, beta=math.inf", "-10**400, beta=10**400"))
    root = course.trace(huge, MIDDLE, 2).tree
    assert (root.alpha, root.beta) == (-math.inf, math.inf)
    with pytest.warns(UserWarning, match="only its root"):
        assert course.trace(lambda board, depth, evaluate: -(10**400), MIDDLE, 2).score == -math.inf


def value(game, state, alpha, beta):
    """The textbook's form: states and no boards, every number for MAX, and chance."""
    if game.is_terminal(state):
        return game.utility(state)
    is_max = game.to_move(state) == pg.BLACK
    best = -math.inf if is_max else math.inf
    for action in game.actions(state):
        best = (max if is_max else min)(best, value(game, game.result(state, action), alpha, beta))
        alpha, beta = (max(alpha, best), beta) if is_max else (alpha, min(beta, best))
        if alpha >= beta:
            break
    return best


def test_a_search_of_states_in_the_textbooks_terms():
    def search(board, depth, evaluate):
        return value(board.rules, board.state, -math.inf, math.inf)

    native = pg.AlphaBeta(2, **PLAIN).search(TEXTBOOK.board(), trace=True)
    assert nodes(course.trace(search, TEXTBOOK.board(), 2)) == nodes(native)


def test_chance_nodes_have_their_probabilities():
    def expected(game, state, depth):
        if game.is_terminal(state):
            return game.utility(state)
        if game.to_move(state) == pg.CHANCE:
            return sum(
                p * expected(game, game.result(state, o), depth) for o, p in game.outcomes(state)
            )
        values = [
            expected(game, game.result(state, action), depth - 1)
            for action in (game.actions(state) if depth else ())
        ]
        return (max if game.to_move(state) == pg.BLACK else min)(values, default=0)

    board = Pig(goal=5).board()
    traced = course.trace(lambda b, depth, _: expected(b.rules, b.state, depth), board, 1)
    native = pg.Expectiminimax(1).search(board, trace=True)
    fields = ("path", "depth", "probability")
    assert nodes(traced, fields) == nodes(native, fields)
    assert traced.score == pytest.approx(native.score)


def test_mistakes():
    with pytest.raises(ZeroDivisionError):
        course.trace(lambda *_: 1 / 0, MIDDLE)
    assert sys.getprofile() is None
    with pytest.raises(TypeError, match=r"function\(board, depth, evaluate\)"):
        course.trace(lambda board: 0, MIDDLE)
    with pytest.raises(TypeError, match="two players"):
        course.trace(written(), lines.Board())
    with pytest.warns(UserWarning, match="only its root"):
        assert course.trace(lambda *_: None, MIDDLE).score is None
