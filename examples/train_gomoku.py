"""Trains a small policy-value network to play five in a row on 8x8, by self-play.

    pip install plyground jax optax
    python train_gomoku.py

Each round plays games with the present network, and trains on the recent ones. At the end the
trained network meets the untrained one, in the same search.
"""

import argparse
import time

import jax
import jax.numpy as jnp
import optax

import plyground as pg

BOARD = pg.gomoku.Board(size=8)
CHANNELS, HIDDEN_LAYERS = 24, 3
SIMULATIONS, GAMES_A_ROUND = 16, 256
BATCH, PASSES, ROUNDS_REMEMBERED = 128, 2, 2
OPTIMIZER = optax.adamw(3e-3)


def new_weights(seed):
    keys = iter(jax.random.split(jax.random.key(seed), HIDDEN_LAYERS + 2))

    def layer(side, inputs, outputs):
        kernel = jax.nn.initializers.he_normal()(next(keys), (side, side, inputs, outputs))
        return kernel, jnp.zeros(outputs)

    hidden = [layer(3, CHANNELS, CHANNELS) for _ in range(HIDDEN_LAYERS)]
    return [layer(5, len(BOARD.observation()), CHANNELS), *hidden, layer(1, CHANNELS, 2)]


@jax.jit
def predict(weights, observations):
    """Policy logits and values, both for the side to move."""

    def convolve(planes, kernel, bias):
        layout = ("NHWC", "HWIO", "NHWC")
        return (
            jax.lax.conv_general_dilated(planes, kernel, (1, 1), "SAME", None, None, layout) + bias
        )

    first, *hidden, head = weights
    planes = jax.nn.relu(convolve(observations.transpose(0, 2, 3, 1), *first))
    for layer in hidden:
        planes += jax.nn.relu(convolve(planes, *layer)) / HIDDEN_LAYERS
    outputs = convolve(planes, *head).reshape(len(planes), -1, 2)
    return outputs[..., 0], jnp.tanh(outputs[..., 1].mean(axis=1))


def loss(weights, batch):
    logits, values = predict(weights, batch["observation"])
    logits = jnp.where(batch["legal"], logits, -1e9)
    # Opening moves are random, so they teach values but not policies.
    policy_loss = optax.softmax_cross_entropy(logits, batch["policy"]) * ~batch["opening"]
    return policy_loss.mean() + ((values - batch["value"]) ** 2).mean()


@jax.jit
def train_step(weights, state, batch):
    error, gradients = jax.value_and_grad(loss)(weights, batch)
    updates, state = OPTIMIZER.update(gradients, state, weights)
    return optax.apply_updates(weights, updates), state, error


def searcher(weights):
    return pg.MCTS(SIMULATIONS, lambda observations: predict(weights, observations), gumbel=True)


def train(weights, rounds, games):
    state, datasets = OPTIMIZER.init(weights), []
    for number in range(rounds):
        played = pg.selfplay(BOARD, searcher(weights), games, seed=number, opening_plies=2)
        datasets, errors = [*datasets, played][-ROUNDS_REMEMBERED:], []
        for turn, data in enumerate(datasets * PASSES):
            for batch in data.batches(BATCH, augment=True, seed=100 * number + turn):
                # JAX would compile anew for the short last batch.
                if len(batch["value"]) == BATCH:
                    weights, state, error = train_step(weights, state, batch)
                    errors.append(float(error))
        mean = sum(errors) / len(errors)
        print(f"round {number + 1}: {len(played):,} new positions, loss {mean:.3f}", flush=True)
    return weights


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rounds", type=int, default=4)
    arguments, started = parser.parse_args(), time.monotonic()
    untrained = new_weights(seed=0)
    trained = train(untrained, arguments.rounds, GAMES_A_ROUND)
    print(f"trained in {time.monotonic() - started:.0f} s")
    result = pg.match(
        searcher(trained), searcher(untrained), BOARD, games=200, seed=1000, batch=256
    )
    low, high = result.score_interval
    print(
        f"trained against untrained: {result.wins} wins, {result.draws} draws, {result.losses} "
        f"losses, {result.score:.1%} of the points (95% interval {low:.1%} to {high:.1%})"
    )


if __name__ == "__main__":
    main()
