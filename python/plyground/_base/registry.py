"""The registry of games. Generic code asks a game's `Description`, and never tests its name."""

from __future__ import annotations

import importlib
import os
from typing import TYPE_CHECKING

from plyground import _core

if TYPE_CHECKING:
    from plyground._base.description import Description

#: The built-in games. Each has a package of its name, which registers it when first imported.
NAMES = tuple(_core.GAMES)

_registered: dict[str, Description] = {}


def register(description: Description) -> None:
    """Enters a built-in game, under its name and on the class of its boards."""
    _registered[description.name] = description
    description.board_class._description = description  # type: ignore[attr-defined]


def describe(board: _core.Board) -> Description:
    """The description of a board's game, which the board carries as `_description`."""
    return getattr(board, "_description", None) or named(board.game)


def named(name: str) -> Description:
    """The description of one of `NAMES`, for files and the command line."""
    if name not in _registered:
        importlib.import_module(f"plyground.{name}")
    return _registered[name]


def first() -> Description:
    """The game that is shown where none is named."""
    return named(NAMES[0])


def games(*, players: int | None = None) -> list[Description]:
    """The built-in games, or those for that many players. It loads them all."""
    return [game for game in map(named, NAMES) if players in (None, game.players)]


def folder(name: str) -> str:
    """The folder of a built-in game's package."""
    return os.path.join(os.path.dirname(os.path.dirname(__file__)), name)
