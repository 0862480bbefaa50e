"""Environments for reinforcement learning. The adapters need the `rl` extra."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from plyground._support.extras import needs
from plyground._support.pickles import publish
from plyground.envs._vector import VecEnv

if TYPE_CHECKING:
    from gymnasium.vector import AutoresetMode

    from plyground._core import Board, Color
    from plyground.agents import AgentLike
    from plyground.envs._aec import AecEnv
    from plyground.envs._gym import GymEnv
    from plyground.envs._gym_vector import GymVectorEnv

__all__ = ["VecEnv", "gymnasium", "gymnasium_vector", "pettingzoo"]


def gymnasium(
    board: Board,
    opponent: AgentLike | None = None,
    *,
    color: Color | Literal["random"] | None = None,
    on_illegal: Literal["lose", "raise"] = "lose",
    render_mode: Literal["ansi", "human"] | None = None,
) -> GymEnv:
    """A Gymnasium environment in which the learner plays one side, and `opponent` answers.

    The legal moves are in `info["action_mask"]` and `action_masks()`, and `action_space.sample()`
    draws one of them. In a game written in Python, an action is a place in `all_actions`.

    Args:
        board: The starting position. If it is random, each game is dealt afresh under its rules.
        opponent: Any agent; by default a random one. A game for one has none.
        color: The learner's side, or "random" for a draw in each game. By default it moves first.
        on_illegal: Gymnasium allows any action at any time, so by default an illegal one loses the
            game, with a warning and `info["illegal_move"]`. "raise" raises `IllegalMoveError`.
        render_mode: With "ansi", `render()` returns the board as text. "human" prints each turn.
    """
    with needs("rl"):
        from plyground.envs._gym import GymEnv

    return GymEnv(board, opponent, color, on_illegal, render_mode)


def gymnasium_vector(
    board: Board,
    num_envs: int,
    opponent: AgentLike | None = None,
    *,
    color: Color | Literal["random"] | None = None,
    on_illegal: Literal["lose", "raise"] = "lose",
    max_episode_steps: int | None = None,
    autoreset_mode: AutoresetMode | Literal["NextStep", "SameStep", "Disabled"] = "NextStep",
    threads: int | None = 1,
    render_mode: Literal["ansi", "human"] | None = None,
) -> GymVectorEnv:
    """A Gymnasium vector environment: `num_envs` of `gymnasium`'s, stepped in one native call.

    From the same seeds it plays the same episodes as a `SyncVectorEnv` of those would.

    Args:
        board: The starting position. If it is random, each game is dealt afresh under its rules.
        num_envs: The number of boards.
        opponent: Any agent; by default a random one. A network sees all the boards at once.
        color: The learner's side, or "random" for a draw in each game. By default it moves first.
        on_illegal: As in `gymnasium`. With "raise", one illegal action moves no board.
        max_episode_steps: An episode is truncated after this many of the learner's moves.
        autoreset_mode: When a finished board starts its next episode, by Gymnasium's rules.
        threads: For the opponent's searches, if they are long enough to share out. With None, all
            cores, or one if Python code takes part.
        render_mode: With "ansi", `render()` returns each board as text. "human" prints each turn.
    """
    with needs("rl"):
        from plyground.envs._gym_vector import GymVectorEnv

    return GymVectorEnv(
        board,
        num_envs,
        opponent,
        color,
        on_illegal,
        max_episode_steps,
        autoreset_mode,
        threads,
        render_mode,
    )


def pettingzoo(board: Board, *, render_mode: Literal["ansi", "human"] | None = None) -> AecEnv:
    """A PettingZoo AEC environment. "player_0" is Black, or the lone player, and "player_1" White.

    An observation is a dict of `observation`, from that player's side, and `action_mask`. An
    illegal move raises `IllegalMoveError`. In a game written in Python, an action is a place in
    `all_actions`, and both players see the class's own `observation`.
    """
    with needs("rl"):
        from plyground.envs._aec import AecEnv

    return AecEnv(board, render_mode)


publish(globals())
