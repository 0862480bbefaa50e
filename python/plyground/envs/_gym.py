"""The Gymnasium adapter."""

from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from plyground import _core
from plyground._base import board_checks
from plyground._base.agent import AgentLike, native_player
from plyground._base.registry import describe
from plyground._core import Color
from plyground._support import checks
from plyground.envs import _adapting

_Observation = NDArray[np.float32]

# Gymnasium 1.0's class takes no type argument.
if TYPE_CHECKING:
    _Discrete = spaces.Discrete[np.int64]
else:
    _Discrete = spaces.Discrete


class _LegalMoves(_Discrete):
    """All the actions, of which `sample` draws a legal one unless it is told otherwise."""

    legal: NDArray[np.int8] | None = None

    def sample(self, mask: Any = None, *args: Any, **options: Any) -> np.int64:
        is_free = mask is None and all(given is None for given in (*args, *options.values()))
        return super().sample(self.legal if is_free else mask, *args, **options)


class GymEnv(gymnasium.Env[_Observation, np.int64]):
    """What `envs.gymnasium` returns.

    Attributes:
        board: The game in progress.
        color: The learner's side in it.
    """

    metadata = {"render_modes": _adapting.RENDER_MODES, "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        board: _core.Board,
        opponent: AgentLike | None,
        color: Color | str | None,
        on_illegal: str,
        render_mode: str | None,
        /,
    ) -> None:
        self._start = board_checks.start(board)
        self._opponent, side = _adapting.checked_sides(board, opponent, color)
        self._draws_color, self.color = side is None, side or board.turn
        native_player(self._opponent, self._start)
        self._raises = _adapting.raises(on_illegal)
        self._player: tuple[_core.Player, int] | None = None
        self._game_seed, self._ended = 0, True
        self.board = self._start.copy()
        self.render_mode = _adapting.checked_render_mode(render_mode)
        self.observation_space = _adapting.observation_space(board)
        self.action_space = self._moves = _LegalMoves(board.num_actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_Observation, dict[str, Any]]:
        """Starts a game, in which the opponent may already have moved.

        Games that end before the learner can move are counted in `info["skipped_games"]`.
        """
        super().reset(seed=None if seed is None else checks.seed(seed))
        _adapting.report_options(options)
        self._ended = True
        for skipped in range(board_checks.MAX_DEALS):
            self._game_seed = int(self.np_random.integers(2**63))
            if self._draws_color:
                self.color = Color.WHITE if self._game_seed % 2 else Color.BLACK
            self.board, self._player = self._start._dealt(self._game_seed, 0), None
            self._answer()
            if not self.board.is_over():
                self._ended = False
                observation, info = self._observed()
                return observation, info | ({"skipped_games": skipped} if skipped else {})
        raise ValueError("the opponent ended the game before the learner could move, every time")

    def step(self, action: np.int64) -> tuple[_Observation, float, bool, bool, dict[str, Any]]:
        """Plays the learner's move, and the opponent's answer."""
        if self._ended:
            raise gymnasium.error.ResetNeeded("there is no game in progress: call reset()")
        before, game = self.board._payoff, describe(self.board)
        try:
            self.board.push(_adapting.move(self.board, action))
        except _core.IllegalMoveError as error:
            if self._raises:
                raise
            _adapting.report_illegal_move()
            loss = -game.win(self.board) if game.players == 2 else 0.0
            return self._cut_short(loss, illegal_move=str(error))
        try:
            self._answer()
        except _core.Forfeit as forfeit:
            return self._cut_short(game.win(self.board), forfeit=str(forfeit))
        self._ended = self.board.is_over()
        observation, info = self._observed()
        return (
            observation,
            self.color * (self.board._payoff - before) + 0.0,
            self._ended,
            False,
            info,
        )

    def action_masks(self) -> NDArray[np.bool_]:
        """The learner's legal moves."""
        return self.board.legal_mask()

    def render(self) -> str | None:
        """Returns the board as text, or prints it, as `render_mode` says."""
        return _adapting.render(self.board, self.render_mode)

    def _answer(self) -> None:
        while self.board.turn != self.color and not self.board.is_over():
            player, seed = self._player = self._player or native_player(self._opponent, self.board)
            stream = [self._game_seed, seed, self.board.ply]
            self.board.push(player.search(self.board, stream, False, None).action)

    def _observed(self) -> tuple[_Observation, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        self._moves.legal = self.board.legal_mask().view(np.int8)
        observation = self.board._observation_for(self.color)
        return observation, {"action_mask": self._moves.legal.copy()}

    def _cut_short(
        self, reward: float, **reason: str
    ) -> tuple[_Observation, float, bool, bool, dict[str, Any]]:
        self._ended = True
        observation, info = self._observed()
        return observation, reward, True, False, info | reason

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_player": None}
