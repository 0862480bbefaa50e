"""Convert game files to another format, or to a dataset.

Several inputs are joined. Only json holds everything about a game.
"""

import argparse
import contextlib
import itertools
import os
import sys

from plyground._support import files
from plyground._support.text import counted
from plyground.cli import _game_files, _outputs

_DATASET = "dataset"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        metavar="IN",
        nargs="+",
        help="a game file, a folder or an archive, or - for stdin",
    )
    parser.add_argument("out", metavar="OUT", help="the file or folder to write, or - for stdout")
    parser.add_argument(
        "--to",
        metavar="FORMAT",
        type=str.lower,
        help=f"OUT's format, if its extension does not tell; {_DATASET} writes a dataset folder",
    )
    parser.add_argument(
        "--dialect", type=str.lower, choices=["edax"], help="write sgf or pgn as Edax reads them"
    )
    _outputs.add_force(parser, "OUT even if it is an input, looks like one, or holds training")
    _game_files.add_options(parser)


def _extension(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def _protecting_inputs(arguments: argparse.Namespace) -> contextlib.AbstractContextManager[None]:
    """Guards OUT. If the user forgot to name one, the last input has been taken for it."""
    from plyground.formats import _catalogue

    out, extension = arguments.out, _extension(arguments.out)
    if arguments.force or not os.path.isfile(files.local(out)):
        return contextlib.nullcontext()
    if _outputs.holds_training(out):
        raise ValueError(f"{out} holds training, not games: name another output, or add --force")
    usual = _catalogue.with_extension(extension)
    written = usual if arguments.to is None else [_catalogue.named(arguments.to)]
    if any(_outputs.is_input(out, source) for source in arguments.inputs):
        # Adding games to a file of our own format loses nothing.
        takes_all = arguments.game is None and arguments.errors == "raise"
        # In an input folder, its games would be added again at every run.
        is_named = not any(map(os.path.isdir, arguments.inputs))
        if not (takes_all and is_named and written == usual == [_catalogue.named("json")]):
            raise ValueError(f"{out} is an input: name another output, or add --force")
    elif extension not in map(_extension, arguments.inputs) or not files.holds_something(out):
        return contextlib.nullcontext()
    elif usual and written[0] not in usual:
        raise ValueError(
            f"{out} looks like an input, but as the last name it would be replaced by "
            f"{written[0].name}: name an output after it, or add --force"
        )
    else:
        return files.keeping_old(out)
    return contextlib.nullcontext()


def run(arguments: argparse.Namespace) -> None:
    from plyground import formats

    counter = itertools.count()
    chosen = _game_files.numbered_games(arguments.inputs, arguments)
    games = (game for (_, game), _ in zip(chosen, counter, strict=False))
    if arguments.to == _DATASET:
        from plyground.data import Dataset

        if arguments.out == "-" or files.is_stream(arguments.out):
            raise ValueError("a dataset is a folder, so it cannot be written to a stream")
        if arguments.dialect:
            raise ValueError("a dataset has no dialect: leave out --dialect")
        Dataset.from_games(games, out=arguments.out)
    elif arguments.out == "-":
        text = formats.dumps(games, arguments.to or "json", dialect=arguments.dialect)
        sys.stdout.buffer.write(text.encode(errors="replace"))
        return
    else:
        with _protecting_inputs(arguments):
            formats.save(games, arguments.out, format=arguments.to, dialect=arguments.dialect)
    count = next(counter)
    print(f"{counted(count, 'game')} written", file=sys.stderr)
