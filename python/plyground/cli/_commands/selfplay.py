"""Write a dataset of an agent's games against itself.

The same command resumes a run that was interrupted.
"""

import argparse

from plyground._base.registry import describe
from plyground.cli import _options


def _part(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal()):
        raise argparse.ArgumentTypeError(f"expected I/N, such as 3/10, not {text!r}")
    return int(index), int(count)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    _options.add_game(parser)
    add("agent", help=_options.AGENT_HELP)
    add("--out", required=True, metavar="DIR", help="the dataset's folder")
    add("--games", type=int, default=1000, help="how many to play (default 1000)")
    add("--tag", help="your name for this version of a Python agent, evaluator or network")
    add("--shard-games", type=int, help="the games in each file")
    _options.add_openings(parser)
    add("--opening-plies", type=int, help="how many random moves begin each game")
    add("--explore", type=float, default=0.0, help="the chance that a later move is random")
    add("--max-turns", type=int, help="cut a game short after this many moves")
    add("--fast-simulations", type=int, help="the simulations of MCTS's fast moves")
    add("--fast-share", type=float, default=0.75, help="their share of the moves (default 0.75)")
    add("--resign", type=float, metavar="SCORE", help="give up at this score, such as -0.9")
    add(
        "--resign-playthrough",
        type=float,
        default=0.1,
        help="the share of the games in which nobody resigns (default 0.1)",
    )
    add("--batch", type=int, default=256, help="games that share a network call (default 256)")
    add("--part", type=_part, metavar="I/N", help="write every N-th shard; count I from 0 or 1")
    _options.add_run_options(parser)
    _options.add_scheduler(parser)


def run(arguments: argparse.Namespace) -> None:
    from plyground.data import selfplay

    board = _options.board(arguments)
    openings = _options.openings(arguments, board)
    passed = "games seed out tag shard_games threads opening_plies explore max_turns batch part"
    passed += " fast_simulations fast_share resign resign_playthrough"
    options = {name: getattr(arguments, name) for name in passed.split()}
    with (
        _options.agent(arguments.agent, describe(board)) as agent,
        _options.executor(arguments) as pool,
    ):
        data = selfplay(board, agent, openings=openings, executor=pool, **options)
    _options.print_result(data, arguments)
    if arguments.resign is not None and not arguments.json:
        print(data.resignations())
