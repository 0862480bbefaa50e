"""The board of a game written in Python, and what is said of rules that are broken."""

import collections
import copy
import dataclasses
import math
import pickle
import sys

import numpy as np
import pytest

import plyground as pg
from plyground.examples import Nim, Pig
from support.fresh_python import output_of
from support.random_games import RandomGraph


def changed(rules, **members):
    """Rules like these, with other members."""
    twin = copy.copy(rules)
    twin.__class__ = type("Mine", (type(rules),), members)
    return twin


def test_a_board_follows_the_bare_rules():
    for seed in range(40):
        rules = RandomGraph(seed)
        board, states = rules.board(), [0]
        while not rules.is_terminal(states[-1]):
            assert (board.result(), board.turn) == (None, rules.to_move(states[-1]))
            assert board.legal_moves() == rules.actions(states[-1])
            board.push(move := board.legal_moves()[-1])
            states.append(rules.result(states[-1], move))
        assert (board.result(), board.legal_moves()) == (np.sign(rules.utility(states[-1])), [])
        assert pickle.loads(pickle.dumps(board)).moves == board.copy().moves == board.moves
        while states[1:]:
            assert board.state == states.pop()
            board.pop()
        assert board == rules.board()


def test_a_move_is_the_users_value_or_its_text():
    board = Nim().board()
    board.push((2, 5))
    board.push_moves("(0, 1), (1,2)")
    assert board.moves == [(2, 5), (0, 1), (1, 2)]
    assert str(board) == "0: ||\n1: ||\n2: "
    vast = np.broadcast_to(np.int8(0), (10**6, 2, min(10**6, sys.maxsize // 10**7)))
    for move in (2, 1), "(2, 1)", 0, None, [0, 1], vast:
        assert not board.is_legal(move)
        with pytest.raises(pg.IllegalMoveError, match=r"the legal moves are \(0, 1\)"):
            board.push(move)
    assert board.ply == 3


def test_chance_is_drawn_from_the_seed_by_its_probabilities():
    loaded = changed(Pig(), outcomes=lambda self, state: {2: 0.25, 3: 0.0, 6: 0.75})

    def rolled(seed):
        board = loaded.board(seed=seed)
        board.push("roll")
        first = board.state
        assert board.pop() == "roll"
        board.push("roll")
        assert (board.state, board.turn, board.moves) == (first, pg.BLACK, ["roll"])
        return board.state.at_stake

    counts = collections.Counter(map(rolled, range(2000)))
    assert counts.keys() == {2, 6}
    assert counts[2] == pytest.approx(500, abs=60)


def test_a_pickle_keeps_the_past_and_future_of_chance():
    board = Pig().board(seed=7)
    board.push_moves(["roll"] * 3)
    twin = pickle.loads(pickle.dumps(board))
    for each in board, twin:
        each.push_moves(["roll"] * 20)
    assert twin.state == board.state


def test_an_agent_cannot_see_the_dice_to_come():
    def peeking(board):
        board.push("roll")
        seen.append(board.state)
        return "roll"

    seen, real = [], []
    game = pg.Game(peeking, peeking, Pig(1000).board())
    for _ in range(30):
        game.step()
        real.append(game.board.state)
    assert sum(map(tuple.__eq__, seen, real)) < 15


@dataclasses.dataclass(frozen=True)
class Place:
    name: str
    seen: frozenset


def test_keys_come_from_a_states_contents():
    states = [-1, -2, (1, 2), (2, 1), "ab", b"ab", 2**70, 0.5, None, Place("a", frozenset("xy"))]
    rules = changed(Nim(), is_terminal=lambda self, state: True, utility=lambda self, state: 0)
    keys = [rules.board(state).key() for state in states]
    assert len(set(keys)) == len(states)
    assert [rules.board(copy.deepcopy(state)).key() for state in states] == keys
    code = "print(pg.examples.Pig().board(pg.examples.Pig().initial()._replace(rolling='')).key())"
    assert output_of(code, PYTHONHASHSEED="1") == output_of(code, PYTHONHASHSEED="2")


class OwnError(Exception):
    pass


@pytest.mark.parametrize("method", ["to_move", "actions", "result", "is_terminal", "utility"])
@pytest.mark.parametrize("agent", [pg.Minimax(9), pg.AlphaBeta(9), pg.Expectimax(9), pg.MCTS(99)])
def test_an_exception_arrives_as_itself(method, agent):
    error = OwnError()

    def failing(self, state, *action):
        if sum(state[0]) < 2:
            raise error
        return getattr(Nim, method)(self, state, *action)

    board = changed(Nim([1, 2]), **{method: failing}).board()
    with pytest.raises(OwnError) as raised:
        agent(board)
    assert raised.value is error
    assert board.ply == 0


def constant(answer):
    return lambda self, *arguments: answer


BROKEN = [
    ({"actions": constant([])}, "Mine.actions gave no actions although is_terminal is false"),
    ({"actions": constant(None)}, "Mine.actions gave None, not a list"),
    ({"actions": constant(["roll", "roll"])}, "Mine.actions gave 'roll' twice"),
    ({"actions": constant(["fly"])}, "'fly', which is not in all_actions"),
    ({"outcomes": constant([(2, 0.5), (3, 0.4)])}, "sum to 0.9, not to 1"),
    ({"outcomes": constant([(2, 1.5), (3, -0.5)])}, "a probability is a number from 0 to 1"),
    ({"outcomes": constant([(2, math.nan)])}, "a probability is a number from 0 to 1"),
    ({"outcomes": constant([1, 2, 3])}, "not a pair of an action and its probability"),
    ({"outcomes": constant([])}, "Mine.outcomes gave no outcomes"),
    ({"outcomes": None}, "the class has no outcomes method"),
    ({"to_move": constant("X")}, "gave 'X', not pg.BLACK, pg.WHITE or pg.CHANCE"),
    ({"to_move": constant(True)}, "gave True, not pg.BLACK"),
    ({"utility": constant(None)}, "Mine.utility gave None, which is not a number"),
    ({"utility": constant(math.inf)}, "which is not finite"),
    ({"utility": constant(2)}, "but max_utility is 1"),
    ({"initial": constant([0, 0])}, "must be hashable"),
    ({"all_actions": ["roll", "roll"]}, "all_actions holds 'roll' twice"),
    ({"all_actions": range(65_536)}, "must hold 1 to 65535 actions"),
    ({"result": constant(Pig().initial()._replace(rolling=True))}, "more than 500 chance nodes"),
]


@pytest.mark.parametrize(("members", "message"), BROKEN, ids=[message for _, message in BROKEN])
def test_a_broken_rule_is_named(members, message):
    with pytest.raises((ValueError, TypeError)) as raised:
        pg.Expectiminimax(3)(changed(Pig(4), **members).board())
    assert message in str(raised.value)


def test_a_game_that_never_ends_is_named():
    endless = changed(Nim([1]), result=lambda self, state, action: state)
    with pytest.raises(ValueError, match="is_terminal is still false after 1000000 actions"):
        pg.MCTS(5)(endless.board())


def test_a_missing_method_is_named():
    class Half(pg.Rules):
        def initial(self):
            return 0

    with pytest.raises(TypeError, match=r"actions.*utility"):
        Half()


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ([[1, 2], []], r"tree\[1\] is empty"),
        ([[1, "2"]], r"tree\[0\]\[1\] must be a list or a number"),
        ([1, math.nan], r"tree\[1\] must be finite"),
        ([1, 10**5000], r"tree\[1\] must be finite"),
    ],
)
def test_a_bad_tree_is_refused_with_the_place(tree, message):
    with pytest.raises((ValueError, TypeError), match=message):
        pg.GameTree(tree)


def test_a_tree_that_holds_itself_is_refused():
    tree = []
    tree.append(tree)
    with pytest.raises(ValueError, match="at most 255 plies"):
        pg.GameTree(tree)
