"""Fitting weights to a dataset."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from plyground import _core
from plyground._base.registry import describe
from plyground._support import checks
from plyground._support.progress import Progress
from plyground.evaluators import Evaluator, LinearEvaluator
from plyground.tune import _match_runner, _target
from plyground.tune._regression import Chunks, Regression
from plyground.tune._results import Epoch, FitResult
from plyground.tune._target import Ties, TuningTarget, Vector

if TYPE_CHECKING:
    from plyground.data import Dataset

#: Each target, with its key in a dataset.
TARGETS = {"result": "value", "score": "score", "margin": "margin"}

#: With no `regularization` given, the validation games choose among these.
_PENALTIES = (1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1)
_CHUNK_ROWS = 1 << 14
#: Rows times groups of weights: 2 GiB of features.
_MAX_FEATURES = 1 << 29


def fit(
    evaluator: Evaluator,
    data: Dataset,
    *,
    target: Literal["result", "score", "margin"] = "result",
    regularization: float | None = None,
    validation: float = 0.1,
    ties: Ties = None,
    seed: int = 0,
    depth: int | Sequence[int] | None = None,
    test_games: int | None = None,
    max_turns: int | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> FitResult:
    """Fits a native evaluator's weights to a dataset, then plays them against those it had.

    A `LinearEvaluator` is fitted from zero: by logistic regression to the results of a game
    for two, so that its value is the log-odds of winning, and otherwise by least squares.

    Args:
        evaluator: A native evaluator.
        data: Games of the evaluator's game.
        target: What to predict for the mover: the game's "result" (with one player, the points
            still to come), the "score" of the search that played, or the final "margin".
            Rows are left out where that is unknown, and where the score is a forced win or loss.
        regularization: The penalty on the squared weights, each multiplied by the size of its
            feature. By default the validation games choose it.
        validation: The share of the games that is held out.
        ties: As in `by_play`.
        seed: Fixes the split and the closing match.
        depth: The depth of the closing match, as in `by_play`.
        test_games: Its length: by default 1,000 games of Othello, 400 of Gomoku or 100 of Color
            Lines. With 0 there is none.
        max_turns: Stops each closing game for one after this many moves.
        threads: For the closing match; by default all cores.
        progress: False hides the progress bar.
    """
    from plyground.data import Dataset

    if not isinstance(evaluator, Evaluator):
        checks.function("evaluator", evaluator)
        raise TypeError("fit needs a native evaluator: tune a Python function with by_play")
    if not isinstance(data, Dataset):
        raise TypeError(f"data must be a Dataset, not {type(data).__name__}")
    if not describe(data.start).is_native:
        raise TypeError(f"{data.start.game} has no native evaluator: tune a function with by_play")
    board = _closing_start(data)
    tuning_target = _target.checked_target(evaluator, board, None, ties)
    checks.choice("target", target, TARGETS)
    if target == "margin" and not describe(board).has_margin:
        raise ValueError(f'the target "margin" is not for {board.game}, which has none')
    if regularization is not None:
        regularization = checks.number("regularization", regularization, 0, 1e12)
    if checks.number("validation", validation, 0, 1) in (0, 1):
        raise ValueError(f"validation must be more than 0 and less than 1, not {validation}")
    if data.num_games < 2:
        raise ValueError("data needs at least two games: one to fit and one to validate")
    if test_games is None:
        test_games = describe(board).test_games
    runner = _match_runner.checked_runner(board, depth, seed, test_games, max_turns, threads)

    if not runner.test_games:
        for name, value in {"depth": depth, "max_turns": max_turns, "threads": threads}.items():
            if value is not None:
                checks.warn(f"{name} is for the closing match, so test_games=0 leaves it unused")

    parts = data.split(validation, seed=runner.seed)
    if tuning_target.linear is not None:
        weights, losses, regularization = _fit_linear(
            tuning_target, tuning_target.linear, parts, target, regularization, progress
        )
        fitted: Evaluator = evaluator.with_weights(weights)
    elif (own_fit := getattr(evaluator, "_fit", None)) is None:
        raise TypeError(f"{type(evaluator).__name__} cannot be fitted: tune it with by_play")
    elif ties is not None:
        raise ValueError(f"{type(evaluator).__name__} ties its own weights, so it takes no ties")
    else:
        if not tuning_target.is_native:
            name = type(evaluator).__name__
            checks.warn(f"fit uses only the weights of {name}, and not its own __call__")
        fitted, losses = own_fit(
            *parts, target=target, regularization=regularization, seed=seed, progress=progress
        )
        if np.isnan(losses[-1][1]):
            checks.warn(f"no row of the validation games has a {target}, so their loss is unknown")
    with Progress(runner.test_games, "games", enabled=progress) as runner.progress:
        gain = runner.closing_gain(fitted, evaluator)
    history = [Epoch(*pair) for pair in losses]
    return FitResult(tuning_target, runner, fitted, gain, history, target, regularization)


def _closing_start(data: Dataset) -> _core.Board:
    """Where self-play started, or where all the recorded games do, or else the usual start."""
    start, game = data.start, describe(data.start)
    if "recorded_games" not in data.settings or game.has_random_start:
        return start
    positions = set()
    for batch in data.batches(_CHUNK_ROWS, augment=False, keys=("position", "ply")):
        positions |= {position.tobytes() for position in batch["position"][batch["ply"] == 0]}
        if len(positions) > 1:
            return game.new_board(**start.rules)
    return start._unpacked(positions.pop()) if positions - {start._packed()} else start


def _fit_linear(
    tuning_target: TuningTarget,
    evaluator: LinearEvaluator,
    parts: tuple[Dataset, Dataset],
    target: str,
    regularization: float | None,
    progress: bool,
) -> tuple[Vector, list[tuple[float, float]], float]:
    """The weights, each epoch's losses, and the penalty."""
    board, rows = parts[0].start, sum(map(len, parts))
    if rows > (max_rows := _MAX_FEATURES // int(tuning_target.groups.max() + 1)):
        raise ValueError(f"these weights take at most {max_rows:,} rows, not {rows:,}: split data")
    is_single_player = describe(board).players == 1
    logistic = target == "result" and not is_single_player

    def examples(part: Dataset, name: str, bar: Progress) -> Chunks:
        chunks: Chunks = []
        keys = ("position", TARGETS[target], "truncated")
        for batch in part.batches(_CHUNK_ROWS, augment=False, keys=keys):
            targets, known = _targets(batch, target)
            if known.any():
                features = evaluator._heuristic.feature_rows(board, batch["position"][known])
                columns = [tuning_target.group_features(features)]
                # Points to come do not average zero. The constant is dropped, as no move alters it.
                columns += [np.ones((len(features), 1))] * is_single_player
                targets = (targets[known] + 1) / 2 if logistic else targets[known]
                chunks.append((np.hstack(columns).astype(np.float32), targets))
            bar.finish_batch(len(known))
        if not chunks:
            raise ValueError(f"no row of the {name} games has a {target} to fit")
        return chunks

    with Progress(rows, "rows", enabled=progress) as bar:
        chunks = examples(parts[0], "training", bar), examples(parts[1], "validation", bar)
    if 2 * (used := sum(len(targets) for part in chunks for _, targets in part)) < rows:
        checks.warn(f"only {used:,} of the {rows:,} rows have a {target} to fit")
    regression = Regression(*chunks, logistic, constant=is_single_player)
    penalties = _PENALTIES if regularization is None else (regularization,)
    fits = {}
    with Progress(len(penalties), "fits", enabled=progress) as bar:
        for penalty in penalties:
            fits[penalty] = regression.solve(penalty)
            bar.finish_batch(1)
    best = min(fits, key=lambda penalty: fits[penalty].losses[-1][1])
    return _target.rounded(fits[best].weights)[tuning_target.groups], fits[best].losses, best


def _targets(batch: dict[str, Any], target: str) -> tuple[Vector, Any]:
    """Each row's target, and whether it is worth fitting."""
    targets = batch[TARGETS[target]].astype(np.float64)
    # This also leaves out NaN, which stands for no score or no margin.
    known = np.abs(targets) < _core.WIN / 2
    return targets, known if target == "score" else known & ~batch["truncated"]
