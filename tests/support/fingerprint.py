"""Results that a seed fixes on every machine. None depends on the shipped weights."""

import hashlib

import numpy as np

import plyground as pg
from plyground import gomoku, lines, othello


def digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _random_game(board):
    """Everything that the board shows, at each ply of a game."""
    board, agent, shown = board.copy(), pg.Random(seed=1), []
    while not board.is_over():
        board.push(agent(board))
        arrays = board.cells, board.observation().astype("<f4"), board.legal_mask()
        shown.append((board.key(), [array.tobytes() for array in arrays]))
    return board, shown


def _search(agent, board):
    found = agent.search(board)
    return found.score.hex(), found.pv, found.nodes


def uneven(kind):
    """An evaluator whose sums would round differently in another order."""
    return kind(1 / np.arange(3, 3 + len(kind().weights)))


def fingerprint():
    """Digests of the games, which hold for good, and one of searches, which holds for a release."""
    boards = othello.Board(), gomoku.Board(rule="renju"), lines.Board(seed=1)
    ends, shown = zip(*map(_random_game, boards), strict=True)
    discs, stones, balls = (board.rewound(20) for board in ends)
    versus = pg.match(pg.Random(1), pg.Random(2), boards[0], seed=3, openings=[boards[0], discs])
    alone = pg.evaluate(pg.Random(1), boards[2], games=3, seed=3)
    searches = [
        _search(pg.AlphaBeta(5, uneven(othello.SquareEvaluator)), discs),
        _search(pg.AlphaBeta(5, uneven(othello.FeatureEvaluator)), discs),
        _search(othello.StabilityPlayer(), discs),
        _search(othello.HistoryPlayer(), ends[0].rewound(52)),
        _search(pg.AlphaBeta(3, uneven(gomoku.PatternEvaluator), width=10), stones),
        _search(pg.MCTS(300, noise=0.25, temperature=1), discs),
        _search(pg.MCTS(300, evaluator=uneven(gomoku.PatternEvaluator), gumbel=True), stones),
        _search(pg.MCTS(50), balls),
        [array.tobytes() for array in pg.selfplay(discs, pg.MCTS(20), games=3).arrays().values()],
        _search(pg.Expectimax(2, uneven(lines.WindowEvaluator)), balls),
    ]
    return {
        **{board.game: digest(plies) for board, plies in zip(boards, shown, strict=True)},
        "match": digest([game.moves for game in versus.games]),
        "evaluate": digest([game.moves for game in alone.games]),
        "searches": digest(searches),
    }
