"""What the Gymnasium and PettingZoo adapters share."""

from typing import Any

import numpy as np
from gymnasium import spaces

from plyground import _core
from plyground._support import checks

RENDER_MODES = ["ansi", "human"]


def checked_render_mode(render_mode: str | None) -> str | None:
    return None if render_mode is None else checks.choice("render_mode", render_mode, RENDER_MODES)


def render(board: _core.Board, render_mode: str | None) -> str | None:
    if render_mode == "human":
        print(board)
    return str(board) if render_mode == "ansi" else None


def observation_space(board: _core.Board) -> spaces.Space[Any]:
    return spaces.Box(0.0, 1.0, board.observation().shape, np.float32)
