"""Othello's solver and engine against Zebra, GRhino, the history player and release 0.1.0."""

import random
import shutil
import statistics
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import plyground as pg
from benchmarks import _zebra
from benchmarks.harness import (
    GAMES_AT_ONCE,
    Row,
    Unavailable,
    benchmark,
    cold_start_row,
    elo_row,
    on_request,
    one_core,
    peer_program,
    points_row,
    samples,
    timed,
)
from plyground import othello
from plyground.agents import AgentLike

#: The binary logarithm of the entries in Zebra's table. It clears the table for each position, so
#: small endgames go fastest with a small one.
LARGE_TABLE, SMALL_TABLE = 24, 14
#: Each side's clock against Zebra: an XOT game leaves it 26 moves.
GAME_SECONDS = 3
#: The mean number of nodes behind neural-reversi's published figures for the hard positions.
HARD_NODES = 589_000


def time_ratio(work: str, ours: float, theirs: float) -> Row:
    ratio = ours / theirs
    return Row(
        work, f"{ours:.1f} s", f"Zebra: {theirs:.1f} s", f"{ratio:.2f}x", "0.7x", ratio <= 0.7
    )


def xot_openings(count: int) -> list[str]:
    return random.Random(0).sample((samples() / "xot" / "xot-large.txt").read_text().split(), count)


def ffo_positions() -> tuple[list[othello.Board], list[int]]:
    """FFO 40 to 49, and their published scores."""
    lines = (samples() / "obf" / "fforum-40-59.obf").read_text().splitlines()[:10]
    boards = [othello.Board.from_string(line.split(";")[0]) for line in lines]
    return boards, [int(line.split(";")[1].split(":")[1]) for line in lines]


@benchmark
def ffo() -> Iterator[Row]:
    boards, published = ffo_positions()

    def solve_all(threads: int) -> tuple[float, int]:
        seconds, solutions = timed(lambda: [othello.solve(board, threads) for board in boards])
        assert [solution.score for solution in solutions] == published
        return seconds, sum(solution.nodes for solution in solutions)

    with one_core():
        alone, nodes = solve_all(1)
    yield Row("FFO 40-49, nodes", f"{nodes / 1e6:,.0f} M", "", "", "1,150 M", nodes <= 1150e6)
    together, _ = solve_all(2)
    gain, times = alone / together, (f"{together:.1f} s", f"one thread: {alone:.1f} s")
    yield Row("FFO 40-49, two threads", *times, f"{gain:.2f}x", "1.7x", gain >= 1.7)
    with one_core():
        theirs, margins, _ = _zebra.solve(boards, LARGE_TABLE)
    assert margins == published
    yield time_ratio("FFO 40-49, time", alone, theirs)


def endgames(count: int) -> list[othello.Board]:
    """Positions with 14 empty squares."""
    data = pg.selfplay(othello.Board(), pg.AlphaBeta(2), games=count * 21 // 20, explore=0.05)
    positions = data.arrays(["observation"])["observation"]
    rows = (positions.sum(axis=(1, 2, 3)) == 64 - 14).nonzero()[0][:count]
    return [othello.Board.from_array(own - other) for own, other in positions[rows]]


@benchmark
def labelling() -> Iterator[Row]:
    boards = endgames(10_000)
    with one_core():
        theirs, margins, _ = _zebra.solve(boards, SMALL_TABLE)
        ours, labels = timed(lambda: othello.label(boards, threads=1))
    assert labels.scores.tolist() == margins
    yield time_ratio(f"Label {len(boards):,} positions with 14 empty squares", ours, theirs)


def zebra_games(openings: Sequence[str]) -> list[tuple[float, float, float]]:
    """Our points in each game, and the seconds that each side took for a move."""

    def play(number: int) -> tuple[float, float, float]:
        ours, its = (pg.BLACK, pg.WHITE) if number % 2 == 0 else (pg.WHITE, pg.BLACK)
        opening = openings[number // 2]
        game = _zebra.play(othello.Engine(game_time=GAME_SECONDS), ours, opening, GAME_SECONDS)
        moves_each = (sum(game.board.counts()) - 4 - len(opening) // 2) / 2
        assert game.result is not None
        seconds = game.clocks[ours] / moves_each, game.clocks[its] / moves_each
        return (1 + game.result * ours) / 2, *seconds

    with ThreadPoolExecutor(GAMES_AT_ONCE) as pool:
        return list(pool.map(play, range(2 * len(openings))))


@benchmark
def against_zebra() -> Iterator[Row]:
    points, *seconds = zip(*zebra_games(xot_openings(100)), strict=True)
    means = [sum(each) / len(each) for each in seconds]
    yield points_row("Engine against Zebra", list(points), means, 0.5)


def weaker_opponent(name: str, opponent: AgentLike) -> Row:
    openings = [othello.Board.from_moves(opening) for opening in xot_openings(40)]
    engine = othello.Engine(time=0.1)
    result = pg.match(engine, opponent, othello.Board(), openings=openings, threads=GAMES_AT_ONCE)
    assert result.forfeits == (0, 0)
    return points_row(f"Engine against {name}", result.points, result.seconds_per_move, 0.95)


@benchmark
def against_rhino() -> Iterator[Row]:
    if (program := shutil.which("gtp-rhino")) is None:
        raise Unavailable("gtp-rhino is not on the path")
    with pg.protocols.GtpAgent([program, "--mid=6", "--book=0"]) as rhino:
        yield weaker_opponent("gtp-rhino at depth 6", rhino)


@benchmark
def against_history_player() -> Iterator[Row]:
    yield weaker_opponent("HistoryPlayer", othello.HistoryPlayer())


@on_request
def against_release() -> Iterator[Row]:
    command = [str(peer_program("PLYGROUND_RELEASE")), "engine", "gtp", "engine:time=0.05"]
    openings = [othello.Board.from_moves(opening) for opening in xot_openings(200)]
    with pg.protocols.GtpAgent(command) as release:
        agents = othello.Engine(time=0.05), release
        result = pg.match(*agents, othello.Board(), openings=openings, threads=GAMES_AT_ONCE)
    yield elo_row("Engine against 0.1.0", result, 100)


def hard_figures(evaluator: othello.PatternEvaluator | None) -> tuple[float, float]:
    """The mean error of the engine's score, and its share of best moves."""
    errors, are_best = [], []
    for line in (samples() / "obf" / "hard-30.obf").read_text().splitlines():
        position, *moves = (part.strip() for part in line.rstrip("; ").split(";"))
        scores = {move[:2].lower(): int(move[3:]) for move in moves}
        board, best = othello.Board.from_string(position), max(scores.values())
        result = othello.Engine(evaluator=evaluator, nodes=HARD_NODES).search(board)
        assert result.score is not None
        errors.append(abs(result.score - best))
        are_best.append(scores[board.move_name(result.move)] == best)
    return statistics.fmean(errors), statistics.fmean(are_best)


@benchmark
def hard_positions() -> Iterator[Row]:
    error, share = hard_figures(None)
    old_error, old_share = hard_figures(othello.PatternEvaluator())
    figures = f"{error:.2f} discs", f"patterns: {old_error:.2f}"
    yield Row("Hard positions, mean error of the score", *figures, "", "2.0", error <= 2)
    figures = f"{share:.1%}", f"patterns: {old_share:.1%}"
    yield Row("Hard positions, best moves", *figures, "", "77%", share >= 0.77)


@benchmark
def cold_start() -> Iterator[Row]:
    yield cold_start_row("othello")
