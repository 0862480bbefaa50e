"""The searches give the textbook's values on games written in Python."""

import random
import threading

import numpy as np
import pytest

import plyground as pg
from plyground.examples import ConnectFour, Nim, Pig
from support.random_games import UTILITIES, RandomGraph, alpha_beta, random_tree, value

SWITCHES = ["ordering", "table", "iterative", "pvs", "history", "killers"]
PLAIN = dict.fromkeys(SWITCHES, False)
TEXTBOOK = [[3, 12, 8], [2, 4, 6], [14, 5, 2]]


def assert_is_best(found, rules, depth, random_side=None, *, close=lambda score: score):
    root = rules.initial()
    best = value(rules, root, depth, random_side)
    assert found.score * rules.to_move(root) == close(best)
    assert value(rules, rules.result(root, found.move), depth - 1, random_side) == close(best)


def test_the_textbook_tree():
    board = pg.GameTree(TEXTBOOK).board()
    assert pg.Minimax().search(board).nodes == 13
    found = pg.AlphaBeta(**PLAIN).search(board, trace=True)
    assert (found.move, found.score, found.pv, found.nodes) == (0, 3, [0, 0], 11)
    assert [node.pruned for node in found.tree.children] == [[], [1, 2], []]


@pytest.mark.parametrize("utilities", UTILITIES)
def test_minimax_and_alpha_beta_with_extra_turns(utilities):
    for seed in range(60):
        rules, rng = RandomGraph(seed, utilities), random.Random(seed)
        for depth in 1, 3, 5, 24:
            some = {name: rng.random() < 0.5 for name in SWITCHES}
            for agent in (
                pg.Minimax(depth, rules.evaluate),
                pg.Expectiminimax(depth, rules.evaluate),
                pg.AlphaBeta(depth, rules.evaluate),
                pg.AlphaBeta(depth, rules.evaluate, **some),
            ):
                assert_is_best(agent.search(rules.board()), rules, depth)


def test_plain_alpha_beta_visits_the_textbooks_nodes():
    for seed in range(100):
        tree = [random_tree(random.Random(seed + child / 4), 4) for child in range(3)]
        for rules in pg.GameTree(tree), RandomGraph(seed, "ties"), RandomGraph(seed):
            visited = []
            alpha_beta(rules, rules.initial(), visited)
            found = pg.AlphaBeta(30, **PLAIN).search(rules.board(), trace=True)
            assert [node.board().state for node in found.tree.walk()] == visited


@pytest.mark.parametrize("utilities", ["whole", "fractions"])
def test_chance_uses_no_ply_and_is_averaged(utilities):
    for seed in range(60):
        rules = RandomGraph(seed, utilities, chance=0.35)
        for depth in 1, 2, 4, 24:
            found = pg.Expectiminimax(depth, rules.evaluate).search(rules.board())
            assert_is_best(found, rules, depth, close=pytest.approx)
            found = pg.Expectimax(depth, rules.evaluate).search(rules.board())
            assert_is_best(found, rules, depth, -rules.to_move(0), close=pytest.approx)


def test_each_node_of_a_trace_has_its_own_value():
    for seed in range(30):
        rules = RandomGraph(seed, chance=0.3)
        tree = pg.Expectiminimax(3, rules.evaluate).search(rules.board(), trace=True).tree
        for node in tree.walk():
            board = node.board()
            side = pg.BLACK if board.turn == pg.CHANCE else board.turn
            assert node.score * side == pytest.approx(value(rules, board.state, node.depth))
            if board.turn == pg.CHANCE:
                assert [child.probability for child in node.children] == rules.shares[board.state]


@pytest.mark.parametrize("search", [pg.Minimax, pg.AlphaBeta])
def test_a_search_without_chance_nodes_names_one_that_has_them(search):
    with pytest.raises(ValueError, match=r"chance node.*Expectiminimax"):
        search(2)(Pig().board())


def test_expectimax_takes_a_built_in_opponent_to_move_at_random():
    board, evaluate = pg.othello.Board.from_moves("f5d6c3"), pg.othello.FeatureEvaluator()

    def average_reply(move):
        after = pg.othello.Board.from_moves([*board.moves, move])
        lines = ([*after.moves, reply] for reply in after.legal_moves())
        return np.mean([evaluate(pg.othello.Board.from_moves(line)) for line in lines])

    found = pg.Expectimax(2, evaluate).search(board)
    assert found.score == pytest.approx(max(map(average_reply, board.legal_moves())))
    assert pg.Expectiminimax(3)(board) == pg.Minimax(3)(board)


@pytest.mark.parametrize(("chance", "utilities"), [(0, "ties"), (0, "huge"), (0.3, "whole")])
def test_mcts_finds_a_move_that_is_nearly_best(chance, utilities):
    for seed in range(25):
        rules = RandomGraph(seed, utilities, chance=chance, size=12)
        move = pg.MCTS(1500, seed=seed)(rules.board())
        regret = (value(rules, 0) - value(rules, rules.result(0, move))) * rules.to_move(0)
        finals = np.array([*rules.utilities.values()], float)
        # The tree holds values in single precision.
        assert regret <= max(0.05 * np.ptp(finals), np.spacing(np.float32(abs(finals).max())))


def test_mcts_scores_in_utilities_and_counts_visits_in_the_order_of_the_moves():
    found = pg.MCTS(2000).search(pg.GameTree([[300, 400], [-200, 900]]).board())
    assert (found.move, found.score, found.visits.argmax()) == (0, 300, 0)
    board = ConnectFour().board()
    board.push_moves([0, 6, 0, 6, 0])
    found = pg.MCTS(1000).search(board)
    assert found.move == found.policy.argmax() == 0


def test_a_network_sees_the_observation_and_its_policy_is_over_all_actions():
    shapes = set()

    def network(observations):
        shapes.add(observations.shape)
        return np.eye(7, dtype="f4")[[5] * len(observations)] * 9, np.zeros(len(observations))

    assert pg.MCTS(30, network)(ConnectFour().board()) == 5
    assert shapes == {(1, 2, 6, 7)}
    with pytest.raises(TypeError, match="GameTree has no all_actions"):
        pg.MCTS(30, network)(pg.GameTree(TEXTBOOK).board())


def test_a_table_tells_apart_states_that_python_hashes_alike():
    class Collision(pg.GameTree):
        """Its inner states are -1 and -2."""

        def to_move(self, state):
            return pg.WHITE if state else pg.BLACK

        def actions(self, state):
            return [0, 1]

        def result(self, state, action):
            return (-1 - state, action) if state else -1 - action

    assert hash(-1) == hash(-2)
    assert pg.AlphaBeta(4).search(Collision([[1, 2], [5, 6]]).board()).score == 5


def test_limits_of_time_and_nodes_and_a_stop_event_hold():
    board = ConnectFour().board()
    assert pg.AlphaBeta(nodes=500).search(board).nodes <= 500
    assert 0 < pg.AlphaBeta(time=0.05).search(board).depth < 20
    stop = threading.Event()
    threading.Timer(0.05, stop.set).start()
    with pytest.raises(pg.Cancelled):
        pg.Minimax(40).search(board, stop=stop)


def test_a_game_is_played_to_its_end():
    game = pg.Game(pg.AlphaBeta(12), pg.MCTS(50), Nim().board())
    assert game.play() == 1
    assert game.board.state[0] == (0, 0, 0)
    dice = pg.Game(pg.Expectiminimax(2), pg.Random(), Pig(20).board(seed=4))
    assert dice.play() == dice.board.result() != 0
    assert sum(dice.clocks.values()) == pytest.approx(sum(dice.times.values()))
