"""Boards, kernels, alpha-beta and matches."""

import random
import re
import subprocess
import sys
import tempfile

import plyground as pg
from benchmarks.harness import (
    Row,
    Unavailable,
    benchmark,
    best_times,
    faster,
    one_core,
    peer_module,
    peer_program,
    run_python,
    two_threads,
)
from plyground import gomoku, othello

MIDGAME = "d3e3f6c6f5d2e2g5b7f7h5g6e8e6c5a8g7h6c3e1"
PERFT_11 = 212_258_800


def reversi_board(moves=()):
    board = peer_module("rust_reversi").Board()
    for move in moves:
        board.do_move(move)
    return board


def random_games(new_board, games):
    """The loop that a user writes. It returns the number of moves played."""
    choice, moves = random.Random(0).choice, 0
    for _ in range(games):
        board = new_board()
        while not board.is_over():
            board.push(choice(board.legal_moves()))
            moves += 1
    return moves


@benchmark
def random_othello():
    reversi, games = peer_module("rust_reversi"), 3000

    def theirs():
        choice, moves = random.Random(0).choice, 0
        for _ in range(games):
            board = reversi.Board()
            while not board.is_game_over():
                move = choice(board.get_legal_moves_vec() or [othello.PASS])
                if move == othello.PASS:
                    board.do_pass()
                else:
                    board.do_move(move)
                moves += 1
        return moves

    assert random_games(othello.Board, games) == theirs()
    with one_core():
        ours, peer = best_times(lambda: random_games(othello.Board, games), theirs, repeats=9)
    work = "Random Othello games from a Python loop"
    yield faster(work, games / ours, "rust-reversi", games / peer, 1.15, "games/s")


@benchmark
def random_gomoku():
    game, games = peer_module("pyspiel").load_game("gomoku"), 400

    def theirs():
        choice, moves = random.Random(0).choice, 0
        for _ in range(games):
            state = game.new_initial_state()
            while not state.is_terminal():
                state.apply_action(choice(state.legal_actions()))
                moves += 1
        return moves

    assert random_games(gomoku.Board, games) == theirs()
    with one_core():
        ours, peer = best_times(lambda: random_games(gomoku.Board, games), theirs, repeats=7)
    work = "Random Gomoku games from a Python loop"
    yield faster(work, games / ours, "open-spiel", games / peer, 1.5, "games/s")


def perft_rate(simd):
    code = (
        "from benchmarks.harness import timed; from plyground import othello\n"
        "print(*min(timed(lambda: othello.perft(othello.Board(), 11)) for _ in range(3)))"
    )
    seconds, leaves = run_python(code, PLYGROUND_SIMD=simd).split()
    assert int(leaves) == PERFT_11
    return PERFT_11 / float(seconds) / 1e6


def edax_perft_rate():
    """Edax counts each depth in turn, and prints that depth's own time."""
    program = peer_program("PLYGROUND_EDAX")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([program, "-n", "1", "-level", "1"], cwd=program.parent, **pipes) as edax:
        print("perft 11", file=edax.stdin, flush=True)
        row = next(line for line in edax.stdout if re.match(r"\s*11,", line))
        edax.kill()
    moves, passes = map(int, row.split(",")[1:3])
    # Edax leaves out the 228 + 356 games that end before the last ply, and counts 576 passes in it.
    assert (moves, passes) == (PERFT_11 - 228 - 356, 576)
    minutes, seconds = re.search(r"(\d+):(\d+\.\d+)", row).groups()
    return PERFT_11 / (60 * int(minutes) + float(seconds)) / 1e6


@benchmark
def perft():
    if pg.simd() == "scalar":
        raise Unavailable("this processor has no vector path")
    unit = "M leaves/s"
    with one_core():
        vector, portable = perft_rate(pg.simd()), perft_rate("scalar")
        yield faster("Othello perft 11, vector path", vector, "portable path", portable, 1.5, unit)
        edax = max(edax_perft_rate() for _ in range(3))
        yield faster("Othello perft 11, unhashed", vector, "Edax", edax, 1.2, unit)


@benchmark
def alpha_beta():
    reversi, board = peer_module("rust_reversi"), othello.Board.from_moves(MIDGAME)
    matrix = othello.TEXTBOOK_SQUARES.astype(int)
    agent = pg.AlphaBeta(10, othello.SquareEvaluator(matrix))
    # Its `depth` leaves out the root's own ply.
    peer = reversi.AlphaBetaSearch(reversi.MatrixEvaluator(matrix.tolist()), 9, pg.WIN)
    peer_board = reversi_board(board.moves)
    assert agent.search(board).score == peer.get_search_score(peer_board)
    with one_core():
        ours, theirs = best_times(
            lambda: agent(board), lambda: peer.get_move(peer_board), repeats=3
        )
    times = f"{ours * 1e3:,.0f} ms", f"rust-reversi: {theirs * 1e3:,.0f}"
    work = "Othello alpha-beta, square weights, 10 plies"
    yield Row(work, *times, f"{theirs / ours:.2f}x", "10x", theirs / ours >= 10)


@benchmark
def match_threads():
    games, outcomes = 400, set()

    def play(threads):
        a, b = pg.AlphaBeta(4), othello.StabilityPlayer(3)
        result = pg.match(a, b, othello.Board(), games, threads=threads, progress=False)
        outcomes.add(tuple(result.points))

    row = two_threads("A match on two threads", play, games, "games/s")
    assert len(outcomes) == 1
    yield row


def greedy(board):
    """A student's agent: it leaves the opponent the fewest moves."""

    def replies(move):
        board.push(move)
        count = len(board.legal_moves())
        board.pop()
        return count

    return min(board.legal_moves(), key=replies)


@benchmark
def python_agents_without_a_gil():
    if getattr(sys, "_is_gil_enabled", lambda: True)():
        raise Unavailable("this Python has a GIL")
    searcher = pg.AlphaBeta(2, lambda board: board.margin() * board.turn)
    for name, agent, games in ("agents", greedy, 1000), ("evaluators", searcher, 200):
        openings, outcomes = pg.arena.openings(othello.Board(), games // 2), set()

        def play(threads, agent=agent, openings=openings, outcomes=outcomes):
            options = {"openings": openings, "threads": threads, "progress": False}
            outcomes.add(tuple(pg.match(agent, greedy, othello.Board(), **options).points))

        row = two_threads(f"Python {name} on two threads, with no GIL", play, games, "games/s", 1.6)
        assert len(outcomes) == 1
        yield row


@benchmark
def against_classic_scorer():
    result = pg.match(
        pg.AlphaBeta(time=0.05), gomoku.ClassicScorer(), gomoku.Board(), 200, seed=2718
    )
    low, high = result.score_interval
    yield Row(
        "`AlphaBeta(time=0.05)` at Gomoku, 15x15, 200 games",
        f"{result.wins} won, {result.draws} drawn",
        f"`ClassicScorer`: {result.losses} won",
        f"{result.score:.1%} ({low:.1%} to {high:.1%})",
        "85%",
        result.score >= 0.85,
    )


def import_seconds(module, cache):
    """An installed package has its bytecode compiled, so the first call compiles it to `cache`."""
    code = f"import numpy, time; t = time.perf_counter(); import {module}\n"
    code += "print(time.perf_counter() - t)"
    return float(run_python(code, PYTHONPYCACHEPREFIX=cache, PYTHONDONTWRITEBYTECODE=""))


@benchmark
def import_time():
    peer_module("pyspiel")

    def milliseconds(module):
        with tempfile.TemporaryDirectory() as cache:
            return 1e3 * min(import_seconds(module, cache) for _ in range(9))

    with one_core():
        ours, theirs = milliseconds("plyground"), milliseconds("pyspiel")
    times = f"{ours:.1f} ms", f"pyspiel: {theirs:.1f}"
    yield Row(
        "Import, beyond NumPy's", *times, f"{ours / theirs:.2f} of it", "under 1", ours < theirs
    )
