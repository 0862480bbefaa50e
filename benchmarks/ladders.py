"""Each level of `plyground play` against the one below it."""

import itertools
from collections.abc import Iterator

import plyground as pg
from benchmarks.harness import Row, benchmark
from plyground.tui import _levels

#: Not a seed that the levels were chosen on.
SEED = 2718
GAMES = 200
#: The deepest searches play fewer games, to keep the run to a few minutes.
FEWER_GAMES = {"othello champion": 60, "gomoku champion": 40}
#: The engine's games of Color Lines would last for thousands.
MAX_TURNS = 300


def _matches(board: pg.Board) -> Iterator[Row]:
    for lower, upper in itertools.pairwise(level.name for level in _levels.levels(board)):
        a, b = (_levels.make_agent(name, board) for name in (upper, lower))
        result = pg.match(a, b, board, FEWER_GAMES.get(f"{board.game} {upper}", GAMES), seed=SEED)
        low, high = result.score_interval
        yield Row(
            f"{board.game}: {upper} against {lower}",
            f"{result.wins} won, {result.draws} drawn, {result.seconds_per_move[0] * 1e3:.1f} ms",
            f"{result.losses} won",
            f"{result.score:.0%} ({low:.0%} to {high:.0%})",
            "interval above 50%",
            low > 0.5,
        )


@benchmark
def othello() -> Iterator[Row]:
    return _matches(pg.othello.Board())


@benchmark
def gomoku() -> Iterator[Row]:
    return _matches(pg.gomoku.Board())


@benchmark
def lines() -> Iterator[Row]:
    board = pg.lines.Board()
    reports = {
        level.name: pg.evaluate(
            _levels.make_agent(level.name, board), board, 60, seed=SEED, max_turns=MAX_TURNS
        )
        for level in _levels.levels(board)
    }
    for (lower, below), (upper, above) in itertools.pairwise(reports.items()):
        ours, theirs = (
            f"{report.mean_score:.0f} ({report.score_interval[0]:.0f} to "
            f"{report.score_interval[1]:.0f}) points"
            for report in (above, below)
        )
        yield Row(
            f"lines: {upper} against {lower}",
            ours,
            theirs,
            f"{above.mean_score - below.mean_score:+.0f} points",
            "intervals apart",
            above.score_interval[0] > below.score_interval[1],
        )
