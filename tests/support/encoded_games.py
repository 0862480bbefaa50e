"""Games written in Python that networks can take, and that are unlike the built-in ones."""

import numpy as np

import plyground as pg
from plyground.examples import ConnectFour, Nim, Pig


class Coins(pg.Rules):
    """Take a coin; after an even one, go again. White starts. The stake is the difference."""

    def __init__(self, coins=(3, 8, 1, 6, 2, 5, 4), stake=2.5):
        self.coins, self.stake = coins, stake
        # No action is its own place, and one is never legal.
        self.all_actions = [*coins, 0]

    def initial(self):
        return frozenset(self.coins), 0, pg.WHITE

    def to_move(self, state):
        return state[2]

    def actions(self, state):
        return sorted(state[0])

    def result(self, state, action):
        left, lead, mover = state
        return left - {action}, lead + mover * action, -mover if action % 2 else mover

    def is_terminal(self, state):
        return not state[0]

    def utility(self, state):
        return self.stake * state[1]

    def observation(self, state):
        left = [coin in state[0] for coin in self.coins]
        return np.array([left, [state[1] * state[2]] * len(left)]).reshape(2, 1, -1, 1)


class Dice(pg.Rules):
    """A die picks who starts, or with a 6 ends the game. Each then keeps a roll or rolls again."""

    all_actions = ("keep", "again", None)

    def initial(self):
        return pg.CHANCE, ()

    def to_move(self, state):
        return state[0]

    def outcomes(self, state):
        return [(face, 1 / 6) for face in range(1, 7)]

    def actions(self, state):
        return self.all_actions

    def result(self, state, action):
        mover, rolls = state
        if mover == pg.CHANCE:
            return pg.BLACK if action % 2 else pg.WHITE, (*rolls, action)
        return pg.CHANCE, (*rolls, mover * self.all_actions.index(action))

    def is_terminal(self, state):
        return state[1] == (6,) or len(state[1]) == 9

    def utility(self, state):
        return sum(state[1]) - 17.5

    def observation(self, state):
        return [*state[1], *[0] * (9 - len(state[1]))]


class Blind(Nim):
    observation = None


class Unnumbered(Nim):
    all_actions = None


GAMES = {
    "connect-four": ConnectFour,
    "nim": Nim,
    "pig": lambda: Pig(15),
    "coins": Coins,
    "dice": Dice,
}


def plain_game(board):
    """Each state in which a player moved, with the move, and the utility, from the rules alone."""
    rules, state, turns = board.rules, board._start, []
    for step in board._steps:
        if rules.to_move(state) != pg.CHANCE:
            turns.append((state, step))
        state = rules.result(state, step)
    return turns, rules.utility(state) if rules.is_terminal(state) else None


def plain_mask(rules, state):
    legal = [] if rules.is_terminal(state) else list(rules.actions(state))
    return [action in legal for action in rules.all_actions]


def plain_observation(rules, state):
    return np.array(rules.observation(state), np.float32)
