"""Thousands of boards, stepped natively."""

import threading

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyground import _core
from plyground._base import board_checks
from plyground._support import checks

MAX_BOARDS = 1 << 20
_MAX_STEP_BYTES = 1 << 30


def checked_count(start: _core.Board, num_envs: int) -> int:
    maximum = _MAX_STEP_BYTES // (start.observation().nbytes + start.num_actions)
    return checks.integer("num_envs", num_envs, 1, min(maximum, MAX_BOARDS))


def checked_actions(actions: ArrayLike, count: int) -> NDArray[np.int64]:
    """A private copy. The usual array is told at a glance, as the full check slows a small step."""
    if type(actions) is np.ndarray and actions.shape == (count,) and actions.dtype.kind == "i":
        return actions.astype(np.int64)
    array = checks.array("actions", actions, MAX_BOARDS, whole=True)
    if array.shape != (count,):
        raise ValueError(f"actions must have shape ({count},), not {array.shape}")
    return array.astype(np.int64)


class VecEnv:
    """`num_envs` games from one starting position, in which the caller moves for every side.

    Each array returned is new and is the caller's to keep: later steps never change it. A random
    start is dealt afresh for each game from `seed`, under the rules of `board`. In a game written
    in Python, an action is a place in `all_actions`.
    """

    def __init__(self, board: _core.Board, num_envs: int, *, seed: int = 0) -> None:
        self._start = board_checks.start(board)
        self._count = checked_count(self._start, num_envs)
        self._seed = checks.seed(seed)
        # A step releases the GIL, and other threads have to wait for its end.
        self._lock = threading.Lock()
        self._native = _core.VecEnv(self._start, self._count, self._seed)

    @property
    def num_envs(self) -> int:
        """The number of boards."""
        return self._count

    @property
    def turn(self) -> NDArray[np.int8]:
        """For each board, the side to move: 1 for Black and -1 for White."""
        with self._lock:
            return self._native.turns()

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        return f"<VecEnv of {self._count:,} {self._start.game} boards>"

    def reset(self, *, seed: int | None = None) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Starts the run again, with a new `seed` if one is given.

        Returns:
            The observations, each from its mover's side, and the legal masks.
        """
        with self._lock:
            self._seed = self._seed if seed is None else checks.seed(seed)
            return self._native.reset(self._seed)

    def step(
        self, actions: ArrayLike
    ) -> tuple[NDArray[np.float32], NDArray[np.bool_], NDArray[np.float32], NDArray[np.bool_]]:
        """Plays a move on every board. If any is illegal, it raises and no board changes.

        Returns:
            The observations, the legal masks, the rewards and `done`. A reward is for the player
            who has just moved: 1, 0 or -1 on the step that ends a game and 0 before it, or the
            points scored by one player, or the mover's utility in a game written in Python. Where
            `done` is set, the observation is the next game's.
        """
        array = checked_actions(actions, self._count)
        with self._lock:
            (observation, legal), reward, done = self._native.step(array)
        return observation, legal, reward, done

    def board(self, index: int) -> _core.Board:
        """A copy of one board, with the moves of its present game."""
        with self._lock:
            return self._native.board(checks.index("board", index, self._count, "boards"))
