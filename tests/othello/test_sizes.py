"""Othello on 4x4, 6x6 and 10x10: its rules, searches and evaluators against the plain versions."""

import itertools
import pickle
import random

import numpy as np
import pytest

import plyground as pg
from plyground import othello
from plyground.othello import Board, SquareEvaluator
from support import plain_othello as plain
from support import plain_search
from support.fresh_python import output_of
from support.platforms import LEVELS
from support.positions import finished, played

each_size = pytest.mark.parametrize("size", [4, 6, 10])


@pytest.mark.parametrize("level", LEVELS)
def test_every_size_follows_the_plain_rules_on_every_instruction_set(level):
    code = """
        import random
        from support import plain_othello as plain
        for size, games in ((4, 20), (6, 4), (8, 1), (10, 1)):
            for seed in range(games):
                board = othello.Board(size=size)
                grid, side, chance = board.cells.tolist(), 1, random.Random(seed)
                while not board.is_over():
                    board.push(move := chance.choice(board.legal_moves()))
                    grid, side = plain.after(grid, side, move), -side
                    plain.assert_follows_the_rules(board, grid, side)
            ending = board.rewound(board.ply - 5)
            assert othello.perft(ending, 7) == plain.leaves(ending.cells.tolist(), ending.turn, 7)
        boards = [othello.Board(size=size) for size in othello.SIZES]
        print(pg.simd(), [pg.MCTS(100).search(board).score for board in boards])
    """
    used, scores = output_of(code, PLYGROUND_SIMD=level).split(maxsplit=1)
    assert scores == str([pg.MCTS(100).search(Board(size=size)).score for size in othello.SIZES])
    if used != level:
        pytest.skip(f"this processor has no {level}")


@each_size
def test_any_arrangement_follows_the_plain_rules_and_keeps_its_size(size):
    chance = np.random.default_rng(size)
    for side in (1, -1) * 8:
        cells = chance.choice([0, 1, -1], (size, size), p=chance.dirichlet([1, 1, 1]))
        board = Board.from_array(cells, side)
        plain.assert_follows_the_rules(board, cells.tolist(), side)
        assert Board.from_string(board.to_string()) == pickle.loads(pickle.dumps(board)) == board
        assert np.array_equal(board.observation(), [cells == side, cells == -side])
        assert np.flatnonzero(board.legal_mask()).tolist() == board.legal_moves()


def test_the_size_is_a_rule_unless_it_is_the_standard_one():
    boards = [Board(size=size) for size in othello.SIZES]
    assert [board.rules for board in boards] == [{"size": 4}, {"size": 6}, {}, {"size": 10}]
    assert [board.pass_move for board in boards] == [16, 36, othello.PASS, 100]
    assert [board.num_actions for board in boards] == [17, 37, 65, 101]
    assert boards[2] == Board()
    empty = [Board.from_array(np.zeros((size, size))) for size in othello.SIZES]
    for one, other in itertools.combinations(empty, 2):
        assert (one != other, one.key() != other.key()) == (True, True)


@each_size
def test_the_start_and_its_tree(size):
    board, middle = Board(size=size), size // 2
    assert board.cells[middle - 1 : middle + 1, middle - 1 : middle + 1].tolist() == [
        [-1, 1],
        [1, -1],
    ]
    assert othello.perft(board, 4) == plain.leaves(board.cells.tolist(), 1, 4)


def test_an_opening_keeps_its_shape_where_it_fits():
    def fitting(size):
        for name in othello.OPENINGS:
            try:
                cells = Board(name, size=size).cells
            except ValueError as error:
                refusals.append(str(error))
            else:
                assert np.array_equal(np.pad(cells, (10 - size) // 2), np.pad(Board(name).cells, 1))
                yield name

    refusals = []
    assert list(fitting(4)) == ["standard", "mirrored", "parallel", "wall", "pinwheel"]
    assert set(othello.OPENINGS) - set(fitting(6)) == {"twins"}
    assert tuple(fitting(10)) == othello.OPENINGS
    assert refusals[-1] == "the twins opening does not fit a board of 6x6"


@each_size
def test_a_game_with_a_pass_survives_transcripts_pickles_and_symmetries(size):
    games = (finished(Board(size=size), seed) for seed in itertools.count())
    board = next(game for game in games if size * size in game.moves)
    names = [board.move_name(move) for move in board.moves]
    for text in (" ".join(names), "".join(names).replace("pass", "")):
        assert Board.from_moves(text, size=size).moves == board.moves
    assert pickle.loads(pickle.dumps(board)).moves == board.moves
    for k in range(8):
        turned = board.transformed(k)
        assert np.array_equal(
            turned.cells, np.rot90(np.fliplr(board.cells) if k >= 4 else board.cells, k)
        )
        assert turned.moves == board.action_map(k)[board.moves].tolist()
        assert turned.canonical_key() == board.canonical_key()
    assert len({board.rewound(ply).canonical_key() for ply in range(board.ply)}) == board.ply


@each_size
def test_the_evaluators_count_as_the_plain_versions_do(size):
    weights = np.random.default_rng(0).integers(-99, 99, (size, size))
    squares, features = SquareEvaluator(weights), othello.FeatureEvaluator()
    for seed in range(6):
        board = played(Board(size=size), random.Random(seed).randrange(size * size), seed)
        grid, side = board.cells.tolist(), board.turn
        counted = dict(zip(features.names, features.features(board), strict=True))
        assert plain.features(grid, side).items() <= counted.items()
        assert othello.StabilityEvaluator()(board) == plain.stability_points(grid, side)
        assert squares(board) == side * (weights * board.cells).sum()


@each_size
def test_the_searches_agree_with_the_plain_ones(size):
    evaluate = othello.FeatureEvaluator()
    for plies in (size, size * size - 9):
        board = played(Board(size=size), plies, seed=1)
        score, move, nodes = plain_search.minimax(board, 3, evaluate)
        found = pg.Minimax(3).search(board)
        assert (found.score, found.move, found.nodes) == (score, move, nodes)
        assert pg.AlphaBeta(3).search(board).score == score
    board = played(Board(size=size), size * size - 9, seed=2)
    exact = plain.exact_margin(board.cells.tolist(), board.turn)
    assert othello.HistoryPlayer().search(board).score == exact


@pytest.mark.parametrize("size", [6, 10])
def test_the_players_beat_a_random_one(size):
    squares = pg.AlphaBeta(2, SquareEvaluator(size=size))
    classics = othello.StabilityPlayer(3), othello.HistoryPlayer(2, endgame=6)
    for agent in (pg.AlphaBeta(2), squares, *classics, pg.MCTS(50)):
        assert pg.match(agent, pg.Random(), Board(size=size), games=20).score > 0.7


def test_square_weights_carry_over_by_their_distance_from_the_edges():
    standard = SquareEvaluator().matrix
    for lines in ([0, 1, 6, 7], [0, 1, 2, 5, 6, 7], range(8), [0, 1, 2, 3, 3, 4, 4, 5, 6, 7]):
        carried = SquareEvaluator(size=len(lines)).matrix
        assert np.array_equal(carried, standard[np.ix_(lines, lines)])


@each_size
def test_square_weights_keep_their_size(size, tmp_path):
    squares = SquareEvaluator({"b1": 3}, size=size)
    assert squares.matrix.tolist() == [[0, 3] + [0] * (size - 2)] + [[0] * size] * (size - 1)
    squares.save(tmp_path / "w.json")
    assert SquareEvaluator.load(tmp_path / "w.json") == squares
    assert pickle.loads(pickle.dumps(squares)) == SquareEvaluator(squares.weights) == squares
    assert SquareEvaluator(size=size).with_weights({"b1": 3}) == squares


@pytest.mark.parametrize("size", [4, 6])
def test_the_solver_agrees_with_plain_minimax(size):
    boards = [played(Board(size=size), size * size - 11, seed) for seed in range(25)]
    margins = [plain.exact_margin(board.cells.tolist(), board.turn) for board in boards]
    cells = np.array([board.cells * board.turn for board in boards])
    for positions in (boards, cells, np.array([board.observation() for board in boards])):
        assert othello.label(positions).scores.tolist() == margins
    passes = 0
    for board, margin in zip(boards, margins, strict=True):
        solution, side = othello.solve(board), board.turn
        for move in solution.pv:
            board.push(move)
        assert (solution.score, board.margin() * side, board.is_over()) == (margin, margin, True)
        passes += board.pass_move in solution.pv
    assert passes


@pytest.mark.parametrize(
    ("size", "margin"),
    [(4, -10), pytest.param(6, -4, marks=[pytest.mark.slow, pytest.mark.timeout(1800)])],
)
def test_the_whole_game_has_its_published_value(size, margin):
    board = Board(size=size)
    solution = othello.solve(board, 2)
    print(solution)
    board.push_moves(solution.pv)
    assert (solution.score, board.margin(), board.is_over()) == (margin, margin, True)


@each_size
def test_datasets_and_environments_hold_the_boards(size, tmp_path):
    start = Board(size=size)
    pg.selfplay(start, pg.MCTS(8), games=2, out=tmp_path / "games")
    data = pg.Dataset.open(tmp_path / "games")
    rows, boards = data.arrays(), [data.board(row) for row in range(len(data))]
    assert data.start == start
    assert np.array_equal(rows["observation"], [board.observation() for board in boards])
    assert np.array_equal(rows["legal"], [board.legal_mask() for board in boards])
    for batch in data.batches(64):
        assert not batch["policy"][~batch["legal"]].any()
    evaluator = SquareEvaluator(size=size)
    assert othello.label(data, evaluator).scores.tolist() == list(map(evaluator, boards))
    assert len(othello.label([], evaluator)) == 0

    env, game = pg.VecEnv(start, 1), finished(start)
    env.reset()
    for ply, move in enumerate(game.moves[:-1], 1):
        observations = env.step([move])[0]
        assert np.array_equal(observations[0], game.rewound(ply).observation())


def test_tuning_on_six_by_six_ties_its_own_squares_and_gains():
    ones = SquareEvaluator(np.ones((6, 6)))
    tuned = pg.tune.by_play(ones, Board(size=6), games=2000, test_games=200)
    matrix = tuned.evaluator.matrix
    assert len(np.unique(matrix)) == 6
    assert np.array_equal(matrix, np.rot90(matrix))
    assert tuned.gain > 100


SIX, TEN = Board(size=6), Board(size=10)


def fit_patterns():
    return pg.tune.fit(othello.PatternEvaluator(), pg.selfplay(SIX, pg.Random(), games=4))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Board(size=7), "4, 6, 8 or 10, not 7"),
        (lambda: Board(size=-8), "4, 6, 8 or 10, not -8"),
        (lambda: Board.from_array(np.zeros((12, 12))), "4, 6 or 10 a side"),
        (lambda: Board.from_moves("g1", size=6), "not on this board"),
        (lambda: SIX.copy().push(othello.PASS), "0 to 36"),
        (lambda: othello.solve(TEN), "4x4, 6x6 and 8x8 only"),
        (lambda: othello.label([finished(TEN)]), "4x4, 6x6 and 8x8 only"),
        (lambda: othello.label([SIX, Board()]), "position 1 has size 8, but the first has 6"),
        (lambda: othello.label([SIX], othello.Engine()), "engine is for 8x8 only, not 6x6"),
        (lambda: othello.Engine()(SIX), "engine is for 8x8 only, not 6x6"),
        (lambda: othello.Engine().best_moves(TEN), "engine is for 8x8 only, not 10x10"),
        (lambda: othello.analyze(finished(SIX)), "engine is for 8x8 only"),
        (lambda: pg.match(othello.Engine(), pg.Random(), SIX), "engine is for 8x8 only"),
        (lambda: othello.PatternEvaluator()(SIX), "for 8x8 only, not 6x6"),
        (fit_patterns, "for 8x8 only, not 6x6"),
        (lambda: pg.AlphaBeta(2, SquareEvaluator())(SIX), "for 8x8 only, not 6x6"),
        (lambda: pg.MCTS(9, evaluator=SquareEvaluator(size=6))(TEN), "for 6x6 only, not 10x10"),
        (lambda: SquareEvaluator(size=5), "4, 6, 8 or 10, not 5"),
        (lambda: SquareEvaluator(np.ones((8, 8)), size=6), "expected 36 weights"),
        (lambda: SquareEvaluator(np.ones((4, 9))), "expected 36 weights"),
        (lambda: SquareEvaluator(size=6).with_weights(np.ones(64)), "expected 36 weights"),
        (lambda: SquareEvaluator({"g1": 1}, size=6), "g1"),
        (lambda: pg.match(pg.Random(), pg.Random(), SIX, openings=[Board()]), "has the rules"),
    ],
)
def test_what_does_not_fit_a_size_says_so(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_an_agent_that_remembers_follows_a_change_of_size():
    agent = pg.MCTS(20, reuse=True)
    for board in (SIX, TEN, Board(), Board(size=4), SIX):
        assert board.is_legal(agent(board))
