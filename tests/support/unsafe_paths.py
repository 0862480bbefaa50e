"""Reaches every `unsafe` block of the extension that this instruction set has, for Valgrind."""

import gc
import pickle

import numpy as np

import plyground as pg
from plyground import gomoku, lines, othello
from support.positions import STARTS, played


def views():
    """The memory behind `cells` follows its board, and outlives it."""
    for make in STARTS.values():
        board = make()
        view, corner = board.cells, board.cells[1:, ::-1]
        board.push(board.legal_moves()[0])
        expected = pickle.loads(pickle.dumps(board)).cells
        board.__setstate__(board.__reduce__()[2])
        del board
        gc.collect()
        assert np.array_equal(view, expected)
        del view
        assert np.array_equal(corner, expected[1:, ::-1])


def shown_boards():
    """An evaluator's board, and the memory behind its cells, serve again unless they are kept."""
    kept = []

    def evaluate(board):
        kept.append(board.cells if len(kept) % 3 == 0 else None)
        return int(board.cells.sum())

    pg.AlphaBeta(3, evaluate)(othello.Board())
    assert all(np.abs(cells).sum() > 4 for cells in kept[::3])


def kernels():
    """Moves, flips and the choice of a random set bit, inside each kind of search."""
    assert othello.perft(othello.Board(), 6) == 8200
    for make in STARTS.values():
        board = played(make(), 6)
        search = pg.Expectimax() if board.game == "lines" else pg.AlphaBeta(depth=2)
        for agent in (search, pg.MCTS(20)):
            assert board.is_legal(agent(board))
    env = pg.VecEnv(othello.Board(), 7)
    legal = env.reset()[1]
    for _ in range(70):
        legal = env.step(legal.argmax(axis=1))[1]
    pg.selfplay(othello.Board(), pg.MCTS(4), 4, threads=2).arrays()
    uniform = pg.MCTS(4, lambda boards: (np.zeros((len(boards), 65)), np.zeros(len(boards))))
    assert next(pg.selfplay(othello.Board(), uniform, 8).batches(64))["legal"].any()


def arrays():
    """Bits spread up to the ends of arrays of each shape, whose memory is lent and used again."""
    sizes = [othello.Board(size=size) for size in (4, 6, 8, 10)]
    sizes += [gomoku.Board(size, connect=3) for size in (3, 7, 8, 15, 16, 17, 26)]
    for board in (*sizes, lines.Board()):
        env = pg.VecEnv(board, 3)
        observation, legal = env.reset()
        corner, expected = observation[2:], env.board(2).observation()
        for _ in range(4):
            observation, legal, _, _ = env.step(legal.argmax(axis=1))
        assert np.array_equal(legal[2], env.board(2).legal_mask())
        del env, observation, legal
        assert np.array_equal(corner[0], expected)


def tables():
    """Zeroed pages, small and huge, prefetches from one thread and two, and Othello's network."""
    endgame = played(othello.Board(), 44)
    assert othello.solve(endgame, table_mb=1).score == othello.solve(endgame, threads=2).score
    board = played(othello.Board(), 20)
    for engine in (othello.Engine(depth=6), othello.Engine(nodes=20_000, table_mb=1)):
        assert board.is_legal(engine(board))
    assert othello.PatternEvaluator.untrained()(board) == 0


def other_engines():
    """Gomoku's vector loads, up to the last points of the smallest and the largest board."""
    for size, rule in ((5, "freestyle"), (15, "renju"), (26, "standard")):
        board = played(gomoku.Board(size=size, rule=rule), 8)
        for threads in (1, 2):
            assert board.is_legal(gomoku.Engine(nodes=2000, threads=threads)(board))
        gomoku.solve(board, nodes=500)
    board = played(lines.Board(), 15)
    assert board.is_legal(lines.Engine(nodes=2000)(board))


if __name__ == "__main__":
    views()
    shown_boards()
    kernels()
    arrays()
    tables()
    other_engines()
    print(pg.simd())
