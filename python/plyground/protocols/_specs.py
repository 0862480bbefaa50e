"""Agents written as text: `name[:key=value,...]`, or `module:callable` for a user's own."""

import importlib
import importlib.util
import inspect
import os
import re
import sys
from pathlib import Path
from typing import Any

from plyground._base import registry
from plyground._base.description import Description
from plyground.agents import MCTS, AgentLike, AlphaBeta, Expectimax, Expectiminimax, Minimax, Random
from plyground.evaluators import Evaluator
from plyground.protocols._gomocup_agent import GomocupAgent
from plyground.protocols._gomocup_server import GomocupServer
from plyground.protocols._gtp_agent import GtpAgent
from plyground.protocols._gtp_server import GtpServer
from plyground.protocols._nboard_agent import NBoardAgent
from plyground.protocols._nboard_server import NBoardServer

_SEARCHES = {
    "random": Random,
    "minimax": Minimax,
    "alphabeta": AlphaBeta,
    "expectimax": Expectimax,
    "expectiminimax": Expectiminimax,
    "mcts": MCTS,
}
_OUTSIDE_ENGINES = {"gtp": GtpAgent, "nboard": NBoardAgent, "gomocup": GomocupAgent}
#: Each protocol, with the game that it is for and its server.
SERVERS = {
    "gtp": ("othello", GtpServer),
    "nboard": ("othello", NBoardServer),
    "gomocup": ("gomoku", GomocupServer),
}
_GAMES_OWN = dict.fromkeys(name for game in registry.games() for name in game.agents)
AGENT_NAMES = (*_SEARCHES, *_GAMES_OWN, *_OUTSIDE_ENGINES)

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


def _built_in(name: str, game: Description) -> Any:
    kind = {**_SEARCHES, **game.agents, **_OUTSIDE_ENGINES}.get(name)
    if kind is None:
        raise ValueError(f"there is no {name} agent for {game.name}")
    return kind


def parse_agent(text: str, game: Description) -> AgentLike:
    """The agent that `text` describes, for this game."""
    name, colon, options = text.strip().partition(":")
    name = name.lower()
    # A user's module may share a name with one of ours: `engine:choose` has no "=".
    is_ours = name in AGENT_NAMES and not Path(f"{name}.py").exists()
    if colon and "=" not in options and not is_ours:
        imported: AgentLike = import_callable(text.strip())
        return imported
    if name not in AGENT_NAMES:
        raise ValueError(
            f"unknown agent {name!r}: choose from {', '.join(AGENT_NAMES)}, or give module:callable"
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
