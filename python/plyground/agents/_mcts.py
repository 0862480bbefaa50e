"""Monte Carlo tree search."""

import copy
import itertools
import numbers
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyground import _core
from plyground._base import batches
from plyground._base.agent import Agent, settings
from plyground._base.description import Description
from plyground._base.evaluator import for_core, is_native
from plyground._base.registry import describe
from plyground._support import checks
from plyground.evaluators import EvaluatorLike

#: Maps a batch of observations to policy logits and values.
Network: TypeAlias = Callable[[NDArray[np.float32]], tuple[ArrayLike, ArrayLike]]

DEFAULT_SIMULATIONS = 800
MAX_SIMULATIONS = 10**9
_MAX_SCHEDULE = 100_000
_GUMBEL_MOVES = 16
_MAX_LEAVES = 4096
#: For sizing batches and caches. The rate bounds the tree of a search that has only a time limit.
_NODE_BYTES, _CACHE_ENTRY_BYTES, _MAX_SIMULATION_RATE = 47, 128, 500_000
#: Heavy playouts are too slow to tell many moves apart, so the tree keeps the best-looking.
_HEAVY_WIDTH = 8
#: An evaluator's scale is this many times its median size over this many random positions.
_SCALE_IN_MEDIANS, _SCALE_POSITIONS, _SCALE_PLIES = 2.0, 200, 40


def _typical_scale(evaluator: Any, like: _core.Board) -> float:
    """A scale that suits a native evaluator, whatever units its weights are in."""
    known: dict[str, float] = evaluator.__dict__.setdefault("_scales", {})
    rules = str(like.rules)
    if rules not in known:
        board, sizes = describe(like).new_board(**like.rules), []
        for draw in range(_SCALE_POSITIONS):
            if board.is_over() or board.ply == _SCALE_PLIES:
                board = board.rewound()
            moves = describe(board).moves_to_try(board)
            board.push(moves[(board.key() + draw) % len(moves)])
            sizes.append(abs(evaluator(board)))
        known[rules] = _SCALE_IN_MEDIANS * sorted(sizes)[len(sizes) // 2] or 1.0
    return known[rules]


@settings
class MCTS(Agent):
    """Monte Carlo tree search, for any game.

    It judges new positions by random playouts or an `evaluator` and selects by UCT, or judges them
    by a `network` and selects by PUCT. Its `nodes` are its simulations. Its `score` is from -1 to
    1, or the points to come in a game for one, or the utility in a game written in Python.

    Attributes:
        simulations: For each move. It is 800 unless `time` is given.
        network: Maps float32 observations of shape (n, planes, size, size) to policy logits of
            shape (n, num_actions) and values of shape (n,), for the mover. Its input is reused.
        seed: Starts the agent's random stream.
        time: Seconds for a move.
        evaluator: Judges positions in place of playouts. With two players the value is
            `tanh(score / scale)`.
        scale: By default 1 for a Python function, and measured for a native evaluator. In a game
            written in Python, an evaluator gives utilities unless this is set.
        exploration: The weight of trying moves, for values from 0 to 1: 0.7 in UCT, 1.25 in PUCT.
        candidates: Whether to try only `board.candidates()`, where a game has them. By default it
            does so unless there is a network.
        noise: The share of the root's priors replaced by Dirichlet noise, such as 0.25.
        noise_alpha: That noise's concentration; by default 10 over the number of moves.
        temperature: At 0 the best move is played; otherwise one is drawn by `policy ** (1 / t)`.
            A sequence gives one for each ply, and its last holds from then on.
        temperature_plies: From this ply on, the temperature is 0.
        reuse: Keeps the tree below the moves played, for the next search. Not with chance.
        prove: Backs up certain wins, draws and losses, and plays by them.
        gumbel: Spends the simulations by sequential halving, and gives the improved policy.
        gumbel_scale: The weight of its noise. Use 0 to evaluate a network.
        gumbel_moves: How many moves the halving starts with.
        playouts: "heavy" ones favour strong moves, and the tree then tries only the 8 candidates
            that look best. It needs a game that has them, as Gomoku does.
        decisive_moves: Where a move wins at once, or stops the opponent from doing so, the tree
            tries no other. It needs a game that can tell, as Gomoku can. By default it does so
            unless there is a network; False gives the textbook's search.
        cache: How many of the network's answers to keep, dropping the least recently used. Each
            experiment starts with none. Direct calls share theirs until `reset`, so call that once
            the network has learnt.
        leaves: How many positions one search may send to the network at once, under virtual loss.
    """

    simulations: int | None = None
    network: Network | None = None
    _: KW_ONLY
    seed: int = 0
    time: float | None = None
    evaluator: EvaluatorLike | None = None
    scale: float | None = None
    exploration: float | None = None
    candidates: bool | None = None
    noise: float = 0.0
    noise_alpha: float | None = None
    temperature: float | Sequence[float] = 0.0
    temperature_plies: int | None = None
    reuse: bool = False
    prove: bool = True
    gumbel: bool = False
    gumbel_moves: int = _GUMBEL_MOVES
    playouts: Literal["random", "heavy"] = "random"
    decisive_moves: bool | None = None
    gumbel_scale: float = 1.0
    cache: int = 0
    leaves: int = 1

    def __post_init__(self) -> None:
        def optional(name: str, check: Callable[..., Any], *bounds: float) -> None:
            if getattr(self, name) is not None:
                self._set(**{name: check(name, getattr(self, name), *bounds)})

        optional("simulations", checks.integer, 1, MAX_SIMULATIONS)
        optional("time", checks.positive)
        optional("scale", checks.positive)
        optional("exploration", checks.number, 0, 1e6)
        optional("candidates", checks.flag)
        optional("decisive_moves", checks.flag)
        checks.choice("playouts", self.playouts, ("random", "heavy"))
        optional("noise_alpha", checks.number, 1e-6, 1e6)
        optional("temperature_plies", checks.integer, 0, _MAX_SCHEDULE)
        self._set(
            seed=checks.seed(self.seed),
            noise=checks.number("noise", self.noise, 0, 1),
            temperature=self._checked_temperature(),
            gumbel_moves=checks.integer("gumbel_moves", self.gumbel_moves, 1, 10_000),
            gumbel_scale=checks.number("gumbel_scale", self.gumbel_scale, 0, 1e6),
            cache=checks.integer("cache", self.cache, 0),
            leaves=checks.integer("leaves", self.leaves, 1, _MAX_LEAVES),
            **{
                name: checks.flag(name, getattr(self, name))
                for name in ("reuse", "prove", "gumbel")
            },
        )
        for name in ("network", "evaluator"):
            if getattr(self, name) is not None:
                checks.function(name, getattr(self, name))
        if self.network is not None and self.evaluator is not None:
            raise ValueError("give a network or an evaluator, not both")
        if self.gumbel and self.simulations is None and self.time is not None:
            raise ValueError("gumbel plans its simulations ahead, so it needs their number")
        if self.playouts == "heavy" and not (self.network is None and self.evaluator is None):
            raise ValueError('a network or an evaluator replaces playouts: drop playouts="heavy"')
        # A copy or a pickle has counted its calls, and its original has given the warnings.
        if "_calls" not in self.__dict__:
            self._warn_of_unused_settings()

    def _warn_of_unused_settings(self) -> None:
        is_limited, schedule = self.temperature_plies is not None, self._schedule()
        needs = {
            "noise_alpha": ("noise", self.noise_alpha is not None and not self.noise),
            "gumbel_moves": ("gumbel=True", self.gumbel_moves != _GUMBEL_MOVES and not self.gumbel),
            "gumbel_scale": ("gumbel=True", self.gumbel_scale != 1 and not self.gumbel),
            "cache": ("a network", self.cache > 0 and self.network is None),
            "leaves": ("a network", self.leaves > 1 and self.network is None),
            "scale": ("an evaluator", self.scale is not None and self.evaluator is None),
            "temperature_plies": ("a temperature", is_limited and not any(schedule)),
        }
        for name, (needed, is_unused) in needs.items():
            if is_unused:
                checks.warn(f"{name} has no effect without {needed}")
        if is_limited and any(schedule[self.temperature_plies :]):
            plies = self.temperature_plies
            checks.warn(f"temperature has no effect from ply {plies} on, where it is set to 0")

    def _warn_of_settings_for_other_games(self, game: Description) -> None:
        is_alone = game.players == 1
        unused = {
            "candidates": self.candidates is not None and not game.has_candidates,
            "decisive_moves": self.decisive_moves is not None and not game.has_decisive_moves,
            'playouts="heavy"': self.playouts == "heavy" and not game.has_heavy_playouts,
            # A lone player's values are points, and samples of chance neither repeat nor prove.
            "scale": is_alone and self.scale is not None and self.evaluator is not None,
            "reuse": is_alone and self.reuse,
            "prove": is_alone and not self.prove,
        }
        for name in filter(unused.get, unused):
            checks.warn(f"MCTS's {name} has no effect in {game.title}")

    def _without_decisive_moves(self, board: _core.Board) -> tuple[Self, Self]:
        """For a run begun before they existed: the agent as it was recorded, and as it played."""
        if self.decisive_moves or not describe(board).has_decisive_moves:
            return self, self
        recorded, playing = copy.copy(self), copy.copy(self)
        recorded._set(decisive_moves=None)
        playing._set(decisive_moves=False)
        return recorded, playing

    def _checked_temperature(self) -> float | tuple[float, ...]:
        given: Any = self.temperature
        if isinstance(given, numbers.Real | str) or not hasattr(given, "__iter__"):
            return checks.number("temperature", given, 0)
        items = itertools.islice(given, _MAX_SCHEDULE + 1)
        schedule = tuple(checks.number("temperature", item, 0) for item in items)
        checks.integer("the length of temperature", len(schedule), 1, _MAX_SCHEDULE)
        return schedule

    def _schedule(self) -> list[float]:
        given = self.temperature
        return list(given) if isinstance(given, Sequence) else [given]

    def _temperatures(self) -> list[float]:
        schedule = self._schedule()
        if self.temperature_plies is None:
            return schedule
        return [*(schedule + schedule[-1:] * self.temperature_plies)[: self.temperature_plies], 0.0]

    def _remembers(self) -> bool:
        return self.reuse or self.cache > 0

    def _has_network(self) -> bool:
        return self.network is not None

    def _bytes_a_game(self, board: _core.Board) -> float:
        if self.network is None and not self.reuse:
            return 0
        in_time = DEFAULT_SIMULATIONS if self.time is None else self.time * _MAX_SIMULATION_RATE
        nodes = (self.simulations or max(1, in_time)) * describe(board).max_legal_moves(board)
        # The extension and NumPy each hold a leaf's row of the batch.
        row = 2 * (board.observation().nbytes + 4 * board.num_actions) if self.leaves > 1 else 0
        return nodes * _NODE_BYTES + self.leaves * row

    def _affordable_cache(self, board: _core.Board) -> int:
        if not self.cache or self.network is None:
            return 0
        answers = batches.MAX_BYTES // (4 * board.num_actions + _CACHE_ENTRY_BYTES)
        if answers < self.cache:
            checks.warn(f"cache is cut to {answers:,} answers, as it could otherwise pass 4 GB")
        return min(answers, self.cache)

    def _scale(self, board: _core.Board) -> float | None:
        """None leaves the evaluator's scores as they are."""
        if describe(board).players == 1:
            return None
        if not describe(board).is_native:
            return self.scale
        if self.scale is None and is_native(self.evaluator):
            return _typical_scale(self.evaluator, board)
        return self.scale or 1.0

    def _player(self, board: _core.Board) -> _core.Player:
        evaluator = None if self.evaluator is None else for_core(self.evaluator, board)
        self._warn_of_settings_for_other_games(describe(board))

        def unless_network(setting: bool | None) -> bool:
            return self.network is None if setting is None else setting

        is_heavy = self.playouts == "heavy" and describe(board).has_heavy_playouts
        is_unlimited = self.simulations is None and self.time is None
        return _core.mcts(
            board,
            {
                "simulations": DEFAULT_SIMULATIONS if is_unlimited else self.simulations,
                "seconds": self.time,
                "network": self.network,
                "evaluator": evaluator,
                "scale": self._scale(board),
                "exploration": self.exploration,
                "candidates": unless_network(self.candidates),
                "decisive_moves": unless_network(self.decisive_moves),
                "heavy_playouts": is_heavy,
                "width": _HEAVY_WIDTH if is_heavy else None,
                "noise": self.noise,
                "noise_alpha": self.noise_alpha,
                "temperatures": self._temperatures(),
                "reuse": self.reuse,
                "prove": self.prove,
                "gumbel": (self.gumbel_moves, self.gumbel_scale) if self.gumbel else None,
                "leaves": self.leaves,
                "cache": self._affordable_cache(board),
            },
        )
