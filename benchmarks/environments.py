"""Environments, each against its floor: what filling the arrays, or the Python calls, would cost.

`--baseline` compares the same steps with another release.
"""

import random

import numpy as np

import plyground as pg
from benchmarks import core
from benchmarks.harness import (
    above_floor,
    benchmark,
    best_times,
    faster,
    one_core,
    peer_module,
    timed,
)
from plyground import gomoku, lines, othello

BATCH = 1024
#: Each game's board, and enough steps for most random games to end.
GAMES = {
    "Othello": (othello.Board, 120),
    "Gomoku": (gomoku.Board, 120),
    "Color Lines": (lines.Board, 30),
}


def stepping(title):
    """A function that plays random games in a `VecEnv` and returns its last step, and the steps."""
    new_board, steps = GAMES[title]
    env, chance, actions = pg.VecEnv(new_board(), BATCH), np.random.default_rng(0), []
    legal = env.reset()[1]
    for _ in range(steps):
        actions.append((chance.integers(1, 256, legal.shape, np.uint8) * legal).argmax(axis=1))
        legal = env.step(actions[-1])[1]

    def run():
        env.reset()
        for moves in actions:
            stepped = env.step(moves)
        return stepped

    observations, masks = run()[:2]
    for index in range(0, BATCH, 50):
        assert np.array_equal(observations[index], env.board(index).observation())
        assert np.flatnonzero(masks[index]).tolist() == env.board(index).legal_moves()
    return run, steps


def filling(arrays, steps):
    """A function that fills two sets of arrays in turn, as a caller still holds the step before."""
    sets = [[np.ones_like(array) for array in arrays] for _ in range(2)]

    def run():
        for step in range(steps):
            for array in sets[step % 2]:
                # Bytes are set by the system's own routine, which is the fastest.
                array.view(np.uint8).fill(0)

    return run


@benchmark
def steps():
    for title in GAMES:
        run, count = stepping(title)
        with one_core():
            times = best_times(run, filling(run()[:2], count), repeats=15)
        ours, floor = (seconds / count * 1e6 for seconds in times)
        work = f"{title} `VecEnv.step`, batch {BATCH}, with observations and masks"
        costs = f"{ours:,.1f} µs", f"filling the arrays: {floor:,.1f}"
        yield above_floor(work, costs, ours / floor)


def calls_alone(lengths):
    """Games with no rules: a built-in method for each call, and lists of the same lengths."""
    choice, moves, done = random.Random(0).choice, 0, []
    lists = [list(range(225 - ply)) for ply in range(225)]
    for length in lengths:
        for legal in lists[:length]:
            done.clear()
            done.append(choice(legal.copy()))
            moves += 1
    return moves


@benchmark
def gomoku_loop():
    choice, lengths = random.Random(0).choice, []
    for _ in range(400):
        board = gomoku.Board()
        while not board.is_over():
            board.push(choice(board.legal_moves()))
        lengths.append(board.ply)
    works = lambda: core.random_games(gomoku.Board, len(lengths)), lambda: calls_alone(lengths)
    assert works[0]() == works[1]()
    with one_core():
        ours, floor = (seconds / sum(lengths) * 1e9 for seconds in best_times(*works, repeats=15))
    costs = f"{ours:,.0f} ns a move", f"the Python calls alone: {floor:,.0f}"
    work = "Random Gomoku games from a Python loop"
    yield above_floor(work, costs, ours / floor)


@benchmark
def gymnasium_vector():
    gymnasium, count = peer_module("gymnasium"), 35
    for env_id in peer_module("plyground.gym").IDS.values():
        ours, theirs = (gymnasium.make_vec(env_id, BATCH, mode) for mode in (None, "sync"))
        ours.reset(seed=0)
        theirs.reset(seed=0)
        ours.action_space.seed(0)
        seconds = np.zeros(2)
        with one_core():
            for _ in range(count):
                actions = ours.action_space.sample()
                timings = [timed(lambda env=env, a=actions: env.step(a)) for env in (ours, theirs)]
                assert all(map(np.array_equal, timings[0][1][:4], timings[1][1][:4]))
                seconds += [taken for taken, _ in timings]
        own, sync = BATCH * count / seconds
        yield faster(f"`make_vec` of {env_id}, batch {BATCH}", own, "sync", sync, 10, "steps/s")
