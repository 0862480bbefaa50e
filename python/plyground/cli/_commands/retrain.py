"""Train an engine's weights by self-play.

Each game has its own options: see `plyground retrain GAME --help`.
"""

import argparse
import os

from plyground._base import registry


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
        module.add_arguments(command)
        command.set_defaults(train=module.run)


def run(arguments: argparse.Namespace) -> None:
    if not os.path.isdir(folder := os.path.dirname(arguments.out) or "."):
        raise ValueError(f"{folder} is not a folder")
    if os.path.isdir(arguments.out):
        raise ValueError(f"{arguments.out} is a folder: --out takes a file")
    arguments.train(arguments)
