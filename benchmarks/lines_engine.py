"""How long the Color Lines engine survives."""

from collections.abc import Iterator

import plyground as pg
from benchmarks.harness import Row, benchmark
from plyground import lines

#: Not a seed that anything was trained or tuned on.
SEED = 31415
GAMES = 50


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


@benchmark
def hidden() -> Iterator[Row]:
    yield survival(lines.Engine(time=0.02), show_cells=False, max_turns=2_000, target=500)


@benchmark
def shown() -> Iterator[Row]:
    yield survival(lines.Engine(time=0.02), show_cells=True, max_turns=3_000, target=2_700)


@benchmark
def long_games() -> Iterator[Row]:
    yield survival(lines.Engine(nodes=1000), show_cells=True, max_turns=25_000, target=20_000)
