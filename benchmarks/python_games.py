"""Games written in Python: our searches against searches in Python, on the same rules."""

import math
import random
from collections.abc import Iterator
from types import SimpleNamespace

import numpy as np

import plyground as pg
from benchmarks.harness import Row, benchmark, best_times, faster, one_core, peer_module
from benchmarks.learning import PEER_EXPLORATION
from plyground.examples import ConnectFour, Nim, Pig

REFINEMENTS = ("ordering", "table", "iterative", "pvs", "history", "killers")


def plain_alpha_beta(rules, depth, evaluate=None):
    """The textbook's search, as a student would write it. `evaluate` scores a state for Black."""

    def value(state, depth, alpha, beta):
        if rules.is_terminal(state):
            return rules.utility(state)
        if depth == 0:
            return evaluate(state) if evaluate else 0
        if rules.to_move(state) > 0:
            best = -math.inf
            for action in rules.actions(state):
                best = max(best, value(rules.result(state, action), depth - 1, alpha, beta))
                if best >= beta:
                    break
                alpha = max(alpha, best)
        else:
            best = math.inf
            for action in rules.actions(state):
                best = min(best, value(rules.result(state, action), depth - 1, alpha, beta))
                if best <= alpha:
                    break
                beta = min(beta, best)
        return best

    return value(rules.initial(), depth, -math.inf, math.inf)


def states_made(rules, search):
    """Every state that `search` asks the rules for, in order, and its answer."""
    states, result = [], rules.result
    rules.result = lambda state, action: states.append(result(state, action)) or states[-1]
    try:
        return states, search()
    finally:
        del rules.result


def middle_discs(state):
    """Black's lead in the three middle columns of Connect Four."""
    columns = state[0]
    return (sum(columns[2]) + 2 * sum(columns[3]) + sum(columns[4])) / 100


def random_tree(rng, branching, depth):
    if depth == 0:
        return rng.randrange(1000)
    return [random_tree(rng, branching, depth - 1) for _ in range(branching)]


def alpha_beta_row(name, rules, depth, evaluate=None):
    evaluator = evaluate and (lambda board: evaluate(board.state) * board.turn)
    agent = pg.AlphaBeta(depth, evaluator, **dict.fromkeys(REFINEMENTS, False))

    def ours():
        return agent.search(rules.board()).score

    def theirs():
        return plain_alpha_beta(rules, depth, evaluate)

    (our_states, our_score), (states, score) = states_made(rules, ours), states_made(rules, theirs)
    # Naming the principal variation plays its moves once more.
    assert our_states[: len(states)] == states
    assert len(our_states) - len(states) <= depth + 1
    assert our_score == score
    with one_core():
        own, plain = best_times(ours, theirs, repeats=9)
    rates = len(states) / own, "plain Python", len(states) / plain
    return faster(f"Alpha-beta on {name}, {depth} plies", *rates, 1, "nodes/s")


@benchmark
def alpha_beta() -> Iterator[Row]:
    yield alpha_beta_row("`ConnectFour`", ConnectFour(), 10)
    yield alpha_beta_row("`ConnectFour` with an evaluator", ConnectFour(), 8, middle_discs)
    yield alpha_beta_row("`Nim`", Nim(), 12)
    yield alpha_beta_row("a random `GameTree`", pg.GameTree(random_tree(random.Random(0), 5, 7)), 7)


class SpielState:
    """Our rules behind the methods that OpenSpiel's Python MCTS calls.

    It costs the peer less than a subclass of `pyspiel.State` would, whose `clone` is a deep copy.
    """

    def __init__(self, rules, state):
        self.rules, self.state = rules, state

    def clone(self):
        return SpielState(self.rules, self.state)

    def is_terminal(self):
        return self.rules.is_terminal(self.state)

    def is_chance_node(self):
        return self.rules.to_move(self.state) is pg.CHANCE

    def current_player(self):
        mover = self.rules.to_move(self.state)
        return -1 if mover is pg.CHANCE else int(mover < 0)

    def legal_actions(self, _player=None):
        """OpenSpiel's actions are numbers: here, places in the list."""
        self.actions = self.rules.actions(self.state)
        return range(len(self.actions))

    def chance_outcomes(self):
        self.actions, probabilities = zip(*self.rules.outcomes(self.state), strict=True)
        return list(enumerate(probabilities))

    actions = None

    def apply_action(self, place):
        if self.actions is None:
            self.chance_outcomes() if self.is_chance_node() else self.legal_actions()
        self.state, self.actions = self.rules.result(self.state, self.actions[place]), None

    def returns(self):
        utility = self.rules.utility(self.state)
        return [utility, -utility]


def mcts_row(name, rules, simulations):
    spiel, mcts = peer_module("pyspiel"), peer_module("open_spiel.python.algorithms.mcts")
    kind = spiel.load_game("tic_tac_toe").get_type()
    game = SimpleNamespace(get_type=lambda: kind, max_utility=lambda: rules.max_utility)

    def ours():
        return pg.MCTS(simulations, prove=False).search(rules.board()).visits.sum()

    def theirs():
        rng = np.random.RandomState(0)
        playouts = mcts.RandomRolloutEvaluator(1, rng)
        bot = mcts.MCTSBot(game, PEER_EXPLORATION, simulations, playouts, False, rng)
        return bot.mcts_search(SpielState(rules, rules.initial())).explore_count

    assert ours() == theirs() == simulations
    with one_core():
        own, peers = best_times(ours, theirs)
    rates = simulations / own, "open-spiel's Python MCTS", simulations / peers
    return faster(f"MCTS on {name}, random playouts", *rates, 2, "playouts/s")


@benchmark
def mcts() -> Iterator[Row]:
    yield mcts_row("`ConnectFour`", ConnectFour(), 1000)
    yield mcts_row("`Nim`", Nim(), 2000)
    yield mcts_row("`Pig(20)`", Pig(20), 500)
