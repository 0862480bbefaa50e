import copy
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, render_test, seed_test

import plyground as pg
from plyground import envs, gomoku, lines, othello
from support.positions import STARTS, first_move, give_up

every_start = pytest.mark.parametrize("start", STARTS)


def random_actions(legal, chance):
    return (chance.random(legal.shape) * legal).argmax(axis=1)


@every_start
def test_vec_env_agrees_with_single_boards(start):
    env, chance, ended = pg.VecEnv(STARTS[start](), 5, seed=2), np.random.default_rng(0), 0
    observation, legal = env.reset()
    boards = [env.board(index) for index in range(5)]
    for _ in range(170):
        assert np.array_equal(observation, [board.observation() for board in boards])
        assert np.array_equal(legal, [board.legal_mask() for board in boards])
        assert [env.board(index) for index in range(5)] == boards
        assert env.board(4).moves == boards[4].moves
        assert env.turn.tolist() == [board.turn for board in boards]
        actions = random_actions(legal, chance)
        observation, legal, reward, done = env.step(actions)
        for index, board in enumerate(boards):
            mover, before = board.turn, getattr(board, "score", 0)
            board.push(actions[index])
            earned = (
                board.score - before if board.game == "lines" else mover * (board.result() or 0)
            )
            assert (reward[index], done[index]) == (earned, board.is_over())
            if done[index]:
                boards[index], ended = env.board(index), ended + 1
                assert boards[index].ply == 0
    assert ended >= 4


def test_vec_env_rewards_points_and_deals_each_game_afresh():
    env, agent, total = pg.VecEnv(lines.Board(), 3, seed=1), pg.Expectimax(), 0
    first = env.reset()[0]
    assert len({board.tobytes() for board in first}) == 3
    for _ in range(20):
        total += env.step([agent(env.board(index)) for index in range(3)])[2]
    assert total.tolist() == [env.board(index).score for index in range(3)] != [0, 0, 0]
    assert np.array_equal(env.reset()[0], first)
    assert not np.array_equal(env.reset(seed=2)[0], first)


def test_returned_arrays_stay_valid():
    env = pg.VecEnv(othello.Board(), 4)
    arrays = env.step([19] * 4)
    kept = copy.deepcopy(arrays)
    env.step([18] * 4)
    assert all(map(np.array_equal, arrays, kept))


@pytest.mark.parametrize(
    "hold", [lambda array: array[2:, ::-1], lambda array: array.view(np.int8), memoryview]
)
def test_memory_is_used_again_only_when_nothing_shows_it(hold):
    env, held, places = pg.VecEnv(gomoku.Board(), 4), [], set()
    for move in range(20):
        arrays = env.step([move] * 4)[:2]
        assert np.array_equal(arrays[0][3], env.board(3).observation())
        assert np.array_equal(arrays[1][3], env.board(3).legal_mask())
        places.add(arrays[0].ctypes.data)
        if move % 5 == 0:
            held += [(hold(array), np.array(hold(array))) for array in arrays]
        else:
            # What a caller has written does not show in a later step's arrays.
            arrays[0].fill(np.nan)
            arrays[1].view(np.uint8).fill(7)
    del env, arrays
    assert all(np.array_equal(view, kept) for view, kept in held)
    assert len(places) <= 6


@pytest.mark.parametrize("start", [*STARTS, "largest"])
def test_gomokus_list_and_every_mask_agree_with_is_legal(start):
    """Gomoku edits its last list of moves, so the board moves by leaps and goes back too."""
    board = gomoku.Board(26) if start == "largest" else STARTS[start]()
    chance = np.random.default_rng(0)
    for leap in chance.choice([-2, 0, 1, 1, 2, 5, 12], 40):
        for _ in range(abs(leap)):
            if leap < 0 or board.is_over():
                board.pop() if board.ply else None
            else:
                board.push(chance.choice(np.flatnonzero(board.legal_mask())))
        expected = [move for move in range(board.num_actions) if board.is_legal(move)]
        assert np.flatnonzero(board.legal_mask()).tolist() == expected
        listed = board.legal_moves()
        assert listed == expected
        listed.clear()


@pytest.mark.parametrize(
    ("actions", "error", "words"),
    [
        ([19, 19, 0], pg.IllegalMoveError, "board 2: a1"),
        ([19, -1, 19], pg.IllegalMoveError, "board 1"),
        ([19, 19, 19 + 2**16], pg.IllegalMoveError, "board 2"),
        ([19, 19], ValueError, "shape"),
        ([19.0] * 3, TypeError, "integers"),
    ],
)
def test_a_bad_step_changes_no_board(actions, error, words):
    env = pg.VecEnv(othello.Board(), 3)
    with pytest.raises(error, match=words):
        env.step(actions)
    assert [env.board(index).ply for index in range(3)] == [0, 0, 0]


def test_too_many_boards_are_refused():
    with pytest.raises(ValueError, match="num_envs"):
        pg.VecEnv(lines.Board(), 10**6)


@every_start
@pytest.mark.filterwarnings("ignore")
def test_gymnasium_accepts_the_environment(start):
    board = STARTS[start]()
    check_env(envs.gymnasium(board, render_mode="ansi"))
    if board.game != "lines":
        check_env(envs.gymnasium(board, opponent=pg.MCTS(5), color="random"))


@every_start
@pytest.mark.filterwarnings("ignore")
def test_pettingzoo_accepts_the_environment(start):
    def make(**options):
        return envs.pettingzoo(STARTS[start](), **options)

    api_test(make(), num_cycles=300)
    seed_test(make, num_cycles=60)
    render_test(make)


@pytest.mark.parametrize("color", [pg.BLACK, pg.WHITE])
def test_gymnasium_rewards_and_shows_the_learners_side(color):
    env, results = envs.gymnasium(gomoku.Board(3, connect=3), color=color), set()
    for seed in range(60):
        env.reset(seed=seed)
        env.action_space.seed(seed)
        ended = False
        while not ended:
            assert env.board.turn == color
            observation, reward, ended, _, info = env.step(env.action_space.sample())
            assert np.array_equal(observation[0], env.board.cells == color)
            assert np.array_equal(observation[2], np.full((3, 3), color == pg.BLACK))
            assert np.array_equal(info["action_mask"], env.board.legal_mask())
            assert reward == color * (env.board.result() or 0)
        results.add(reward)
    assert results == {1, 0, -1}


def test_gymnasium_sums_to_the_color_lines_score():
    env, agent = envs.gymnasium(lines.Board()), pg.Expectimax()
    env.reset(seed=1)
    assert sum(env.step(agent(env.board))[1] for _ in range(25)) == env.board.score > 0


def test_gymnasium_on_an_illegal_move_or_a_forfeit():
    env = envs.gymnasium(othello.Board(), first_move)
    env.reset()
    with pytest.warns(UserWarning, match="illegal"):
        _, reward, ended, _, info = env.step(0)
    assert (reward, ended, info["illegal_move"]) == (-1, True, "a1 is illegal: it flips no disc")
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(19)
    env = envs.gymnasium(othello.Board(), give_up, on_illegal="raise")
    env.reset()
    with pytest.raises(pg.IllegalMoveError):
        env.step(0)
    _, reward, ended, _, info = env.step(19)
    assert (reward, ended, info["forfeit"]) == (1, True, "no reply")


def test_gymnasium_environments_can_be_vectorised():
    together = gymnasium.vector.SyncVectorEnv([lambda: envs.gymnasium(othello.Board())] * 2)
    _, info = together.reset(seed=0)
    for _ in range(70):
        observation, *_, info = together.step(info["action_mask"].argmax(axis=1))
    assert observation.shape == (2, 2, 8, 8)


def test_pettingzoo_rewards_both_players():
    env, moves, rewards = envs.pettingzoo(gomoku.Board(3, connect=3)), iter([8, 0, 7, 1, 3, 2]), {}
    env.reset()
    for player in env.agent_iter():
        seen, rewards[player], ended, _, _ = env.last()
        side = pg.BLACK if player == "player_0" else pg.WHITE
        assert np.array_equal(seen["observation"][0], env.board.cells == side)
        env.step(None if ended else next(moves))
    assert rewards == {"player_0": -1, "player_1": 1}


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.delitem(sys.modules, "plyground.envs._gym", raising=False)
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(ImportError, match=r'pip install "plyground\[rl\]"'):
        envs.gymnasium(othello.Board())


def test_unseeded_environments_deal_different_games():
    def deal(env, **options):
        env.reset(**options)
        return env.board.key()

    for make in envs.pettingzoo, envs.gymnasium:
        first = make(lines.Board())
        fresh = [first, copy.deepcopy(first), make(lines.Board())]
        assert len({deal(env) for env in fresh}) == 3
        assert len({(deal(env, seed=1), deal(env)) for env in fresh}) == 1


@pytest.mark.parametrize("make", [envs.gymnasium, envs.pettingzoo])
def test_what_has_no_effect_is_reported(make):
    env = make(othello.Board())
    with pytest.warns(UserWarning, match="options of reset"):
        env.reset(options={"size": 6})
    with pytest.warns(UserWarning, match="render_mode"):
        env.render()
    for start in make, lambda board: pg.VecEnv(board, 1):
        with pytest.warns(UserWarning, match="seed of board"):
            start(lines.Board(seed=1))
