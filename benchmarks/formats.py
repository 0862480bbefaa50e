"""Loading game files."""

import tempfile
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import plyground as pg
from benchmarks.harness import Row, benchmark, best_times, one_core, peer_module, samples
from plyground import formats, othello

MAX_TIME = 2
MAX_TABLE_TIME = 3
TABLE_GAMES = 100_000


@benchmark
def wthor() -> Iterator[Row]:
    """The peer is given its moves ready made, passes included, and only plays them."""
    reversi = peer_module("rust_reversi")
    paths = sorted(samples().glob("wthor/*.wtb"))

    def load() -> list[othello.Game]:
        return [game for path in paths for game in pg.load(path)]

    records = [game.moves for game in load()]

    def replay() -> list:
        boards, skip = [], othello.PASS
        for moves in records:
            board = reversi.Board()
            for move in moves:
                if move == skip:
                    board.do_pass()
                else:
                    board.do_move(move)
            boards.append(board)
        return boards

    counts = [(board.black_piece_num(), board.white_piece_num()) for board in replay()]
    assert [game.board.counts() for game in load()] == counts
    assert not any(game.headers["Black"].startswith("player ") for game in load())
    with one_core():
        ours, theirs = best_times(load, replay, repeats=15)
    yield Row(
        f"Loading {len(records):,} WTHOR games, with names",
        f"{1000 * ours:.1f} ms",
        f"rust-reversi, replay only: {1000 * theirs:.1f} ms",
        f"{ours / theirs:.2f}x the time",
        f"at most {MAX_TIME}x",
        ours <= MAX_TIME * theirs,
    )


def streaming_peak(path: Path) -> int:
    tracemalloc.start()
    try:
        for _ in formats.iter_games(path):
            pass
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@benchmark
def table() -> Iterator[Row]:
    """The table has an id and a winner for each game, and every winner is checked."""
    games = list(pg.selfplay(othello.Board(), pg.Random(), TABLE_GAMES, progress=False).games())
    transcripts = formats.dumps([game.board for game in games], "transcript").split()
    rows = [f"{n},{games[n].result},{moves}" for n, moves in enumerate(transcripts)]
    expected = [game.board.key() for game in games]
    del games
    with tempfile.TemporaryDirectory() as folder:
        plain, whole, tenth = (Path(folder, name) for name in ("a.txt", "a.csv", "b.csv"))
        plain.write_text("\n".join(transcripts))
        whole.write_text("\n".join(["game_id,winner,game_moves", *rows]))
        tenth.write_text("\n".join(["game_id,winner,game_moves", *rows[: TABLE_GAMES // 10]]))

        def load(path: Path) -> None:
            assert [game.board.key() for game in formats.iter_games(path)] == expected

        with one_core():
            ours, theirs = best_times(lambda: load(whole), lambda: load(plain))
        peak, small_peak = streaming_peak(whole), streaming_peak(tenth)
    yield Row(
        f"Loading a CSV of {TABLE_GAMES:,} Othello games",
        f"{ours:.2f} s",
        f"as transcripts: {theirs:.2f} s",
        f"{ours / theirs:.2f}x the time",
        f"at most {MAX_TABLE_TIME}x",
        ours <= MAX_TABLE_TIME * theirs,
    )
    yield Row(
        "Its peak memory through `iter_games`",
        f"{peak / 1e6:.1f} MB",
        f"a tenth of it: {small_peak / 1e6:.1f} MB",
        f"{peak / small_peak:.2f}x",
        "at most 1.3x",
        peak <= 1.3 * small_peak,
    )
