"""AlphaZero on 6x6 Othello, in PyTorch.

    pip install "plyground[torch]" matplotlib
    python alphazero.py run --minutes 20

Each generation plays games, trains on the recent ones, and challenges the best network so far.
Every step leaves a file in the folder, so the same command resumes a run that was stopped.
"""

import argparse
import copy
import itertools
import time
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import nn
from torch.nn import functional as F

import plyground as pg

BOARD = pg.othello.Board(size=6)
WIDTH, BLOCKS = 256, 2
SELFPLAY_SIMULATIONS, GATE_SIMULATIONS, TEST_SIMULATIONS = 16, 16, 64
WINDOW, BATCH, LEARNING_RATE, HALF_LIFE = 6, 512, 2e-3, 16
GATE_GAMES, GATE_SCORE = 400, 0.5


class Net(nn.Module):
    """Residual layers that see the whole board: on a CPU, far quicker than convolutions."""

    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Flatten(), nn.Linear(BOARD.observation().size, WIDTH))
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(True), nn.Linear(WIDTH, WIDTH))
            for _ in range(BLOCKS)
        )
        self.policy, self.value = nn.Linear(WIDTH, BOARD.num_actions), nn.Linear(WIDTH, 1)

    def forward(self, observations):
        features = self.stem(observations).relu_()
        for block in self.blocks:
            features = block(features).add_(features).relu_()
        return self.policy(features), self.value(features).tanh().squeeze(1)


def agent(net, simulations, noise=0.0):
    return pg.MCTS(simulations, pg.torch.network(net), gumbel=True, gumbel_scale=noise)


def train(net, optimizer, data, generation):
    optimizer.param_groups[0]["lr"] = LEARNING_RATE * 0.5 ** (generation / HALF_LIFE)
    for batch in pg.torch.loader(data, BATCH, seed=generation):
        logits, values = net(batch["observation"])
        policy_loss = F.cross_entropy(logits.masked_fill(~batch["legal"], -1e9), batch["policy"])
        # One game's result is noisy, so the search's own score is half of the target.
        value_loss = F.mse_loss(values, (batch["value"] + batch["score"]) / 2)
        optimizer.zero_grad()
        (policy_loss + value_loss).backward()
        optimizer.step()


def solved_positions(games):
    """Positions in which some moves throw the result away, and a mask of the moves that keep it."""
    data = pg.selfplay(BOARD, pg.MCTS(100), games, seed=10**9)
    data = data.filter(np.isin(data.arrays("ply")["ply"], (15, 18, 21))).unique()
    exact = pg.label(data, pg.othello.Solver(outcome_only=True), all_moves=True)
    matters = np.nanmin(exact.move_scores, axis=1) < exact.scores
    return data.filter(matters), (exact.move_scores == exact.scores[:, None])[matters]


def plot(matches, kept, path):
    ratings = {rating.name: rating for rating in pg.ratings(matches, anchor="0").ratings}
    ladder = [ratings[str(generation)] for generation in range(len(kept))]
    figure = Figure(figsize=(10, 4), layout="constrained")
    left, right = figure.subplots(1, 2)
    left.plot([rating.elo for rating in ladder], "o-")
    left.fill_between(range(len(kept)), *np.transpose([r.elo_interval for r in ladder]), alpha=0.2)
    left.set(xlabel="Generation", ylabel="Elo above the untrained network")
    right.plot(
        100 * np.array(kept), "o-", label=["Policy alone", f"{TEST_SIMULATIONS} simulations"]
    )
    right.set(xlabel="Generation", ylabel="Moves that keep the exact result (%)")
    right.legend()
    figure.savefig(path)


def run(folder, minutes, generations, games):
    deadline = time.monotonic() + 60 * minutes
    torch.manual_seed(0)
    net, window, matches = Net(), [], []
    optimizer, best, best_name = torch.optim.AdamW(net.parameters()), copy.deepcopy(net), "0"
    held_out, keeps = solved_positions(max(10, games // 10))
    held_keys = held_out.arrays("canonical_key")["canonical_key"]

    def shares_kept():
        chosen = (pg.label(held_out, agent(net, n)).moves for n in (1, TEST_SIMULATIONS))
        return [keeps[np.arange(len(keeps)), moves].mean() for moves in chosen]

    kept = [shares_kept()]
    for generation in itertools.islice(itertools.count(1), generations):
        name, saved = str(generation), folder / f"network-{generation}.pt"
        if time.monotonic() > deadline and not saved.exists():
            break
        player, out = agent(best, SELFPLAY_SIMULATIONS, noise=1.0), folder / f"games-{name}"
        data = pg.selfplay(BOARD, player, games, seed=generation, out=out, tag=name, batch=512)
        rows = data.arrays(["opening", "canonical_key"])
        usable = ~rows["opening"] & ~np.isin(rows["canonical_key"], held_keys)
        window = [*window, data.filter(usable)][-WINDOW:]
        if not saved.exists():
            train(net, optimizer, pg.Dataset.concat(window), generation)
            torch.save([net.state_dict(), optimizer.state_dict()], folder / "saving.pt")
            (folder / "saving.pt").replace(saved)
        for part, state in zip((net, optimizer), torch.load(saved), strict=True):
            part.load_state_dict(state)
        rivals = agent(net, GATE_SIMULATIONS), agent(best, GATE_SIMULATIONS)
        options = {"names": (name, best_name), "checkpoint": folder / f"gate-{name}.jsonl"}
        gate = pg.match(*rivals, BOARD, GATE_GAMES, seed=generation, batch=256, tag=name, **options)
        if gate.score > GATE_SCORE:
            best, best_name = copy.deepcopy(net), name
        matches, kept = [*matches, gate], [*kept, shares_kept()]
        print(
            f"{name}: gate {gate.score:.0%}, best {best_name}, exact {kept[-1][1]:.1%}", flush=True
        )
        plot(matches, kept, folder / "progress.png")
    return best


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, default=19, help="start no generation after this")
    parser.add_argument("--generations", type=int, help="or stop after this many")
    parser.add_argument("--games", type=int, default=4096, help="of self-play in each generation")
    trained = agent(run(**vars(parser.parse_args())), TEST_SIMULATIONS)
    print(
        pg.match(trained, pg.MCTS(1000), BOARD, 200, batch=256, names=("AlphaZero", "MCTS(1000)"))
    )
