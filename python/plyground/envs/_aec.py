"""The PettingZoo adapter."""

import secrets
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from plyground import _core
from plyground._base import board_checks
from plyground._base.moves import MoveLike
from plyground._base.registry import describe
from plyground._core import Color
from plyground._support import checks
from plyground.envs import _adapting

_SIDES = {"player_0": Color.BLACK, "player_1": Color.WHITE}
_PLAYERS = {side: player for player, side in _SIDES.items()}


class AecEnv(AECEnv):  # type: ignore[misc]  # PettingZoo ships no types.
    """What `envs.pettingzoo` returns.

    Attributes:
        board: The game in progress.
    """

    def __init__(self, board: _core.Board, render_mode: str | None, /) -> None:
        super().__init__()
        self._start = board_checks.start(board)
        self._seed: int | None = None
        self._games = 0
        self.board = self._start.copy()
        self.render_mode = _adapting.checked_render_mode(render_mode)
        self.metadata = {
            "name": f"plyground_{board.game}_v0",
            "render_modes": _adapting.RENDER_MODES,
            "is_parallelizable": False,
        }
        self.possible_agents = list(_SIDES)[: describe(board).players]
        self.action_spaces = {p: spaces.Discrete(board.num_actions) for p in self.possible_agents}
        self.observation_spaces = {
            player: spaces.Dict(
                observation=_adapting.observation_space(board),
                action_mask=spaces.Box(0, 1, (board.num_actions,), np.int8),
            )
            for player in self.possible_agents
        }

    def _known(self, agent: str) -> str:
        return checks.choice("agent", agent, self.possible_agents)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """What `observe` returns for a player."""
        return self.observation_spaces[self._known(agent)]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """All the game's moves, legal or not."""
        return self.action_spaces[self._known(agent)]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Starts a game. Its chance follows from the last `seed` given, if there was one."""
        _adapting.report_options(options)
        if seed is not None:
            self._seed, self._games = checks.seed(seed), 0
        elif self._seed is None:
            self._seed = secrets.randbits(64)
        for _ in range(board_checks.MAX_DEALS):
            self.board = self._start._dealt(self._seed, self._games)
            self._games += 1
            if not self.board.is_over():
                break
        else:
            raise ValueError(
                f"chance ended {board_checks.MAX_DEALS} games in a row before any move"
            )
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {player: {} for player in self.agents}
        self.agent_selection = _PLAYERS[self.board.turn]

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        """The `observation` and `action_mask` of one player."""
        side = _SIDES[self._known(agent)]
        mask = self.board.legal_mask() & (side == self.board.turn)
        planes = self.board._observation_for(side)
        return {"observation": planes, "action_mask": mask.astype(np.int8)}

    def step(self, action: MoveLike | None) -> None:
        """Plays a move for `agent_selection`, or takes None once the game is over."""
        mover, before = self.agent_selection, self.board._payoff
        if self.terminations[mover] or self.truncations[mover]:
            self._was_dead_step(action)
            return
        if action is None:
            raise TypeError("None is a step only once the game is over")
        self.board.push(_adapting.move(self.board, action))
        earned = self.board._payoff - before
        self.rewards = {player: _SIDES[player] * earned + 0.0 for player in self.agents}
        self.terminations = dict.fromkeys(self.agents, self.board.is_over())
        self._cumulative_rewards[mover] = 0.0
        self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()
        self.agent_selection = _PLAYERS[self.board.turn]

    def render(self) -> str | None:
        """Returns the board as text, or prints it, as `render_mode` says."""
        return _adapting.render(self.board, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""
