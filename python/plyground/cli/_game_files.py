"""Options and reading for the commands that take game files."""

import argparse
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from plyground._base.game import Game
from plyground._support import checks
from plyground.cli import _options


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument("--game", type=int, metavar="N", help="take only game N, counted from 1")
    group.add_argument("--format", "--from", help="the input's format, if it is not detected")
    group.add_argument("--size", type=int, help="the board's size, if the file does not say")
    rules = _options.board_options()["rule"].choices
    group.add_argument("--rule", choices=rules, type=str.lower, help="likewise its rule")
    group.add_argument("--encoding", help="the input's encoding, if it is not detected")
    group.add_argument(
        "--layout",
        choices=("lines", "paragraphs"),
        help="whether each game of a typed list is one line, or ends at a blank line",
    )
    group.add_argument(
        "--column", help="the name of a table's column of moves, or its index from 0"
    )
    group.add_argument(
        "--errors",
        choices=("raise", "skip"),
        default="raise",
        help="skip leaves out bad games, with a warning for each",
    )


def _games(path: str, arguments: argparse.Namespace) -> Iterable[Game[Any]]:
    from plyground import formats

    names = ("format", "rule", "size", "errors", "encoding", "layout", "column")
    options = {name: getattr(arguments, name) for name in names}
    if options["column"] and options["column"].isdecimal():
        options["column"] = int(options["column"])
    if path == "-":
        return formats.loads(sys.stdin.buffer.read(), **options)
    return formats.iter_games(path, **options)


def numbered_games(
    paths: Sequence[str], arguments: argparse.Namespace
) -> Iterator[tuple[int, Game[Any]]]:
    """The games that the options choose from these files, each with its number."""
    number, empty = 0, []
    for path in paths:
        before = number
        for game in _games(path, arguments):
            number += 1
            if arguments.game in (None, number):
                yield number, game
            if arguments.game == number:
                return
        empty += [path] * (number == before)
    if arguments.game is not None:
        raise ValueError(f"there is no game {arguments.game}: the games are 1 to {number}")
    if not number:
        raise ValueError(f"{', '.join(paths)}: no games found")
    for path in empty:
        checks.warn(f"{path}: no games found")
