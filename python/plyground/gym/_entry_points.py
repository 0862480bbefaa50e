"""What Gymnasium calls to make an environment. The specs that users store name these."""

import inspect
from collections.abc import Callable
from typing import Any

from plyground import _core, envs
from plyground._base import registry
from plyground._support import checks
from plyground._support.text import quoted
from plyground.envs._gym import GymEnv
from plyground.envs._gym_vector import GymVectorEnv


class NamedEnv(GymEnv):
    """Gymnasium reads the render modes from its entry point, so this one is a class."""

    def __init__(self, game: str, **options: Any) -> None:
        arguments = inspect.signature(envs.gymnasium).bind(
            _board(game, options, envs.gymnasium), **options
        )
        arguments.apply_defaults()
        super().__init__(*arguments.arguments.values())


def named_vector_env(game: str, **options: Any) -> GymVectorEnv:
    return envs.gymnasium_vector(_board(game, options, envs.gymnasium_vector), **options)


def _board(name: str, options: dict[str, Any], make: Callable[..., object]) -> _core.Board:
    """Takes the board's own options out of `options`, and leaves those of `make`."""
    game = registry.named(checks.choice("game", name, registry.NAMES))
    if "seed" in options:
        raise TypeError("an environment is seeded by reset(seed=...), and not when it is made")
    rules = [name for name in inspect.signature(game.board_class).parameters if name != "seed"]
    known = rules + list(inspect.signature(make).parameters)[1:]
    if unknown := [name for name in options if name not in known]:
        raise TypeError(f"unknown option {quoted(unknown[0])}: choose from {', '.join(known)}")
    return game.new_board(**{name: options.pop(name) for name in rules if name in options})
