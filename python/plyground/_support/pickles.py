"""The names that pickles hold. New ones get public paths, and those of old ones still resolve."""

import importlib
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any

#: Each private module that pickles of 0.1.0 may name, and where its contents are now.
_MOVED = {
    "_engines": "agents",
    "_figures": "_support.figures",
    "_game": "_base.game",
    "_gomoku_engine": "gomoku",
    "_lines_engine": "lines",
    "_othello_engine": "othello",
    "_search": "_base.search",
    "_svg": "_base.svg",
    "agents._base": "agents",
    "arena._fixtures": "arena._playing",
    "tune._subject": "tune._target",
}
_RENAMED = {"DuelGame": "Game", "Fixture": "Pairing"}


def publish(namespace: dict[str, Any]) -> None:
    """Has the classes and functions that a package exports go by its name."""
    package = namespace["__name__"]
    for value in map(namespace.get, namespace["__all__"]):
        if isinstance(value, type | FunctionType) and value.__module__.startswith(f"{package}._"):
            value.__module__ = package


class _ViewLoader:
    """Makes a moved module as a view of its new home."""

    def __init__(self, home: str) -> None:
        self._home = home

    def create_module(self, spec: ModuleSpec) -> None:
        """An ordinary module serves."""

    def exec_module(self, module: ModuleType) -> None:
        home = importlib.import_module(f"plyground.{self._home}")

        def look_up(name: str) -> object:
            return getattr(home, _RENAMED.get(name, name))

        vars(module)["__getattr__"] = look_up


def moved_module(name: str) -> ModuleSpec | None:
    """How to import a module that has moved, or one of a package that has; otherwise None."""
    old = name.removeprefix("plyground.")
    home = _MOVED.get(old) or _MOVED.get(old.rpartition(".")[0])
    if home is None:
        return None
    return ModuleSpec(name, _ViewLoader(home), is_package=True)  # type: ignore[arg-type]
