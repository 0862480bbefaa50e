"""What the Gymnasium and PettingZoo adapters share."""

import operator
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from plyground import _core
from plyground._base import board_checks
from plyground._base.agent import AgentLike
from plyground._base.registry import describe
from plyground._core import Color
from plyground._support import checks
from plyground.agents._random import Random

RENDER_MODES = ["ansi", "human"]


def checked_sides(
    board: _core.Board, opponent: AgentLike | None, color: Color | str | None
) -> tuple[AgentLike, Color | None]:
    """The opponent, and the learner's side, which is None if each game draws one."""
    game, side = describe(board), None
    if isinstance(color, str):
        checks.choice("color", color, ["random"])
    else:
        side = board.turn if color is None else board_checks.color("color", color)
    if game.players == 1 and (opponent is not None or side != Color.BLACK):
        raise ValueError(f"{game.title} has one player, so it takes no opponent or color")
    return Random() if opponent is None else opponent, side


def raises(on_illegal: str) -> bool:
    return checks.choice("on_illegal", on_illegal, ("lose", "raise")) == "raise"


def report_illegal_move() -> None:
    checks.warn("an illegal move lost a game: see info['action_mask']")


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
