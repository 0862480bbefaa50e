"""Agents and games written as text.

A built-in agent is `name[:key=value,...]`. A user's own agent or game is `file.py:name` or
`module:name`, and a class may be followed by `:key=value,...` too.
"""

import ast
import inspect
import os
import re
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from plyground._base import registry
from plyground._base.description import Description
from plyground._base.rules import Rules
from plyground._core import Board
from plyground._support import errors, files, user_code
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
_OWN = re.compile(r"(?is)(?P<place>[\w.-]+|.+?\.py):(?P<name>[\w.]+)(?::(?P<settings>.*))?")


class _Own(NamedTuple):
    """What a user's file or module has under a name, and the settings that were given for it."""

    name: str
    value: Any
    settings: str


def _without_drive(text: str) -> str:
    """The colon in a path such as C:\\agents\\mine.py separates nothing."""
    return re.sub(r"^[A-Za-z]:(?=[\\/])", "", text)


def _module(place: str, *, is_game: bool) -> ModuleType:
    if place.lower().endswith(".py"):
        return user_code.load_file(os.path.expanduser(place), shared=is_game)
    return user_code.load_module(place)


def _games_in(module: ModuleType) -> str:
    """Advice on what else to name."""
    games = [name for name, value in vars(module).items() if _is_game_class(value)]
    return f"its games are {', '.join(games)}" if games else "it has no subclass of pg.Rules"


def _is_game_class(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Rules) and value is not Rules


def _own(text: str, *, is_game: bool = False) -> _Own:
    parts = _OWN.fullmatch(files.local(text))
    if parts is None:
        if is_game and text.lower().endswith(".py"):
            advice = _games_in(_module(text, is_game=True))
            raise ValueError(f"name the class too, as {text}:Class: {advice}")
        kind = "Class" if is_game else "callable"
        raise ValueError(f"expected file.py:{kind} or module:{kind}, not {text!r}")
    place, name = parts["place"], parts["name"]
    found = module = _module(place, is_game=is_game)
    for part in name.split("."):
        if not hasattr(found, part):
            raise ValueError(f"{place} has no {name}" + f": {_games_in(module)}" * is_game)
        found = getattr(found, part)
    return _Own(f"{place}:{name}", found, parts["settings"] or "")


def _built(name: str, kind: Callable[..., Any], settings: str, value: Callable[..., Any]) -> Any:
    """Calls `kind` with `key=value,...`, where `value` reads each key's text."""
    arguments: dict[str, Any] = {}
    # Only a comma before `key=` separates options, so paths and commands may hold others.
    for option in filter(None, re.split(r",\s*(?=\w+\s*=|$)", settings)):
        key, equals, text = (part.strip() for part in option.partition("="))
        known = inspect.signature(kind).parameters
        if not equals:
            raise ValueError(f"{name}: expected key=value, not {option!r}")
        if key not in known and all(each.kind != each.VAR_KEYWORD for each in known.values()):
            advice = f"choose from {', '.join(known)}" if known else "it takes none"
            raise ValueError(f"{name} has no option {key!r}: {advice}")
        if key in arguments:
            raise ValueError(f"{name}: {key} is given twice")
        arguments[key] = value(key, text)
    try:
        return kind(**arguments)
    except (TypeError, ValueError) as error:
        if errors.users_frame(error) is not None:
            raise
        raise ValueError(f"{name}: {error}") from None


def import_callable(text: str) -> Any:
    """The function that `module:name` or `file.py:name` names, or an object of that class."""
    name, found, settings = _own(text)
    if isinstance(found, Rules) or _is_game_class(found):
        raise ValueError(f"{name} is a game, where a function of a board is wanted")
    if isinstance(found, type):
        found = _built(name, found, settings, _own_value)
    elif settings:
        raise ValueError(f"{name} takes no settings, since it is not a class")
    if not callable(found):
        raise ValueError(f"{name} is not callable")
    return found


def is_python_game(text: str) -> bool:
    return ":" in text or text.lower().endswith(".py")


def parse_game(text: str, seed: int = 0) -> Board:
    """The start of a game written in Python, whose chance is drawn from `seed`.

    `text` names a subclass of `Rules`, an object of one, its board, or a function that gives those.
    """
    name, found, settings = _own(text, is_game=True)
    if _is_game_class(found) or inspect.isfunction(found):
        found = _built(name, found, settings, _own_value)
    elif settings:
        raise ValueError(f"{name} takes no settings, since it is not a class")
    if isinstance(found, Rules):
        return found.board(seed=seed)
    if not isinstance(found, Board) or registry.describe(found).is_native:
        raise ValueError(f"{name} is not a game written in Python, which derives from pg.Rules")
    return registry.describe(found).reseeded(found, seed)


def parse_evaluator(text: str) -> Any:
    """A weights file, or `module:callable`."""
    is_function = _OWN.fullmatch(_without_drive(text)) and not os.path.exists(text)
    return import_callable(text) if is_function else Evaluator.load(text)


def _scalar(text: str) -> Any:
    for convert in (int, float):
        try:
            return convert(text)
        except ValueError:
            continue
    return {**_WORDS, "none": None}.get(text.lower(), text)


def _value(key: str, text: str) -> Any:
    if key == "evaluator":
        return parse_evaluator(text)
    if key == "network":
        return import_callable(text)
    return text if key in ("command", "name") else _scalar(text)


def _own_value(key: str, text: str) -> Any:
    """A user's class may also want a tuple, such as `3,4,5`, or any other literal of Python's."""
    if key in ("evaluator", "network") and (":" in text or os.path.isfile(text)):
        return _value(key, text)
    try:
        return ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        if text.startswith(("(", "[", "{")):
            raise ValueError(f"{key}={text} is not a Python literal") from None
        return _scalar(text)


def _built_in(name: str, game: Description) -> Any:
    kind = {**_SEARCHES, **game.agents, **_OUTSIDE_ENGINES}.get(name)
    if kind is None:
        raise ValueError(f"there is no {name} agent for {game.name}")
    return kind


def parse_agent(text: str, game: Description) -> AgentLike:
    """The agent that `text` describes, for this game."""
    name, colon, options = _without_drive(text.strip()).partition(":")
    name = name.lower()
    # A user's module may share a name with one of ours: `engine:choose` has no "=".
    is_ours = name in AGENT_NAMES and not Path(f"{name}.py").exists()
    has_settings = ":" in options.partition("=")[0]
    if colon and (has_settings or not (is_ours or "=" in options)):
        imported: AgentLike = import_callable(text.strip())
        return imported
    if name not in AGENT_NAMES:
        if name.endswith(".py"):
            file = text.strip().removesuffix(colon + options)
            raise ValueError(f"name the function or class too, as in {file}:agent")
        raise ValueError(
            f"unknown agent {name!r}: choose from {', '.join(AGENT_NAMES)}, or give module:callable"
        )
    built: AgentLike = _built(name, _built_in(name, game), options, _value)
    return built
