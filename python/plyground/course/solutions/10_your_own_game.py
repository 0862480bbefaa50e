"""Solutions to notebook 10.

Exercise 1: the mover loses with 1, 5, 9 and so on. The winner still makes each pair of moves up to
four, but now aims to leave one stick. In the notebook, `utility` is the only method to write.
"""

import itertools

import plyground as pg

#: The sticks left, and the player to move.
Table = tuple[int, int]
#: Black's numbers, White's numbers, and the player to move.
Hands = tuple[frozenset[int], frozenset[int], int]


class LastLoses(pg.Rules):
    def initial(self) -> Table:
        return 21, pg.BLACK

    def to_move(self, state: Table) -> int:
        return state[1]

    def actions(self, state: Table) -> list[int]:
        return [take for take in (1, 2, 3) if take <= state[0]]

    def result(self, state: Table, take: int) -> Table:
        left, player = state
        return left - take, -player

    def is_terminal(self, state: Table) -> bool:
        return state[0] == 0

    def utility(self, state: Table) -> int:
        # The player who finds the table empty has won.
        return 1 if state[1] == pg.BLACK else -1


def has_fifteen(numbers: frozenset[int]) -> bool:
    return 15 in map(sum, itertools.combinations(numbers, 3))


class Fifteen(pg.Rules):
    def initial(self) -> Hands:
        return frozenset(), frozenset(), pg.BLACK

    def to_move(self, state: Hands) -> int:
        return state[2]

    def actions(self, state: Hands) -> list[int]:
        black, white, _ = state
        return sorted(set(range(1, 10)) - black - white)

    def result(self, state: Hands, number: int) -> Hands:
        black, white, player = state
        if player == pg.BLACK:
            return black | {number}, white, pg.WHITE
        return black, white | {number}, pg.BLACK

    def is_terminal(self, state: Hands) -> bool:
        black, white, _ = state
        return len(black) + len(white) == 9 or self.utility(state) != 0

    def utility(self, state: Hands) -> int:
        black, white, _ = state
        return has_fifteen(black) - has_fifteen(white)
