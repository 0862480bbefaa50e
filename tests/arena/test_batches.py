"""A batched experiment plays the games of an unbatched one."""

import concurrent.futures
import threading
import time

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from plyground._base import batches
from plyground.examples import ConnectFour, Pig
from support.networks import Scrambler
from support.positions import first_move, give_up

BOARDS = {
    "othello-6": lambda: othello.Board(size=6),
    "gomoku": lambda: gomoku.Board(size=6, connect=4),
    "connect-four": lambda: ConnectFour().board(),
    "pig": lambda: Pig(12).board(),
}


def rivals(board):
    first = pg.MCTS(9, Scrambler(board, 1), noise=0.25, reuse=True, seed=1)
    return first, pg.MCTS(4, Scrambler(board, 2), gumbel=True, leaves=2, cache=64)


def games(result):
    return [(game.moves, game.result, game.headers) for game in result.games]


@pytest.mark.parametrize("name", BOARDS)
def test_two_networks_play_the_same_games_in_any_batch(name):
    board = BOARDS[name]()
    expected = pg.match(*rivals(board), board, 14, seed=3)
    assert len({tuple(game.moves) for game in expected.games}) > 7
    threads = 1 if isinstance(board.rules, pg.Rules) else 3
    for options in ({"batch": 3}, {"batch": 256}, {"batch": 2, "threads": threads}):
        result = pg.match(*rivals(board), board, 14, seed=3, **options)
        assert games(result) == games(expected)
        assert result.nodes_per_move == (9, 4)


@pytest.mark.parametrize(
    "opponent",
    [pg.MCTS(20), othello.Engine(depth=2), first_move, give_up],
    ids=pg.agents.agent_name,
)
def test_a_network_meets_any_agent(opponent):
    board = othello.Board()
    network = Scrambler(board)
    expected = pg.match(pg.MCTS(3, network), opponent, board, 8, max_turns=20)
    network.calls.clear()
    result = pg.match(pg.MCTS(3, network), opponent, board, 8, max_turns=20, batch=8)
    assert games(result) == games(expected)
    assert max(network.sizes) >= 4


def test_each_network_is_asked_about_whole_batches_on_the_calling_thread():
    board, seen = othello.Board(), set()
    networks = Scrambler(board, 1), Scrambler(board, 2)
    pg.match(*(pg.MCTS(8, each) for each in networks), board, 64, batch=16, max_turns=10)
    # Each asks about 64 games * 5 moves * 9 positions, and only the last games leave room.
    assert all(max(each.sizes) == 16 and len(each.sizes) <= 1.1 * 64 * 45 / 16 for each in networks)

    def network(observations):
        seen.add(threading.get_ident())
        return networks[0](observations)

    pg.match(pg.MCTS(4, network), pg.Random(), board, 16, batch=4, threads=2, max_turns=10)
    assert seen == {threading.get_ident()}


def test_a_round_robin_an_evaluation_and_a_test_are_the_same_in_batches():
    board, solitaire = othello.Board(size=6), lines.Board()
    field = dict(zip("abc", (*rivals(board), pg.Random()), strict=True))
    player = pg.MCTS(3, Scrambler(solitaire))

    def results(**options):
        table = pg.round_robin(field, board, 6, **options)
        test = pg.sprt(field["a"], field["c"], board, 0, 200, **options)
        evaluation = pg.evaluate(player, solitaire, 5, max_turns=4, **options)
        return [*map(games, table.matches.values()), games(test), test.llr, games(evaluation)]

    expected = results()
    assert results(batch=4) == expected
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        assert results(batch=2, executor=pool) == expected


def test_the_time_of_a_call_is_shared_among_its_games():
    board, spent = othello.Board(), []

    def slow(observations):
        started = time.perf_counter()
        time.sleep(0.01)
        spent.append(time.perf_counter() - started)
        return np.zeros((len(observations), 65)), np.zeros(len(observations))

    started = time.perf_counter()
    result = pg.match(pg.MCTS(1, slow), pg.Random(), board, 16, batch=16, max_turns=6)
    assert sum(spent) <= 16 * 3 * result.seconds_per_move[0] <= time.perf_counter() - started


def test_a_batch_that_cannot_be_played_is_reported(monkeypatch):
    board = othello.Board()
    with pytest.warns(UserWarning, match="batch has no effect"):
        pg.match(pg.Random(), pg.MCTS(2), board, 2, batch=8)
    monkeypatch.setattr(batches, "MAX_BYTES", 7 << 19)
    engine, network = othello.Engine(time=0.02, table_mb=1), Scrambler(board)
    with pytest.warns(UserWarning, match="batch is cut to 3, as the trees and tables"):
        pg.match(pg.MCTS(1, network), engine, board, 2, batch=64, max_turns=1)
