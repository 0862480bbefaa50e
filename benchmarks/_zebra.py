"""Driving Zebra, which speaks no protocol. PLYGROUND_ZEBRA names its `zebra` program.

Its `scrzebra` and `coeffs2.bin` must be in the same folder, as its own build leaves them.
"""

import contextlib
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import plyground as pg
from benchmarks.harness import Unavailable, peer_program, timed
from plyground import othello
from plyground.agents import AgentLike

#: Zebra never spends the last ten seconds on its clock.
_RESERVE_SECONDS = 10


@contextlib.contextmanager
def _working_folder() -> Iterator[tuple[Path, Path]]:
    """The program, and a folder in which it finds its weights and leaves its logs."""
    program = peer_program("PLYGROUND_ZEBRA")
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "coeffs2.bin").symlink_to(program.with_name("coeffs2.bin"))
        yield program, Path(folder)


def solve(boards: Sequence[othello.Board], table_bits: int) -> tuple[float, list[int], int]:
    """Zebra's seconds on one thread, its exact margins for the movers, and its nodes."""
    with _working_folder() as (program, folder):
        (folder / "in").write_text("".join(f"{board.to_string()}\n" for board in boards))
        options = f"-n 1 -e 0 -b 0 -h {table_bits} -script in out"
        command = [str(program.with_name("scrzebra")), *options.split()]
        seconds, report = timed(lambda: subprocess.check_output(command, cwd=folder, text=True))
        counts = re.findall(r"(\d+) - +(\d+)", (folder / "out").read_text())
    margins = [
        (int(black) - int(white)) * b.turn for (black, white), b in zip(counts, boards, strict=True)
    ]
    return seconds, margins, int(re.findall(r"Total nodes: +(\d+)", report)[0])


def play(agent: AgentLike, color: pg.Color, opening: str, seconds: int) -> othello.Game:
    """A game against Zebra, without its book, which takes about `seconds` for all its moves."""
    if not hasattr(os, "openpty"):
        raise Unavailable("Zebra is played through a terminal, which this system lacks")
    levels = "0 60 60 60" if color == pg.BLACK else "60 60 60 0"
    clock = f"{seconds + _RESERVE_SECONDS} 0"
    options = f"-n 1 -e 0 -p 0 -b 0 -r 0 -l {levels} -time {clock} {clock} -seq {opening}"
    players = (agent, None) if color == pg.BLACK else (None, agent)
    game = othello.Game(*players, board=othello.Board.from_moves(opening))
    with _working_folder() as (program, folder):
        ours, its = os.openpty()
        zebra = subprocess.Popen([program, *options.split()], cwd=folder, stdin=its, stdout=its)
        os.close(its)
        try:
            while not game.is_over():
                _follow(game, *timed(lambda: _moves_at_next_prompt(ours, folder)))
                if not game.is_over():
                    game.step()
                    # Zebra wants a blank line for each pass that it sees us forced to make.
                    os.write(ours, game.board.move_name(game.moves[-1]).encode() + b"\n" * 16)
        finally:
            zebra.kill()
            zebra.wait()
            os.close(ours)
    return game


def _moves_at_next_prompt(terminal: int, folder: Path) -> list[str]:
    """Waits until Zebra asks for a move or leaves, and reads its record of the game."""
    heard = b""
    with contextlib.suppress(OSError):
        while b"move: " not in heard and (more := os.read(terminal, 4096)):
            heard += more
    return re.findall(r"[a-h][1-8]", (folder / "current.mov").read_text())


def _follow(game: othello.Game, seconds: float, record: list[str]) -> None:
    """Plays the moves of Zebra's record that the game lacks, and charges it the time."""
    played = sum(move != othello.PASS for move in game.moves)
    for name in record[played:]:
        if game.board.is_legal(othello.PASS):
            game.push(othello.PASS, seconds=0)
        game.push(name, seconds=seconds)
        seconds = 0
    if game.board.is_legal(othello.PASS):
        game.push(othello.PASS, seconds=0)
