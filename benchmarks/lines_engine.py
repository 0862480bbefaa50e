"""How long the Color Lines engine survives."""

from collections.abc import Iterator

import plyground as pg
from benchmarks import _splitting
from benchmarks.harness import Row, benchmark, cold_start_row, on_request
from plyground import lines

#: Not a seed that anything was trained or tuned on.
SEED = 31415
GAMES = 50
SPLIT_GAMES = 300


def survival(
    engine: lines.Engine, *, show_cells: bool, max_turns: int, target: int, games: int = GAMES
) -> Row:
    board = lines.Board(show_cells=show_cells)
    ours, theirs = (
        pg.evaluate(agent, board, games, seed=SEED, max_turns=max_turns, threads=1)
        for agent in (engine, pg.Expectimax())
    )
    assert ours.turns_interval is not None
    low, high = ours.turns_interval
    return Row(
        f"{engine}, cells {'shown' if show_cells else 'hidden'}, {games} games",
        f"{ours.truncated.sum()} reached {max_turns:,} turns, {ours.turns.sum():,} turns in all, "
        f"{ours.seconds_per_move * 1e3:.2f} ms and {ours.nodes_per_move:,.0f} nodes a move",
        f"Expectimax(): {theirs.mean_turns:.0f} turns",
        f"{ours.mean_turns:,.0f} turns ({low:,.0f} to {high:,.0f})",
        f"{target:,}",
        ours.mean_turns >= target,
    )


@benchmark
def network_alone() -> Iterator[Row]:
    yield survival(lines.Engine(depth=1), show_cells=False, max_turns=10_000, target=125, games=200)


def loss_rate(
    engine: lines.Engine, games: int, thresholds: tuple[float, ...] = _splitting.THRESHOLDS
) -> _splitting.LossRate:
    seeds = range(SEED, SEED + games)
    return _splitting.loss_rate([_splitting.played(engine, seed, thresholds) for seed in seeds])


@on_request
def hidden() -> Iterator[Row]:
    rate = loss_rate(lines.Engine(time=0.02), SPLIT_GAMES)
    yield Row("Engine(time=0.02), cells hidden", str(rate), "", "", "30,000", rate.turns >= 30_000)


@benchmark
def splitting() -> Iterator[Row]:
    """The method against plain games, with a player so weak that those show its losses."""
    weak = lines.Engine(nodes=8)
    split, plain = loss_rate(weak, 1000), loss_rate(weak, 5000, thresholds=())
    agree = split.interval[0] < plain.interval[1] and plain.interval[0] < split.interval[1]
    ratio = f"{split.turns / plain.turns:.2f}x"
    yield Row(f"{weak}, by splitting", str(split), f"plain: {plain}", ratio, "the same", agree)


@benchmark
def cold_start() -> Iterator[Row]:
    yield cold_start_row("lines")


@benchmark
def shown() -> Iterator[Row]:
    yield survival(lines.Engine(time=0.02), show_cells=True, max_turns=3_000, target=2_700)


@benchmark
def long_games() -> Iterator[Row]:
    yield survival(lines.Engine(nodes=1000), show_cells=True, max_turns=25_000, target=20_000)
