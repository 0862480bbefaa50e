"""Play a game in the terminal.

With no GAME it opens a menu, and every choice in the menu is also a flag. A PLAYER is `person`, a
level's name or number, or any agent, such as your own module:callable. A game written in Python is
played line by line, and its levels are random, easy, medium and hard.
"""

import argparse
import dataclasses
import importlib.util
import os
import sys
from typing import Any

from plyground._base.registry import describe
from plyground._base.terminal import RANDOM_LEVEL
from plyground._core import Board
from plyground._support import browser, checks
from plyground.cli import _options
from plyground.protocols import _specs
from plyground.tui._games import GAMES, is_python_game, terminal, terminal_of
from plyground.tui._levels import find_level

_SEATS = ("players", "level", "black", "white")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    ladders = "; ".join(
        f"{game}: {', '.join(x.name for x in terminal(game).levels)}" for game in GAMES
    )
    _options.add_game_name(parser, list(GAMES.values()), nargs="?")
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
    _options.add_board_options(parser, list(GAMES.values()))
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
    parser.add_argument("--seed", type=int, help="fixes the deal and the random level")
    parser.add_argument("--mute", action="store_true", help="no sound on each move")
    parser.add_argument(
        "--hide-flips", action="store_true", help="hide the marks of the legal moves"
    )
    parser.add_argument("--plain", action="store_true", help="play line by line")


def _check(arguments: argparse.Namespace) -> None:
    def refuse(names: tuple[str, ...], context: str) -> None:
        for name in names:
            if getattr(arguments, name) is not None:
                raise ValueError(f"{_options.flag(name)} does not go with {context}")

    board = tuple(_options.board_options(list(GAMES.values())))
    ignored_beside = {
        "join": (*_SEATS, *board, "colour", "host", "resume"),
        "host": _SEATS,
        "resume": board,
    }
    for flag, excluded in ignored_beside.items():
        if getattr(arguments, flag) is not None:
            refuse(excluded, f"--{flag}")
    if arguments.players == "people":
        refuse(("level",), "--players people")
    if _specs.is_python_game(arguments.game or ""):
        refuse(("host", "join", "resume"), "a game written in Python")
    elif arguments.game is not None and GAMES[arguments.game].players == 1:
        refuse(
            ("colour", "black", "white", "host", "join"), f"{arguments.game}, which has one player"
        )
    if arguments.seed is not None:
        checks.seed(arguments.seed)
    if arguments.code is not None and arguments.host is None and arguments.join is None:
        raise ValueError("--code needs --host or --join")
    if arguments.game is None and arguments.resume is None and arguments.players != "watch":
        refuse(("black", "white"), "the menu: name the game")


def _report_unused(arguments: argparse.Namespace, board: Board | None) -> None:
    has_both = arguments.black is not None and arguments.white is not None
    seated = has_both and "--black and --white"
    no_sides = arguments.players in ("people", "watch") and f"--players {arguments.players}"
    is_for_one = board is not None and describe(board).players == 1
    own = arguments.colour or ("black" if arguments.black in (None, "person") else "white")
    facing = arguments.black if own == "white" else arguments.white
    has_no_marks = board is not None and not terminal_of(board).shows_legal_moves
    players = (arguments.level, arguments.black, arguments.white, arguments.hint)
    is_seeded = (
        board is None
        or arguments.resume is not None
        or describe(board).has_chance
        or is_python_game(board)
        or any(text and find_level(text, terminal_of(board)) is RANDOM_LEVEL for text in players)
    )
    reasons = {
        "seed": not is_seeded and "a game that has neither chance nor the random level",
        "level": seated or (facing not in (None, "person") and not no_sides and "that opponent"),
        "players": seated or (is_for_one and arguments.players == "people" and "one player"),
        "colour": seated or (arguments.host is None and no_sides),
        "hide_flips": has_no_marks and f"{arguments.game}, which marks no moves",
    }
    for name, reason in reasons.items():
        if reason and (value := getattr(arguments, name)) is not None and value is not False:
            checks.warn(f"{_options.flag(name)} is not used with {reason}")


def _check_menu_options(options: dict[str, Any]) -> None:
    """Refuses a value that no game's row offers, which the menu would drop in silence."""
    for name, value in options.items():
        rows = [row for game in GAMES for row in terminal(game).menu_rows if row.name == name]
        if value is not None and not any(value in row.values for row in rows):
            takers = [game for game in GAMES.values() if name in _options.board_options([game])]
            takers[-1].board_from_flags({name: value})  # Its own error says what is allowed.
            raise ValueError(f"the menu has no {_options.flag(name)} {value}: name the game")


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

    browser.refuse("a game in the terminal", "threads")
    if arguments.game is None and arguments.resume in GAMES:
        # In `--resume othello`, the game's name was taken for the file's.
        arguments.game, arguments.resume = arguments.resume, ""
    _check(arguments)
    board = None if arguments.game is None else _options.board(arguments)
    _report_unused(arguments, board)
    names = [field.name for field in dataclasses.fields(Choices) if field.name in arguments]
    names += _options.board_options(list(GAMES.values()))
    choices = Choices.of(**{name: getattr(arguments, name) for name in names})
    if choices.game is None:
        _check_menu_options(choices.options)
    elif choices.game not in GAMES:
        choices.start = board
    if arguments.plain or choices.start is not None or not _has_screen():
        from plyground.tui import _plain

        _plain.play(choices, Store())
        return None
    from plyground.tui import _app

    return _app.play(choices, Store())
