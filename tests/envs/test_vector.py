"""The native vector environment, held to Gymnasium's own over our single environments."""

import copy
import functools
import gc
import pickle
import weakref

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import TimeLimit
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from packaging.version import Version

import plyground as pg
from plyground import envs, gomoku, lines, othello
from support.encoded_games import GAMES, Coins
from support.positions import STARTS, first_move, give_up, played

pytestmark = pytest.mark.filterwarnings(
    "ignore:an illegal move", "ignore:the position and the seed"
)
every_mode = pytest.mark.parametrize("mode", AutoresetMode)
BOARDS = {
    **STARTS,
    "othello-4": lambda: othello.Board(size=4),
    "othello-10": lambda: othello.Board(size=10),
    "under-way": lambda: played(othello.Board(size=6), 27),
    **{name: lambda make=make: make().board() for name, make in GAMES.items()},
}
COUNT = 5


class Reworded(gymnasium.Wrapper):
    """One board of a game written in Python lists its legal moves, and many boards do not."""

    def step(self, action):
        *stepped, info = super().step(action)
        move, listed, _ = info.get("illegal_move", "").partition("the legal moves are")
        reworded = {"illegal_move": f"{move}it is not among the state's actions"} if listed else {}
        return *stepped, info | reworded


def pair(board, mode=AutoresetMode.NEXT_STEP, limit=None, threads=1, **options):
    def single():
        env = Reworded(envs.gymnasium(board, render_mode="ansi", **options))
        return env if limit is None else TimeLimit(env, limit)

    own = {"autoreset_mode": mode, "max_episode_steps": limit, "threads": threads}
    ours = envs.gymnasium_vector(board, COUNT, render_mode="ansi", **own, **options)
    return ours, SyncVectorEnv([single] * COUNT, autoreset_mode=mode)


def assert_same(ours, theirs):
    assert type(ours) is type(theirs)
    if isinstance(ours, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = tuple(ours.values()), tuple(theirs[key] for key in ours)
    if isinstance(ours, np.ndarray):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        if ours.dtype != object:
            assert ours.tobytes() == theirs.tobytes()
            return
    if isinstance(ours, tuple | np.ndarray):
        for own, other in zip(ours, theirs, strict=True):
            assert_same(own, other)
    else:
        assert ours == theirs


def play_both(ours, theirs, steps, illegal_share=0.0, seed=7):
    """Returns the number of episodes that ended, and every key that an info had."""
    assert_same(ours.reset(seed=seed), theirs.reset(seed=seed))
    ours.action_space.seed(0)
    chance, episodes, keys = np.random.default_rng(0), 0, set()
    for step in range(steps):
        assert_same(ours.action_masks(), np.array(theirs.call("action_masks")))
        wild = chance.integers(ours.single_action_space.n, size=COUNT)
        actions = np.where(chance.random(COUNT) < illegal_share, wild, ours.action_space.sample())
        assert_same(stepped := ours.step(actions), theirs.step(actions))
        ended, info = stepped[2] | stepped[3], stepped[4]
        episodes, keys = episodes + ended.sum(), keys | {*info, *info.get("final_info", ())}
        if step % 10 == 0:
            assert ours.render() == theirs.render()
            assert ours.color.tolist() == list(theirs.get_attr("color"))
            assert [ours.board(i).moves for i in range(COUNT)] == [
                board.moves for board in theirs.get_attr("board")
            ]
        if ours.metadata["autoreset_mode"] == AutoresetMode.DISABLED and ended.any():
            observations, info = ours.reset(options={"reset_mask": ended})
            keys |= set(info)
            # Gymnasium leaves zeros in the rows that it does not report.
            assert_same(info["action_mask"].view(bool), ours.action_masks())
            info["action_mask"][~ended] = 0
            assert_same((observations, info), theirs.reset(options={"reset_mask": ended}))
    return episodes, keys


@every_mode
@pytest.mark.parametrize("name", BOARDS)
def test_it_plays_what_gymnasium_plays(name, mode):
    board = BOARDS[name]()
    options = {} if board.game == "lines" else {"color": "random"}
    ours, theirs = pair(board, mode, **options)
    for space in "observation_space", "action_space":
        assert getattr(ours, space) == getattr(theirs, space)
        assert getattr(ours, f"single_{space}") == getattr(theirs, f"single_{space}")
    assert ours.metadata == theirs.metadata
    episodes, keys = play_both(ours, theirs, 90)
    assert episodes >= 4
    assert "illegal_move" not in keys
    assert "skipped_games" in keys or name != "dice"


@every_mode
@pytest.mark.parametrize("name", ["othello", "tic-tac-toe", "lines", "coins"])
def test_time_limits_and_illegal_moves(name, mode):
    episodes, keys = play_both(*pair(BOARDS[name](), mode, limit=3), 40, illegal_share=0.2)
    assert episodes >= 50
    assert "illegal_move" in keys


def network(observations):
    """Each row's answer depends on that row alone."""
    discs = observations[:, 1].reshape(len(observations), -1)
    logits = np.concatenate([np.roll(discs, 1, axis=1), discs[:, :1]], axis=1)
    return logits, np.tanh((observations[:, 0].sum((1, 2)) - discs.sum(1)) / 8)


class Wavering(pg.MCTS):
    def __call__(self, board):
        return min(super().__call__(board), super().__call__(board))


def resigns_late(board):
    return give_up(board) if board.ply > 8 else first_move(board)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    "opponent",
    [
        pg.Random(seed=3),
        pg.AlphaBeta(depth=2),
        pg.MCTS(12),
        pg.MCTS(12, reuse=True),
        pg.MCTS(6, network, noise=0.25),
        Wavering(4),
        first_move,
        resigns_late,
    ],
    ids=lambda opponent: getattr(opponent, "__name__", type(opponent).__name__),
)
def test_any_agent_can_be_the_opponent(opponent, threads):
    options = {"opponent": opponent, "color": pg.WHITE, "threads": threads}
    episodes, keys = play_both(*pair(othello.Board(size=6), AutoresetMode.SAME_STEP, **options), 36)
    assert episodes >= 2 * COUNT
    assert ("forfeit" in keys) == (opponent is resigns_late)


@pytest.mark.parametrize("opponent", [gomoku.Engine(nodes=200), pg.AlphaBeta(depth=1)], ids=repr)
def test_an_opponent_searches_a_whole_board(opponent):
    """The boards that are stepped leave out the counts of shapes, which an evaluator reads."""
    assert play_both(*pair(gomoku.Board(9), opponent=opponent), 20)[0] >= COUNT


def test_a_network_sees_all_the_boards_at_once():
    rows = []

    def counting(observations):
        rows.append(len(observations))
        return network(observations)

    env = envs.gymnasium_vector(othello.Board(), 300, pg.MCTS(8, counting))
    env.reset(seed=0)
    env.step(env.action_space.sample())
    assert set(rows) == {300}
    assert len(rows) <= 9


def test_seeds_as_a_list_and_with_a_mask():
    ours, theirs = pair(lines.Board())
    play_both(ours, theirs, 3, seed=[5, 0, 2**64 - 1, 5, 9])
    assert_same(*(env.reset(seed=[None, 1, None, None, 2]) for env in (ours, theirs)))
    assert_same(ours.reset(), theirs.reset())
    mask = np.arange(COUNT) % 2 == 0
    assert_same(*(env.reset(seed=3, options={"reset_mask": mask})[0] for env in (ours, theirs)))
    assert_same(ours.reset(), theirs.reset())
    assert_same(ours.reset(seed=np.arange(4, 4 + COUNT)), ours.reset(seed=np.int64(4)))


def test_without_a_seed_every_game_differs():
    deals = [envs.gymnasium_vector(lines.Board(), COUNT).reset()[0] for _ in range(2)]
    assert len({deal.tobytes() for deal in np.concatenate(deals)}) == 2 * COUNT


@every_mode
def test_episode_statistics_are_those_of_the_games(mode):
    if mode == AutoresetMode.SAME_STEP and Version(gymnasium.__version__) < Version("1.4"):
        pytest.skip("this Gymnasium's wrapper miscounts in same-step mode")
    env = envs.gymnasium_vector(gomoku.Board(3, connect=3), COUNT, autoreset_mode=mode)
    env, (steps, episodes) = RecordEpisodeStatistics(env), (np.zeros(COUNT, int), 0)
    env.reset(seed=0)
    idle = np.zeros(COUNT, bool)
    for _ in range(30):
        _, rewards, ended, _, info = env.step(env.action_space.sample())
        steps += ~idle
        if ended.any():
            assert info["episode"]["l"][ended].tolist() == steps[ended].tolist()
            assert info["episode"]["r"][ended].tolist() == rewards[ended].tolist()
            steps[ended], episodes = 0, episodes + ended.sum()
            if mode == AutoresetMode.DISABLED:
                env.reset(options={"reset_mask": ended})
        idle = ended & (mode == AutoresetMode.NEXT_STEP)
    assert env.episode_count == episodes >= 20


def test_samples_are_uniform_over_the_legal_moves():
    env = envs.gymnasium_vector(othello.Board(), 4000)
    # Changing the mask that was handed out does not change the space.
    env.reset(seed=0)[1]["action_mask"][:] = 1
    env.action_space.seed(0)
    moves, counts = np.unique(sample := env.action_space.sample(), return_counts=True)
    assert moves.tolist() == othello.Board().legal_moves()
    assert counts == pytest.approx(1000, abs=100)
    assert sample in env.action_space
    only_a1 = (np.eye(65, dtype=np.int8)[0],) * 4000
    assert not env.action_space.sample(only_a1).any()
    assert pickle.loads(pickle.dumps(env.action_space)) == copy.deepcopy(env.action_space)


def test_an_illegal_action_warns_or_moves_no_board():
    env = envs.gymnasium_vector(othello.Board(), 3)
    env.reset()
    with pytest.warns(UserWarning, match="illegal"):
        assert env.step([19, -1, 65])[1].tolist() == [0, -1, -1]
    env = envs.gymnasium_vector(othello.Board(), 3, on_illegal="raise")
    env.reset()
    with pytest.raises(pg.IllegalMoveError, match="board 2: a1"):
        env.step([19, 19, 0])
    env.step([19] * 3)
    assert [env.board(index).ply for index in range(3)] == [2, 2, 2]


def test_it_says_when_a_reset_is_needed():
    def fragile(board):
        return 1 / 0 if board.moves == [26] else first_move(board)

    env = envs.gymnasium_vector(othello.Board(), 2, fragile, autoreset_mode="Disabled")
    in_part = functools.partial(env.reset, options={"reset_mask": np.array([True, False])})
    for call in lambda: env.step([19, 19]), in_part:
        with pytest.raises(ResetNeeded, match="no games in progress"):
            call()
    env.reset()
    with pytest.raises(ZeroDivisionError):
        env.step([19, 26])
    with pytest.raises(ResetNeeded, match="last call failed"):
        env.step([19, 19])
    env.reset()
    env.step([19, 0])
    with pytest.raises(ResetNeeded, match="board 1"):
        env.step([19, 19])
    with pytest.raises(ValueError, match="before the learner could move"):
        envs.gymnasium_vector(Coins((2,)).board(), 2, color=pg.BLACK).reset()


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"seed": [1, 2]}, ValueError, "3 items"),
        ({"seed": -1}, ValueError, "seed"),
        ({"seed": 2**64 - 2}, ValueError, "seed"),
        ({"seed": "abc"}, TypeError, "seed"),
        ({"options": {"reset_mask": [0, 1, 2]}}, TypeError, "bool"),
        ({"options": {"reset_mask": [True]}}, ValueError, "shape"),
    ],
)
def test_a_bad_reset_is_refused(options, error, words):
    with pytest.raises(error, match=words):
        envs.gymnasium_vector(othello.Board(), 3).reset(**options)


def test_human_rendering_prints_each_board(capsys):
    envs.gymnasium_vector(othello.Board(), 2, render_mode="human").reset()
    assert capsys.readouterr().out == f"{othello.Board()}\n" * 2


def test_an_environment_that_its_opponent_refers_to_is_freed():
    class Owner:
        def move(self, board):
            return first_move(board)

    owner = Owner()
    owner.env = envs.gymnasium_vector(Coins().board(), 2, owner.move)
    owner.env.reset()
    owner.env.step(owner.env.action_space.sample())
    alive = weakref.ref(owner)
    del owner
    gc.collect()
    assert alive() is None
