"""Play Othello, Gomoku or Color Lines in the terminal.

With no GAME it opens a menu, and every choice in the menu is also a flag. A PLAYER is `person`, a
level's name or number, or any agent, such as your own module:callable.
"""

import argparse
import dataclasses
import importlib.util
import os
import sys

from plyground.cli import _options

_SEATS = ("players", "level", "black", "white")
_BOARD = ("opening", "first", "size", "rule", "connect", "scoring", "show_cells")

#: The flags that would be ignored beside each of these.
_EXCLUDED = {
    "join": (*_SEATS, *_BOARD, "colour", "host", "resume"),
    "host": _SEATS,
    "resume": _BOARD,
}

#: The games that have a screen.
_GAMES = ("othello", "gomoku", "lines")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from plyground.tui._levels import LADDERS

    games = _GAMES
    ladders = "; ".join(f"{game}: {', '.join(x.name for x in LADDERS[game])}" for game in games)
    parser.add_argument("game", nargs="?", choices=games, type=str.lower)
    players = parser.add_argument_group("players")
    players.add_argument(
        "--players",
        choices=("computer", "people", "watch"),
        help="you against the computer (the default), two people, or agents to watch",
    )
    players.add_argument(
        "--colour", "--color", choices=("black", "white"), help="your side (default black)"
    )
    players.add_argument("--level", metavar="PLAYER", help=f"weakest first, {ladders}")
    players.add_argument("--black", metavar="PLAYER", help="who plays Black")
    players.add_argument("--white", metavar="PLAYER", help="who plays White")
    players.add_argument("--hint", metavar="PLAYER", help="the level or agent that gives hints")
    _options.add_board_options(parser, games)
    network = parser.add_argument_group("network")
    network.add_argument(
        "--host", metavar="[ADDRESS:]PORT", help="wait for a guest, by default on 127.0.0.1"
    )
    network.add_argument("--join", metavar="ADDRESS:PORT", help="join a host's game")
    network.add_argument("--code", help="the code that the host shows; a host may choose it")
    parser.add_argument(
        "--resume",
        nargs="?",
        const="",
        metavar="FILE",
        help="continue a saved game, by default the last unfinished one",
    )
    parser.add_argument("--seed", type=int, help="fixes Color Lines' deal and the random level")
    parser.add_argument("--mute", action="store_true", help="no sound on each move")
    parser.add_argument("--hide-flips", action="store_true", help="hide Othello's legal moves")
    parser.add_argument("--plain", action="store_true", help="play line by line")


def _check(arguments: argparse.Namespace) -> None:
    def refuse(names: tuple[str, ...], context: str) -> None:
        for name in names:
            if getattr(arguments, name) is not None:
                raise ValueError(f"--{name.replace('_', '-')} does not go with {context}")

    for flag, excluded in _EXCLUDED.items():
        if getattr(arguments, flag) is not None:
            refuse(excluded, f"--{flag}")
    if arguments.players == "people":
        refuse(("level",), "--players people")
    if arguments.game == "lines":
        refuse(("colour", "black", "white", "host", "join"), "lines, which has one player")
    if arguments.code is not None and arguments.host is None and arguments.join is None:
        raise ValueError("--code needs --host or --join")
    if arguments.game is not None:
        _options.board(arguments)
    elif arguments.resume is None and arguments.players != "watch":
        refuse(("black", "white"), "the menu: name the game")


def _has_screen() -> bool:
    is_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    if not is_terminal or os.environ.get("TERM") == "dumb":
        return False
    if importlib.util.find_spec("textual") is None:
        print('For the full-screen game: pip install "plyground[play]"', file=sys.stderr)
        return False
    return True


def run(arguments: argparse.Namespace) -> int | None:
    from plyground.tui._choices import Choices
    from plyground.tui._store import Store

    if arguments.game is None and arguments.resume in _GAMES:
        # In `--resume othello`, the game's name was taken for the file's.
        arguments.game, arguments.resume = arguments.resume, ""
    _check(arguments)
    choices = Choices(**{f.name: getattr(arguments, f.name) for f in dataclasses.fields(Choices)})
    if choices.game is None and choices.size is not None:
        dataclasses.replace(choices, game="gomoku").board()  # The menu has no row for a bad size.
    if arguments.plain or not _has_screen():
        from plyground.tui import _plain

        _plain.play(choices, Store())
        return None
    from plyground.tui import _app

    return _app.play(choices, Store())
