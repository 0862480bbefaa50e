"""The paths that feed training, each against its floor: the work that nothing can spare it.

`--baseline` compares the same work with another release.
"""

import functools
import tempfile

import numpy as np

import plyground as pg
from benchmarks.core import MIDGAME
from benchmarks.environments import filling
from benchmarks.harness import Row, above_floor, benchmark, best_times, one_core, two_threads
from benchmarks.learning import constant_network
from plyground import othello

PLAYOUT_SIMULATIONS, NETWORK_SIMULATIONS = 100, 64
#: The default number of games that share a call of the network, and the rows of a training batch.
NETWORK_BATCH, ROW_BATCH = 256, 1024
STORED_GAMES = 3000
PERFT_9 = 3_005_288


def against_floor(work, ours, unit, floor_name, floor):
    """Both sides are functions that return how many units of work they did."""
    counts = ours(), floor()
    with one_core():
        times = best_times(ours, floor, repeats=9)
    own, least = (seconds / count * 1e9 for seconds, count in zip(times, counts, strict=True))
    costs = f"{own:,.0f} ns {unit}", f"{floor_name}: {least:,.0f}"
    return above_floor(work, costs, own / least)


def played(agent, games, **options):
    options = {"opening_plies": 0, "threads": 1, "progress": False} | options
    return pg.selfplay(othello.Board(), agent, games, **options)


def network_selfplay(threads):
    agent = pg.MCTS(NETWORK_SIMULATIONS, constant_network(), noise=0.25)
    return played(agent, NETWORK_BATCH, threads=threads)


@functools.cache
def stored(on_disk):
    """A dataset with a search's policies, and the folder that must outlive it."""
    folder = tempfile.TemporaryDirectory()
    return played(pg.MCTS(16), STORED_GAMES, out=folder.name if on_disk else None), folder


def read_batches(data):
    """Takes a pass, and returns its last batch's arrays."""
    rows = 0
    for batch in data.batches(ROW_BATCH):
        rows += len(batch["value"])
    assert rows == len(data)
    return batch["observation"], batch["policy"], batch["action"], batch["value"]


def evaluator_search(evaluator):
    result = pg.AlphaBeta(7, evaluator).search(othello.Board.from_moves(MIDGAME))
    return result.move, result.score, result.nodes


def mobility(board):
    return len(board.legal_moves())


def perft_moves(moves):
    """Perft counts its last ply in bulk, so it makes a move for each position one ply short."""
    assert othello.perft(othello.Board(), 9) == PERFT_9
    return moves


def making_moves():
    return functools.partial(perft_moves, sum(othello.perft(othello.Board(), d) for d in range(9)))


@benchmark
def playout_selfplay():
    data = played(pg.MCTS(PLAYOUT_SIMULATIONS), 32)
    # A simulation goes from its row's position to the end of a game.
    games = data.arrays("game")["game"]
    lengths = np.bincount(games)
    moves_a_simulation = (lengths * (lengths + 1) / 2).sum() / len(games)
    floor = making_moves()
    yield against_floor(
        "Othello self-play, `MCTS(100)` with playouts",
        lambda: len(played(pg.MCTS(PLAYOUT_SIMULATIONS), 32)) * PLAYOUT_SIMULATIONS,
        "a simulation",
        "its moves, as perft makes them",
        lambda: floor() / moves_a_simulation,
    )


@benchmark
def constant_network_selfplay():
    network, calls = constant_network(), 1000
    boards = np.zeros((NETWORK_BATCH, 2, 8, 8), "f")
    fill = filling([boards, *network(boards)], calls)

    def floor():
        fill()
        for _ in range(calls):
            network(boards)
        return calls * NETWORK_BATCH

    def simulations(threads):
        return len(network_selfplay(threads)) * NETWORK_SIMULATIONS

    work, count = "Othello self-play, 64 simulations of a constant network", simulations(1)
    assert simulations(2) == count
    floor_name = "filling the arrays and calling the network"
    yield against_floor(work, lambda: simulations(1), "a simulation", floor_name, floor)
    yield two_threads("The same on two threads", simulations, count, "simulations/s", 1.7)


@benchmark
def batched_match():
    games, start = 2 * NETWORK_BATCH, othello.Board()
    first, second = (pg.MCTS(NETWORK_SIMULATIONS, constant_network()) for _ in range(2))
    # Both play on from the same openings, which are found beforehand.
    openings = pg.arena.openings(start, games // 2)
    options = {"openings": openings, "batch": NETWORK_BATCH, "threads": 1}
    works = (
        lambda: pg.match(first, second, start, **options),
        lambda: pg.selfplay(start, first, games, progress=False, **options),
    )
    assert len(works[0]().points) == works[1]().num_games == games
    with one_core():
        match, selfplay = (seconds / games * 1e3 for seconds in best_times(*works))
    costs = f"{match:.2f} ms", f"a self-play game: {selfplay:.2f}", f"{match / selfplay:.2f}x"
    work = "A game of a batched match between two constant networks"
    yield Row(work, *costs, "at most 1.3x", match <= 1.3 * selfplay)


@benchmark
def random_selfplay():
    work, floor = "Self-play of random Othello games", making_moves()
    yield against_floor(
        work, lambda: len(played(pg.Random(), 5000)), "a row", "a move, as perft makes it", floor
    )


@benchmark
def batches():
    for on_disk, place in enumerate(("memory", "a folder")):
        data, steps = stored(on_disk)[0], 100
        fill = filling(next(iter(data.batches(ROW_BATCH))).values(), steps)
        yield against_floor(
            f"`batches({ROW_BATCH})` from {place}",
            lambda data=data: read_batches(data) and len(data),
            "a row",
            "filling the arrays",
            lambda fill=fill, steps=steps: fill() or steps * ROW_BATCH,
        )


@benchmark
def games():
    for on_disk, place in enumerate(("memory", "a folder")):
        data = stored(on_disk)[0]
        moves = [game.moves for game in data.games()]
        assert np.concatenate(moves).tolist() == data.arrays("action")["action"].tolist()
        yield against_floor(
            f"`Dataset.games()` from {place}",
            lambda data=data: sum(1 for _ in data.games()),
            "a game",
            "making a `Game` from its moves",
            lambda moves=moves: sum(
                1 for line in moves if othello.Game(board=othello.Board.from_moves(line))
            ),
        )


@benchmark
def python_evaluator():
    leaves = []
    answer = evaluator_search(lambda board: leaves.append(board.copy()) or mobility(board))

    def search():
        assert evaluator_search(mobility) == answer
        return len(leaves)

    def floor():
        board = leaves[len(leaves) // 2]
        for _ in leaves:
            mobility(board)
        return len(leaves)

    work = "`AlphaBeta` with an evaluator written in Python"
    yield against_floor(work, search, "a call", "calling the function", floor)
