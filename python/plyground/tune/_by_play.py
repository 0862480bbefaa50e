"""Tuning by playing games."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from plyground import _core
from plyground._base import board_checks
from plyground._base.agent import Agent, AgentLike, calls_python
from plyground._base.registry import describe
from plyground._support import checks, files
from plyground._support.distribute import Executor
from plyground._support.progress import Progress
from plyground.arena._checkpoint import agent_settings, checked_path
from plyground.evaluators import Evaluator, EvaluatorLike
from plyground.tune import _match_runner, _target
from plyground.tune._checkpoint import Log, digest
from plyground.tune._match_runner import MIN_TEST_GAMES, MatchRunner
from plyground.tune._optimizers import METHODS, Optimizer
from plyground.tune._results import PlayResult, Step
from plyground.tune._space import Space
from plyground.tune._target import Ties, TuningTarget, Vector

_DEFAULT_GAMES, _DEFAULT_DEALS = 20_000, 2_000
_MIN_GAMES, _MAX_GAMES = 8, 10_000_000
_MAX_STEP = 5.0
#: A game tells about one bit, so no affordable run could settle more weights than these.
_MAX_WEIGHTS = 4096
#: The history has this many probes, each with this share of `games`.
_PROBES, _PROBE_SHARE = 10, 0.01
#: By default the closing match has this share of `games`, within these bounds.
_TEST_SHARE, _USUAL_MIN_TEST_GAMES, _USUAL_MAX_TEST_GAMES = 0.2, 100, 2_000


def by_play(
    evaluator: Evaluator | Callable[..., Any],
    board: _core.Board,
    *,
    depth: int | Sequence[int] | None = None,
    games: int | None = None,
    seed: int = 0,
    weights: ArrayLike | None = None,
    method: Literal["spsa", "cmaes"] = "spsa",
    ties: Ties = None,
    step: float | None = None,
    test_games: int | None = None,
    max_turns: int | None = None,
    opponent: AgentLike | None = None,
    checkpoint: files.StrPath | None = None,
    tag: str | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool = True,
) -> PlayResult:
    """Improves an evaluator's weights by playing games, then measures the gain in fresh ones.

    A game for two is played by `AlphaBeta`, or by `Expectiminimax` if it has chance. A game for one
    is played by `Expectimax`, for the highest score. Weights that are compared get the same deals.

    Args:
        evaluator: A native evaluator; or a function `f(board, weights)` that gives the board's
            worth to the mover; or a function `f(weights)` that returns an evaluator, or else an
            agent, which plays in place of those searches.
        board: The position that openings start from, or the rules of the deals.
        depth: The searches' depth: by default 2, or 1 with one player. Several take turns.
        games: How many to tune on: by default 20,000, or 2,000 with one player. The history's
            probes play a tenth as many again.
        seed: Fixes the result.
        weights: The vector to start from. A function needs it.
        method: "spsa" or "cmaes".
        ties: A label for each weight, where equal labels keep weights equal. By default the
            weights that the board's symmetry makes alike are tied. False ties none.
        step: How far trial weights stray, roughly as a share of each weight: by default 0.5 for
            SPSA and 0.7 for CMA-ES.
        test_games: The length of the closing match: by default a fifth of `games`, from 100 to
            2,000. With 0 there is none.
        max_turns: Stops each game after this many moves, if it is for one or is written in Python.
        opponent: An agent, such as `gomoku.ClassicScorer()`, for all the weights to play in place
            of each other. The gain is then how much better they do against it than the start does.
        checkpoint: A file that records the run as it goes. The same call resumes from it, and
            gives the result of an uninterrupted run.
        tag: Your name for this version of a Python function. A checkpoint needs it.
        threads: By default all cores, or the calling thread alone if Python code takes part.
        executor: A Dask client or a `concurrent.futures` executor to play the games on.
        progress: False hides the progress bar.
    """
    tuning_target = _target.checked_target(evaluator, board_checks.board(board), weights, ties)
    if len(tuning_target.start) > _MAX_WEIGHTS:
        raise ValueError(
            f"by_play tunes at most {_MAX_WEIGHTS:,} weights, not {len(tuning_target.start):,}: "
            "use fit, or a function that makes them from fewer"
        )
    checks.choice("method", method, METHODS)
    if games is None:
        games = _DEFAULT_DEALS if describe(board).players == 1 else _DEFAULT_GAMES
    games = checks.integer("games", games, _MIN_GAMES, _MAX_GAMES)
    step = METHODS[method].DEFAULT_STEP if step is None else checks.positive("step", step)
    checks.number("step", step, 0, _MAX_STEP)
    if test_games is None:
        usual = max(_USUAL_MIN_TEST_GAMES, int(games * _TEST_SHARE))
        test_games = min(usual, games, _USUAL_MAX_TEST_GAMES) // 2 * 2
    runner = _match_runner.checked_runner(
        board, depth, seed, test_games, max_turns, threads, executor, opponent
    )
    runner.has_agents = isinstance(tuning_target.build(tuning_target.start), Agent)
    if runner.has_agents and depth is not None:
        checks.warn("depth has no effect, as the function returns agents with their own limits")
    checkpoint = checked_path(checkpoint, tag)
    is_native = tuning_target.is_native and (opponent is None or not calls_python(opponent))
    if checkpoint is not None and not tag and not is_native:
        raise ValueError("a checkpoint of Python code needs tag=, your name for this version of it")

    settings: dict[str, Any] = {"method": method, "games": games, "step": step, "tag": tag}
    if opponent is not None and checkpoint is not None:
        settings["opponent"] = agent_settings(opponent)
    log = Log(checkpoint, _identity(tuning_target, runner) | settings)
    log.check_spreads(tuning_target.groups.max() + 1)
    space = Space(tuning_target, runner, log.spreads)
    optimizer = METHODS[method](space.origin, games, step, runner.seed, log)
    log.check_lengths(list(map(optimizer.outcomes_in, range(optimizer.rounds))))
    log.spreads = space.spreads
    if not log.rounds:
        log.save()  # A file that cannot be written fails now.

    probe_games = max(MIN_TEST_GAMES, int(games * _PROBE_SHARE) // 2 * 2)
    measuring = runner.test_games + probe_games * len(_probed_rounds(optimizer))
    total = optimizer.games_before(optimizer.rounds) + runner.MATCHES_PER_GAIN * measuring
    with Progress(total, "games", enabled=progress) as runner.progress:
        history = _run(tuning_target, runner, space, optimizer, log, probe_games)
        tuned = tuning_target.build(history[-1].weights)
        gain = runner.closing_gain(tuned, tuning_target.build(tuning_target.start))
    return PlayResult(tuning_target, runner, tuned, history[-1].weights, gain, history, method)


def _identity(tuning_target: TuningTarget, runner: MatchRunner) -> dict[str, Any]:
    """What a checkpoint must share with the run that resumes it."""
    board, game = runner.board, describe(runner.board)
    if not game.is_native:
        rules: object = repr(board.rules)
        position: str | None = f"{board.key():016x}"
    else:
        cells = digest(np.append(board.cells, board.turn))
        rules, position = board.rules, None if game.has_random_start else cells
    return {
        "game": board.game,
        "rules": rules,
        "position": position,
        "evaluator": tuning_target.name,
        "weights": digest(tuning_target.start),
        "ties": digest(tuning_target.groups),
        "depth": runner.depths,
        "seed": runner.seed,
        "test_games": runner.test_games,
        "max_turns": runner.max_turns,
    }


def _probed_rounds(optimizer: Optimizer) -> set[int]:
    """The rounds after which the weights are measured against the start. The last is one."""
    return {(optimizer.rounds * probe - 1) // _PROBES for probe in range(1, _PROBES + 1)}


def _run(
    tuning_target: TuningTarget,
    runner: MatchRunner,
    space: Space,
    optimizer: Optimizer,
    log: Log,
    probe_games: int,
) -> list[Step]:
    """Goes through every round and probe, playing those that the log does not yet hold."""

    def trial(point: Vector) -> EvaluatorLike:
        return tuning_target.build(space.trial_weights(point))

    start, probed = tuning_target.build(tuning_target.start), _probed_rounds(optimizer)
    opponent = tuning_target.build(space.trial_start)
    history = [Step(0, tuning_target.start, 0.0, (0.0, 0.0))]
    for number in range(optimizer.rounds):
        played = optimizer.games_before(number + 1)
        if number == len(log.rounds) - 1 and optimizer.needs_check():
            log.check_replay(optimizer.play(number, runner, trial, opponent))
        elif number < len(log.rounds):
            runner.progress.finish_batch(played - optimizer.games_before(number))
        else:
            log.rounds.append(optimizer.play(number, runner, trial, opponent))
            log.save()
        optimizer.learn(number, log.rounds[number])
        if number in probed:
            weights, probe = space.weights(optimizer.point), len(history) - 1
            if probe < len(log.probes):
                runner.progress.finish_batch(runner.MATCHES_PER_GAIN * probe_games)
            else:
                gain = runner.gain(tuning_target.build(weights), start, probe_games, ("probe", 0))
                log.probes.append(np.array([gain.estimate, *gain.interval]))
                log.save()
            estimate, low, high = log.probes[probe].tolist()
            history.append(Step(played, weights, estimate, (low, high)))
    return history
