"""Sending users' files to a cluster by value, since its workers may not have them."""

import functools
import io
import marshal
import pickle
import sys
from collections.abc import Callable
from types import CodeType
from typing import Any

from plyground._support import checks, errors, user_code

_CACHED = type(functools.cache(len))


def _cached(function: Callable[..., Any], settings: dict[str, Any]) -> Any:
    return functools.lru_cache(**settings)(function)


def _dumps(value: object, names: list[str]) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            # cloudpickle would send a function under `functools.cache` by name.
            if type(value) is _CACHED and str(value.__module__).partition(".")[0] in names:
                return _cached, (value.__wrapped__, value.cache_parameters())
            # It may also drop the names of the files, which errors should show.
            if type(value) is CodeType:
                return marshal.loads, (marshal.dumps(value),)
            return super().reducer_override(value)

    registered = cloudpickle.list_registry_pickle_by_value()
    modules = [sys.modules[name] for name in names if name not in registered]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        Pickler(file := io.BytesIO()).dump(value)
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
    return file.getvalue()


def _call(pickled: bytes) -> Any:
    function, arguments = pickle.loads(pickled)
    return function(*arguments)


def packed(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """A function and its arguments for Dask, which would itself send users' modules by name."""
    if names := user_code.top_level_names():
        try:
            return _call, _dumps((function, arguments), names)
        except (pickle.PicklingError, TypeError, AttributeError, ValueError) as error:
            checks.warn(
                f"the workers must import {', '.join(names)} themselves, "
                f"since the code cannot be sent: {errors.named(error)}"
            )
    return function, *arguments
