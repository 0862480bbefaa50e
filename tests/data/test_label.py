import concurrent.futures
import pickle
from dataclasses import replace

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from plyground.examples import Nim
from support.encoded_games import Coins, Dice, Unnumbered
from support.networks import Scrambler
from support.positions import BEFORE_A_PASS, finished, first_move, played, stones


def children(board):
    for move in board.legal_moves():
        child = board.copy()
        child.push(move)
        yield move, child


def test_labels_are_what_searches_in_turn_find():
    boards = [played(othello.Board(), plies, plies) for plies in range(12)]
    agent = pg.MCTS(16, Scrambler(boards[0]), noise=0.25, seed=5)
    found, labels = list(map(agent.search, boards)), pg.label(boards, agent)
    assert labels.scores.tolist() == [each.score for each in found]
    assert labels.moves.tolist() == [each.move for each in found]
    assert labels.nodes.tolist() == [16] * 12
    assert np.array_equal(labels.policies, [each.policy for each in found])
    assert (labels.move_scores, len(labels), repr(labels)) == (None, 12, "<Labels of 12 positions>")


@pytest.mark.parametrize("has_network", [False, True])
def test_no_label_depends_on_the_batch_the_threads_or_the_executor(has_network):
    data = pg.selfplay(othello.Board(size=6), pg.Random(), 3)
    agent = pg.MCTS(6, Scrambler(data.start) if has_network else None)
    expected = pg.label(map(data.board, range(len(data))), agent, all_moves=True, threads=1)
    with concurrent.futures.ProcessPoolExecutor(2) as pool:
        for options in ({"threads": 3}, {"batch": 1 + 4 * has_network, "executor": pool}):
            labels = pickle.loads(pickle.dumps(pg.label(data, agent, all_moves=True, **options)))
            for name in ("scores", "moves", "policies", "move_scores"):
                assert np.array_equal(getattr(labels, name), getattr(expected, name), True)
    assert np.array_equal(~np.isnan(expected.move_scores), data.arrays()["legal"])
    assert np.array_equal(pg.label(data, agent).scores, expected.scores)


@pytest.mark.parametrize("search", [pg.Minimax, pg.AlphaBeta])
@pytest.mark.parametrize(
    "board",
    [played(othello.Board(), 9), played(othello.Board(size=4), 9), played(gomoku.Board(7), 3)],
    ids=["othello", "ending", "gomoku"],
)
def test_a_moves_score_is_that_of_the_position_after_it(search, board):
    labels = pg.label([board], search(3), all_moves=True)
    for move, child in children(board):
        score = child.result() * child.turn * pg.WIN if child.is_over() else None
        score = -(search(2).search(child).score if score is None else score)
        score -= np.sign(score) * (abs(score) > pg.WIN / 2)
        assert labels.move_scores[0, move] == score
    assert labels.move_scores[0, labels.moves[0]] == labels.scores[0]


@pytest.mark.parametrize(
    ("agent", "size", "plies"),
    [(othello.Solver(), 4, 0), (othello.Solver(), 6, 20), (othello.Engine(depth=60), 8, 48)],
    ids=repr,
)
def test_exact_scores_are_the_solvers(agent, size, plies):
    data = pg.selfplay(othello.Board(size=size), pg.Random(), 4)
    boards = [data.board(row) for row in np.flatnonzero(data.arrays()["ply"] >= plies)]
    labels = pg.label(boards, agent, all_moves=True)
    for board, score, scores in zip(boards, labels.scores, labels.move_scores, strict=True):
        expected = {move: -othello.solve(child).score for move, child in children(board)}
        assert {move: scores[move] for move in np.flatnonzero(~np.isnan(scores))} == expected
        assert score == max(expected.values())


def test_the_solver_plays_perfectly():
    board = othello.Board(size=4)
    while not board.is_over():
        board.push(othello.Solver()(board))
    assert board.margin() == -10
    assert othello.Solver(outcome_only=True).search(othello.Board(size=4)).score == -1
    with pytest.raises(ValueError, match="not 10x10"):
        othello.Solver()(othello.Board(size=10))


@pytest.mark.parametrize(
    "agent", [gomoku.Engine(depth=3), gomoku.ClassicScorer(), pg.MCTS(200)], ids=repr
)
def test_every_move_but_the_block_scores_worse(agent):
    board = stones("a1 a2 a3 a4", "c1 c2 g7", size=7, turn=-1)
    scores = pg.label([board], agent, all_moves=True).move_scores[0]
    assert np.array_equal(~np.isnan(scores), board.legal_mask())
    assert np.flatnonzero(scores == np.nanmax(scores)).tolist() == [board.parse_move("a5")]


@pytest.mark.parametrize("agent", [othello.Engine(depth=4), othello.HistoryPlayer(2)], ids=repr)
def test_a_pass_has_the_positions_score(agent):
    labels = pg.label([othello.Board.from_moves(BEFORE_A_PASS)], agent, all_moves=True)
    assert (labels.moves[0], labels.move_scores[0, othello.PASS]) == (
        othello.PASS,
        labels.scores[0],
    )


@pytest.mark.parametrize("agent", [pg.Expectimax(1), lines.Engine(nodes=20)], ids=repr)
def test_every_move_of_color_lines_has_a_score(agent):
    board = lines.Board(seed=2)
    labels = pg.label([board], agent, all_moves=True)
    scores = labels.move_scores[0]
    assert np.array_equal(np.isfinite(scores), board.legal_mask())
    assert scores[labels.moves[0]] > np.nanquantile(scores, 0.8)


@pytest.mark.parametrize("rules", [Coins(), Dice()], ids=["extra turns", "chance"])
def test_games_in_python_are_scored_for_the_mover(rules):
    def value(state):
        if rules.is_terminal(state):
            return rules.utility(state)
        if rules.to_move(state) == pg.CHANCE:
            return sum(p * value(rules.result(state, a)) for a, p in rules.outcomes(state))
        mover = rules.to_move(state)
        return mover * max(mover * value(rules.result(state, a)) for a in rules.actions(state))

    data = pg.selfplay(rules.board(), pg.Random(), 3)
    data = data.filter(data.arrays()["ply"] > 1)
    labels = pg.label(data, pg.Expectiminimax(9), all_moves=True)
    for row in range(len(data)):
        board, legal = data.board(row), data.board(row).legal_moves()
        expected = [
            board.turn * value(rules.result(board.state, action)) if action in legal else np.nan
            for action in rules.all_actions
        ]
        assert labels.move_scores[row] == pytest.approx(expected, nan_ok=True)
        assert expected[labels.moves[row]] == pytest.approx(np.nanmax(expected))


def test_a_root_that_comes_again_has_all_its_moves():
    class Shuttle(pg.Rules):
        """Black may win at once, or go round to the same position."""

        def initial(self):
            return pg.BLACK

        def to_move(self, state):
            return state

        def actions(self, state):
            return ["wait", "win"] if state == pg.BLACK else ["wait"]

        def result(self, state, action):
            return -state if action == "wait" else None

        def is_terminal(self, state):
            return state is None

        def utility(self, state):
            return 1

    labels = pg.label([Shuttle().board()], pg.AlphaBeta(4), all_moves=True)
    assert labels.move_scores.tolist() == [[1, 1]]


def test_without_all_actions_moves_are_the_users_own():
    boards = [played(Unnumbered().board(), plies) for plies in (0, 2)]
    labels = pg.label(boards, pg.AlphaBeta(12), all_moves=True)
    numbered = pg.label([Nim().board(b.state) for b in boards], pg.AlphaBeta(12), all_moves=True)
    assert labels.moves.tolist() == [Nim().all_actions[move] for move in numbered.moves]
    for own, other in zip(labels.move_scores, numbered.move_scores, strict=True):
        assert own[~np.isnan(own)].tolist() == other[~np.isnan(other)].tolist()


def test_a_function_gives_moves_and_a_subclass_its_scores():
    class Doubled(pg.AlphaBeta):
        def search(self, board):
            found = super().search(board)
            return replace(found, score=2 * found.score)

    boards = [played(othello.Board(), plies) for plies in range(5)]
    labels = pg.label(boards, first_move)
    assert labels.moves.tolist() == labels.policies.argmax(axis=1).tolist()
    assert labels.moves.tolist() == list(map(first_move, boards))
    assert np.isnan(labels.scores).all()
    plain = pg.label(boards, pg.AlphaBeta(2)).scores
    assert np.array_equal(pg.label(boards, Doubled(2)).scores, 2 * plain)


def test_what_has_no_score_is_reported():
    boards = [othello.Board(), finished(othello.Board())]
    with pytest.warns(UserWarning, match="the game is over in 1 position"):
        labels = pg.label(boards, pg.AlphaBeta(1), all_moves=True)
    assert (labels.moves[1], np.isnan(labels.scores).tolist()) == (-1, [False, True])
    assert np.isnan(labels.move_scores[1]).all()
    with pytest.warns(UserWarning, match="does not judge positions"):
        pg.label(boards[:1], pg.Random(), all_moves=True)
    assert len(pg.label([], pg.Random(), all_moves=True).move_scores) == 0


@pytest.mark.parametrize(
    ("positions", "agent", "words"),
    [
        (othello.Board(), pg.Random(), "positions must be a list of boards"),
        ([othello.Board(), 5], pg.Random(), r"positions\[1\] must be a board"),
        ([othello.Board(), othello.Board(size=6)], pg.Random(), r"positions\[1\] is othello"),
        ([othello.Board()], othello.SquareEvaluator(), "give it to a search"),
        ([othello.Board()], first_move, "all_moves needs one of the library's own searches"),
        ([gomoku.Board()], othello.Engine(), "gomoku"),
    ],
)
def test_bad_arguments_are_named(positions, agent, words):
    with pytest.raises((TypeError, ValueError), match=words):
        pg.label(positions, agent, all_moves=True)
