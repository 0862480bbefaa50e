"""Play two agents against each other, and report the first one's score and Elo."""

import argparse

from plyground._base.registry import describe
from plyground.cli import _options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _options.add_game(parser, players=2)
    parser.add_argument("a", help=_options.AGENT_HELP)
    parser.add_argument("b", help="its opponent")
    parser.add_argument("--games", type=int, help="how many to play (default 200)")
    parser.add_argument("--max-turns", type=int, help="call a game drawn after this many moves")
    _options.add_openings(parser)
    _options.add_arena_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from plyground.arena import match

    board = _options.board(arguments)
    with (
        _options.agent(arguments.a, describe(board)) as a,
        _options.agent(arguments.b, describe(board)) as b,
        _options.executor(arguments) as executor,
    ):
        openings, options = _options.openings(arguments, board), _options.arena_options(arguments)
        result = match(a, b, board, openings=openings, executor=executor, **options)
    _options.print_result(result, arguments)
