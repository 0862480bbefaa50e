"""The names that pickles hold. New ones get public paths, and those of old ones still resolve."""

import importlib
import sys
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
_PACKAGE = "plyground."


def publish(namespace: dict[str, Any]) -> None:
    """Has the classes and functions that a package exports go by its name."""
    package = namespace["__name__"]
    for value in map(namespace.get, namespace["__all__"]):
        if isinstance(value, type | FunctionType) and value.__module__.startswith(f"{package}._"):
            value.__module__ = package


def _new_home(module: str) -> str | None:
    """Where a moved module, or a module of a moved package, has gone."""
    name = module.removeprefix(_PACKAGE)
    home = _MOVED.get(name) or _MOVED.get(name.rpartition(".")[0])
    return _PACKAGE + home if home and name != module else None


class _MovedModules:
    """An import hook that makes each moved module on demand, as a view of its new home."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if (home := _new_home(name)) is None:
            return None
        return ModuleSpec(name, self, loader_state=home, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """An ordinary module serves."""

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        home = importlib.import_module(module.__spec__.loader_state)

        def look_up(name: str) -> object:
            return getattr(home, _RENAMED.get(name, name))

        vars(module)["__getattr__"] = look_up


def serve_moved_modules() -> None:
    """Installs the hook last, so that it is asked only for modules that do not exist."""
    sys.meta_path.append(_MovedModules())
