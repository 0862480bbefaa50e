"""What tells one agent, evaluator or game from another, so that a run resumes only with its own.

Settings and weights are compared. Python code cannot be, so the user names its version by a tag.
"""

import dataclasses
import functools
import hashlib
import math
import numbers
from typing import Any

from plyground._base.agent import Agent, calls_python, is_built_in, our_class
from plyground._base.evaluator import Evaluator, is_native
from plyground._base.registry import describe
from plyground._support import checks

_MAX_ATTRIBUTE_ITEMS = 100


def identity(player: object, *, version: int = 2) -> Any:
    """An agent's settings or an evaluator's weights, as data for JSON.

    Version 1, which files of that version hold, knows less of a user's subclass.
    """
    if isinstance(player, Evaluator) and (version > 1 or is_native(player)):
        weights = hashlib.sha256(player.weights.astype("<f8").tobytes()).hexdigest()[:32]
        return {"kind": player._KIND if is_native(player) else "python", "weights": weights}
    if not isinstance(player, Agent) or (version == 1 and not is_built_in(player)):
        return {"class": "python"}
    # A subclass may change a default, so settings are compared with those of our own class.
    ours = our_class(player)
    usual = {f.name: f.default for f in dataclasses.fields(ours if version > 1 else player)}
    values = {field.name: getattr(player, field.name) for field in dataclasses.fields(player)}
    given = {
        name: _plain(value, version)
        for name, value in values.items()
        if name not in usual or _plain(value, version) != _plain(usual[name], version)
    }
    return {"class": type(player).__name__ if is_built_in(player) else "python", **given}


def _plain(value: Any, version: int) -> Any:
    if isinstance(value, Evaluator) and (version > 1 or is_native(value)):
        return identity(value)
    if isinstance(value, list | tuple):
        return [_plain(item, version) for item in value]
    if hasattr(value, "tolist") and not callable(value):
        return value.tolist()
    return value if value is None or isinstance(value, int | float | str) else "python"


def _is_setting(value: Any) -> bool:
    """Whether it is small and cannot change, as a cache or a log would."""
    if isinstance(value, tuple):
        return not checks.holds_more_than(_MAX_ATTRIBUTE_ITEMS, value) and all(
            map(_is_setting, value)
        )
    is_finite = isinstance(value, float) and math.isfinite(value)
    return value is None or is_finite or isinstance(value, numbers.Integral | str)


def game_identity(board: Any) -> dict[str, Any]:
    """A game's name and options, as data for JSON. Those of one in Python are its attributes."""
    rules = board.rules
    if describe(board).is_native:
        return {"game": board.game, "rules": rules}
    attributes = {
        name: _plain(value, 2)
        for name, value in vars(rules).items()
        if not name.startswith("_")
        and not isinstance(getattr(type(rules), name, None), functools.cached_property)
        and _is_setting(value)
    }
    return {"game": board.game, "rules": attributes}


def required_tag(tag: Any, *players: object) -> str | None:
    """The tag of a stored run, which must be given if any agent or evaluator runs Python code."""
    name = checks.optional_text("tag", tag)
    if not name and any(calls_python(player) and not is_native(player) for player in players):
        raise ValueError(
            "Python code cannot be compared from one run to the next: name this version with a tag"
        )
    return name
