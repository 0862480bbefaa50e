"""Loading game files."""

from collections.abc import Iterator

import plyground as pg
from benchmarks.harness import Row, benchmark, best_times, one_core, peer_module, samples
from plyground import othello

MAX_TIME = 3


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
