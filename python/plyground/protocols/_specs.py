"""Agents written as text: `name[:key=value,...]`, or `module:callable` for a user's own."""

import importlib
import importlib.util
import inspect
import os
import re
import sys
from pathlib import Path
from typing import Any

from plyground.agents import AgentLike
from plyground.evaluators import Evaluator

#: Where each named agent lives. "{game}" stands for the module of the game being played.
_AGENTS = {
    "random": "agents:Random",
    "minimax": "agents:Minimax",
    "alphabeta": "agents:AlphaBeta",
    "expectimax": "agents:Expectimax",
    "mcts": "agents:MCTS",
    "classic": "{game}:ClassicScorer",
    "stability": "{game}:StabilityPlayer",
    "history": "{game}:HistoryPlayer",
    "engine": "{game}:Engine",
    "gtp": "protocols:GtpAgent",
    "nboard": "protocols:NBoardAgent",
    "gomocup": "protocols:GomocupAgent",
}
AGENT_NAMES = tuple(_AGENTS)

_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def import_callable(text: str) -> Any:
    """The object that `module:name` or `file.py:name` names. The current folder is searched too."""
    place, _, name = text.rpartition(":")
    if not place or not name:
        raise ValueError(f"expected module:callable, not {text!r}")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    if place.endswith(".py"):
        path = Path(place).resolve(strict=True)
        sys.path.append(str(path.parent))
        spec = importlib.util.spec_from_file_location(path.stem, path)
        if spec is None or spec.loader is None:
            raise ImportError(f"cannot import {place}")
        found: Any = importlib.util.module_from_spec(spec)
        sys.modules.setdefault(path.stem, found)
        spec.loader.exec_module(found)
    else:
        found = importlib.import_module(place)
    for part in name.split("."):
        if not hasattr(found, part):
            raise ValueError(f"{place} has no {name}")
        found = getattr(found, part)
    if not callable(found):
        raise ValueError(f"{text} is not callable")
    return found() if isinstance(found, type) else found


def parse_evaluator(text: str) -> Any:
    """A weights file, or `module:callable`."""
    is_function = re.fullmatch(r".{2,}:[\w.]+", text) and not os.path.exists(text)
    return import_callable(text) if is_function else Evaluator.load(text)


def _value(key: str, text: str) -> Any:
    if key == "evaluator":
        return parse_evaluator(text)
    if key == "network":
        return import_callable(text)
    if key in ("command", "name"):
        return text
    for convert in (int, float):
        try:
            return convert(text)
        except ValueError:
            continue
    return {**_WORDS, "none": None}.get(text.lower(), text)


def _built_in(name: str, game: str) -> Any:
    module, _, attribute = _AGENTS[name].format(game=game).partition(":")
    kind = getattr(importlib.import_module(f"plyground.{module}"), attribute, None)
    if kind is None:
        raise ValueError(f"there is no {name} agent for {game}")
    return kind


def parse_agent(text: str, game: str) -> AgentLike:
    """The agent that `text` describes, for the game named."""
    name, colon, options = text.strip().partition(":")
    name = name.lower()
    # A user's module may share a name with one of ours: `engine:choose` has no "=".
    is_ours = name in _AGENTS and not Path(f"{name}.py").exists()
    if colon and "=" not in options and not is_ours:
        imported: AgentLike = import_callable(text.strip())
        return imported
    if name not in _AGENTS:
        raise ValueError(
            f"unknown agent {name!r}: choose from {', '.join(_AGENTS)}, or give module:callable"
        )
    kind, arguments = _built_in(name, game), {}
    known = inspect.signature(kind).parameters
    # Only a comma before `key=` separates options, so paths and commands may hold others.
    for option in filter(None, re.split(r",\s*(?=\w+\s*=|$)", options)):
        key, equals, value = (part.strip() for part in option.partition("="))
        if not equals:
            raise ValueError(f"{name}: expected key=value, not {option!r}")
        if key not in known:
            raise ValueError(f"{name} has no option {key!r}: choose from {', '.join(known)}")
        if key in arguments:
            raise ValueError(f"{name}: {key} is given twice")
        arguments[key] = _value(key, value)
    try:
        built: AgentLike = kind(**arguments)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name}: {error}") from None
    return built
