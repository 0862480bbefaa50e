"""Play a class tournament between the agents in a folder of submissions.

Each submission defines `agent`, a function from a board to a move, and runs in its own process. One
that raises, hangs or plays illegally forfeits that game. This is not a security sandbox: the files
run with all your rights, so run only code that you trust.
"""

import argparse
import contextlib
import functools
import os
import sys

from plyground._base.registry import describe
from plyground._support import checks
from plyground._support.progress import announce
from plyground._support.text import printable
from plyground.cli import _options

_PASSED_ON = (
    *("seed", "time", "load_time", "swiss", "rounds", "max_turns", "memory", "threads"),
    *("out", "checkpoint", "tag"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _options.add_game(parser)
    add = parser.add_argument
    add("folder", metavar="DIR", help="a folder or a zip, with a submission for each student")
    add("--games", type=int, help="for each pair (default 10, or 2 in Swiss rounds)")
    add("--time", type=float, default=1.0, help="seconds a move (default 1)")
    add("--load-time", type=float, default=30.0, help="seconds to load a file (default 30)")
    add("--memory", type=int, metavar="MB", help="the most that a student may use, on Linux")
    add("--max-turns", type=int, help="end a game after so many moves (default 500 in lines)")
    add("--swiss", action="store_true", help="play Swiss rounds, and not a round-robin")
    add("--rounds", type=int, help="how many Swiss rounds (9 for 120 agents)")
    add(
        "--baseline",
        action="append",
        default=[],
        metavar="AGENT",
        help=f"also enter this agent, as often as you like: {_options.AGENT_HELP}",
    )
    add("--out", metavar="SITE", help="write the leaderboard here; the same command resumes")
    _options.add_checkpoint(parser)
    add("--estimate", action="store_true", help="only say how long it would take")
    _options.add_run_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from plyground.course._tournament import Tournament

    if arguments.estimate and arguments.json:
        raise ValueError("--estimate plays nothing, so there is no result for --json")
    board = _options.board(arguments)
    texts = dict.fromkeys(arguments.baseline)
    if len(texts) < len(arguments.baseline):
        checks.warn("a --baseline that is given twice plays once")
    with contextlib.ExitStack() as engines:
        baselines = {t: engines.enter_context(_options.agent(t, describe(board))) for t in texts}
        settings = {name: getattr(arguments, name) for name in _PASSED_ON}
        tournament = Tournament(
            arguments.folder, board, arguments.games, baselines=baselines, **settings
        )
        if arguments.estimate:
            print(tournament.estimate())
            return
        try:
            result = tournament.play(
                announce if arguments.json else functools.partial(print, flush=True)
            )
        except KeyboardInterrupt:
            kept = (
                "The same command resumes"
                if tournament.checkpoint
                else "With --out it could resume"
            )
            print(f"Stopped. {kept}.", file=sys.stderr)
            raise
    _options.print_result(result, arguments)
    if arguments.out is not None and not arguments.json:
        print(printable(f"The leaderboard is {os.path.join(arguments.out, 'index.html')}."))
