"""Networks and datasets on games written in Python."""

import concurrent.futures
import functools
import json
import multiprocessing
import pickle
from pathlib import Path

import numpy as np
import pytest

import plyground as pg
from plyground.examples import ConnectFour, Nim, Pig
from support.datasets import contents, same_rows, shard_files
from support.encoded_games import (
    GAMES,
    Blind,
    Coins,
    Dice,
    Unnumbered,
    plain_game,
    plain_mask,
    plain_observation,
)
from support.fresh_python import output_of
from support.positions import finished

pytestmark = pytest.mark.filterwarnings("error")
every_game = pytest.mark.parametrize("name", GAMES)


def check_by_the_rules(data, boards=None):
    rows, row = data.arrays(), 0
    for board in boards or (game.board for game in data.games()):
        rules, (turns, utility) = board.rules, plain_game(board)
        for state, action in turns[len(turns) - sum(rows["game"] == rows["game"][row]) :]:
            assert np.array_equal(rows["observation"][row], plain_observation(rules, state))
            assert rows["legal"][row].tolist() == plain_mask(rules, state)
            assert rules.all_actions[rows["action"][row]] == action
            assert rows["policy"][row][rows["legal"][row]].sum() == pytest.approx(1)
            assert rows["value"][row] == rules.to_move(state) * (utility or 0)
            assert rows["truncated"][row] == (utility is None)
            row += 1
    assert row == len(data) > 0


def some_network(board):
    """Its answer depends on the row alone, and it notes the shapes that it is shown."""

    def network(observations):
        network.shapes.append(observations.shape)
        sums = observations.reshape(len(observations), -1).sum(axis=1, dtype=np.float64)
        return np.sin(np.outer(sums, np.arange(board.num_actions))), np.cos(sums)

    network.shapes = []
    return network


@every_game
def test_rows_agree_with_the_rules_in_memory_and_in_a_folder(name, tmp_path):
    rules = GAMES[name]()
    data = pg.selfplay(rules.board(), pg.MCTS(8), 8, seed=1)
    check_by_the_rules(data)
    pg.selfplay(rules.board(), pg.MCTS(8), 8, seed=1, out=tmp_path, shard_games=3)
    stored = pg.Dataset.open(tmp_path, rules=GAMES[name]())
    assert same_rows(stored, data)
    assert [g.board._steps for g in stored.games()] == [g.board._steps for g in data.games()]
    assert all(game.result == game.board.result() for game in stored.games())
    rows = data.arrays()
    for row in (0, 5, -1):
        assert stored.board(row).ply == rows["ply"][row]
        assert np.array_equal(stored.board(row).observation(), rows["observation"][row])
    assert stored.start == rules.board()
    assert same_rows(pickle.loads(pickle.dumps(stored)), data)


@every_game
def test_a_network_plays_in_batches_as_it_does_alone(name):
    board = GAMES[name]().board()
    network = some_network(board)
    agent = pg.MCTS(6, network, noise=0.25, temperature=1, reuse=name == "coins")
    data = pg.selfplay(board, agent, 8, batch=4)
    assert max(network.shapes) == (4, *board.observation().shape)
    check_by_the_rules(data)
    assert same_rows(data, pg.selfplay(board, agent, 8, batch=1))


def test_a_networks_values_are_the_movers_when_turns_do_not_alternate():
    rules = Coins()

    @functools.cache
    def exact(state):
        if rules.is_terminal(state):
            return rules.utility(state)
        best = max if state[2] == pg.BLACK else min
        return best(exact(rules.result(state, action)) for action in rules.actions(state))

    def oracle(observations):
        values = []
        for left, lead in observations.reshape(len(observations), 2, -1):
            coins = frozenset(np.array(rules.coins)[left > 0].tolist())
            values.append(exact((coins, int(lead[0]), pg.BLACK)))
        return np.zeros((len(values), 8)), values

    for coins in [(3, 8, 1, 6), (5, 1, 3, 2, 4), (3, 5, 1)]:
        for mover in pg.BLACK, pg.WHITE:
            state = frozenset(coins), 0, mover
            agent = pg.MCTS(len(coins), oracle, gumbel=True, prove=False)
            children = agent.search(rules.board(state), trace=True).tree.children
            assert len(children) == len(coins)
            for child in children:
                after = rules.result(state, child.move)
                assert child.score == after[2] * exact(after)


def test_a_kept_network_player_serves_another_board():
    agent = pg.MCTS(5, some_network(Nim().board()), reuse=True)
    assert all(agent(Nim().board()) in Nim().all_actions for _ in range(2))


@pytest.mark.parametrize(("rules", "lacks"), [(Blind(), "observation"), (Unnumbered(), "all_ac")])
def test_a_game_without_an_encoding_is_told_what_it_lacks(rules, lacks, tmp_path):
    board, out = rules.board(), tmp_path / "data"
    for call in (
        lambda: pg.MCTS(2, lambda _: None)(board),
        lambda: pg.selfplay(board, pg.Random(), 2, out=out),
        lambda: pg.selfplay(board, pg.Random(), 2, openings=[board]),
        lambda: pg.Dataset.from_games([finished(board, 0)], out=out),
        lambda: pg.VecEnv(board, 2),
        lambda: pg.envs.gymnasium(board),
        lambda: pg.envs.pettingzoo(board),
    ):
        with pytest.raises(TypeError, match=f"has no {lacks}.*need all_actions and observation"):
            call()
    assert not out.exists()


def test_rows_are_read_without_the_class(tmp_path):
    data = pg.selfplay(Coins().board(), pg.Random(), 10, out=tmp_path)
    said = output_of(f"""
        import sys
        data = pg.Dataset.open({str(tmp_path)!r})
        training, validation = data.split(0.2)
        print(data, validation.arrays()["observation"].shape)
        print(sum(float(batch["observation"].sum()) for batch in data.batches(16)))
        assert "support.encoded_games" not in sys.modules
    """).splitlines()
    assert said == [f"{data} (14, 2, 1, 7, 1)", str(float(data.arrays()["observation"].sum()))]
    assert "70 Coins positions" in said[0]
    bare = pg.Dataset.open(tmp_path)
    for call in (lambda: bare.start, lambda: bare.board(0), lambda: bare.game(0)):
        with pytest.raises(ValueError, match=r"Dataset.open\(path, rules=Coins"):
            call()


def test_augmenting_changes_nothing_without_symmetries():
    data = pg.selfplay(ConnectFour().board(), pg.MCTS(5), 3)
    plain, augmented = (next(data.batches(999, augment=flag)) for flag in (False, True))
    assert all(np.array_equal(plain[key], augmented[key], equal_nan=True) for key in plain)


def run(rules, out=None, **options):
    return pg.selfplay(rules.board(), pg.MCTS(4), 9, out=out, shard_games=3, **options)


def test_parts_executors_and_a_resumed_run_give_the_same_rows(tmp_path):
    whole = run(Dice(), tmp_path / "whole")
    assert not run(Dice(), tmp_path / "parts", part=(1, 2)).complete
    assert same_rows(run(Dice(), tmp_path / "parts", part=(2, 2)), whole)
    before = contents(whole.path)
    shard_files(whole.path)[1].unlink()
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        check_by_the_rules(run(Dice(), whole.path, executor=pool))
    assert contents(whole.path) == before


def edited(**members):
    return type("Coins", (Coins,), members)()


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (Nim(), "its game is 'Coins', not 'Nim'"),
        (Coins(stake=2), "its rules is .*2.5"),
        (edited(observation=lambda self, state: [0]), "its encoding is"),
        (edited(initial=lambda self: (frozenset(self.coins), 0, pg.BLACK)), "its start is"),
        (edited(utility=lambda self, state: -state[1]), "the code of its rules"),
        (edited(actions=lambda self, state: sorted(state[0])[:3]), "the code of its rules"),
    ],
)
def test_other_rules_are_refused_untouched(rules, words, tmp_path):
    run(Coins(), tmp_path, part=(0, 2))
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=f"other settings: {words}"):
        run(rules, tmp_path)
    assert contents(tmp_path) == before


def test_a_cache_or_another_order_of_actions_is_not_another_game(tmp_path):
    def actions(self, state):
        return self.cache.setdefault(state, sorted(state[0], reverse=True))

    run(Coins(), tmp_path, part=(0, 2))
    rules = edited(actions=actions)
    rules.cache = {}
    assert run(rules, tmp_path).complete


def test_a_replay_under_other_rules_is_refused(tmp_path):
    run(Coins(), tmp_path / "coins")
    for rules, error, words in [
        (Nim(), ValueError, "its game is 'Coins', not 'Nim'"),
        (Coins(stake=1), ValueError, "its rules is"),
        (Coins, TypeError, "the class Coins"),
        (pg.othello.Board(), TypeError, "a board of othello"),
    ]:
        with pytest.raises(error, match=words):
            pg.Dataset.open(tmp_path / "coins", rules=rules)
    with pytest.raises(ValueError, match="game 0 does not replay"):
        pg.Dataset.open(tmp_path / "coins", rules=edited(utility=lambda self, state: 1)).game(0)
    pg.selfplay(pg.othello.Board(), pg.Random(), 1, out=tmp_path / "othello")
    with pytest.raises(ValueError, match="is for a game written in Python"):
        pg.Dataset.open(tmp_path / "othello", rules=Coins())


@pytest.mark.parametrize("name", ["coins", "pig", "dice"])
def test_a_start_with_moves_is_replayed_from_its_board(name, tmp_path):
    start = finished(GAMES[name]().board(), 2).rewound(1)
    data = pg.selfplay(start, pg.Random(), 5, out=tmp_path, max_turns=4)
    check_by_the_rules(data)
    check_by_the_rules(pg.Dataset.open(tmp_path, rules=start))
    assert all(game.board.rewound(1) == start == data.start for game in data.games())
    with pytest.raises(ValueError, match="whose board"):
        pg.Dataset.open(tmp_path, rules=start.rules).game(0)
    # These games' first chance did not come from the seed that their boards now have.
    boards = [game.board for game in data.games()]
    check_by_the_rules(pg.Dataset.from_games(boards), boards)


def test_each_game_is_dealt_again_even_if_the_boards_own_deal_ended_it():
    over = Dice().board(seed=1)
    assert over.is_over()
    with pytest.warns(UserWarning, match="the seed of board is not used"):
        data = pg.selfplay(over, pg.MCTS(4), 9)
    assert same_rows(data, run(Dice()))


def test_openings_may_be_moves_or_states(tmp_path):
    opened, puzzle = Nim().board(), Nim().board(((1, 2, 2), pg.WHITE))
    opened.push_moves([(0, 1), (2, 5)])
    data = pg.selfplay(Nim().board(), pg.Random(), 2, openings=[opened, puzzle], out=tmp_path)
    check_by_the_rules(data)
    assert (data.game(0).moves[:2], data.game(1).board.rewound()) == (opened.moves, puzzle)
    check_by_the_rules(pg.Dataset.open(tmp_path, rules=[opened, puzzle]))
    with pytest.raises(ValueError, match="Pig has chance"):
        pg.selfplay(Pig().board(), pg.Random(), 2, openings=[Pig().board()])


@every_game
def test_played_games_become_a_dataset(name, tmp_path):
    boards = [finished(GAMES[name]().board(seed=seed), seed) for seed in range(5)]
    boards = [board for board in boards if board.ply]
    data = pg.Dataset.from_games(map(pg.Game.from_board, boards), out=tmp_path)
    check_by_the_rules(data, boards)
    for replayed in data, pg.Dataset.open(tmp_path, rules=GAMES[name]()):
        assert [game.board._steps for game in replayed.games()] == [b._steps for b in boards]
    with pytest.raises(ValueError, match="other settings"):
        pg.Dataset.from_games(map(pg.Game.from_board, boards[::-1]), out=tmp_path)


def test_a_resignation_is_worth_the_most_that_can_be_won():
    game = pg.Game.from_board(edited(max_utility=80).board())
    game.board.push_moves([8, 3, 1])
    game.resign()
    data = pg.Dataset.from_games([game])
    assert (data.arrays()["value"].tolist(), data.game(0).result) == ([-80, -80, 80], 1)


def test_a_utility_past_single_precision_is_refused():
    with pytest.raises(ValueError, match="too large"):
        pg.selfplay(Coins(stake=1e60).board(), pg.Random(), 2)


@pytest.mark.parametrize(
    "encoding",
    [None, {}, {"num_actions": 0, "shape": [1]}, {"num_actions": 1, "shape": [10**6] * 2}],
)
def test_a_bad_encoding_in_a_manifest_is_named(encoding, tmp_path):
    run(Coins(), tmp_path)
    path = tmp_path / "_manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"encoding": encoding}))
    with pytest.raises(pg.ParseError, match=r"_manifest\.json"):
        pg.Dataset.open(tmp_path)


def test_format_version_2_still_opens():
    data = pg.Dataset.open(Path(__file__).parents[1] / "fixtures" / "dataset-2-pig", rules=Pig(15))
    check_by_the_rules(data)
    rows = data.arrays()
    assert (data.num_games, np.isnan(rows["score"]).tolist()) == (3, rows["opening"].tolist())
