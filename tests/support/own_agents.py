"""Agents and evaluators as users write them, in a module that other processes can import."""

import dataclasses

import plyground as pg
from plyground import othello


class Searching(pg.MCTS):
    def search(self, board):
        return super().search(board)


class Calling(pg.MCTS):
    def __call__(self, board):
        return super().__call__(board)


@dataclasses.dataclass(frozen=True)
class OtherDefaults(pg.MCTS):
    simulations: int = 6
    temperature: float = 1
    reuse: bool = True


class Bonus(othello.SquareEvaluator):
    def __init__(self, matrix=None, bonus=0):
        super().__init__(matrix)
        self.bonus = bonus

    def __call__(self, board):
        return super().__call__(board) + self.bonus * len(board.legal_moves())


def by_key(board):
    moves = board.legal_moves()
    return moves[board.key() % len(moves)]
