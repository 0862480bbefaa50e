"""Tune an evaluator's weights by play, or fit them to a dataset, and report the gain."""

import argparse
import contextlib
import itertools
import os
import sys
from typing import Any

from plyground._base import registry
from plyground._base.description import Description
from plyground._core import Board
from plyground._support import checks, files
from plyground.cli import _options, _outputs
from plyground.protocols import _specs
from plyground.protocols._specs import parse_evaluator

_BY_PLAY = ("games", "method", "step", "opponent", "checkpoint", "tag")
_EXECUTORS = ("scheduler", "processes")
_BY_FIT = ("target", "regularization", "validation")


def depths(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]


def numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


def _untuned_names(game: Description) -> str:
    return f"{' or '.join(game.untuned_files())} for {game.title}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _options.add_game(parser)
    add = parser.add_argument
    add("--out", metavar="FILE", help="where to save the tuned weights")
    _outputs.add_force(parser, "an existing --out, even after a loss")
    add(
        "--start",
        metavar="EVALUATOR",
        help="a weights file, module:function, or untuned weights by name: "
        f"{'; '.join(map(_untuned_names, registry.games()))}. The first is the default",
    )
    add("--weights", type=numbers, help="start from these, as in 1,0,2; one number sets them all")
    add("--depth", type=depths, help="default 2, or 1 with one player; several take turns: 1,2,3")
    add("--test-games", type=int, help="the length of the closing match; 0 for none")
    add(
        "--max-turns", type=int, help="stop a game for one, or one in Python, after this many moves"
    )
    add("--plot", metavar="FILE", help="draw the history, as .png, .svg or .pdf")
    _options.add_run_options(parser)
    add = parser.add_argument_group("tuning by play").add_argument
    add("--games", type=int, help="default 20000, or 2000 with one player")
    add("--method", choices=("spsa", "cmaes"), type=str.lower, help="default spsa")
    add("--step", type=float, help="how far trial weights stray (default 0.5; cmaes 0.7)")
    add("--opponent", metavar="AGENT", help=f"tune against this agent: {_options.AGENT_HELP}")
    add("--checkpoint", metavar="FILE", help="record the run here; the same command resumes it")
    add("--tag", help="your name for this version of a function; a checkpoint needs it")
    _options.add_scheduler(parser)
    add = parser.add_argument_group("fitting to a dataset").add_argument
    add("--data", metavar="DIR", help="fit to this dataset instead of playing")
    add("--target", choices=("result", "score", "margin"), help="what to predict (default result)")
    add("--regularization", type=float, help="by default, chosen on the validation games")
    add("--validation", type=float, help="the share of games held out (default 0.1)")


def _given(arguments: argparse.Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def _start(arguments: argparse.Namespace, board: Board) -> tuple[Any, list[float] | None]:
    """The evaluator, and the first weights if it is a function."""
    from plyground.evaluators import Evaluator
    from plyground.tune._target import untuned

    game = registry.describe(board)
    names, weights = game.untuned_files(), arguments.weights
    if not names and ":" not in (arguments.start or ""):
        raise ValueError(f"{game.title} has no weights of its own: give --start file.py:function")
    text = next(iter(names)) if arguments.start is None else arguments.start
    if text not in names and ":" not in text and not os.path.exists(text):
        raise ValueError(f"--start {text} is neither a file nor one of: {', '.join(names)}")
    if text in names:
        start: Any = untuned(f"{game.name}.{text}")._carried_to(board)
    else:
        start = parse_evaluator(text)
    if not isinstance(start, Evaluator):
        if weights is None or arguments.out is not None:
            raise ValueError("a function needs --weights, and has no file for --out: use --json")
        return start, weights
    if start.game != game.name:
        raise ValueError(f"--start {text} is for {start.game}, not for {game.name}")
    if weights is not None:
        start = start.with_weights(weights * len(start.weights) if len(weights) == 1 else weights)
    return start, None


def _check_outputs(arguments: argparse.Namespace) -> None:
    paths = _given(arguments, ("out", "plot", "checkpoint"))
    for (_, first), (_, second) in itertools.combinations(paths.items(), 2):
        if files.is_same(first, second):
            raise ValueError("--out, --plot and --checkpoint must be different files")
    for name, path in paths.items():
        _outputs.check_writable(path)
        if name != "out" and _outputs.is_input(path, arguments.start):
            raise ValueError(f"--{name} would replace {path}, which is --start")
        folder, file = os.path.split(os.path.realpath(path))
        is_data = file.endswith(("_manifest.json", ".parquet"))
        if is_data and arguments.data is not None and files.is_same(folder, arguments.data):
            raise ValueError(f"--{name} would replace {path}, which is part of --data")
    if arguments.force and arguments.out is None:
        checks.warn("--force is not used without --out")
    if arguments.plot is not None:
        _outputs.check_plot(arguments.plot)


def _dataset(path: str, game: str) -> Any:
    from plyground.data import Dataset

    if _specs.is_python_game(game):
        raise ValueError("--data fits native evaluators, and a game written in Python has none")
    data = Dataset.open(path)
    if data.settings["game"] != game:
        raise ValueError(f"{path} holds games of {data.settings['game']}, not of {game}")
    return data


def _save(result: Any, arguments: argparse.Namespace) -> None:
    out, has_lost = arguments.out, result.gain is not None and result.gain < 0
    if has_lost and not arguments.force and _outputs.is_input(out, arguments.start):
        stem, extension = os.path.splitext(out)
        result.evaluator.save(other := files.unused_name(f"{stem}.tuned-", extension))
        checks.warn(f"the tuned weights lost to {out}, so that is kept, and they are in {other}")
        return
    with _outputs.keeping_old(out, arguments):
        result.evaluator.save(out)


def run(arguments: argparse.Namespace) -> None:
    from plyground import tune

    is_fit = arguments.data is not None
    by_play = (*_BY_PLAY, *_EXECUTORS, *_options.board_options())
    for name in _given(arguments, by_play if is_fit else _BY_FIT):
        needs = "does not apply with" if is_fit else "needs"
        raise ValueError(f"--{name.replace('_', '-')} {needs} --data")
    _check_outputs(arguments)
    data = _dataset(arguments.data, arguments.game) if is_fit else None
    board = _options.board(arguments) if data is None else data.start
    start, weights = _start(arguments, board)
    options = _given(
        arguments, ("depth", "seed", "test_games", "max_turns", "threads", *_BY_PLAY, *_BY_FIT)
    )
    if data is not None:
        result: Any = tune.fit(start, data, **options)
    else:
        with contextlib.ExitStack() as held:
            if arguments.opponent is not None:
                opponent = _options.agent(arguments.opponent, registry.describe(board))
                options["opponent"] = held.enter_context(opponent)
            pool = held.enter_context(_options.executor(arguments))
            result = tune.by_play(start, board, weights=weights, executor=pool, **options)
    try:
        if arguments.out is not None:
            _save(result, arguments)
    finally:
        is_taken = _outputs.is_standard_output(arguments.out)
        with contextlib.redirect_stdout(sys.stderr if is_taken else sys.stdout):
            _options.print_result(result, arguments)
    if arguments.plot is not None:
        _outputs.save_plot(result.plot(), arguments.plot)
