"""What `by_play` gains with its default settings, on openings that tuning never met."""

from collections.abc import Iterator

import numpy as np

import plyground as pg
from benchmarks.harness import Row, benchmark, timed
from plyground import gomoku, othello

DEPTH, GAMES, SEED = 2, 20_000, 0
MAX_SECONDS = 120


def tuned_against(start, board, rival):
    """The seconds that tuning takes, and the tuned evaluator's match against `rival`."""
    seconds, result = timed(
        lambda: pg.tune.by_play(start, board, depth=DEPTH, games=GAMES, seed=SEED)
    )
    assert result.history[-1].games == GAMES
    agent = pg.AlphaBeta(DEPTH, result.evaluator)
    # Another seed's openings would overlap the 10,000 of the run. The closing match's do not.
    openings = [game.board.rewound(min(game.times)) for game in result.match.games[::2]]
    return seconds, pg.match(agent, rival, board, openings=openings)


@benchmark
def othello_squares() -> Iterator[Row]:
    for name, matrix, target in (
        ("all ones", np.ones((8, 8)), 250),
        ("a textbook table", othello.TEXTBOOK_SQUARES, 100),
    ):
        start = othello.SquareEvaluator(matrix)
        seconds, match = tuned_against(start, othello.Board(), pg.AlphaBeta(DEPTH, start))
        low, high = match.elo_interval
        yield Row(
            f"Tuning Othello's squares from {name}",
            f"{seconds:.0f} s",
            "the start",
            f"{match.elo:+.0f} Elo ({low:+.0f} to {high:+.0f})",
            f"+{target} in {MAX_SECONDS} s",
            match.elo >= target and seconds < MAX_SECONDS,
        )


@benchmark
def gomoku_patterns() -> Iterator[Row]:
    start, target = gomoku.PatternEvaluator(np.ones(16)), 0.75
    seconds, match = tuned_against(start, gomoku.Board(), gomoku.ClassicScorer())
    low, high = match.score_interval
    yield Row(
        "Tuning Gomoku's patterns from all ones",
        f"{seconds:.0f} s",
        "ClassicScorer",
        f"{match.score:.1%} ({low:.1%} to {high:.1%})",
        f"{target:.0%} in {MAX_SECONDS} s",
        match.score >= target and seconds < MAX_SECONDS,
    )
