"""A user's subclass of one of our agents, in an experiment.

While it chooses a move, the searches that it inherits draw from the game's random stream and keep
their tables for that game alone. So it plays the same games on any thread or process. The agent
itself is not copied, and attributes of its own go on as the user wrote them.
"""

from __future__ import annotations

import contextvars
import numbers
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from plyground import _core
from plyground._support import checks

#: The move, its score, the nodes searched, and the policy's moves with their shares.
Findings = tuple[Any, float | None, int, list[tuple[int, float]]]


class GameState(NamedTuple):
    """What an agent has for one game."""

    agent: object
    stream: _core.Stream
    players: dict[object, _core.Player]


_playing = contextvars.ContextVar[GameState | None]("plyground_game", default=None)


def game_of(agent: object) -> GameState | None:
    """The experiment's game in which this very agent is now choosing a move."""
    game = _playing.get()
    return game if game is not None and game.agent is agent else None


def chooser(agent: Any, searches: bool, stream: _core.Stream) -> Callable[[Any], Findings]:
    """The function that plays one game. If the agent `searches`, the whole result is kept."""
    game = GameState(agent, stream, {})

    def choose(board: _core.Board) -> Findings:
        before, token = board.copy(), _playing.set(game)
        try:
            return (
                _findings(agent.search(board), before) if searches else (agent(board), None, 0, [])
            )
        finally:
            _playing.reset(token)

    return choose


def _findings(result: Any, board: _core.Board) -> Findings:
    score, nodes = getattr(result, "score", None), getattr(result, "nodes", 0)
    return (
        result.move,
        checks.as_float(score) if checks.is_finite(score) else None,
        max(0, int(nodes)) if isinstance(nodes, numbers.Integral) else 0,
        _shares(getattr(result, "policy", None), board),
    )


def _shares(policy: Any, board: _core.Board) -> list[tuple[int, float]]:
    if policy is None or not _is_numbered(board):
        return []
    shares, legal = np.asarray(policy, np.float32), board.legal_mask()
    if shares.shape != legal.shape or not ((shares >= 0).all() and 0 < shares.sum() < np.inf):
        checks.warn(f"a search's policy is left out: it must be {len(legal)} shares, none negative")
    elif shares[~legal].any():
        checks.warn("a search's policy is left out: it gives a share to an illegal move")
    else:
        return [(int(move), float(shares[move])) for move in np.flatnonzero(shares)]
    return []


def _is_numbered(board: _core.Board) -> bool:
    """Whether datasets can hold its policies."""
    is_python = isinstance(board, _core.RulesBoard)
    return not is_python or getattr(board.rules, "all_actions", None) is not None
