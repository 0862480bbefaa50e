"""Environments of games written in Python."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, render_test, seed_test

import plyground as pg
from plyground import envs
from support.encoded_games import GAMES, Coins, Dice, plain_game, plain_mask, plain_observation
from support.positions import give_up

every_game = pytest.mark.parametrize("name", GAMES)


def random_actions(legal, chance):
    return (chance.random(legal.shape) * legal).argmax(axis=-1)


@every_game
def test_vec_env_follows_the_rules(name):
    rules, chance, ended = GAMES[name](), np.random.default_rng(0), 0
    env = pg.VecEnv(rules.board(), 4, seed=1)
    observation, legal = env.reset()
    for _ in range(45):
        boards = [env.board(index) for index in range(4)]
        assert np.array_equal(observation, [plain_observation(rules, b.state) for b in boards])
        assert legal.tolist() == [plain_mask(rules, board.state) for board in boards]
        movers, actions = env.turn.tolist(), random_actions(legal, chance)
        assert movers == [rules.to_move(board.state) for board in boards]
        observation, legal, reward, done = env.step(actions)
        for index, board in enumerate(boards):
            board.push(rules.all_actions[actions[index]])
            utility = plain_game(board)[1]
            assert (reward[index], done[index]) == (movers[index] * (utility or 0), board.is_over())
            assert done[index] or env.board(index) == board
        ended += done.sum()
    assert ended >= 4


def test_an_error_in_the_rules_moves_no_board():
    class Fragile(Coins):
        def result(self, state, action):
            return super().result(state, action) if action != 8 else 1 / 0

    env = pg.VecEnv(Fragile().board(), 3)
    with pytest.raises(ZeroDivisionError):
        env.step([0, 0, 1])
    with pytest.raises(pg.IllegalMoveError, match="board 1: 0 is illegal"):
        env.step([0, 7, 0])
    assert [env.board(index).ply for index in range(3)] == [0, 0, 0]


@every_game
@pytest.mark.filterwarnings("ignore")
def test_the_libraries_accept_the_environments(name):
    def make(**options):
        return envs.pettingzoo(GAMES[name]().board(), **options)

    check_env(envs.gymnasium(GAMES[name]().board(), render_mode="ansi"))
    check_env(envs.gymnasium(GAMES[name]().board(), pg.MCTS(5), color="random"))
    api_test(make(), num_cycles=60)
    seed_test(make, num_cycles=30)
    render_test(make)


@pytest.mark.parametrize("name", ["pig", "coins", "dice"])
def test_gymnasium_pays_the_learners_utility(name):
    rules, sides = GAMES[name](), set()
    env = envs.gymnasium(rules.board(), color="random")
    for seed in range(25):
        env.action_space.seed(seed)
        (observation, info), total, ended, played = env.reset(seed=seed), 0, False, []
        while not ended:
            assert np.array_equal(observation, plain_observation(rules, env.board.state))
            assert info["action_mask"].tolist() == plain_mask(rules, env.board.state)
            played.append(action := env.action_space.sample())
            observation, reward, ended, _, info = env.step(action)
            total += reward
        turns, utility = plain_game(env.board)
        own = [move for state, move in turns if rules.to_move(state) == env.color]
        assert own == [rules.all_actions[action] for action in played]
        assert total == env.color * utility
        sides.add(env.color)
    assert len(sides) == 2


@pytest.mark.parametrize("name", ["pig", "coins", "dice"])
def test_pettingzoo_pays_each_player_and_follows_extra_turns(name):
    rules, chance = GAMES[name](), np.random.default_rng(0)
    env, sides = envs.pettingzoo(rules.board()), {"player_0": 1, "player_1": -1}
    for seed in range(20):
        env.reset(seed=seed)
        totals = dict.fromkeys(sides, 0)
        for player in env.agent_iter():
            seen, reward, ended, _, _ = env.last()
            totals[player] += reward
            assert ended or sides[player] == rules.to_move(env.board.state)
            env.step(None if ended else random_actions(seen["action_mask"], chance))
        turns, utility = plain_game(env.board)
        assert turns
        assert totals == {"player_0": utility, "player_1": -utility}


def test_gymnasium_counts_the_games_that_end_before_the_learner_moves():
    env = envs.gymnasium(Dice().board())
    skipped = sum(env.reset(seed=seed)[1].get("skipped_games", 0) for seed in range(500))
    # One deal in six ends the game, and the opponent makes all four moves in a few of the rest.
    ends_early = 1 / 6 + 1 / 3 * (1 / 2) ** 3
    assert skipped == pytest.approx(500 * ends_early / (1 - ends_early), abs=40)
    with pytest.raises(ValueError, match="before the learner could move"):
        envs.gymnasium(Coins((2,)).board(), color=pg.BLACK).reset()


def test_an_illegal_move_or_a_forfeit_is_worth_the_most_that_can_be_won():
    env = envs.gymnasium(type("Capped", (Coins,), {"max_utility": 80})().board(), give_up)
    for action, reward in (7, -80), (8, -80), (-1, -80):
        env.reset()
        with pytest.warns(UserWarning, match="illegal"):
            assert env.step(action)[1:3] == (reward, True)
    env.reset()
    assert env.step(0)[1:3] == (80, True)


def test_a_move_that_is_no_integer_stands_for_itself():
    env = envs.pettingzoo(GAMES["nim"]().board())
    env.reset()
    env.step((2, 5))
    env.step(0)
    assert env.board.moves == [(2, 5), (0, 1)]
    with pytest.raises(TypeError, match="a place in all_actions"):
        env.step(np.zeros(2, int))
