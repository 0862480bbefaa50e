"""Measure an agent's score and survival at a game for one."""

import argparse

from plyground._base.registry import describe
from plyground.cli import _options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _options.add_game(parser, players=1)
    parser.add_argument("agent", help=_options.AGENT_HELP)
    parser.add_argument("--games", type=int, default=100, help="how many to play (default 100)")
    parser.add_argument("--max-turns", type=int, help="stop a game after this many moves")
    _options.add_arena_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from plyground.arena import evaluate

    board = _options.board(arguments)
    with (
        _options.agent(arguments.agent, describe(board)) as agent,
        _options.executor(arguments) as pool,
    ):
        report = evaluate(agent, board, executor=pool, **_options.arena_options(arguments))
    _options.print_result(report, arguments)
