"""The environments that `plyground.gym` registers."""

import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import plyground as pg
from plyground import gomoku, gym, lines, othello

CASES = [
    ("plyground/Othello-v0", {}, othello.Board()),
    ("plyground/Othello-v0", {"size": 6, "opening": "ring"}, othello.Board("ring", size=6)),
    ("plyground/Gomoku-v0", {"size": 9, "rule": "renju"}, gomoku.Board(9, "renju")),
    ("plyground/Gomoku-v0", {"opponent": pg.MCTS(5), "color": "random"}, gomoku.Board()),
    ("plyground/ColorLines-v0", {"show_cells": True}, lines.Board(show_cells=True)),
]
every_case = pytest.mark.parametrize(("env_id", "options", "board"), CASES)


def test_every_game_is_registered():
    ours = {name for name in gymnasium.registry if name.startswith("plyground/")}
    assert ours == set(gym.IDS.values()) == {case[0] for case in CASES}


@every_case
@pytest.mark.filterwarnings("error", "ignore:an illegal move")
def test_gymnasium_makes_and_accepts_them(env_id, options, board):
    env = gymnasium.make(env_id, **options)
    check_env(env.unwrapped)
    env.reset(seed=0)
    assert env.unwrapped.board.rules == board.rules
    assert board.game == "lines" or env.unwrapped.board.rewound() == board


@every_case
@pytest.mark.filterwarnings("error")
def test_make_vec_is_native_and_agrees_with_sync(env_id, options, board):
    ours = gymnasium.make_vec(env_id, 3, max_episode_steps=6, **options)
    theirs = gymnasium.make_vec(env_id, 3, "sync", max_episode_steps=6, **options)
    assert isinstance(theirs, SyncVectorEnv)
    assert not isinstance(ours, SyncVectorEnv)
    assert ours.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    assert np.array_equal(ours.reset(seed=1)[0], theirs.reset(seed=1)[0])
    truncations = 0
    for _ in range(14):
        stepped = ours.step(actions := ours.action_space.sample())
        assert all(map(np.array_equal, stepped[:4], theirs.step(actions)))
        truncations += stepped[3].sum()
    assert truncations > 0


def test_a_spec_can_be_stored_and_made_again():
    made = gymnasium.make("plyground/Othello-v0", size=4, render_mode="ansi_list")
    env = gymnasium.make(EnvSpec.from_json(made.spec.to_json()))
    env.reset()
    assert env.render() == [str(othello.Board(size=4))]
    again = gymnasium.make_vec(gymnasium.make_vec("plyground/Othello-v0", 7, size=4).spec)
    assert again.reset()[0].shape == (7, 2, 4, 4)


def test_an_id_can_name_the_module():
    code = "import gymnasium; print(gymnasium.make_vec('plyground.gym:plyground/Gomoku-v0', 2))"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "plyground/Gomoku-v0, num_envs=2" in printed


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
@pytest.mark.parametrize(
    ("game", "options", "error", "words"),
    [
        ("othello", {"rule": "renju"}, TypeError, "unknown option .rule.: choose from .*size"),
        ("othello", {"size": 5}, ValueError, "4, 6, 8 or 10"),
        ("othello", {"opponent": gomoku.ClassicScorer()}, TypeError, "is for gomoku"),
        ("lines", {"seed": 0}, TypeError, r"reset\(seed"),
        ("lines", {"opponent": pg.Random()}, ValueError, "one player"),
    ],
)
def test_a_wrong_option_is_refused(make, game, options, error, words):
    with pytest.raises(error, match=words):
        make(gym.IDS[game], **options)
