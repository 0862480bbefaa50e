"""Datasets of games written in Python, whose states cannot be stored.

A row holds what a network sees, so it is read without the rules. A game is rebuilt by playing its
moves again under them.
"""

import functools
import hashlib
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from plyground import _core
from plyground._base import board_checks
from plyground._base.game import Game
from plyground._base.identity import game_identity
from plyground._base.registry import describe
from plyground._base.rules import Rules
from plyground._support import checks
from plyground._support.text import mismatch, shortened
from plyground.data._history import History
from plyground.data._rows import Columns

#: Code is told apart by how it plays this many random games, or this many plies if that is less.
_SAMPLE_GAMES, _SAMPLE_PLIES = 32, 1000
_MAX_OBSERVATION_LEN, _MAX_AXES, _MAX_ACTIONS = 1 << 20, 8, 65_535
_MAX_STARTS = 1_000_000


def _rules_settings(board: Any) -> dict[str, Any]:
    encoding = {"num_actions": board.num_actions, "shape": list(board.observation().shape)}
    return game_identity(board) | {"encoding": encoding}


def _start_settings(board: _core.Board) -> dict[str, Any]:
    """The same whatever the board's seed has dealt, as each game is dealt again."""
    return {"key": f"{board._dealt(0, 0).key():016x}", "ply": board.ply}


def _sample_digest(start: Any) -> str:
    """Moves are drawn by their numbers, as the order of `actions` may vary between processes."""
    digest, plies = hashlib.sha256(), 0
    for number in range(_SAMPLE_GAMES):
        board = start._dealt(0, number)
        while not board.is_over() and plies < _SAMPLE_PLIES:
            digest.update(board._packed() + plies.to_bytes(4))
            legal, plies = np.flatnonzero(board.legal_mask()), plies + 1
            board.push(start._all_actions[legal[int.from_bytes(digest.digest()) % len(legal)]])
        digest.update((board._payoff + 0.0).hex().encode())
    return digest.hexdigest()[:32]


def settings(start: _core.Board) -> dict[str, Any]:
    """What a manifest says of the game."""
    return _rules_settings(start) | {
        "start": _start_settings(start),
        "sample_games": _sample_digest(start),
    }


def record(board: Any) -> dict[str, Any]:
    """Plain data that tells one game from another."""
    board, keys = board.copy(), [board.key()]
    moves = [board._all_actions.index(move) for move in board.moves]
    while board.ply:
        board.pop()
        keys.append(board.key())
    return {"keys": keys, "moves": moves}


class _StandIn(Rules):
    """Has a game's shapes and none of its rules, which is all that expanding rows asks for."""

    def __init__(self, num_actions: int, shape: Sequence[int]) -> None:
        self.all_actions, self._shape = range(num_actions), shape

    def initial(self) -> None:
        return None

    def to_move(self, state: None) -> int:
        return _core.Color.BLACK

    def actions(self, state: None) -> tuple[()]:
        return ()

    def result(self, state: None, action: int) -> None:
        return None

    def is_terminal(self, state: None) -> bool:
        return True

    def utility(self, state: None) -> float:
        return 0

    def observation(self, state: None) -> Any:
        return np.zeros(self._shape, np.float32)


def stand_in(encoding: dict[str, Any]) -> _core.Board:
    """A board whose observations and actions are laid out as a manifest's `encoding` says."""
    sides = checks.items("shape", encoding["shape"], _MAX_AXES)
    shape = [checks.integer("a side of shape", side, 1) for side in sides]
    checks.integer("the number of axes", len(shape), 1)
    checks.integer("the size of an observation", math.prod(shape), 1, _MAX_OBSERVATION_LEN)
    count = checks.integer("num_actions", encoding["num_actions"], 1, _MAX_ACTIONS)
    return _StandIn(count, shape).board()


class Starts:
    """The boards from which a dataset's games may have started."""

    def __init__(self, boards: Iterable[Any]) -> None:
        distinct: dict[object, Any] = {}
        for board in boards:
            distinct.setdefault((board._start, board.state, board.ply), board)
        self._boards = list(distinct.values())

    @staticmethod
    def joined(parts: Iterable["Starts | None"]) -> "Starts | None":
        boards = [board for part in parts if part is not None for board in part._boards]
        return Starts(boards) if boards else None

    @staticmethod
    def given(rules: Any, stored: dict[str, Any]) -> "Starts":
        """From the user's rules, board or boards, which must suit the `stored` settings."""
        if "encoding" not in stored:
            raise ValueError(f"rules= is for a game written in Python, not for {stored['game']}")
        if isinstance(rules, Rules):
            rules = rules.board()
        if isinstance(rules, _core.Board):
            rules = [rules]
        if not isinstance(rules, Iterable):
            found = f"the class {rules.__name__}" if isinstance(rules, type) else repr(type(rules))
            raise TypeError(f"rules must be a Rules object, a board or boards, not {found}")
        boards = []
        for index, item in enumerate(checks.items("rules", rules, _MAX_STARTS)):
            board = board_checks.board(item.board if isinstance(item, Game) else item, "rules")
            if describe(board).is_native:
                raise TypeError(f"rules has a board of {board.game}, not of {stored['game']}")
            for key, value in _rules_settings(board).items():
                if stored[key] != value:
                    place = f"rules[{index}]" if index else "rules"
                    difference = f"its {key} is {mismatch(stored[key], value)}"
                    raise ValueError(f"the dataset was not made with {place}: {difference}")
            boards += [board.copy(), board.rewound()]
        if not boards:
            raise ValueError("rules is empty")
        return Starts(boards)

    def first(self, stored: dict[str, Any]) -> _core.Board:
        """The starting position that the `stored` settings describe."""
        for board in self._boards:
            if _start_settings(board) == stored["start"]:
                start: _core.Board = board.copy()
                return start
        raise ValueError("the dataset has another start: open it with that board as rules=")

    @functools.cached_property
    def _by_position(self) -> dict[bytes, list[Any]]:
        found: dict[bytes, list[Any]] = {}
        for board in self._boards:
            if not board.is_over():
                found.setdefault(board._packed(), []).append(board)
        return found

    def _candidates(self, position: bytes, seed: int) -> Iterator[Any]:
        for board in self._by_position.get(position, []):
            yield board.reseeded(seed)
        rules = self._boards[0].rules
        if describe(self._boards[0]).has_chance:
            for state in dict.fromkeys(board._start for board in self._boards):
                yield rules.board(state, seed=seed)

    def replayed(self, history: History, columns: Columns) -> _core.Board:
        """The board after a game's last move. Each of its rows must have the position stored."""
        stored = dict(zip(columns["ply"].tolist(), columns["position"], strict=True))
        margin, first_ply = columns["margin"][0], columns["ply"][0]
        for board in self._candidates(history.start, int(columns["seed"][0])):
            mover = board.turn
            for ply, action in enumerate(history.moves.tolist()):
                position = stored[ply].tobytes() if ply in stored else None
                position = history.start if ply == 0 else position
                if board.is_over() or (position is not None and board._packed() != position):
                    break
                if position is None and not board.legal_mask()[action]:
                    break
                mover = board.turn if ply == first_ply else mover
                board.push(board._all_actions[action])
            else:
                if np.isnan(margin) or (
                    board.is_over() and margin == np.float32(mover * board._payoff)
                ):
                    end: _core.Board = board
                    return end
        raise ValueError(
            f"game {columns['game'][0]} does not replay under {shortened(self._boards[0].game)}: "
            "the rules have changed, its chance did not come from one seed, or it started from "
            "another position, whose board Dataset.open then needs as rules="
        )
