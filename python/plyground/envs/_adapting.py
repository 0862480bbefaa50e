"""What the Gymnasium and PettingZoo adapters share."""

import operator
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from plyground import _core
from plyground._base.registry import describe
from plyground._support import checks

RENDER_MODES = ["ansi", "human"]


def checked_render_mode(render_mode: str | None) -> str | None:
    return None if render_mode is None else checks.choice("render_mode", render_mode, RENDER_MODES)


def render(board: _core.Board, render_mode: str | None) -> str | None:
    if render_mode is None:
        checks.warn('render() shows nothing without render_mode="ansi" or "human"')
    elif render_mode == "human":
        print(board)
    return str(board) if render_mode == "ansi" else None


def report_options(options: object) -> None:
    if options is not None and (not isinstance(options, Mapping) or options):
        checks.warn("the options of reset() have no effect: this environment takes none")


def observation_space(board: _core.Board) -> spaces.Space[Any]:
    """A game written in Python may show any finite numbers."""
    most = float(np.finfo(np.float32).max)
    low, high = (0.0, 1.0) if describe(board).is_native else (-most, most)
    return spaces.Box(low, high, board.observation().shape, np.float32)


def move(board: Any, action: Any) -> Any:
    """An action's move. In a game written in Python, an integer is a place in `all_actions`."""
    if describe(board).is_native:
        return action
    try:
        place, moves = operator.index(action), board._all_actions
    except TypeError:
        if isinstance(action, str) or (
            isinstance(action, Hashable) and action in board._all_actions
        ):
            return action
        kind = type(action).__name__
        raise TypeError(f"an action is a place in all_actions, or a move, not {kind}") from None
    if not 0 <= place < len(moves):
        shown = place if place.bit_length() <= 64 else "so large a number"
        raise _core.IllegalMoveError(f"{shown} is not an action: they are 0 to {len(moves) - 1}")
    return moves[place]
