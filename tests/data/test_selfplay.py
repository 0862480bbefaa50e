import json

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from plyground.cli import main
from support.datasets import check_by_replay, same_rows, uniform_network
from support.networks import Scrambler
from support.positions import BEFORE_A_PASS, STARTS, STARTS_WITH_A_PASS, first_move, give_up

DRAWN_GAME = (
    "f5d6c5f4e3c6d3f6e6d7g3c4e7f7g5c3b4g4g6h4h5h6h3h2f3b3d2b5a3c2a4a5e2a2b6a6c7d8e8c1f2c8b8f8g8d1g2"
    "e1f1b7a8a7a1h1g7g1b2b1"
)


@pytest.mark.parametrize("on_disk", [False, True])
@pytest.mark.parametrize("start", STARTS)
def test_every_row_agrees_with_a_replay(start, on_disk, tmp_path):
    board = STARTS[start]()
    out = tmp_path / "data" if on_disk else None
    data = pg.selfplay(board, pg.MCTS(12), games=7, seed=3, out=out, shard_games=3)
    dealt = board.game == "lines"
    ends = check_by_replay(data, lambda n: data.game(n).board.rewound() if dealt else board)
    assert [game.board for game in data.games()] == ends
    assert all(end.is_over() and end.rules == board.rules for end in ends)
    observations = data.arrays()["observation"]
    for row in (*range(0, len(data), 11), -1):
        assert np.array_equal(data.board(row).observation(), observations[row])


def test_passes_and_draws_have_the_right_values():
    data = pg.selfplay(othello.Board(), pg.Random(), games=150)
    ends = check_by_replay(data, lambda _: othello.Board())
    assert {end.result() for end in ends} == {1, 0, -1}
    assert othello.PASS in data.arrays()["action"]


def test_an_opening_with_a_hidden_pass_keeps_its_signs():
    opened = othello.Board.from_moves(BEFORE_A_PASS + "c3")
    assert opened.cells[2, 2] == pg.WHITE
    check_by_replay(pg.selfplay(opened, pg.AlphaBeta(2), games=6), lambda _: opened)
    data = pg.selfplay(othello.Board(), pg.AlphaBeta(2), games=2, openings=[opened])
    check_by_replay(data, lambda _: othello.Board())
    rows = data.arrays()
    assert rows["action"][:18].tolist() == opened.moves
    assert np.array_equal(rows["opening"], rows["ply"] < 18)


def test_a_start_that_must_pass():
    board = othello.Board.from_string(STARTS_WITH_A_PASS)
    rows = pg.selfplay(board, othello.HistoryPlayer(), games=1, opening_plies=0).arrays()
    assert rows["action"][0] == othello.PASS
    assert rows["margin"].tolist() == rows["score"].tolist() == [-48, 48, -48, 48]


def test_a_drawn_game_is_worth_nothing_to_either_side():
    rows = pg.Dataset.from_games([othello.Board.from_moves(DRAWN_GAME)]).arrays()
    assert not any(rows[key].any() for key in ("value", "margin", "truncated"))


def test_policies_and_scores_are_the_searchs_own():
    agent, board = pg.AlphaBeta(2), gomoku.Board(size=9)
    data = pg.selfplay(board, agent, games=2, explore=0.2)
    rows = data.arrays()
    assert np.array_equal(rows["policy"], np.eye(81)[rows["action"]])
    assert np.array_equal(np.isnan(rows["score"]), rows["opening"])
    for row in np.flatnonzero(~rows["opening"]):
        found = agent.search(data.board(row))
        assert (rows["action"][row], rows["score"][row]) == (found.move, np.float32(found.score))
    rows = pg.selfplay(othello.Board(), pg.MCTS(50, prove=False), games=2).arrays()
    visits = 50 * rows["policy"][~rows["opening"]]
    assert np.allclose(visits, visits.round(), atol=1e-4)
    assert (np.count_nonzero(visits, axis=1) > 1).mean() > 0.8


@pytest.mark.parametrize("board", [othello.Board(), gomoku.Board()], ids=lambda board: board.game)
def test_a_deterministic_agent_gets_varied_games(board):
    def different(**options):
        data = pg.selfplay(board, pg.AlphaBeta(1), games=60, **options)
        return len({tuple(game.moves) for game in data.games()})

    assert (different(), different(opening_plies=0)) == (60, 1)
    assert different(opening_plies=0, explore=0.3) > 55


def test_explore_is_the_share_of_random_moves():
    rows = pg.selfplay(othello.Board(), pg.AlphaBeta(1), games=100, explore=0.25).arrays()
    assert rows["opening"][rows["ply"] < 10].all()
    assert rows["opening"][rows["ply"] >= 10].mean() == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize("board", [lines.Board(), othello.Board()], ids=lambda board: board.game)
def test_max_turns_marks_the_games_that_it_cuts(board):
    agent = pg.Expectimax() if board.game == "lines" else pg.AlphaBeta(1)
    data = pg.selfplay(board, agent, games=3, max_turns=25)
    check_by_replay(data, lambda number: data.game(number).board.rewound())
    rows = data.arrays()
    assert (len(data), rows["truncated"].all(), data.game(0).result) == (75, True, None)
    assert rows["value"].any() == (board.game == "lines")


@pytest.mark.parametrize("start", ["othello", "renju", "lines"])
def test_the_seed_alone_fixes_the_rows(start, tmp_path):
    def run(**options):
        return pg.selfplay(STARTS[start](), pg.MCTS(10, temperature=1), games=12, **options)

    plain = run(seed=1, threads=1)
    assert same_rows(plain, run(seed=1, threads=5, shard_games=5, out=tmp_path / "data"))
    assert not same_rows(plain, run(seed=2))


def test_a_python_agent_plays_on_a_copy_and_needs_a_tag_to_be_stored(tmp_path):
    def vandal(board):
        move = first_move(board)
        board.push(move)
        return move

    out, board = tmp_path / "data", othello.Board()
    uses_python = vandal, pg.AlphaBeta(1, lambda _: 0), pg.MCTS(2, uniform_network(board))
    for agent in uses_python:
        with pytest.raises(ValueError, match="tag"):
            pg.selfplay(board, agent, games=2, out=out)
    assert not out.exists()
    check_by_replay(pg.selfplay(board, vandal, games=2, out=out, tag="v1"), lambda _: board)
    with pytest.raises(ValueError, match="its tag is 'v1', not 'v2'"):
        pg.selfplay(board, vandal, games=2, out=out, tag="v2")


def test_an_agents_failure_stops_the_run():
    with pytest.raises(pg.IllegalMoveError, match="agent <lambda>"):
        pg.selfplay(othello.Board(), lambda _: "d4", games=2)
    with pytest.raises(pg.Forfeit, match="no reply"):
        pg.selfplay(othello.Board(), give_up, games=2)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"games": 0}, "games"),
        ({"games": 10**6}, "without out="),
        ({"explore": 2}, "explore"),
        ({"part": (1, 2)}, "out="),
        ({"shard_games": 0}, "shard_games"),
        ({"openings": []}, "empty"),
    ],
)
def test_bad_settings_are_refused(options, words):
    with pytest.raises(ValueError, match=words):
        pg.selfplay(othello.Board(), pg.Random(), **options)


def test_the_command_writes_what_the_function_does(tmp_path, capsys):
    out = tmp_path / "data"
    command = f"selfplay gomoku mcts:simulations=9 --size 7 --games 5 --seed 2 --json --out {out}"
    assert main(command.split()) == 0
    expected = pg.selfplay(gomoku.Board(7), pg.MCTS(9), games=5, seed=2)
    assert json.loads(capsys.readouterr().out)["rows"] == len(expected)
    assert same_rows(pg.Dataset.open(out), expected)
    assert main([*command.split(), "--seed", "3"]) == 2
    assert capsys.readouterr().err.splitlines() == [
        f"plyground: error: {out} holds a dataset with other settings: its seed is 2, not 3"
    ]


def test_the_commands_start_from_a_file_of_openings(tmp_path, capsys):
    listed, out = tmp_path / "openings.txt", tmp_path / "data"
    listed.write_text("f5d6c3\nf5f6e6f4\n")
    assert main(f"selfplay othello random --games 2 --openings {listed} --out {out}".split()) == 0
    assert [game.moves[:3] for game in pg.Dataset.open(out).games()] == [[37, 43, 18], [37, 45, 44]]
    capsys.readouterr()
    assert main(f"match othello random random --json --openings {listed}".split()) == 0
    games = json.loads(capsys.readouterr().out)["games"]
    assert [game[1] for game in games] == ["d6", "d6", "f6", "f6"]


@pytest.mark.parametrize("has_network", [False, True])
def test_fast_moves_get_few_simulations_and_no_noise(has_network):
    board = gomoku.Board(size=6)
    network = Scrambler(board) if has_network else None
    agent = pg.MCTS(29, network, noise=0.25, temperature=1, prove=False)
    data = pg.selfplay(board, agent, 60, fast_simulations=3, fast_share=0.7)
    rows = data.arrays()
    fast, chosen = rows["fast"], ~rows["opening"]
    assert not fast[~chosen].any()
    assert fast[chosen].mean() == pytest.approx(0.7, abs=0.04)
    for mask, simulations in ((fast, 3), (chosen & ~fast, 29)):
        visits = rows["policy"][mask] * simulations
        assert np.allclose(visits, visits.round(), atol=1e-4)
    check_by_replay(data, lambda _: board)
    if has_network:
        quiet = pg.MCTS(3, network, prove=False).search_many(map(data.board, np.flatnonzero(fast)))
        # Equal logits, which are rare, are tried in the order that each search's stream gives.
        assert ([found.policy for found in quiet] == rows["policy"][fast]).all(1).mean() > 0.995


def test_fast_moves_and_resignations_are_the_same_however_they_are_played(tmp_path):
    board = othello.Board(size=6)
    agent = pg.MCTS(12, Scrambler(board), reuse=True, cache=99)
    options = {"games": 20, "fast_simulations": 2, "resign": -0.7, "resign_playthrough": 0.4}
    expected = pg.selfplay(board, agent, **options, batch=1)
    assert same_rows(pg.selfplay(board, agent, **options, batch=3, threads=3), expected)
    pg.selfplay(board, agent, **options, out=tmp_path, tag="a", shard_games=6)
    assert same_rows(pg.Dataset.open(tmp_path), expected)
    with pytest.raises(ValueError, match="its resign is"):
        pg.selfplay(board, agent, **options | {"resign": -0.6}, out=tmp_path, tag="a")


def test_a_game_is_given_up_where_the_same_game_without_resigning_first_looks_lost():
    board, agent = othello.Board(size=6), pg.MCTS(10)
    whole = pg.selfplay(board, agent, 300).arrays()
    data = pg.selfplay(board, agent, 300, resign=-0.6, resign_playthrough=0.3)
    rows, outcomes, resigned = data.arrays(), [], 0
    for number in range(300):
        full, own = (
            {k: v[each["game"] == number] for k, v in each.items()} for each in (whole, rows)
        )
        hopeless = np.flatnonzero(full["score"][:-1] <= -0.6)[:1].tolist()
        if own["resigned"].any():
            resigned += 1
            assert np.flatnonzero(own["resigned"]).tolist() == hopeless == [len(own["ply"]) - 1]
            assert np.array_equal(own["action"], full["action"][: hopeless[0] + 1])
            assert own["value"][::-1].tolist() == [(-1) ** (1 + n) for n in range(hopeless[0] + 1)]
            assert not (own["truncated"] | own["would_resign"] | ~np.isnan(own["margin"])).any()
            game = data.game(number)
            assert game.result == game.board.turn
        else:
            assert np.flatnonzero(own["would_resign"]).tolist() == hopeless
            assert np.array_equal(own["value"], full["value"])
            outcomes += full["value"][hopeless].tolist()
    report, wrong = data.resignations(), sum(value >= 0 for value in outcomes)
    assert report[:4] == (resigned, len(outcomes), wrong, wrong / len(outcomes))
    assert 0 < report.interval[0] < report.false_positive_rate < report.interval[1] < 1
    assert len(outcomes) / (resigned + len(outcomes)) == pytest.approx(0.3, abs=0.08)
    assert f"{wrong / len(outcomes):.1%} false positives" in str(report)


@pytest.mark.parametrize(
    ("board", "agent", "options", "words"),
    [
        (othello.Board(), pg.MCTS(8), {"resign": 0.9}, "must be negative, such as -0.9"),
        (lines.Board(), pg.MCTS(8), {"resign": -1}, "cannot resign"),
        (othello.Board(), pg.MCTS(8), {"fast_simulations": 9}, "at most 8"),
        (othello.Board(), pg.AlphaBeta(1), {"fast_simulations": 2}, "needs MCTS"),
    ],
)
def test_options_that_cannot_work_are_refused(board, agent, options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        pg.selfplay(board, agent, 2, **options)


@pytest.mark.parametrize("agent", [pg.Random(), pg.MCTS(4)], ids=repr)
def test_a_threshold_that_no_score_reaches_is_reported(agent):
    with pytest.warns(UserWarning, match="resign had no effect"):
        data = pg.selfplay(othello.Board(size=6), agent, 20, resign=-2)
    assert data.resignations() == (0, 0, 0, None, (0, 1))
