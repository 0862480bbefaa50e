"""Options that several commands share."""

import argparse
import contextlib
import json
from collections.abc import Iterator, Sequence
from typing import Any

from plyground._base import registry
from plyground._base.description import Description
from plyground._base.game import Game
from plyground._base.options import Option
from plyground._core import Board
from plyground._support import checks
from plyground._support.extras import needs
from plyground.agents import AgentLike
from plyground.protocols._specs import AGENT_NAMES, is_python_game, parse_agent, parse_game

AGENT_HELP = (
    "name[:key=value,...], file.py:callable or module:callable; "
    f"the names are {', '.join(AGENT_NAMES)}"
)
_OWN_GAME = "your own file.py:Class[:key=value,...] or module:Class"


def flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def board_options(games: Sequence[Description] | None = None) -> dict[str, Option]:
    """The options of these games' boards, or of all. Those with one name are merged."""
    merged: dict[str, Option] = {}
    for game in registry.games() if games is None else games:
        for option in game.options:
            if (known := merged.setdefault(option.name, option)) != option:
                choices = tuple(dict.fromkeys([*known.choices, *option.choices]))
                merged[option.name] = known._replace(
                    help=f"{known.help}; {option.help}", choices=choices
                )
    return merged


def add_board_options(parser: argparse.ArgumentParser, games: Sequence[Description]) -> None:
    group = parser.add_argument_group("board")
    for name, option in board_options(games).items():
        details: dict[str, Any] = {"action": "store_true"}
        if option.kind is not bool:
            details = {
                "type": option.kind,
                "choices": option.choices or None,
                "metavar": option.metavar,
            }
        group.add_argument(flag(name), default=None, help=option.help, **details)


class _GameNames(list[str]):
    """The choices of GAME. They list the built-in games, and admit one written in Python too."""

    def __contains__(self, text: object) -> bool:
        return super().__contains__(text) or is_python_game(str(text))


def add_game_name(
    parser: argparse.ArgumentParser, games: Sequence[Description], **details: Any
) -> None:
    """One of these games, or one written in Python, which is for two players."""
    names = _GameNames(game.name for game in games)
    takes_own = any(game.players == 2 for game in games)
    choices = ", ".join(names + [f"or {_OWN_GAME}"] * takes_own)

    def game(text: str) -> str:
        if is_python_game(text) and not takes_own:
            cause = "a game written in Python has two players: use match"
        elif is_python_game(text):
            return text
        elif text.lower() in names:
            return text.lower()
        else:
            cause = f"invalid choice: {text!r} (choose from {choices})"
        raise argparse.ArgumentTypeError(cause)

    parser.add_argument("game", type=game, choices=names, metavar="GAME", help=choices, **details)


def add_game(parser: argparse.ArgumentParser, *, players: int | None = None) -> None:
    """The name of any game, or of one for that many players, and the options of its board."""
    games = registry.games(players=players)
    add_game_name(parser, games)
    add_board_options(parser, games)


def board(arguments: argparse.Namespace) -> Board:
    """The starting position that `add_game`'s arguments describe."""
    given = [name for name in board_options() if getattr(arguments, name, None) is not None]
    if is_python_game(arguments.game):
        for name in given:
            advice = f"its settings follow its name, as in Class:{name}=VALUE"
            raise ValueError(f"{flag(name)} does not apply to a game written in Python: {advice}")
        return parse_game(arguments.game, checks.seed(arguments.seed or 0))
    game = registry.named(arguments.game)
    for name in given:
        if name not in board_options([game]):
            raise ValueError(f"{flag(name)} does not apply to {game.name}")
    start = game.board_from_flags(vars(arguments))
    if getattr(arguments, "openings", None) is None:
        return start
    unused = [name for name in given if name not in (*start.rules, "size")]
    for name in unused:
        checks.warn(f"{flag(name)} is not used with --openings, whose games have their starts")
    return game.board_from_flags(vars(arguments) | dict.fromkeys(unused))


@contextlib.contextmanager
def agent(text: str, game: Description) -> Iterator[AgentLike]:
    """The agent that `text` describes. An outside engine is closed afterwards."""
    parsed = parse_agent(text, game)
    if isinstance(parsed, contextlib.AbstractContextManager):
        with parsed:
            yield parsed
    else:
        yield parsed


def add_openings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--openings", metavar="FILE", help="start the games from those in a file")


def openings(arguments: argparse.Namespace, board: Board) -> list[Game[Any]] | None:
    """The games in `--openings`, read under the board's rules where the file does not say."""
    if arguments.openings is None:
        return None
    from plyground.formats import load

    if not registry.describe(board).is_native:
        raise ValueError("--openings reads a game file, and none holds a game written in Python")
    return load(arguments.openings, size=board.rules.get("size"), rule=board.rules.get("rule"))


def add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, help="fixes the result (default 0)")
    parser.add_argument("--threads", type=int, help="by default, all cores")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def add_checkpoint(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--checkpoint", metavar="FILE", help="record the games here; the same command resumes")
    add("--tag", help="your name for this version of any Python code, for --checkpoint")


def add_arena_options(parser: argparse.ArgumentParser) -> None:
    """What `match`, `sprt` and `evaluate` all take."""
    add = parser.add_argument
    add("--batch", type=int, default=1, help="games that share each call of a network (default 1)")
    add_checkpoint(parser)
    add_run_options(parser)
    add_scheduler(parser)


def arena_options(arguments: argparse.Namespace) -> dict[str, Any]:
    names = ("games", "seed", "max_turns", "batch", "checkpoint", "tag", "threads")
    return {name: getattr(arguments, name) for name in names}


def add_scheduler(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--scheduler", metavar="ADDRESS", help="play on this Dask cluster")
    add("--processes", type=int, metavar="N", help="play in N processes, as Python code needs")


def executor(arguments: argparse.Namespace) -> contextlib.AbstractContextManager[Any]:
    """The Dask client that `--scheduler` names, a pool of `--processes`, or None."""
    if arguments.processes is not None:
        from plyground.cli._pool import process_pool

        return process_pool(
            checks.integer("--processes", arguments.processes, 1, checks.MAX_THREADS)
        )
    if arguments.scheduler is None:
        return contextlib.nullcontext()
    with needs("cluster"):
        import distributed

    connect: Any = distributed.Client
    client: contextlib.AbstractContextManager[Any] = connect(arguments.scheduler)
    return client


def print_result(result: Any, arguments: argparse.Namespace) -> None:
    print(json.dumps(result.to_dict(), allow_nan=False) if arguments.json else result)
