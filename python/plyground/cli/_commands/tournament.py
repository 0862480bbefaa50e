"""Play a class tournament between the agent files in a folder.

Each NAME.py defines `agent`, a function from a board to a move, and runs in its own process. One
that raises, hangs or plays illegally forfeits that game. This is not a security sandbox: the files
run with all your rights, so run only code that you trust.
"""

import argparse
import contextlib

from plyground._base.registry import describe
from plyground._support import checks
from plyground.cli import _options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _options.add_game(parser, players=2)
    parser.add_argument("folder", metavar="DIR", help="holds a NAME.py for each student")
    parser.add_argument("--games", type=int, help="for each pair (default 10)")
    parser.add_argument("--time", type=float, default=1.0, help="seconds a move (default 1)")
    parser.add_argument(
        "--load-time", type=float, default=30.0, help="seconds to load a file (default 30)"
    )
    parser.add_argument(
        "--baseline",
        action="append",
        default=[],
        metavar="AGENT",
        help=f"also enter this agent, as often as you like: {_options.AGENT_HELP}",
    )
    parser.add_argument("--seed", type=int, default=0, help="fixes the openings (default 0)")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def run(arguments: argparse.Namespace) -> None:
    from plyground.course import tournament

    board = _options.board(arguments)
    baselines = dict.fromkeys(arguments.baseline)
    if len(baselines) < len(arguments.baseline):
        checks.warn("a --baseline that is given twice plays once")
    with contextlib.ExitStack() as engines:
        result = tournament(
            arguments.folder,
            board,
            arguments.games,
            seed=arguments.seed,
            time=arguments.time,
            load_time=arguments.load_time,
            baselines={
                text: engines.enter_context(_options.agent(text, describe(board)))
                for text in baselines
            },
        )
    _options.print_result(result, arguments)
