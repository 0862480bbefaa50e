"""Games written in Python: the class to derive from, and what the library knows of such a game."""

from __future__ import annotations

import abc
import reprlib
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

from plyground._base.description import Description
from plyground._base.game import Game
from plyground._base.moves import Move
from plyground._core import RulesBoard

if TYPE_CHECKING:
    pass

#: Any hashable value that the user's class chooses.
State: TypeAlias = Any

_INITIAL: Any = type("_Initial", (), {"__repr__": lambda _: "initial()"})()


class Rules(abc.ABC):
    """A game of your own. Derive from it, write six methods, and call `board`.

    States and actions are any hashable values, and each method's answer must depend on the state
    alone. Turns need not alternate. A class may also have:

    - `outcomes(state)`: where `to_move` is `pg.CHANCE`, pairs of an action and its probability.
    - `render(state)`: the state as text, for `print` and for pictures.
    - `all_actions` and `observation(state)`: every action that the game has, and the state as an
      array of one fixed shape. They admit the game to networks, datasets and environments.
    - `max_utility`: the most that either side can win. With it `MCTS` knows a win when it sees one.
    """

    __module__ = "plyground"

    @abc.abstractmethod
    def initial(self) -> State:
        """The first state."""

    @abc.abstractmethod
    def to_move(self, state: State) -> int:
        """Who moves in an unfinished game: `pg.BLACK` (MAX), `pg.WHITE` (MIN) or `pg.CHANCE`."""

    @abc.abstractmethod
    def actions(self, state: State) -> Iterable[Move]:
        """The mover's legal actions, in the order to try them. There must be at least one."""

    @abc.abstractmethod
    def result(self, state: State, action: Move) -> State:
        """The state after an action, or after an outcome of chance."""

    @abc.abstractmethod
    def is_terminal(self, state: State) -> bool:
        """Whether the game is over."""

    @abc.abstractmethod
    def utility(self, state: State) -> float:
        """What a finished game is worth to Black: any finite number. White gets its negative."""

    def board(self, state: State = _INITIAL, *, seed: int = 0) -> RulesBoard:
        """A board at `state`, which draws its chance from `seed`.

        Its moves are your own actions, `board.state` is the state, and `board.rules` is this.
        """
        return RulesBoard(self, self.initial() if state is _INITIAL else state, seed)

    def _stepper(self) -> Callable[[State, Move], tuple[State, bool, Any]]:
        """A move in one call, as Python calls its own functions faster than the extension can.

        It gives the next state, whether the game is over, and its utility or else its mover.
        """
        result, is_terminal = self.result, self.is_terminal
        to_move, utility = self.to_move, self.utility

        def step(state: State, action: Move) -> tuple[State, bool, Any]:
            state = result(state, action)
            if is_terminal(state):
                return state, True, utility(state)
            return state, False, to_move(state)

        return step

    def __eq__(self, other: object) -> bool:
        """Two objects of one class are the same rules if their attributes are equal."""
        if type(self) is not type(other):
            return NotImplemented
        ours, theirs = vars(self), vars(other)
        return ours.keys() == theirs.keys() and all(_equal(ours[k], theirs[k]) for k in ours)

    def __hash__(self) -> int:
        return hash(type(self))

    def __repr__(self) -> str:
        public = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        settings = ", ".join(f"{name}={reprlib.repr(value)}" for name, value in public.items())
        return f"{type(self).__name__}({settings})"


def _equal(first: Any, second: Any) -> bool:
    """As `==`, but with one answer for two arrays."""
    if hasattr(first, "__array__") or hasattr(second, "__array__"):
        import numpy as np

        return np.array_equal(first, second)
    return first is second or bool(first == second)


class RulesDescription(Description):
    """The description of a game written in Python."""

    board_class, game_class = RulesBoard, Game
    is_native = False

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.name = self.title = type(rules).__name__
        self.has_chance = getattr(rules, "outcomes", None) is not None

    def new_board(self, **_: Any) -> RulesBoard:
        return self.rules.board()

    def rules_key(self, board: Any) -> object:
        """A native player serves any rules, since each position carries its own."""
        return None

    def followed(self, board: Any, path: list[Any]) -> RulesBoard:
        after: RulesBoard = board._followed(path)
        return after

    def afterstate(self, board: Any, move: Any) -> RulesBoard:
        return self.followed(board, [move])

    def last_outcomes(self, board: Any) -> list[Any]:
        outcomes: list[Any] = board._steps[len(board.rewound(board.ply - 1)._steps) + 1 :]
        return outcomes

    def win(self, board: Any) -> float:
        return float(getattr(self.rules, "max_utility", None) or 1)

    def default_evaluator(self, board: Any) -> None:
        return None

    def default_depth(self, board: Any) -> int | None:
        depth: int | None = getattr(self.rules, "_search_depth", None)
        return depth


RulesBoard._description = property(lambda board: RulesDescription(board.rules))  # type: ignore[attr-defined]
