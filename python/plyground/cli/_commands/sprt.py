"""Play two agents until it is clear whether the first is stronger, by a sequential test.

H1 is accepted if its lead is --elo1 rather than --elo0, and H0 if the reverse.
"""

import argparse

from plyground._base.registry import describe
from plyground._support import files
from plyground.cli import _options, _outputs

_TEST = ("elo0", "elo1", "alpha", "beta", "model")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _options.add_game(parser, players=2)
    add = parser.add_argument
    add("a", help=_options.AGENT_HELP)
    add("b", help="its opponent")
    add("--games", type=int, help="the most to play (default 1000000)")
    add("--max-turns", type=int, help="call a game drawn after this many moves")
    add("--plot", metavar="FILE", help="draw the likelihood ratio, as .png, .svg or .pdf")
    _options.add_openings(parser)
    _options.add_arena_options(parser)
    add = parser.add_argument_group("the test").add_argument
    add("--elo0", type=float, default=0.0, help="the lead under H0 (default 0)")
    add("--elo1", type=float, default=10.0, help="the lead under H1 (default 10)")
    add("--alpha", type=float, default=0.05, help="the risk of a false H1 (default 0.05)")
    add("--beta", type=float, default=0.05, help="the risk of a false H0 (default 0.05)")
    add(
        "--model",
        choices=("logistic", "normalized"),
        type=str.lower,
        default="logistic",
        help="the scale of the leads (default logistic, the Elo that matches report)",
    )


def _check_plot(arguments: argparse.Namespace) -> None:
    _outputs.check_plot(arguments.plot)
    _outputs.check_writable(arguments.plot)
    if arguments.checkpoint is not None and files.is_same(arguments.plot, arguments.checkpoint):
        raise ValueError("--plot and --checkpoint must be different files")


def run(arguments: argparse.Namespace) -> None:
    from plyground import viz
    from plyground.arena import sprt

    board = _options.board(arguments)
    if arguments.plot is not None:
        _check_plot(arguments)
    options = _options.arena_options(arguments) | {name: getattr(arguments, name) for name in _TEST}
    with (
        _options.agent(arguments.a, describe(board)) as a,
        _options.agent(arguments.b, describe(board)) as b,
        _options.executor(arguments) as executor,
    ):
        openings = _options.openings(arguments, board)
        result = sprt(a, b, board, openings=openings, executor=executor, **options)
    _options.print_result(result, arguments)
    if arguments.plot is not None:
        _outputs.save_plot(viz.plot_sprt(result), arguments.plot)
