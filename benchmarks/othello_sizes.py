"""Othello on the small boards: the speed of playouts, and solving the whole game."""

from collections.abc import Iterator

import plyground as pg
from benchmarks.harness import Row, benchmark, best_times, faster, on_request
from plyground import othello

SIMULATIONS, SEARCHES = 1000, 50
MAX_SOLVE_SECONDS = 600


@benchmark
def playouts() -> Iterator[Row]:
    """The tree's share of the time is counted too, and weighs more on the shorter game."""
    boards, agent = [othello.Board(size=6), othello.Board()], pg.MCTS(SIMULATIONS)
    works = [lambda board=board: [agent(board) for _ in range(SEARCHES)] for board in boards]
    rates = []
    for board, seconds in zip(boards, best_times(*works, repeats=20), strict=True):
        plies = len(pg.selfplay(board, pg.Random(), games=1000)) / 1000
        rates.append(SEARCHES * SIMULATIONS * plies / seconds)
    yield faster("Othello 6x6 playouts in MCTS", rates[0], "8x8", rates[1], 1, "moves a second")


def solved(size: int, published: int) -> Row:
    found = othello.solve(othello.Board(size=size), threads=2)
    return Row(
        f"Solve Othello {size}x{size} from the start, two threads",
        f"{found.nodes:,} nodes",
        "",
        f"{found.score:+d} in {found.seconds:.3g} s",
        f"{published:+d} in {MAX_SOLVE_SECONDS} s",
        found.score == published and found.seconds <= MAX_SOLVE_SECONDS,
    )


@benchmark
def solve_4x4() -> Iterator[Row]:
    yield solved(4, -10)


@on_request
def solve_6x6() -> Iterator[Row]:
    yield solved(6, -4)
