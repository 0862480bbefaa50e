"""Many searches in one call, the cache of a network's answers, and virtual loss."""

import gc
import threading
import weakref
from dataclasses import dataclass, replace

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from plyground.examples import Nim
from support.encoded_games import GAMES
from support.networks import Scrambler
from support.positions import finished, played, stones

BOARDS = {
    "othello-6": lambda: othello.Board(size=6),
    "gomoku": lambda: gomoku.Board(size=6, connect=4),
    "lines": lambda: lines.Board(seed=1),
    **{name: lambda rules=rules: rules().board(seed=0) for name, rules in GAMES.items()},
}
SETTINGS = {
    "plain": {},
    "noisy": {"noise": 0.25, "temperature": 1},
    "leaves": {"leaves": 5, "cache": 7},
    "gumbel": {"gumbel": True, "leaves": 3, "cache": 1000},
}


def summary(results):
    def listed(array):
        return None if array is None else array.tolist()

    return [(r.move, r.score, r.pv, r.nodes, listed(r.visits), listed(r.policy)) for r in results]


def positions(start, count=9):
    return [played(start, seed % 6, seed) for seed in range(count)]


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("name", BOARDS)
def test_search_many_finds_what_searches_in_turn_find(name, settings):
    boards = positions(BOARDS[name]())
    agent = pg.MCTS(20, Scrambler(boards[0]), seed=3, **SETTINGS[settings])
    expected = summary(map(replace(agent, cache=0).search, boards + boards[:1]))
    is_native = not isinstance(boards[0].rules, pg.Rules)
    for options in ({}, {"batch": 1}, {"batch": 4, "threads": 1 + 2 * is_native}):
        agent.reset()
        found = agent.search_many(boards, **options)
        assert summary([*found, agent.search(boards[0])]) == expected
        assert [result.board for result in found] == boards


@pytest.mark.parametrize(
    "agent",
    [pg.Random(4), pg.AlphaBeta(2), pg.MCTS(30, seed=2), pg.Minimax(1, lambda b: b.key() % 9)],
    ids=repr,
)
def test_any_agent_searches_a_mixture_of_games(agent):
    starts = othello.Board(), gomoku.Board(size=7), othello.Board(size=6), Nim().board()
    boards = [played(start, plies) for plies in range(3) for start in starts]
    agent.reset()
    expected = summary(map(agent.search, boards))
    agent.reset()
    assert summary(agent.search_many(iter(boards))) == expected
    assert agent.search_many([]) == []


def test_an_engine_meets_each_board_with_an_empty_table():
    boards = positions(played(othello.Board(), 10))
    expected = summary(othello.Engine(depth=5).search(board) for board in boards)
    assert summary(othello.Engine(depth=5).search_many(boards, threads=2)) == expected
    with pytest.raises(ValueError, match="keeps no trace"):
        othello.Engine().search_many(boards, trace=True)


def test_the_network_sees_whole_batches_on_the_calling_thread():
    boards, seen = positions(othello.Board(), 64), set()
    scrambler = Scrambler(boards[0])

    def network(observations):
        seen.add(threading.get_ident())
        return scrambler(observations)

    found = pg.MCTS(10, network).search_many(boards, trace=True, batch=32)
    assert scrambler.sizes == [32] * 22
    assert all(result.tree.visits == 11 and result.seconds > 0 for result in found)
    pg.MCTS(10, network).search_many(boards, batch=8, threads=3)
    assert seen == {threading.get_ident()}


def test_each_timed_search_is_charged_its_share_of_a_batch():
    boards = positions(othello.Board(), 8)
    found = pg.MCTS(network=Scrambler(boards[0]), time=0.01).search_many(boards)
    assert all(result.seconds > 0.005 and result.nodes > 1 for result in found)


def test_a_generator_may_move_on_one_board():
    def game():
        board = othello.Board()
        for _ in range(4):
            yield board
            board.push(board.legal_moves()[0])

    assert [found.board.ply for found in pg.Random().search_many(game())] == [0, 1, 2, 3]


def test_a_subclass_has_its_own_search_called():
    @dataclass(frozen=True)
    class Contrary(pg.AlphaBeta):
        def search(self, board):
            return replace(super().search(board), move=board.legal_moves()[-1])

    boards = positions(othello.Board(), 3)
    assert [r.move for r in Contrary(1).search_many(boards)] == [
        b.legal_moves()[-1] for b in boards
    ]
    with pytest.warns(UserWarning, match="Contrary has its own search"):
        Contrary(1).search_many(boards, threads=2)


def test_search_many_within_a_match_draws_from_the_game():
    class Voter(pg.MCTS):
        def __call__(self, board):
            return min(found.move for found in self.search_many([board] * 2))

    agent, board = Voter(5), othello.Board(size=4)
    first, second = (pg.match(agent, pg.Random(), board, 6) for _ in range(2))
    assert [game.moves for game in first.games] == [game.moves for game in second.games]


@pytest.mark.parametrize(
    ("boards", "error", "words"),
    [
        (othello.Board(), TypeError, "boards must be a list of boards"),
        ([othello.Board(), "f5"], TypeError, r"boards\[1\] must be a board"),
        ([othello.Board(), finished(othello.Board())], ValueError, r"boards\[1\] is already over"),
    ],
)
def test_bad_boards_are_named(boards, error, words):
    with pytest.raises(error, match=words):
        pg.Random().search_many(boards)


@pytest.mark.parametrize("threads", [1, 3])
def test_an_error_in_the_network_or_a_stop_ends_the_call(threads):
    boards, stop = positions(othello.Board(), 40), threading.Event()
    scrambler = Scrambler(boards[0])

    def failing(observations):
        if len(scrambler.calls) == 5:
            raise KeyError("mine")
        return scrambler(observations)

    def stopping(observations):
        stop.set()
        return np.zeros((len(observations), 65)), np.zeros(len(observations))

    with pytest.raises(KeyError, match="mine"):
        pg.MCTS(50, failing, leaves=2).search_many(boards, batch=4, threads=threads)
    with pytest.raises(pg.Cancelled):
        pg.MCTS(10**5, stopping).search_many(boards, batch=1, threads=threads, stop=stop)


def rows_of(network):
    return [row.tobytes() for call in network.calls for row in call]


def test_a_cache_asks_about_no_position_twice():
    board = gomoku.Board(size=3, connect=3)
    plain, cached = Scrambler(board), Scrambler(board)
    expected = pg.MCTS(300, plain).search(board)
    agent = pg.MCTS(300, cached, cache=1000)
    assert summary([agent.search(board)]) == summary([expected])
    assert sorted(rows_of(cached)) == sorted(set(rows_of(plain))) != sorted(rows_of(plain))


def test_equal_positions_in_one_batch_are_one_row():
    board = played(othello.Board(), 9)
    network = Scrambler(board)
    pg.MCTS(12, network, cache=1, gumbel=True, gumbel_scale=0).search_many([board] * 50)
    assert network.sizes == [1] * 13


def test_a_cache_drops_the_least_recently_used_and_reset_empties_it():
    # A search of one simulation asks about the root and one move.
    a, b, c = (played(othello.Board(), plies, plies) for plies in (4, 8, 12))
    network = Scrambler(a)
    agent, asked = pg.MCTS(1, network, cache=4), []
    for board in (a, b, a, c, a, b, None, b):
        network.calls.clear()
        agent.reset() if board is None else agent(board)
        asked.append(len(network.calls))
    assert asked == [2, 2, 0, 2, 0, 2, 0, 2]


def test_each_experiment_hears_what_the_network_has_learnt():
    board = othello.Board(size=4)
    network = Scrambler(board)
    agent = pg.MCTS(8, network, cache=10_000)
    agent(board)
    pg.selfplay(board, agent, 4, opening_plies=1)
    network.weights = Scrambler(board, seed=1).weights
    policies = [
        pg.selfplay(board, each, 4, opening_plies=1).arrays()["policy"]
        for each in (agent, replace(agent, cache=0))
    ]
    assert np.array_equal(*policies)


def test_a_cache_too_large_for_memory_is_cut():
    board = lines.Board()
    with pytest.warns(UserWarning, match="cache is cut to 151,"):
        pg.MCTS(1, Scrambler(board), cache=10**7)(board)


def test_an_agent_with_a_cache_is_collected():
    class Holder(Scrambler):
        pass

    network = Holder(othello.Board())
    network.agent, gone = pg.MCTS(4, network, cache=9), weakref.ref(network)
    network.agent(othello.Board())
    del network
    gc.collect()
    assert gone() is None


@pytest.mark.parametrize("gumbel", [False, True])
@pytest.mark.parametrize("name", BOARDS)
def test_no_virtual_loss_stays_in_the_tree(name, gumbel):
    board = played(BOARDS[name](), 1)
    network = Scrambler(board)
    found = pg.MCTS(90, network, leaves=8, gumbel=gumbel, prove=False).search(board, trace=True)
    assert found.visits.sum() == found.nodes == 90
    assert 1 < max(network.sizes) <= 8
    if name not in ("othello-6", "gomoku", "connect-four"):
        return

    def total(node):
        """The sum of the values below a node, worked out from the network alone."""
        here = node.board()
        if here.is_over():
            return node.visits * here.result() * here.turn
        assert node.visits == 1 + sum(child.visits for child in node.children)
        own = float(network(here.observation()[None])[1][0])
        return own - sum(map(total, node.children))

    for node in found.tree.walk():
        assert node.score == pytest.approx(total(node) / node.visits, abs=1e-5)


def test_virtual_loss_fills_the_calls_with_different_leaves():
    board = played(gomoku.Board(size=9), 4)
    network = Scrambler(board, value_scale=0.2)
    pg.MCTS(320, network, leaves=16).search(board)
    assert len(network.calls) <= 25
    assert len(set(rows_of(network))) > 300


def test_several_leaves_still_find_the_only_defence():
    board = stones("a1 a2 a3 a4", "c1 c2 e5", size=5, turn=-1)
    assert board.move_name(pg.MCTS(2000, Scrambler(board, 0, 0.1), leaves=16)(board)) == "a5"
