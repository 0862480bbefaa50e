"""Train an engine's weights by self-play.

A game written in Python has no engine: for that, see the tune and selfplay commands.
Each game has its own options: see `plyground retrain GAME --help`.
"""

import argparse
import os

from plyground._base import registry
from plyground._support import files
from plyground.cli import _outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    games = parser.add_subparsers(title="games", metavar="GAME", required=True)
    for game in registry.games():
        if (module := game.trainer) is None:
            continue
        summary = (module.__doc__ or "").partition("\n")[0]
        command = games.add_parser(
            game.name, help=summary, description=module.__doc__, allow_abbrev=False
        )
        add = command.add_argument
        add("--out", required=True, metavar="FILE", help="where to save the weights")
        add("--start", metavar="FILE", help="weights to go on from; by default, untrained ones")
        add("--seed", type=int, default=0, help="fixes the result (default 0)")
        _outputs.add_force(command, "an existing --out")
        module.add_arguments(command)
        command.set_defaults(train=module.run)


def run(arguments: argparse.Namespace) -> None:
    out = files.local(arguments.out)
    if not os.path.isdir(folder := os.path.dirname(out) or "."):
        raise ValueError(f"{folder} is not a folder")
    if os.path.isdir(out):
        raise ValueError(f"{out} is a folder: --out takes a file")
    if files.is_stream(out) and out != os.devnull:
        raise ValueError(f"{out} is a stream, but the weights are saved many times: name a file")
    _outputs.check_writable(out)
    may_replace = arguments.force or _outputs.is_input(out, arguments.start)
    if files.holds_something(out) and not may_replace:
        raise ValueError(
            f"{out} exists: go on from it with --start {out}, name another file, or add --force"
        )
    with _outputs.keeping_old(out, arguments):
        arguments.train(arguments)
