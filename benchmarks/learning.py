"""MCTS, environments, self-play and datasets."""

import functools
import tempfile
import warnings
from pathlib import Path

import numpy as np

import plyground as pg
from benchmarks.core import MIDGAME, reversi_board
from benchmarks.harness import (
    GAMES_AT_ONCE,
    Row,
    Unavailable,
    benchmark,
    best_times,
    faster,
    one_core,
    peer_module,
    points_row,
    run_python,
    two_threads,
)
from plyground import gomoku, othello

#: UCT's usual weight of exploration, for the peers' values from -1 to 1.
PEER_EXPLORATION = 1.4
PUCT_BATCH, PUCT_SIMULATIONS = 256, 64


def spiel_bot(game, simulations):
    spiel = peer_module("pyspiel")
    playouts = spiel.RandomRolloutEvaluator(1, 0)
    return spiel.MCTSBot(game, playouts, PEER_EXPLORATION, simulations, 1000, True, 0, False)


@benchmark
def othello_mcts():
    board, simulations = othello.Board.from_moves(MIDGAME), 30_000
    peer = peer_module("rust_reversi").MctsSearch(simulations, PEER_EXPLORATION / 2, 1)
    agent, peer_board = pg.MCTS(simulations), reversi_board(board.moves)
    assert agent.search(board).visits.sum() == simulations
    assert board.is_legal(peer.get_move(peer_board))
    with one_core():
        ours, theirs = best_times(lambda: agent(board), lambda: peer.get_move(peer_board))
    rates = simulations / ours, "rust-reversi", simulations / theirs
    yield faster("Othello MCTS, random playouts", *rates, 4, "playouts/s")


def textbook_mcts(simulations):
    """The search that peers do: it tries every legal move, and knows no tactics."""
    # Release 0.1.0, as a baseline, has no other.
    plain = {"decisive_moves": False} if hasattr(pg.MCTS, "decisive_moves") else {}
    return pg.MCTS(simulations, candidates=False, **plain)


@benchmark
def gomoku_mcts():
    game, simulations = peer_module("pyspiel").load_game("gomoku"), 5000
    agent, board = textbook_mcts(simulations), gomoku.Board()
    peer, state = spiel_bot(game, simulations), game.new_initial_state()
    assert agent.search(board).visits.sum() == peer.mcts_search(state).explore_count == simulations
    with one_core():
        ours, theirs = best_times(lambda: agent(board), lambda: peer.step(state))
    rates = simulations / ours, "open-spiel", simulations / theirs
    yield faster("Gomoku MCTS, random playouts", *rates, 15, "playouts/s")


@benchmark
def heavy_playouts():
    agent, rival = pg.MCTS(time=0.1, playouts="heavy"), gomoku.ClassicScorer()
    # Not a seed that the playouts were tuned on.
    result = pg.match(agent, rival, gomoku.Board(), 200, seed=1618, threads=GAMES_AT_ONCE)
    work = "Gomoku MCTS with heavy playouts against ClassicScorer"
    yield points_row(work, result.points, result.seconds_per_move, 0.7)


def pgx_start(batch):
    jax, env = peer_module("jax"), peer_module("pgx").make("othello")
    return jax, env, jax.jit(jax.vmap(env.init))(jax.random.split(jax.random.key(0), batch))


def stepping_vec_env(batch=1024, steps=50):
    """A function that plays a batch of games from the start, and their actions by step."""
    games = pg.selfplay(othello.Board(), pg.Random(), 2 * batch).games()
    actions = np.array([game.moves[:steps] for game in games if len(game.moves) > steps][:batch]).T
    env = pg.VecEnv(othello.Board(), batch)

    def run():
        env.reset()
        for moves in actions:
            observation, legal, _, _ = env.step(moves)
        return observation, legal

    return run, actions


@benchmark
def vec_env():
    ours, actions = stepping_vec_env()
    # JAX sizes its thread pool when it starts, so that happens on the one core too.
    with one_core():
        jax, peer, start = pgx_start(actions.shape[1])
        step, peer_actions = jax.jit(jax.vmap(peer.step)), [jax.numpy.asarray(a) for a in actions]

        def theirs():
            state = start
            for moves in peer_actions:
                state = step(state, moves)
            return np.moveaxis(state.observation, -1, 1), np.asarray(state.legal_action_mask)

        assert all(map(np.array_equal, ours(), theirs()))
        own, peers = best_times(ours, theirs, repeats=9)
    work = "Othello `VecEnv`, batch 1024, with observations"
    yield faster(work, actions.size / own, "pgx", actions.size / peers, 10, "steps/s")


def constant_network(batch=PUCT_BATCH):
    logits, values = np.zeros((batch, 65), "f"), np.zeros(batch, "f")
    return lambda observations: (logits[: len(observations)], values[: len(observations)])


def batched_policies(batch=PUCT_BATCH):
    board = othello.Board.from_moves(MIDGAME)
    agent = pg.MCTS(PUCT_SIMULATIONS, constant_network(batch), noise=0.25)
    with warnings.catch_warnings():
        # The peer searches one position too, and there are few games of one move.
        warnings.filterwarnings("ignore", "the run repeats itself")
        data = pg.selfplay(board, agent, batch, opening_plies=0, max_turns=1, batch=batch)
    return data.arrays(["policy"])["policy"]


@benchmark
def batched_puct():
    batch, simulations, board = PUCT_BATCH, PUCT_SIMULATIONS, othello.Board.from_moves(MIDGAME)
    with one_core():
        jax, env, state = pgx_start(batch)
        mctx, jnp, step = peer_module("mctx"), jax.numpy, jax.vmap(env.step)
        for move in board.moves:
            state = jax.jit(step)(state, jnp.full(batch, move))

        def logits(state):
            return jnp.where(state.legal_action_mask, 0.0, -1e9)

        def expand(_, key, action, state):
            after = step(state, action)
            reward = after.rewards[jnp.arange(batch), state.current_player]
            discount = jnp.where(after.terminated, 0.0, -1.0)
            return mctx.RecurrentFnOutput(
                reward=reward, discount=discount, prior_logits=logits(after), value=jnp.zeros(batch)
            ), after

        @jax.jit
        def search(state):
            root = mctx.RootFnOutput(
                prior_logits=logits(state), value=jnp.zeros(batch), embedding=state
            )
            illegal = ~state.legal_action_mask
            return mctx.muzero_policy(None, jax.random.key(0), root, expand, simulations, illegal)

        def theirs():
            return np.asarray(search(state).action_weights)

        for policy in (batched_policies(), theirs()):
            assert np.allclose(policy[:, board.legal_moves()].sum(axis=1), np.ones(batch))
        own, peers = best_times(batched_policies, theirs)
    rates = batch * simulations / own, "pgx with mctx", batch * simulations / peers
    yield faster("Batched PUCT, constant network, batch 256", *rates, 10, "simulations/s")


def selfplay_positions(games, threads):
    options = {"opening_plies": 0, "threads": threads, "progress": False}
    return len(pg.selfplay(othello.Board(), pg.MCTS(100), games, **options))


@benchmark
def selfplay():
    game, positions = peer_module("pyspiel").load_game("othello"), {}

    def ours(games, threads):
        count = selfplay_positions(games, threads)
        assert positions.setdefault(games, count) == count > 50 * games

    def theirs():
        bot, state, rows = spiel_bot(game, 100), game.new_initial_state(), []
        while not state.is_terminal():
            root = bot.mcts_search(state)
            rows.append((state.observation_tensor(), [c.explore_count for c in root.children]))
            state.apply_action(root.best_child().action)
        assert positions.setdefault("peer", len(rows)) == len(rows) > 50

    with one_core():
        own, peers = best_times(lambda: ours(50, 1), theirs, repeats=3)
    rates = positions[50] / own, "open-spiel", positions["peer"] / peers
    yield faster("Othello self-play, 100 simulations a move", *rates, 50, "positions/s")
    ours(200, 2)
    run = functools.partial(ours, 200)
    yield two_threads("Self-play on two threads", run, positions[200], "positions/s")


def peak_megabytes(statement):
    """The most memory that a new interpreter holds while it runs `statement`."""
    status = Path("/proc/self/status")
    if not status.exists():
        raise Unavailable("peak memory is read from Linux's /proc")
    report = run_python(f"import plyground as pg\n{statement}\nprint(open('{status}').read())")
    return int(report.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def dataset_peaks(rows):
    """The megabytes that it takes to write so many rows, and to read them."""
    with tempfile.TemporaryDirectory() as out:
        write = f"pg.selfplay(pg.othello.Board(), pg.MCTS(8), {rows // 59}, out={out!r})"
        read = f"sum(len(b['value']) for b in pg.Dataset.open({out!r}).batches(1024))"
        return [peak_megabytes(f"assert {count} >= {rows}") for count in (f"len({write})", read)]


@benchmark
def dataset_memory():
    peaks = dataset_peaks(10**6), dataset_peaks(10**7)
    for work, small, large in zip(("writing", "reading"), *peaks, strict=True):
        figures = f"{large:.0f} MB", f"1 million: {small:.0f}", f"{large / small:.2f} of it"
        met = large < min(500, 1.3 * small)
        yield Row(f"Peak memory {work} 10 million positions", *figures, "500 MB and 1.3", met)


def bytes_a_position(agent):
    with tempfile.TemporaryDirectory() as out:
        rows = len(pg.selfplay(othello.Board(), agent, 500, out=out))
        return sum(path.stat().st_size for path in Path(out).iterdir()) / rows


@benchmark
def dataset_size():
    for name, agent in (("visit counts", pg.MCTS(100)), ("Gumbel", pg.MCTS(32, gumbel=True))):
        size = bytes_a_position(agent)
        figure = f"{size:.1f} bytes a position"
        yield Row(f"Othello on disk, {name} policies", figure, "", "", "under 60", size < 60)
