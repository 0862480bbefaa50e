import json

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, othello
from support import mctx_reference
from support.datasets import uniform_network
from support.networks import Scrambler
from support.positions import played, stones

RECORDED = json.loads(mctx_reference.RECORD.read_text("utf-8"))
CASES = {name: case for name, *case in mctx_reference.cases()}


def check(expected, board, network, simulations, moves):
    # mctx proves nothing.
    settings = {"gumbel": True, "gumbel_moves": moves, "gumbel_scale": 0, "prove": False}
    found, legal = pg.MCTS(simulations, network, **settings).search(board), board.legal_mask()
    actions = getattr(board.rules, "all_actions", range(board.num_actions))
    assert found.visits[legal].tolist() == expected["visits"]
    assert found.move == actions[expected["action"]]
    assert found.policy[legal] == pytest.approx(expected["policy"], abs=2e-5)


@pytest.mark.parametrize("name", sorted(RECORDED | CASES))
def test_the_results_are_those_recorded_from_mctx(name):
    check(RECORDED[name], *CASES[name])


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_the_results_are_those_of_mctx_on_other_positions():
    pytest.importorskip("mctx", reason="mctx is in the bench group")
    for _, *case in mctx_reference.cases(first_seed=100):
        check(mctx_reference.search(*case), *case)


def test_it_halves_its_moves_and_draws_from_the_prior():
    board = gomoku.Board(size=5)
    found = pg.MCTS(48, uniform_network(board), gumbel=True, gumbel_moves=8).search(board)
    assert sorted(found.visits[found.visits > 0]) == [2, 2, 2, 2, 6, 6, 14, 14]
    assert found.visits[found.move] == 14
    logits = np.linspace(0, 3, 25)

    def network(batch):
        return np.tile(logits, (len(batch), 1)), np.zeros(len(batch))

    for scale in (1, 0.5):
        agent = pg.MCTS(4, network, gumbel=True, gumbel_scale=scale)
        found = agent.search_many([board] * 4000)
        assert np.allclose(found[0].policy, np.exp(logits) / np.exp(logits).sum(), atol=1e-6)
        # By the Gumbel-max trick, the scale is the temperature of the draw.
        weights = np.exp(logits / scale)
        drawn = np.bincount([each.move for each in found], minlength=25) / 4000
        assert np.allclose(drawn, weights / weights.sum(), atol=0.02)


def test_without_noise_the_seed_changes_nothing():
    board = played(othello.Board(), 12)

    def moves(scale):
        settings = {"gumbel": True, "gumbel_scale": scale}
        return {pg.MCTS(8, uniform_network(board), seed=n, **settings)(board) for n in range(20)}

    assert len(moves(0)) == 1 < len(moves(1))


def test_a_proven_win_is_played_whatever_the_prior():
    board = stones("a1 a2 a3 a4", "c1 c2 c3 e5", size=5)
    found = pg.MCTS(17, Scrambler(board), gumbel=True, gumbel_moves=17).search(board)
    assert (board.move_name(found.move), found.policy[found.move]) == ("a5", 1)


def test_a_masked_move_gets_no_share_of_the_policy():
    board = gomoku.Board(size=4, connect=4)
    scrambler = Scrambler(board)

    def network(observations):
        logits, values = scrambler(observations)
        return np.where(np.arange(16) < 3, logits, -np.inf), values

    found = pg.MCTS(200, network, gumbel=True, prove=False).search(board)
    assert (found.move < 3, found.policy[:3].sum()) == (True, pytest.approx(1))
