import collections
import pickle
import threading

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from plyground._base import batches
from support.datasets import uniform_network
from support.networks import Scrambler
from support.positions import STARTS, STARTS_WITH_A_PASS, balls, finished, played, stones

KINDS = {
    "playouts": lambda board: {},
    "evaluator": lambda board: {"evaluator": pg.evaluators.default_evaluator(board.game)},
    "function": lambda board: {"evaluator": lambda leaf: leaf.key() % 3 - 1},
    "network": lambda board: {"network": uniform_network(board), "noise": 0.25},
    "gumbel": lambda board: {"network": uniform_network(board), "gumbel": True},
    "leaves": lambda board: {"network": Scrambler(board), "leaves": 8, "cache": 50},
    "gumbel-leaves": lambda board: {"network": Scrambler(board), "leaves": 8, "gumbel": True},
}


def fixed_network(logits, value=0.0):
    return lambda batch: (np.tile(logits, (len(batch), 1)), np.full(len(batch), value))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("start", STARTS)
def test_a_search_is_consistent_and_repeats(start, kind):
    board = played(STARTS[start](), 3)
    before, agent = board.copy(), pg.MCTS(120, seed=4, **KINDS[kind](board))
    found = agent.search(board, trace=True)
    assert (board, board.moves) == (before, before.moves)
    assert found.visits.sum() == found.nodes == 120
    assert found.policy.sum() == pytest.approx(1)
    assert not (found.visits + found.policy)[~board.legal_mask()].any()
    assert found.pv[0] == found.move
    board.push_moves(found.pv)
    assert {c.move: c.visits for c in found.tree.children} == {
        move: found.visits[move] for move in np.flatnonzero(found.visits)
    }
    for node in found.tree.walk():
        assert sum(child.visits for child in node.children) <= node.visits
        assert all(c.move is None or node.board().is_legal(c.move) for c in node.children)
    agent.reset()
    assert np.array_equal(agent.search(before).visits, found.visits)


def test_the_stream_advances_and_survives_pickling():
    agent, board = pg.MCTS(200, seed=1), played(othello.Board(), 10)
    first = agent.search(board).visits
    twin = pickle.loads(pickle.dumps(agent))
    second = agent.search(board).visits
    assert not np.array_equal(first, second)
    assert np.array_equal(twin.search(board).visits, second)


def test_playouts_agree_with_the_exact_value_of_random_play():
    def expected(board):
        if board.is_over():
            return board.result()
        children = [board.copy() for _ in board.legal_moves()]
        for child, move in zip(children, board.legal_moves(), strict=True):
            child.push(move)
        return np.mean([expected(child) for child in children])

    late = finished(othello.Board(), seed=2)
    for board in (gomoku.Board.from_moves("b2b3a1", 3, connect=3), late.rewound(late.ply - 7)):
        agent = pg.MCTS(1, decisive_moves=False if board.game == "gomoku" else None)
        mean = np.mean([agent.search(board).score for _ in range(4000)])
        assert mean == pytest.approx(board.turn * expected(board), abs=0.05)


def test_a_renju_playout_never_plays_a_forbidden_point():
    # White's move is forced, and then Black's only point would make an overline: a draw.
    cells = np.fromfunction(lambda r, c: np.where((r + c // 2) % 2, 1, -1), (7, 7), dtype=int)
    cells[0] = [1, 1, 1, 0, 1, 1, -1]
    cells[6, 6] = cells[6, 5] = 0
    board = gomoku.Board.from_array(cells, rule="renju")
    assert board.forbidden() == [3]
    assert {pg.MCTS(1, seed=seed).search(board).score for seed in range(30)} == {0}


@pytest.mark.parametrize("seed", range(12))
def test_proofs_equal_minimax(seed):
    ends = finished(othello.Board(), seed), finished(gomoku.Board(3, connect=3), seed)
    for board in (ends[0].rewound(ends[0].ply - 6), ends[1].rewound(3)):
        found, exact = pg.MCTS(20_000, exploration=5).search(board), pg.AlphaBeta(20)
        value = np.sign(exact.search(board).score)
        assert found.score == value
        board.push(found.move)
        after = (
            -board.turn * board.result() if board.is_over() else -np.sign(exact.search(board).score)
        )
        assert after == value


@pytest.mark.parametrize("options", [{}, {"temperature": 5.0}, {"candidates": False}])
def test_it_takes_a_win_and_blocks_a_loss(options):
    winning = stones("c3 c4 c5 c6", "c2 f1 f2 f3", size=8)
    found = pg.MCTS(300, **options).search(winning)
    assert (winning.move_name(found.move), found.score, found.policy.max()) == ("c7", 1, 1)
    losing = stones("c2 f1 f2 h8", "c3 c4 c5 c6", size=8)
    assert losing.move_name(pg.MCTS(20_000, **options)(losing)) == "c7"


def test_without_proofs_a_won_position_is_only_estimated():
    board = stones("c4 c5 c6", "a1 h1 h8", size=9)
    assert pg.MCTS(60_000).search(board).score == 1
    assert pg.MCTS(60_000, prove=False, decisive_moves=False).search(board).score < 1


def test_it_passes_when_it_must():
    found = pg.MCTS(100).search(othello.Board.from_string(STARTS_WITH_A_PASS))
    assert (found.move, found.score) == (othello.PASS, -1)


def test_more_simulations_and_an_evaluator_are_stronger():
    for better in (pg.MCTS(300), pg.MCTS(30, evaluator=othello.FeatureEvaluator())):
        assert pg.match(better, pg.MCTS(30), othello.Board(), games=60).score_interval[0] > 0.5


def test_a_network_steers_by_its_policy_and_by_its_values():
    board, logits = othello.Board(), np.zeros(65)
    logits[[37, 0]] = 4, 50
    found = pg.MCTS(100, fixed_network(logits)).search(board, trace=True)
    assert found.move == 37
    assert found.tree.children[0].prior == pytest.approx(np.e**4 / (np.e**4 + 3))

    def likes_c4(observations):
        own, other = observations[:, 0, 3, 2], observations[:, 1, 3, 2]
        return np.zeros((len(observations), 65)), 0.9 * (own - other)

    found = pg.MCTS(30, likes_c4).search(board)
    assert (board.move_name(found.move), found.score > 0) == ("c4", True)


def test_noise_has_the_moments_of_a_dirichlet():
    board = othello.Board()
    agent = pg.MCTS(400, uniform_network(board), noise=0.5, noise_alpha=0.5)
    priors = [[c.prior for c in agent.search(board, True).tree.children] for _ in range(300)]
    shares = 2 * (np.array(priors) - 0.125)
    assert np.allclose(shares.sum(axis=1), 1, atol=1e-5)
    assert shares.var() == pytest.approx(0.25 * 0.75 / (4 * 0.5 + 1), rel=0.12)


def test_temperature_draws_by_the_policy_and_follows_its_schedule():
    board = othello.Board()
    network = fixed_network(np.log(np.arange(65) + 1.0) * 2)
    policy = pg.MCTS(40, network).search(board).policy
    for temperature in (1, 0.5):
        agent = pg.MCTS(40, network, temperature=temperature)
        counts = np.bincount([agent(board) for _ in range(1500)], minlength=65) / 1500
        sharpened = policy ** (1 / temperature)
        assert np.allclose(counts, sharpened / sharpened.sum(), atol=0.04)
    later = othello.Board.from_moves("f5d6")
    for schedule in ({"temperature": [9, 9, 0]}, {"temperature": 9, "temperature_plies": 2}):
        agent = pg.MCTS(40, network, **schedule)
        assert len({agent(board) for _ in range(30)}) > 1
        assert len({agent(later) for _ in range(30)}) == 1


def test_reuse_keeps_the_visits_below_the_moves_played():
    agent, board = pg.MCTS(500, reuse=True), othello.Board()
    first = agent.search(board, trace=True)
    reply = first.tree.children[0].children[0]
    board.push_moves(reply.path)
    assert agent.search(board).visits.sum() == 500 + sum(child.visits for child in reply.children)
    assert agent.search(played(othello.Board("ring"), 4)).visits.sum() == 500


def test_color_lines_has_chance_nodes_and_never_reads_the_future():
    board = balls("1111.", "....1")
    found = pg.MCTS(1500, evaluator=lambda leaf: 0).search(board, trace=True)
    assert (board.move_name(found.move), found.score >= 5) == ("e2-e1", True)
    assert found.tree.children[0].board() == board.afterstate(found.move)
    outcomes = found.tree.children[0].children
    assert len({outcome.board().key() for outcome in outcomes}) == len(outcomes) > 3
    assert {outcome.move for outcome in outcomes} == {None}
    visits = [pg.MCTS(300).search(lines.Board(5).reseeded(seed)).visits for seed in (1, 2)]
    assert np.array_equal(*visits)


def test_time_and_stop_end_a_search():
    assert pg.MCTS(time=1e-9).search(othello.Board()).move in othello.Board().legal_moves()
    assert pg.MCTS(7, time=1000).search(othello.Board()).nodes == 7
    stop = threading.Event()
    threading.Timer(0.05, stop.set).start()
    with pytest.raises(pg.Cancelled):
        pg.MCTS(time=1000).search(othello.Board(), stop=stop)


@pytest.mark.parametrize(
    ("answer", "error", "words"),
    [
        ((np.zeros((1, 64)), np.zeros(1)), ValueError, r"logits have shape \(1, 64\).*\(1, 65\)"),
        ((np.zeros((1, 65)), np.zeros((1, 2))), ValueError, r"values have shape \(1, 2\)"),
        ((np.full((1, 65), np.nan), np.zeros(1)), ValueError, "logits hold NaN"),
        ((np.full((1, 65), np.inf), np.zeros(1)), ValueError, "logits hold inf"),
        ((np.zeros((1, 65)), [np.nan]), ValueError, "values hold NaN"),
        ((np.zeros((1, 65)), ["good"]), TypeError, "values must be numbers"),
        (np.zeros((1, 65)), TypeError, "pair of policy logits and values"),
    ],
)
def test_a_networks_bad_answer_is_named(answer, error, words):
    with pytest.raises(error, match=words):
        pg.MCTS(5, lambda _: answer)(othello.Board())


def test_a_network_may_answer_in_any_numeric_form():
    logits = np.where(np.arange(65) == 19, 0, -np.inf)
    forms = (
        lambda _: ([logits.tolist()], [[0]]),
        lambda _: (np.repeat(logits, 2).astype(np.float16)[None, ::2], np.zeros(1, int)),
    )
    assert {pg.MCTS(20, form)(othello.Board()) for form in forms} == {19}


def test_a_networks_exception_reaches_the_caller_as_itself():
    mistake = KeyError("layer")

    def network(_):
        raise mistake

    with pytest.raises(KeyError) as raised:
        pg.selfplay(othello.Board(), pg.MCTS(5, network), games=3)
    assert raised.value is mistake


def test_self_play_shares_calls_and_buffers_without_changing_the_games():
    board, sizes, buffers = gomoku.Board(6, connect=4), collections.Counter(), set()
    weights = np.random.default_rng(0).integers(-8, 8, (108, 37)) / 16

    def network(observations):
        sizes[len(observations)] += 1
        buffers.add(observations.__array_interface__["data"][0])
        outputs = observations.reshape(len(observations), -1) @ weights
        observations[:] = 7
        return outputs[:, :36], outputs[:, 36] / 8

    agent = pg.MCTS(12, network, noise=0.25, temperature=1, reuse=True)
    together = pg.selfplay(board, agent, games=50, batch=24).arrays()
    assert set(sizes) <= {1, 2, 4, 8, 16, 24}
    assert sizes.most_common(1)[0][0] == 24
    assert len(buffers) == 1
    alone = pg.selfplay(board, agent, games=50, batch=1).arrays()
    assert all(np.array_equal(together[key], alone[key], equal_nan=True) for key in alone)


def test_a_batch_shrinks_until_its_trees_fit(monkeypatch):
    board, sizes = othello.Board(), set()
    monkeypatch.setattr(batches, "MAX_BYTES", 5 * 10 * board.num_actions * 47)

    def network(observations):
        sizes.add(len(observations))
        return uniform_network(board)(observations)

    pg.selfplay(board, pg.MCTS(10, network), games=12, max_turns=12)
    assert max(sizes) == 5


@pytest.mark.parametrize(
    "options",
    [
        {"simulations": 0},
        {"noise": 2},
        {"cache": -1},
        {"leaves": 0},
        {"gumbel_scale": -1},
        {"temperature": -1},
        {"temperature": []},
        {"noise_alpha": 0},
        {"time": 1, "gumbel": True},
        {"network": len, "evaluator": len},
    ],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(ValueError, match=next(reversed(options))):
        pg.MCTS(**options)
