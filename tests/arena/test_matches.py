"""Matches, their openings, round-robins and runs of Color Lines."""

import concurrent.futures
import itertools
import json
import os
import pickle
import threading

import numpy as np
import pytest

import plyground as pg
from plyground import _core, arena, gomoku, lines, othello
from support.positions import BEFORE_A_PASS, STARTS, finished, first_move, give_up, played

SQUARES = othello.SquareEvaluator(othello.TEXTBOOK_SQUARES)
TWO_PLAYER_STARTS = [name for name in STARTS if "lines" not in name]
HOSTILE_NAME = "<script>&\x1b[2J\rname"


class Named:
    """A Python agent with a name, that plays as `choose` does."""

    def __init__(self, name, choose=first_move):
        self.name, self.choose = name, choose

    def __call__(self, board):
        return self.choose(board)


def moves(result):
    return [game.moves for game in result.games]


def shape(board):
    return min(board.transformed(k).key() for k in range(8))


@pytest.mark.parametrize("name", TWO_PLAYER_STARTS)
def test_each_opening_is_played_once_with_either_colour(name):
    board = STARTS[name]()
    result = pg.match(Named("a"), pg.Random(), board, games=12, seed=5)
    openings = arena.openings(board, 6, seed=5)
    assert len(result.games) == 12
    for index, game in enumerate(result.games):
        opening, side = openings[index // 2], (pg.BLACK, pg.WHITE)[index % 2]
        assert (type(game), game.board.rewound()) == (getattr(pg, board.game).Game, board)
        assert game.moves[: opening.ply] == opening.moves
        assert list(game.times) == list(range(opening.ply, game.board.ply))
        assert game.headers[side.name.title()] == "a"
        assert result.points[index] == (1 + side * game.board.result()) / 2
        for ply in game.times:
            before = game.board.rewound(ply)
            assert before.turn != side or game.moves[ply] == first_move(before)
    assert [result.wins, result.draws, result.losses] == [*map(result.points.count, (1, 0.5, 0))]
    assert result.score == (result.wins + result.draws / 2) / 12
    assert board == STARTS[name]()


# Each judge looks further than the search that picks the openings.
@pytest.mark.parametrize(
    ("module", "judge"),
    [(othello, pg.AlphaBeta(3, width=12)), (gomoku, gomoku.Engine(nodes=3000))],
    ids=["othello", "gomoku"],
)
def test_openings_are_distinct_seeded_and_more_level_than_random_ones(module, judge):
    def imbalance(boards):
        leads = [judge.search(board).score for board in boards]
        return np.mean(np.abs(np.clip(leads, *np.quantile(leads, [0.05, 0.95]))))

    board = module.Board()
    openings = arena.openings(board, 150, seed=1)
    assert len(set(map(shape, openings))) == 150
    assert openings[:1] != arena.openings(board, 150, seed=2)[:1]
    assert openings == arena.openings(board, 150, seed=1)
    unjudged = [played(board, openings[0].ply, seed) for seed in range(150)]
    assert imbalance(openings) < imbalance(unjudged)


def test_deterministic_agents_never_replay_a_game():
    result = pg.match(gomoku.ClassicScorer(), pg.AlphaBeta(1), gomoku.Board(size=9), games=100)
    assert len(set(map(tuple, moves(result)))) == 100


def test_an_agent_draws_a_match_with_itself():
    result = pg.match(pg.AlphaBeta(2), pg.AlphaBeta(2), othello.Board())
    assert (len(result.points), result.score, result.elo) == (200, 0.5, 0)
    assert result.elo_interval[0] == pytest.approx(-result.elo_interval[1])


def test_the_stronger_agent_wins_from_either_seat():
    agents = [pg.AlphaBeta(3, SQUARES), pg.Random()]
    won, lost = (pg.match(*pair, othello.Board(), games=60) for pair in (agents, agents[::-1]))
    assert won.elo_interval[0] > 100
    assert lost.elo_interval[1] < -100


def test_openings_continue_from_the_board_given():
    board = othello.Board.from_moves(BEFORE_A_PASS)
    for game in pg.match(first_move, pg.Random(), board, games=4).games:
        assert game.moves[:17] == [*board.moves, othello.PASS]


def test_too_few_openings_bring_a_warning():
    with pytest.warns(UserWarning, match="share only"):
        result = pg.match(first_move, first_move, played(othello.Board(), 58), games=50)
    assert len(result.games) == 50


def test_given_openings_are_played_in_order():
    boards = [othello.Board.from_moves(line) for line in ("f5", "f5d6", "f5f6e6")]
    given = [*boards[:2], pg.Game.from_board(boards[2])]
    result = pg.match(first_move, pg.Random(), othello.Board(), openings=given)
    starts = [game.board.rewound(min(game.times)) for game in result.games]
    assert starts == [board for board in boards for _ in range(2)]
    endless = itertools.cycle(boards)
    assert len(pg.match(first_move, first_move, othello.Board(), 3, openings=endless).games) == 3


@pytest.mark.parametrize("opening", ["", "h8", "h8i9j9"])
@pytest.mark.parametrize("first", [pg.BLACK, pg.WHITE])
def test_time_and_nodes_are_charged_to_the_right_agent(opening, first):
    agent, board = pg.AlphaBeta(2), gomoku.Board.from_moves(opening, first=first)
    result = pg.match(agent, pg.Random(), board, openings=[board])
    own = [
        (agent.search(game.board.rewound(ply)).nodes, seconds)
        for game, side in zip(result.games, (pg.BLACK, pg.WHITE), strict=True)
        for ply, seconds in game.times.items()
        if game.board.rewound(ply).turn == side
    ]
    nodes, seconds = np.mean(own, axis=0)
    assert result.nodes_per_move == pytest.approx((nodes, 0))
    assert result.seconds_per_move[0] == pytest.approx(seconds)


def test_streams_come_from_the_runs_seed_the_agents_seed_and_the_games_number():
    def games(agent, seed):
        board = gomoku.Board()
        return moves(pg.match(agent, agent, board, seed=seed, openings=[board]))

    used = pg.Random(seed=1)
    used(gomoku.Board())
    first = games(pg.Random(seed=1), 0)
    assert first == games(used, 0) == games(used, 0)
    assert first[0] not in (first[1], games(used, 1)[0], games(pg.Random(seed=2), 0)[0])


@pytest.mark.parametrize(
    "run",
    [
        lambda **how: pg.match(pg.Random(), pg.AlphaBeta(1), othello.Board(), 30, seed=3, **how),
        lambda **how: pg.match(pg.Random(), first_move, gomoku.Board(9), 10, seed=3, **how),
        lambda **how: pg.evaluate(pg.Random(), lines.Board(), 30, seed=3, **how),
    ],
    ids=["native", "python", "lines"],
)
def test_the_games_are_the_same_wherever_they_are_played(run):
    alone = moves(run(threads=1))
    assert moves(run(threads=2)) == moves(run(threads=7)) == moves(run()) == alone
    with concurrent.futures.ThreadPoolExecutor(2) as executor:
        assert moves(run(executor=executor)) == alone


def test_a_long_run_does_not_repeat_itself_between_batches():
    report = pg.evaluate(pg.Random(), lines.Board(), games=5000, max_turns=1)
    assert len({game.board.key() for game in report.games}) == 5000


@pytest.mark.not_under("Pyodide", reason="there are no threads")
def test_python_agents_stay_on_the_calling_thread_unless_they_are_concurrent(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    seen, together = set(), threading.Barrier(2)

    def noting(board):
        seen.add(threading.get_ident())
        return first_move(board)

    def meeting(board):
        together.wait(60)
        return first_move(board)

    pg.match(noting, pg.AlphaBeta(1, noting), othello.Board(), games=4)
    assert seen == {threading.get_ident()}
    meeting.concurrent = True
    report = pg.evaluate(meeting, lines.Board(), games=2, max_turns=1)
    assert report.turns.tolist() == [1, 1]
    together.reset()
    waited = set()

    def scoring(board):
        if threading.get_ident() not in waited:
            waited.add(threading.get_ident())
            together.wait(60)
        return 0

    scoring.concurrent = True
    pg.match(pg.AlphaBeta(1, scoring), pg.Random(), othello.Board(), games=2)
    assert len(waited) == 2


def test_a_subclass_that_chooses_its_own_moves_is_obeyed():
    class Lowest(pg.Random):
        def __call__(self, board):
            return first_move(board)

    results = (pg.match(agent, pg.Random(), othello.Board(), 2) for agent in (Lowest(), first_move))
    assert moves(next(results)) == moves(next(results))


@pytest.mark.parametrize("threads", [1, 3])
def test_an_agents_mistakes_reach_the_caller(threads):
    seen, mistake = [], ZeroDivisionError("mine")

    def play(choose):
        pg.match(pg.Random(), Named("Bob", choose), gomoku.Board(), games=6, threads=threads)

    def taken_point(board):
        seen.append(str(board))
        return board.moves[0]

    def failing(board):
        raise mistake

    with pytest.raises(pg.IllegalMoveError, match=r"Bob.*h8 is illegal") as caught:
        play(taken_point)
    assert any(position in str(caught.value) for position in seen)
    with pytest.raises(TypeError, match=r"Bob.*NoneType"):
        play(lambda board: None)
    with pytest.raises(ZeroDivisionError) as caught:
        play(failing)
    assert caught.value is mistake


def test_a_forfeit_loses_one_game_and_the_match_goes_on():
    def only_as_black(board):
        return (first_move if board.turn == pg.BLACK else give_up)(board)

    result = pg.match(pg.Random(), only_as_black, othello.Board(), games=6)
    assert (result.forfeits, result.points[::2]) == ((0, 3), [1, 1, 1])
    reasons = [game.headers.get("Termination") for game in result.games]
    assert reasons == ["forfeit: no reply", None] * 3
    assert [game.result for game in result.games[::2]] == [1, 1, 1]
    assert "forfeits" in str(result)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"games": 0}, ValueError, "games"),
        ({"games": 10**9}, ValueError, "games"),
        ({"seed": -1}, ValueError, "seed"),
        ({"threads": 0}, ValueError, "threads"),
        ({"threads": 10**6}, ValueError, "threads"),
        ({"executor": 4}, TypeError, "executor"),
        ({"a": pg.Random}, TypeError, "call it"),
        ({"b": gomoku.ClassicScorer()}, TypeError, "for gomoku"),
        ({"board": lines.Board()}, TypeError, "use evaluate"),
        ({"board": finished(othello.Board())}, ValueError, "over"),
        ({"openings": []}, ValueError, "empty"),
        ({"openings": [gomoku.Board()]}, TypeError, r"openings\[0\]"),
        ({"openings": [finished(othello.Board())]}, ValueError, r"openings\[0\]"),
    ],
)
def test_a_bad_match_is_refused(options, error, message):
    usual = {"a": pg.Random(), "b": pg.Random(), "board": othello.Board(), "games": 2}
    with pytest.raises(error, match=message):
        pg.match(**{**usual, **options})


def test_a_round_robin_rates_every_agent_on_the_same_openings():
    agents = {
        "weak": pg.Random(),
        "strong": pg.AlphaBeta(4, SQUARES),
        "fair": pg.Minimax(1, SQUARES),
    }
    result = pg.round_robin(agents, othello.Board(), games=40)
    assert [rating.name for rating in result.ratings] == ["strong", "fair", "weak"]
    assert list(result.matches) == list(itertools.combinations(agents, 2))
    assert sum(rating.elo for rating in result.ratings) == pytest.approx(0, abs=1e-6)
    for rating in result.ratings:
        won = [
            (match.wins, match.losses)[pair.index(rating.name)]
            for pair, match in result.matches.items()
            if rating.name in pair
        ]
        assert (rating.wins, rating.wins + rating.draws + rating.losses) == (sum(won), 80)
        assert rating.score == (rating.wins + rating.draws / 2) / 80
        assert rating.elo_interval[0] < rating.elo < rating.elo_interval[1]
    alone = pg.match(agents["strong"], agents["fair"], othello.Board(), games=40)
    assert moves(result.matches["strong", "fair"]) == moves(alone)
    assert result.matches["strong", "fair"].games[1].headers["White"] == "strong"


def test_a_round_robin_tells_namesakes_apart_and_counts_forfeits():
    result = pg.round_robin([pg.Random(), pg.Random(), give_up], othello.Board(), games=4)
    forfeits = {rating.name: rating.forfeits for rating in result.ratings}
    assert forfeits == {"Random()": 0, "Random() #2": 0, "give_up": 8}
    for agents in ([pg.Random()], itertools.repeat(pg.Random())):
        with pytest.raises(ValueError, match="number of agents"):
            pg.round_robin(agents, othello.Board())


def test_evaluate_deals_each_game_afresh_with_the_boards_options():
    def run(agent, board_seed, seed=0):
        board = lines.Board(board_seed, scoring="klines", show_cells=True)
        return pg.evaluate(agent, board, games=6, seed=seed, max_turns=40)

    def deals(report):
        return [game.board.rewound().key() for game in report.games]

    report = run(pg.Expectimax(1, lines.WindowEvaluator({"three": 1, "four": 3})), 0)
    assert deals(report) == deals(run(first_move, 9)) != deals(run(first_move, 0, seed=1))
    assert len(set(deals(report))) == 6
    for index, game in enumerate(report.games):
        replayed = lines.Board.from_moves(game.moves, game.board.seed, **game.board.rules)
        assert replayed.rules == {"scoring": "klines", "show_cells": True}
        assert (replayed.score, replayed.ply) == (report.scores[index], report.turns[index])
        assert report.truncated[index] == (not replayed.is_over()) <= (replayed.ply == 40)
    assert report.mean_score == report.scores.mean() > 0
    assert report.score_interval[0] < report.mean_score < report.score_interval[1]
    assert report.truncated.any()
    assert "cut short" in str(report)


def test_an_evaluated_agent_cannot_read_the_future():
    seen = []

    def peeker(board):
        assert board.moves == []
        board.push(move := first_move(board))
        seen.append(board)
        return move

    (game,) = pg.evaluate(peeker, lines.Board(), games=1, max_turns=10).games
    assert len(seen) == 10
    assert all(guess != game.board.rewound(ply) for ply, guess in enumerate(seen, 1))


def test_evaluate_is_for_color_lines():
    with pytest.raises(TypeError, match="use match"):
        pg.evaluate(pg.Random(), othello.Board())


@pytest.mark.parametrize(
    "run",
    [
        lambda agent: pg.match(agent, pg.Random(), othello.Board(), games=1),
        lambda agent: pg.round_robin([agent, pg.Random()], othello.Board(), games=2),
        lambda agent: pg.evaluate(agent, lines.Board(), games=1),
    ],
    ids=["match", "round_robin", "evaluate"],
)
def test_a_result_prints_safely_and_can_be_stored(run):
    result = run(Named(HOSTILE_NAME))
    text, page = str(result), result._repr_html_()
    assert r"<script>&\x1b[2J\rname" in text
    assert "&lt;script&gt;&amp;" in page
    assert "<script>" not in page
    assert page.count("<tr>") == 3
    assert str(pickle.loads(pickle.dumps(result))) == text
    assert all(hasattr(result, key) for key in json.loads(json.dumps(result.to_dict())))


def test_openings_under_other_rules_are_refused():
    with pytest.raises(ValueError, match=r"openings\[0\].*freestyle"):
        pg.match(first_move, first_move, gomoku.Board(rule="renju"), openings=[gomoku.Board()])


def test_a_repeated_opening_brings_a_warning():
    with pytest.warns(UserWarning, match="share only"):
        pg.match(first_move, first_move, othello.Board(), openings=[othello.Board()] * 2)


def test_an_evaluation_tells_of_forfeits():
    report = pg.evaluate(give_up, lines.Board(), games=3)
    assert report.forfeits == 3
    assert "forfeit" in str(report)


def test_a_bad_run_is_refused_before_its_openings_are_drawn(monkeypatch):
    monkeypatch.setattr(_core, "balanced_openings", lambda *_: pytest.fail("drawn"))
    for agent in ("random", othello.HistoryPlayer()):
        with pytest.raises(TypeError):
            pg.match(pg.Random(), agent, gomoku.Board())
    with pytest.raises(ValueError, match="games"):
        pg.round_robin([pg.Random()] * 50, gomoku.Board(), games=50_000)


def test_a_name_cannot_break_a_title():
    def agent(board):
        return first_move(board)

    agent.name = "two\nlines"
    assert "two\nlines" not in str(pg.evaluate(agent, lines.Board(), games=1))
