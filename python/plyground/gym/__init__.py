"""Importing this module registers the built-in games with Gymnasium. It needs the `rl` extra.

`gymnasium.make` takes the options of the game's `Board` and of `envs.gymnasium`, and
`gymnasium.make_vec` those of the `Board` and of `envs.gymnasium_vector`.
"""

from plyground._base import registry as _registry
from plyground._support.extras import needs as _needs

with _needs("rl"):
    import gymnasium as _gymnasium

__all__ = ["IDS"]


def _register(name: str) -> str:
    env_id = f"plyground/{_registry.named(name).title.replace(' ', '')}-v0"
    _gymnasium.register(
        env_id,
        entry_point=f"{__name__}._entry_points:NamedEnv",
        vector_entry_point=f"{__name__}._entry_points:named_vector_env",
        kwargs={"game": name},
    )
    return env_id


#: The id of each game's environment, such as "plyground/ColorLines-v0", by the game's name.
IDS: dict[str, str] = {name: _register(name) for name in _registry.NAMES}
