import itertools
from collections.abc import Iterable

import plyground as pg

State = tuple[tuple[int, ...], int]  # the heaps, and who is to move
Action = tuple[int, int]  # a heap's index, and how many to take from it


class Nim(pg.Rules):
    """Take any number of objects from one heap. Whoever takes the last one wins."""

    max_utility = 1

    def __init__(self, heaps: Iterable[int] = (3, 4, 5)) -> None:
        self.heaps = tuple(itertools.islice(heaps, 1001))
        if len(self.heaps) > 1000:
            raise ValueError("there are at most 1000 heaps")
        if not all(isinstance(size, int) and 0 <= size <= 1000 for size in self.heaps):
            raise ValueError("each of the heaps is a whole number from 0 to 1000")

    def initial(self) -> State:
        return self.heaps, pg.BLACK

    def to_move(self, state: State) -> int:
        return state[1]

    def actions(self, state: State) -> list[Action]:
        return [(heap, take) for heap, size in enumerate(state[0]) for take in range(1, size + 1)]

    def result(self, state: State, action: Action) -> State:
        (heaps, player), (heap, take) = state, action
        return (*heaps[:heap], heaps[heap] - take, *heaps[heap + 1 :]), -player

    def is_terminal(self, state: State) -> bool:
        return not any(state[0])

    def utility(self, state: State) -> int:
        return -state[1]  # the side left with nothing to take has lost

    def render(self, state: State) -> str:
        return "\n".join(f"{heap}: {'|' * size}" for heap, size in enumerate(state[0]))

    @property
    def all_actions(self) -> list[Action]:
        return self.actions(self.initial())

    def observation(self, state: State) -> list[list[bool]]:
        """A row for each heap, with a 1 for each of its objects."""
        return [[place < size for place in range(max(self.heaps))] for size in state[0]]
