"""Gymnasium's vector environment, stepped natively."""

import secrets
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from plyground import _core
from plyground._base import batches, board_checks
from plyground._base.agent import AgentLike, affordable_batch, native_player, threads_on
from plyground._base.registry import describe
from plyground._core import Color
from plyground._support import checks
from plyground.envs import _adapting, _vector
from plyground.envs._gym import GymEnv

_Observations = NDArray[np.float32]
_Flags = NDArray[np.bool_]
_Info = dict[str, Any]

# In older releases of Gymnasium these classes take other type arguments, or none.
if TYPE_CHECKING:
    _VectorEnv = VectorEnv[_Observations, Any, NDArray[Any]]
    _MultiDiscrete = spaces.MultiDiscrete[np.int64]
else:
    _VectorEnv, _MultiDiscrete = VectorEnv, spaces.MultiDiscrete

_MODES = {mode.value: mode for mode in AutoresetMode}
#: What `gymnasium.make` takes for "no limit".
_NO_LIMIT = -1


class _LegalActions(_MultiDiscrete):
    """An action for each board. `sample` draws legal ones unless it is told otherwise."""

    masks: Callable[[], _Flags] | None = None

    def sample(self, mask: Any = None, *args: Any, **options: Any) -> NDArray[np.int64]:
        is_free = mask is None and all(given is None for given in (*args, *options.values()))
        if self.masks is None or not is_free:
            return super().sample(mask, *args, **options)
        boards, actions = (masks := self.masks()).shape
        legal = np.flatnonzero(masks)
        bounds = np.searchsorted(legal, np.arange(boards + 1) * actions)
        counts = np.diff(bounds)
        drawn = bounds[:-1] + self.np_random.integers(np.maximum(counts, 1))
        # A finished game has no legal move, and its action is not used.
        sample = np.zeros(boards, np.int64)
        sample[counts > 0] = legal[drawn[counts > 0]] % actions
        return sample

    def __getstate__(self) -> dict[str, Any]:
        """A copy follows no boards."""
        return {**self.__dict__, "masks": None}


class GymVectorEnv(_VectorEnv):
    """What `envs.gymnasium_vector` returns."""

    def __init__(
        self,
        board: _core.Board,
        num_envs: int,
        opponent: AgentLike | None,
        color: Color | str | None,
        on_illegal: str,
        max_episode_steps: int | None,
        autoreset_mode: AutoresetMode | str,
        threads: int | None,
        render_mode: str | None,
        /,
    ) -> None:
        start, game = board_checks.start(board), describe(board)
        self.num_envs = count = _vector.checked_count(start, num_envs)
        opponent, side = _adapting.checked_sides(board, opponent, color)
        self.autoreset_mode = _checked_mode(autoreset_mode)
        self.metadata = {**GymEnv.metadata, "autoreset_mode": self.autoreset_mode}
        self.render_mode = _adapting.checked_render_mode(render_mode)
        threads = threads_on(start, [opponent], threads)
        if game.players == 1 and threads > 1:
            checks.warn(f"threads has no effect: it is for an opponent, and {game.title} has none")
        batch = min(count, batches.MAX_BATCH)
        batch = affordable_batch([opponent], start, batch, threads, batch)
        settings = {
            "color": side,
            "raises": _adapting.raises(on_illegal),
            "win": game.win(start) if game.players == 2 else 0.0,
            "max_steps": _checked_limit(max_episode_steps),
            "autoreset": self.autoreset_mode.value,
            "opponent": (*native_player(opponent, start), batch) if game.players == 2 else None,
            "threads": threads,
        }
        self._native = _core.Episodes(start, count, secrets.randbits(64), settings)
        # A step releases the GIL, and other threads have to wait for its end. An opponent that
        # looks at this environment gets an error, and does not wait for itself.
        self._lock = threading.RLock()
        self.single_observation_space = _adapting.observation_space(start)
        self.observation_space = batch_space(self.single_observation_space, count)
        self.single_action_space = spaces.Discrete(start.num_actions)
        self.action_space = actions = _LegalActions(np.full(count, start.num_actions))
        actions.masks = self.action_masks

    @property
    def color(self) -> NDArray[np.int8]:
        """For each board, the learner's side: 1 for Black and -1 for White."""
        with self._lock:
            return self._native.colors()

    def reset(
        self,
        *,
        seed: int | Iterable[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[_Observations, _Info]:
        """Starts a game on every board, or on those where `options["reset_mask"]` is true.

        The boards get `seed`, `seed + 1` and so on, or from a list a seed or None each.
        """
        chosen, seeds = self._chosen(options), self._seeds(seed)
        states = [
            (index, *_generator_state(each))
            for index, each in enumerate(seeds)
            if each is not None and chosen[index]
        ]
        with self._lock:
            if not chosen.all():
                self._require_games()
            if seeds and not isinstance(seed, Iterable):
                super().reset(seed=seeds[0])
            (observations, masks), (_, _, skipped) = self._native.reset(chosen, states)
        info = {"action_mask": masks.view(np.int8), "_action_mask": chosen}
        self._show()
        return observations, info | self._sparse("skipped_games", skipped, np.int64)

    def step(
        self, actions: ArrayLike
    ) -> tuple[_Observations, NDArray[np.float64], _Flags, _Flags, _Info]:
        """Plays the learner's move, and the opponent's answer, on every board."""
        array = _vector.checked_actions(actions, self.num_envs)
        with self._lock:
            self._require_games()
            if (waiting := self._native.first_waiting) is not None:
                raise ResetNeeded(
                    f"the episode on board {waiting} has ended, and autoreset is disabled: call "
                    "reset(options={'reset_mask': terminated | truncated})"
                )
            seen, rewards, terminated, truncated, events, last = self._native.step(array)
        (observations, masks), (illegal, forfeits, skipped) = seen, events
        info: _Info = {
            "action_mask": masks.view(np.int8),
            "_action_mask": np.ones(self.num_envs, np.bool_),
            **self._sparse("skipped_games", skipped, np.int64),
        }
        reasons = self._sparse("illegal_move", illegal) | self._sparse("forfeit", forfeits)
        info |= _final(terminated | truncated, *last, reasons) if len(last[0]) else reasons
        if illegal:
            _adapting.report_illegal_move()
        self._show()
        return observations, rewards, terminated, truncated, info

    def action_masks(self) -> _Flags:
        """The learner's legal moves, with a row for each board."""
        with self._lock:
            return self._native.masks()

    def board(self, index: int) -> _core.Board:
        """A copy of one board, with the moves of its present game."""
        with self._lock:
            return self._native.board(checks.index("board", index, self.num_envs, "boards"))

    def render(self) -> tuple[Any, ...]:
        """Returns each board as text, or prints them, as `render_mode` says."""
        boards = map(self.board, range(self.num_envs))
        return tuple(_adapting.render(board, self.render_mode) for board in boards)

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()

    def _require_games(self) -> None:
        if not self._native.is_ready:
            raise ResetNeeded(
                "there are no games in progress, as none were started or the last call failed: "
                "call reset() for all the boards"
            )

    def _chosen(self, options: Any) -> _Flags:
        """The boards to reset. The caller's options stay whole, since wrappers read them after."""
        if not isinstance(options, Mapping) or "reset_mask" not in options:
            _adapting.report_options(options)
            return np.ones(self.num_envs, np.bool_)
        if len(options) > 1:
            checks.warn("the options of reset() have no effect, but for reset_mask")
        mask = checks.array("reset_mask", options["reset_mask"], _vector.MAX_BOARDS)
        if mask.dtype != np.bool_:
            raise TypeError(f"reset_mask must be an array of bool, not of {mask.dtype}")
        if mask.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must have shape ({self.num_envs},), not {mask.shape}")
        return np.asarray(mask.view(np.uint8) != 0)

    def _seeds(self, seed: Any) -> list[int | None]:
        if seed is None:
            return []
        if not isinstance(seed, Iterable):
            first = checks.integer("seed", seed, 0, checks.MAX_SEED + 1 - self.num_envs)
            return list(range(first, first + self.num_envs))
        seeds = checks.items("seed", seed, _vector.MAX_BOARDS)
        if len(seeds) != self.num_envs:
            raise ValueError(f"a list of seeds must have {self.num_envs} items, not {len(seeds)}")
        return [None if each is None else checks.seed(each) for each in seeds]

    def _sparse(self, key: str, entries: list[tuple[int, Any]], dtype: Any = object) -> _Info:
        """What only some boards report, with Gymnasium's mask of which they are."""
        if not entries:
            return {}
        boards, reported = map(list, zip(*entries, strict=True))
        values = np.full(self.num_envs, None if dtype is object else 0, dtype)
        mask = np.zeros(self.num_envs, np.bool_)
        values[boards], mask[boards] = reported, True
        return {key: values, f"_{key}": mask}


def _final(ended: _Flags, observations: _Observations, masks: _Flags, reasons: _Info) -> _Info:
    """The last of the episodes that a step both ended and replaced."""
    final_obs = np.full(len(ended), None, object)
    final_obs[ended] = np.fromiter(observations, object, len(observations))
    final_masks = np.zeros((len(ended), masks.shape[1]), np.int8)
    final_masks[ended] = masks
    return {
        "final_obs": final_obs,
        "_final_obs": ended.copy(),
        "final_info": {"action_mask": final_masks, "_action_mask": ended.copy(), **reasons},
        "_final_info": ended,
    }


def _generator_state(seed: int) -> tuple[int, int]:
    """That of a single environment's `np_random`, so that both play the same games."""
    state = seeding.np_random(seed)[0].bit_generator.state["state"]
    return state["state"], state["inc"]


def _checked_mode(mode: Any) -> AutoresetMode:
    if isinstance(mode, AutoresetMode):
        return mode
    return _MODES[checks.choice("autoreset_mode", mode, _MODES)]


def _checked_limit(steps: Any) -> int | None:
    if steps is None or (isinstance(steps, int) and steps == _NO_LIMIT):
        return None
    return checks.integer("max_episode_steps", steps, 1)
