"""Convert game files to another format, or to a dataset.

Several inputs are joined. Only json holds everything about a game.
"""

import argparse
import itertools
import sys

from plyground.cli import _game_files

_DATASET = "dataset"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", metavar="IN", nargs="+", help="a game file, or - for stdin")
    parser.add_argument("out", metavar="OUT", help="the file or folder to write, or - for stdout")
    parser.add_argument(
        "--to",
        metavar="FORMAT",
        type=str.lower,
        help=f"OUT's format, if its extension does not tell; {_DATASET} writes a dataset folder",
    )
    _game_files.add_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from plyground import formats

    counter = itertools.count()
    chosen = _game_files.numbered_games(arguments.inputs, arguments)
    games = (game for (_, game), _ in zip(chosen, counter, strict=False))
    if arguments.to == _DATASET:
        from plyground.data import Dataset

        Dataset.from_games(games, out=arguments.out)
    elif arguments.out == "-":
        sys.stdout.buffer.write(
            formats.dumps(games, arguments.to or "json").encode(errors="replace")
        )
        return
    else:
        formats.save(games, arguments.out, format=arguments.to)
    count = next(counter)
    print(f"{count:,} game{'s' * (count != 1)} written", file=sys.stderr)
