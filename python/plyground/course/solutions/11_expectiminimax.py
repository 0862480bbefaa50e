"""Solutions to notebook 11.

Exercise 3: adding one number to every prize, or multiplying them all by one positive number, does
the same to every minimum, maximum and average, so no choice changes. Any other change can alter
the choice in some game.
"""

import functools
from typing import Any

import plyground as pg
from plyground.evaluators import EvaluatorLike
from plyground.examples import Pig


def limited(game: Pig, state: Any, depth: int, evaluate: EvaluatorLike) -> float:
    if game.is_terminal(state):
        return game.utility(state)
    player = game.to_move(state)
    if player == pg.CHANCE:
        return sum(
            probability * limited(game, game.result(state, outcome), depth, evaluate)
            for outcome, probability in game.outcomes(state)
        )
    if depth == 0:
        return player * evaluate(game.board(state))
    values = [
        limited(game, game.result(state, action), depth - 1, evaluate)
        for action in game.actions(state)
    ]
    return max(values) if player == pg.BLACK else min(values)


@functools.cache
def chance_of_reaching(needed: int) -> float:
    if needed <= 0:
        return 1
    # A 1 adds nothing to the sum, since it ends the turn.
    return sum(chance_of_reaching(needed - face) for face in range(2, 7)) / 6
