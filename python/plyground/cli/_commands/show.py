"""Print the games of a file, or draw one as SVG."""

import argparse
import contextlib
import os
import sys
import textwrap
from collections.abc import Iterator
from typing import Any

from plyground._base.game import Game
from plyground._base.registry import describe
from plyground._core import Board, ParseError
from plyground._support import checks, files
from plyground._support.text import counted, printable
from plyground.cli import _game_files, _outputs

_WIDTH = 80
_RESULTS = {1: "Black wins", -1: "White wins", 0: "draw", None: "unfinished"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a game file, or - for stdin")
    parser.add_argument("--ply", type=int, metavar="N", help="show the board after N moves")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--list", action="store_true", help="print one line for each game")
    output.add_argument(
        "--svg", metavar="OUT", help="draw the first or chosen game to this file, or - for stdout"
    )
    _game_files.add_options(parser)


def _position(game: Game[Any], ply: int | None) -> Board:
    board: Board = game.board
    return board if ply is None else board.rewound(ply)


def _summary(number: int, game: Game[Any]) -> str:
    board = game.board
    described, names = describe(board), game._SIDES.values()
    if described.players == 1:
        result = f"score {described.points(board)}"
    else:
        result = _RESULTS[game.result]
        result += " as recorded" if game.result != game._board_result() else ""
    has_names = any(name in game.headers for name in names)
    players = " vs ".join(game.headers.get(name, "?") for name in names) + ", " if has_names else ""
    moves = counted(board.ply, "move")
    return printable(f"Game {number}: {players}{described.label(board)}, {moves}, {result}")


def _record(number: int, game: Game[Any], ply: int | None) -> str:
    lines = [_summary(number, game)]
    lines += [printable(f"{name}: {value}") for name, value in game.headers.items()]
    lines += ["", str(_position(game, ply)), ""]
    words = []
    for index, move in enumerate([None, *game.moves]):
        if move is not None:
            words.append(f"{index}.{game.board.move_name(move)}")
        if index in game.comments:
            words.append(f"{{{printable(' '.join(game.comments[index].split()))}}}")
    lines += textwrap.wrap(" ".join(words), _WIDTH, break_on_hyphens=False)
    return "\n".join(lines).rstrip()


def _draw(games: Iterator[tuple[int, Game[Any]]], arguments: argparse.Namespace) -> None:
    from plyground.formats._catalogue import with_extension

    out = arguments.svg
    if out != "-" and _outputs.holds_training(out):
        raise ValueError(f"--svg would replace {out}, which holds training")
    has_games = files.holds_something(out) and with_extension(os.path.splitext(out)[1])
    if out != "-" and (has_games or _outputs.is_input(out, arguments.file)):
        raise ValueError(f"--svg would replace {out}, which is a game file")
    picture = _position(next(games)[1], arguments.ply)._repr_svg_() + "\n"
    if out == "-":
        sys.stdout.buffer.write(picture.encode())
    else:
        files.write_bytes(out, picture.encode())
    with contextlib.suppress(ParseError):
        if next(games, None) is None:
            return
    checks.warn("only the first game is drawn: choose one with --game")


def run(arguments: argparse.Namespace) -> None:
    games = _game_files.numbered_games([arguments.file], arguments)
    if arguments.svg is not None:
        _draw(games, arguments)
        return
    if arguments.list and arguments.ply is not None:
        checks.warn("--ply is not used with --list")
    for index, (number, game) in enumerate(games):
        if arguments.list:
            print(_summary(number, game))
        else:
            print("\n" * (index > 0) + _record(number, game, arguments.ply))
