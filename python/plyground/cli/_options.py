"""Options that several commands share."""

import argparse
import contextlib
import inspect
import json
from collections.abc import Iterator, Sequence
from typing import Any

from plyground import Board, Color, Game, gomoku, lines, othello
from plyground._base import registry
from plyground._support.extras import needs
from plyground.agents import Agent, AgentLike
from plyground.protocols._specs import AGENT_NAMES, parse_agent

AGENT_HELP = f"name[:key=value,...] or module:callable; the names are {', '.join(AGENT_NAMES)}"

#: Each board option, with the game or games that take it.
_BOARD_OPTIONS: dict[str, dict[str, Any]] = {
    "opening": {"choices": othello.OPENINGS, "metavar": "NAME", "help": "Othello's first position"},
    "size": {"type": int, "help": "Gomoku's board size (default 15)"},
    "rule": {"choices": gomoku.RULES, "help": "Gomoku's rule (default freestyle)"},
    "connect": {"type": int, "help": "how many in a row win Gomoku (default 5)"},
    "first": {"choices": ("black", "white"), "help": "who moves first (default black)"},
    "scoring": {"choices": lines.SCORINGS, "help": "Color Lines' scoring (default balls)"},
    "show_cells": {"action": "store_true", "help": "Color Lines shows where balls will land"},
}


def _takes(game: str, option: str) -> bool:
    return option in inspect.signature(registry.named(game).board_class).parameters


def add_board_options(parser: argparse.ArgumentParser, games: Sequence[str]) -> None:
    group = parser.add_argument_group("board")
    for option, details in _BOARD_OPTIONS.items():
        if any(_takes(game, option) for game in games):
            group.add_argument(f"--{option.replace('_', '-')}", default=None, **details)


def add_game(parser: argparse.ArgumentParser, games: Sequence[str] = registry.NAMES) -> None:
    """The game's name, and the options of its board."""
    parser.add_argument("game", choices=games, type=str.lower)
    add_board_options(parser, games)


def board(arguments: argparse.Namespace) -> Board:
    """The starting position that `add_game`'s arguments describe."""
    given = {name: getattr(arguments, name, None) for name in _BOARD_OPTIONS}
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    for option in options:
        if not _takes(arguments.game, option):
            raise ValueError(f"--{option.replace('_', '-')} does not apply to {arguments.game}")
    if "first" in options:
        options["first"] = Color[options["first"].upper()]
    return registry.named(arguments.game).new_board(**options)


@contextlib.contextmanager
def agent(text: str, game: str) -> Iterator[AgentLike]:
    """The agent that `text` describes. An outside engine is closed afterwards."""
    parsed = parse_agent(text, game)
    if isinstance(parsed, Agent) or not isinstance(parsed, contextlib.AbstractContextManager):
        yield parsed
    else:
        with parsed:
            yield parsed


def add_openings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--openings", metavar="FILE", help="start the games from those in a file")


def openings(arguments: argparse.Namespace, board: Board) -> list[Game[Any]] | None:
    """The games in `--openings`, read under the board's rules where the file does not say."""
    if arguments.openings is None:
        return None
    from plyground.formats import load

    return load(arguments.openings, size=board.rules.get("size"), rule=board.rules.get("rule"))


def add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, help="fixes the result (default 0)")
    parser.add_argument("--threads", type=int, help="by default, all cores")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def add_scheduler(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="play on this Dask cluster")


def executor(arguments: argparse.Namespace) -> contextlib.AbstractContextManager[Any]:
    """The Dask client that `--scheduler` names, or None."""
    if arguments.scheduler is None:
        return contextlib.nullcontext()
    with needs("cluster"):
        import distributed

    connect: Any = distributed.Client
    client: contextlib.AbstractContextManager[Any] = connect(arguments.scheduler)
    return client


def print_result(result: Any, arguments: argparse.Namespace) -> None:
    print(json.dumps(result.to_dict(), allow_nan=False) if arguments.json else result)
