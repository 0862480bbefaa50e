"""Gumbel searches, as mctx makes them over our boards.

With mctx installed, `python -m support.mctx_reference` in `tests/` records its results.
"""

import json
from pathlib import Path

import numpy as np

from plyground import gomoku, othello
from plyground.examples import ConnectFour
from support.encoded_games import Coins
from support.networks import Scrambler
from support.positions import played

RECORD = Path(__file__).with_name("mctx.json")
_STARTS = {
    "othello": lambda seed: played(othello.Board(), 20, seed),
    "endgame": lambda seed: played(othello.Board(size=6), 26, seed),
    "gomoku": lambda seed: played(gomoku.Board(size=6, connect=4), 7, seed),
    # Every action is legal at first.
    "connect-four": lambda seed: played(ConnectFour().board(), 4, seed),
    "extra-turns": lambda seed: played(Coins().board(), 1, seed),
}
#: Simulations, and the moves that the halving starts with.
_BUDGETS = ((1, 16), (5, 16), (16, 4), (31, 5), (64, 16), (100, 3), (20, 1))


def cases(first_seed=0):
    """Each search's name, board, network, simulations and moves."""
    for game, start in _STARTS.items():
        for seed, (simulations, moves) in enumerate(_BUDGETS, first_seed):
            board = start(seed)
            yield f"{game}/{simulations}/{moves}", board, Scrambler(board, seed), simulations, moves


def search(board, network, simulations, moves):
    """mctx's action, visits and policy, with its default settings and no noise."""
    import jax
    import mctx

    boards, actions = [board], getattr(board.rules, "all_actions", range(board.num_actions))

    def judged(board):
        logits, values = network(board.observation()[None])
        return np.where(board.legal_mask(), logits, np.finfo(np.float32).min), values

    def step(action, index):
        before = boards[int(index[0])]
        after, reward, discount = before.copy(), 0, 0
        if not before.is_over():
            after.push(actions[int(action[0])])
            reward = before.turn * after._payoff if after.is_over() else 0
            discount = 0 if after.is_over() else before.turn * after.turn
        boards.append(after)
        logits, values = judged(board if after.is_over() else after)
        return (
            np.float32([reward]),
            np.float32([discount]),
            logits,
            values,
            np.int32([len(boards) - 1]),
        )

    def expand(_, key, action, index):
        one, row = (jax.ShapeDtypeStruct(s, np.float32) for s in ((1,), (1, len(actions))))
        *answers, after = jax.pure_callback(step, (one, one, row, one, index), action, index)
        fields = zip(("reward", "discount", "prior_logits", "value"), answers, strict=True)
        return mctx.RecurrentFnOutput(**dict(fields)), after

    logits, values = map(jax.numpy.asarray, judged(board))
    root = mctx.RootFnOutput(prior_logits=logits, value=values, embedding=jax.numpy.zeros(1, "i4"))
    found = mctx.gumbel_muzero_policy(
        None,
        jax.random.key(0),
        root,
        expand,
        simulations,
        invalid_actions=jax.numpy.asarray(~board.legal_mask()[None]),
        max_num_considered_actions=moves,
        gumbel_scale=0.0,
    )
    legal = board.legal_mask()
    return {
        "action": int(found.action[0]),
        "visits": np.asarray(found.search_tree.children_visits[0, 0])[legal].tolist(),
        "policy": np.asarray(found.action_weights[0], float)[legal].round(6).tolist(),
    }


if __name__ == "__main__":
    lines = [f"{json.dumps(name)}: {json.dumps(search(*case))}" for name, *case in cases()]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
