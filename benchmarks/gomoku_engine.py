"""Gomoku's engine against the classic scorer and three dedicated programs, and under a referee."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import plyground as pg
from benchmarks.harness import (
    GAMES_AT_ONCE,
    Row,
    benchmark,
    cold_start_row,
    elo_row,
    on_request,
    peer_program,
    points_row,
)
from plyground import gomoku

#: Not a seed that the engine was trained or tuned on.
SEED = 1729
JUDGE = gomoku.Engine(nodes=20_000)
MOVE_SECONDS = 0.2
PBRAIN = [sys.executable, "-m", "plyground.cli._pbrain"]
#: The referee's numbers for the rules, and the games under each.
REFEREED = {"freestyle": (0, 68), "standard": (1, 66), "renju": (4, 66)}
#: Seconds for a game and for a move. The referee forgives a late move, but not an empty clock.
TIME_CONTROL = "1/0.05"


def match_row(name: str, ours: object, theirs: object, games: int, target: float) -> Row:
    openings = pg.arena.openings(gomoku.Board(), games // 2, seed=SEED, judge=JUDGE, plies=4)
    result = pg.match(ours, theirs, gomoku.Board(), openings=openings, threads=GAMES_AT_ONCE)
    assert result.forfeits == (0, 0)
    return points_row(f"Engine against {name}", result.points, result.seconds_per_move, target)


@benchmark
def against_classic() -> Iterator[Row]:
    yield match_row("ClassicScorer", gomoku.Engine(time=0.05), gomoku.ClassicScorer(), 200, 0.95)


def peer_row(name: str, target: float) -> Row:
    """Both sides play through the Gomocup protocol, and are told the same time."""
    program = peer_program(f"PLYGROUND_{name.upper()}")
    with (
        pg.protocols.GomocupAgent(PBRAIN, time=MOVE_SECONDS) as ours,
        pg.protocols.GomocupAgent([program], time=MOVE_SECONDS, cwd=program.parent) as theirs,
    ):
        return match_row(name, ours, theirs, 100, target)


@benchmark
def against_wine() -> Iterator[Row]:
    yield peer_row("Wine", 0.75)


@benchmark
def against_pentazen() -> Iterator[Row]:
    yield peer_row("PentaZen", 0.5)


@benchmark
def against_rapfi() -> Iterator[Row]:
    yield peer_row("Rapfi", 0.35)


def release_row(rule: str, target: int) -> Row:
    release = [peer_program("PLYGROUND_RELEASE"), "engine", "gomocup"]
    board = gomoku.Board(rule=rule)
    openings = pg.arena.openings(board, 150, seed=SEED)
    with (
        pg.protocols.GomocupAgent(PBRAIN, time=0.1) as ours,
        pg.protocols.GomocupAgent(release, time=0.1) as theirs,
    ):
        result = pg.match(ours, theirs, board, openings=openings, threads=GAMES_AT_ONCE)
    return elo_row(f"Engine against 0.1.0, {rule}", result, target)


@on_request
def against_release() -> Iterator[Row]:
    yield release_row("freestyle", 200)
    yield release_row("renju", 100)


@benchmark
def cold_start() -> Iterator[Row]:
    yield cold_start_row("gomoku")


def refereed_endings(rule: str) -> list[str]:
    """How each game of `pbrain-plyground` against itself ended, in c-gomoku-cli's words."""
    referee, (number, games) = peer_program("PLYGROUND_GOMOKU_CLI"), REFEREED[rule]
    boards = pg.arena.openings(gomoku.Board(rule=rule), games, seed=SEED)
    with tempfile.TemporaryDirectory() as folder:
        openings = Path(folder) / "openings.txt"
        openings.write_text("".join(f"{''.join(map(b.move_name, b.moves))}\n" for b in boards))
        engine = ["-engine", f"cmd={' '.join(PBRAIN)}"]
        options = f"-each tc={TIME_CONTROL} -rule {number} -boardsize 15 -games {games}"
        options += f" -concurrency {GAMES_AT_ONCE} -openings file={openings} type=pos"
        log = subprocess.check_output([referee, *engine, *engine, *options.split()], text=True)
    endings = re.findall(r"Finished game \d+ .*\{(.*)\}", log)
    assert len(endings) == games
    return endings


@benchmark
def under_a_referee() -> Iterator[Row]:
    endings = [ending for rule in REFEREED for ending in refereed_endings(rule)]
    forfeits = sum(not re.search("five connection|fullfilled board", end) for end in endings)
    work = f"Forfeits under c-gomoku-cli at {TIME_CONTROL} s, {len(endings)} games"
    yield Row(work, str(forfeits), "", "", "none", forfeits == 0)
