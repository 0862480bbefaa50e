from typing import NamedTuple

import plyground as pg


class State(NamedTuple):
    own: int  # the points that the player has banked
    other: int
    at_stake: int  # the points of this turn so far
    player: int
    rolling: bool = False


class Pig(pg.Rules):
    """Roll a die as often as you dare, and hold to bank the sum. A 1 ends your turn with nothing.

    The first to reach `goal` wins.
    """

    all_actions = ("roll", "hold")
    max_utility = 1

    def __init__(self, goal: int = 100) -> None:
        if not isinstance(goal, int) or goal < 1:
            raise ValueError("goal is a whole number, at least 1")
        self.goal = goal

    def initial(self) -> State:
        return State(0, 0, 0, pg.BLACK)

    def to_move(self, state: State) -> int:
        return pg.CHANCE if state.rolling else state.player

    def actions(self, state: State) -> list[str]:
        return ["roll", "hold"] if state.at_stake else ["roll"]

    def outcomes(self, state: State) -> list[tuple[int, float]]:
        return [(face, 1 / 6) for face in range(1, 7)]

    def result(self, state: State, action: str | int) -> State:
        own, other, at_stake, player, _ = state
        if action == "roll":
            return State(own, other, at_stake, player, rolling=True)
        if action == "hold":
            return State(other, own + at_stake, 0, -player)
        if action == 1:
            return State(other, own, 0, -player)
        return State(own, other, at_stake + int(action), player)  # the same player moves again

    def is_terminal(self, state: State) -> bool:
        return state.own + state.at_stake >= self.goal

    def utility(self, state: State) -> int:
        return state.player

    def render(self, state: State) -> str:
        own, other = f"{state.own} + {state.at_stake}", state.other
        black, white = (own, other) if state.player == pg.BLACK else (other, own)
        return f"Black {black}\nWhite {white}"

    def observation(self, state: State) -> list[float]:
        """The mover's points, the opponent's and those at stake, as shares of the goal."""
        return [points / self.goal for points in state[:3]]
