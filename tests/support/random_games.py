"""Random games written with `pg.Rules`, and the textbook's searches on their bare rules."""

import math
import random

import plyground as pg

#: Each draws a utility. Some are as large as the built-in games' wins, and some barely differ.
UTILITIES = {
    "ties": lambda rng: rng.choice([-1, 0, 1]),
    "whole": lambda rng: rng.randint(-50, 50),
    "fractions": lambda rng: rng.uniform(-1, 1),
    "huge": lambda rng: rng.choice([-1, 1]) * (10**9 + rng.randint(-9, 9)) * rng.choice([1, 1000]),
    "tiny": lambda rng: 1 + rng.randint(0, 9) * 2.0**-50,
}


class RandomGraph(pg.Rules):
    """A game without cycles, in which lines of different lengths meet. Anyone may move next."""

    def __init__(self, seed, utilities="whole", *, chance=0.0, size=24):
        rng = random.Random(seed)
        self.movers, self.edges, self.shares, self.utilities, self.guesses = {}, {}, {}, {}, {}
        for state in range(size):
            later = range(state + 1, min(size, state + 7))
            self.guesses[state] = rng.randint(-20, 20)
            if not later or (state and rng.random() < 0.15):
                self.utilities[state] = UTILITIES[utilities](rng)
                continue
            is_chance = state and rng.random() < chance
            self.movers[state] = pg.CHANCE if is_chance else rng.choice([pg.BLACK, pg.WHITE])
            targets = rng.sample(later, rng.randint(1, min(3, len(later))))
            self.edges[state] = {f"to{target}": target for target in targets}
            weights = [rng.randint(1, 5) for _ in targets]
            self.shares[state] = [weight / sum(weights) for weight in weights]

    def initial(self):
        return 0

    def to_move(self, state):
        return self.movers[state]

    def actions(self, state):
        return list(self.edges[state])

    def outcomes(self, state):
        return zip(self.edges[state], self.shares[state], strict=True)

    def result(self, state, action):
        return self.edges[state][action]

    def is_terminal(self, state):
        return state in self.utilities

    def utility(self, state):
        return self.utilities[state]

    def evaluate(self, board):
        """An evaluator, which is for the mover. `guesses` are for Black."""
        return self.guesses[board.state] * board.turn


def random_tree(rng, depth):
    if depth == 0 or rng.random() < 0.1:
        return rng.randint(-9, 9)
    return [random_tree(rng, depth - 1) for _ in range(rng.randint(1, 4))]


def value(rules, state, depth=math.inf, random_side=None):
    """Expectiminimax, for Black. `random_side` moves uniformly at random."""
    if rules.is_terminal(state):
        return rules.utility(state)

    def after(action, depth):
        return value(rules, rules.result(state, action), depth, random_side)

    mover = rules.to_move(state)
    if mover == pg.CHANCE:
        return sum(share * after(outcome, depth) for outcome, share in rules.outcomes(state))
    if depth == 0:
        return getattr(rules, "guesses", {}).get(state, 0)
    values = [after(action, depth - 1) for action in rules.actions(state)]
    if mover == random_side:
        return sum(values) / len(values)
    return max(values) if mover == pg.BLACK else min(values)


def alpha_beta(rules, state, visited, alpha=-math.inf, beta=math.inf):
    """Alpha-beta with MAX and MIN, for Black. It lists each state that it visits."""
    visited.append(state)
    if rules.is_terminal(state):
        return rules.utility(state)
    is_max = rules.to_move(state) == pg.BLACK
    best = -math.inf if is_max else math.inf
    for action in rules.actions(state):
        found = alpha_beta(rules, rules.result(state, action), visited, alpha, beta)
        if is_max:
            best, alpha = max(best, found), max(alpha, found)
        else:
            best, beta = min(best, found), min(beta, found)
        if alpha >= beta:
            break
    return best
