"""Print the games of a file, or draw one as SVG."""

import argparse
import sys
import textwrap
from typing import Any

from plyground._base.game import Game
from plyground._base.registry import describe
from plyground._core import Board
from plyground._support import files
from plyground._support.text import printable
from plyground.cli import _game_files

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
    moves = f"{board.ply} move{'s' * (board.ply != 1)}"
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


def _print(text: str) -> None:
    """Prints even names that the terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))


def run(arguments: argparse.Namespace) -> None:
    games = _game_files.numbered_games([arguments.file], arguments)
    if arguments.svg is not None:
        picture = _position(next(games)[1], arguments.ply)._repr_svg_() + "\n"
        if arguments.svg == "-":
            sys.stdout.buffer.write(picture.encode())
        else:
            files.write_bytes(arguments.svg, picture.encode())
        return
    for index, (number, game) in enumerate(games):
        if arguments.list:
            _print(_summary(number, game))
        else:
            _print("\n" * (index > 0) + _record(number, game, arguments.ply))
