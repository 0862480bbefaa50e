"""Loading users' own files, so that each imports the modules that lie beside it.

Two folders may each hold a `helper.py`, but a process has one `sys.modules`. So a user's module
has an `__import__` of its own, which looks in its folder first. A module goes by its plain name if
an ordinary import would find it under that name, and otherwise by one made from its path.
"""

import builtins
import contextlib
import importlib
import importlib.util
import os
import pkgutil
import site
import sys
import zlib
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

from plyground._support import checks, files

#: Each module's name and path, with the path, the roots and `is_shared` of its folder.
Modules: TypeAlias = list[tuple[str, str, str, list[str], bool]]

_SITE_FOLDERS = [*site.getsitepackages(), site.getusersitepackages()]


def is_library(name: str) -> bool:
    """Whether a top-level module is Python's, ours, or installed. No user's file hides those."""
    if name in sys.stdlib_module_names or name == "plyground":
        return True
    installed = PathFinder.find_spec(name, _SITE_FOLDERS)
    return installed is not None and installed.origin is not None


def location(spec: ModuleSpec | None) -> str | None:
    """A module's file, or a package's folder."""
    places = spec and (spec.submodule_search_locations or spec.has_location * [spec.origin])
    return os.path.realpath(next(iter(places))) if places else None  # type: ignore[type-var]


class _Folder:
    """A folder of the user's, and what its files mean by the names that they import."""

    def __init__(self, path: str) -> None:
        self.path = path
        #: With the folders that its files have added to `sys.path`.
        self.roots = [path]
        #: Whether other folders may import from it, as agents do from their game's.
        self.is_shared = False
        self.builtins = {**vars(builtins), "__import__": self._import}
        self._names: dict[str, str] = {}

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        if level == 0:
            top, dot, rest = name.partition(".")
            if isinstance(sys.modules.get(top), _StandIn) and _loaded.front is not self:
                with _loaded.in_front(self):
                    return self._import(name, globals, locals, fromlist)
            name = self.real_name(top) + dot + rest
        return builtins.__import__(name, globals, locals, fromlist, level)

    def real_name(self, name: str) -> str:
        """The name in `sys.modules` of the top-level module that `name` means here."""
        if sys.path != _loaded.path:
            self.roots += [os.path.realpath(each) for each in sys.path if each not in _loaded.path]
            _loaded.path = sys.path.copy()
            self._names = {key: real for key, real in self._names.items() if real in _loaded.places}
        if name not in self._names:
            real = self._neighbour(name) or _loaded.folder(os.getcwd())._neighbour(name)
            self._names[name] = real or self._borrowed(name)
        return self._names[name]

    def _neighbour(self, name: str) -> str | None:
        spec = PathFinder.find_spec(name, self.roots)
        if spec is None or (place := location(spec)) is None:
            return None
        if spec.origin is None:
            # A folder without `__init__.py` yields to any module, as it does in Python.
            usual = _usual_spec(name)
            if is_library(name) or (usual is not None and usual.origin is not None):
                return None
        elif is_library(name) or not isinstance(spec.loader, SourceFileLoader):
            if is_library(name) and place != location(_usual_spec(name)):
                _loaded.report_hidden(place, name)
            return None
        return _loaded.names.get(place) or _loaded.enter(name, place, self)

    def _borrowed(self, name: str) -> str:
        for other in () if is_library(name) else _loaded.folders.values():
            place = location(PathFinder.find_spec(name, [other.path]))
            if place is not None and place == location(_usual_spec(name)):
                if not other.is_shared:
                    checks.warn(f"{self.path} has no module {name}, so it gets {place}")
                return other._neighbour(name) or name
        return name

    def renamed_neighbours(self) -> dict[str, str]:
        """The real name of each of its modules that could not have its plain one."""
        names = (found.name for found in pkgutil.iter_modules([self.path]))
        real_names = {name: self._neighbour(name) for name in names if not is_library(name)}
        return {name: real for name, real in real_names.items() if real and real != name}


class _StandIn(ModuleType):
    """Another module's attributes. That one is imported only when they are wanted."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # `inspect` asks every module for its file.
            raise AttributeError(name)
        return getattr(importlib.import_module(self.__name__), name)


def _usual_spec(name: str) -> ModuleSpec | None:
    """What an ordinary import of a top-level name finds."""
    if name in sys.modules:
        return getattr(sys.modules[name], "__spec__", None)
    return importlib.util.find_spec(name)


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        folder = _loaded.places[module.__name__.partition(".")[0]].folder
        vars(module)["__builtins__"] = folder.builtins
        with _loaded.in_front(folder):
            super().exec_module(module)


class _Place(NamedTuple):
    path: str
    folder: _Folder


class _Loaded:
    """The users' folders and top-level modules, and the import hook that finds the modules."""

    def __init__(self) -> None:
        self.folders: dict[str, _Folder] = {}
        self.places: dict[str, _Place] = {}
        #: The first module made from each path.
        self.names: dict[str, str] = {}
        #: `sys.path` when it was last looked at.
        self.path: list[str] = []
        #: The files that were asked for by name, and whether all who ask get the one module.
        self.named: dict[str, bool] = {}
        self.added_paths: list[str] = []
        self.added_modules: set[str] = set()
        #: The folder whose file is loading, and what its stand-ins hide in `sys.modules`.
        self.front: _Folder | None = None
        self._hidden: dict[str, ModuleType | None] = {}

    def folder(self, path: str) -> _Folder:
        path = os.path.realpath(path)
        if path not in self.folders:
            self.folders[path] = _Folder(path)
            # For the processes that the user's code starts, and for imports that bypass the hook.
            if path not in sys.path:
                sys.path.append(path)
                self.added_paths.append(path)
            self.path = sys.path.copy()
            if self not in sys.meta_path:
                sys.meta_path.insert(0, self)
        return self.folders[path]

    def enter(self, plain: str, path: str, folder: _Folder) -> str:
        """Gives a module a name that no other has."""
        name = plain
        if "." in name or name in self.places or location(_usual_spec(name)) != path:
            name = f"{plain.replace('.', '_')}_{zlib.crc32(os.fsencode(path)):08x}"
            while name in self.places:
                name += "_"
        return self.enter_as(name, path, folder)

    def enter_as(self, name: str, path: str, folder: _Folder) -> str:
        self.places[name] = _Place(path, folder)
        self.names.setdefault(path, name)
        if name not in sys.modules:
            self.added_modules.add(name)
        return name

    @contextlib.contextmanager
    def in_front(self, folder: _Folder) -> Iterator[None]:
        """Serves `importlib.import_module` and `pickle` too, which look only in `sys.modules`."""
        previous = self.front
        self._bring_forward(folder)
        try:
            yield
        finally:
            self._bring_forward(previous)

    def _bring_forward(self, folder: _Folder | None) -> None:
        if folder is self.front:
            return
        for name, module in self._hidden.items():
            sys.modules.pop(name, None)
            if module is not None:
                sys.modules[name] = module
        renamed = {} if folder is None else folder.renamed_neighbours()
        self.front, self._hidden = folder, {name: sys.modules.get(name) for name in renamed}
        sys.modules.update({name: _StandIn(real) for name, real in renamed.items()})

    def report_hidden(self, path: str, name: str) -> None:
        # A `random.py` that is itself being run surely means the library.
        if path not in self.named:
            checks.warn(f"{path} is not imported, since a library is called {name}: rename it")

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top not in self.places:
            return None
        if name != top:
            spec = PathFinder.find_spec(name, path)
            if spec is not None and isinstance(spec.loader, SourceFileLoader):
                spec.loader = _Loader(name, spec.loader.path)
            return spec
        place = self.places[name].path
        file = os.path.join(place, "__init__.py") if os.path.isdir(place) else place
        if file != place and not os.path.isfile(file):
            spec = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [place]
            return spec
        return importlib.util.spec_from_file_location(name, file, loader=_Loader(name, file))


_loaded = _Loaded()


def load_file(file: files.StrPath, *, name: str | None = None, shared: bool = False) -> ModuleType:
    """Runs a file, or a package's folder, as a module, under `name` if that is given.

    A file that is named again runs again, so that two players have no globals in common. A `shared`
    one, which a game's is, runs once, and files in other folders may import it.
    """
    os.stat(files.local(file))
    path = os.path.realpath(file)
    _loaded.folder(os.getcwd())
    folder = _loaded.folder(os.path.dirname(path))
    folder.is_shared |= shared
    known = _loaded.names.get(path) if _loaded.named.get(path, True) else None
    _loaded.named.setdefault(path, shared)
    if name is not None:
        return importlib.import_module(_loaded.enter_as(name, path, folder))
    stem = os.path.splitext(os.path.basename(path))[0]
    return importlib.import_module(known or _loaded.enter(stem, path, folder))


def new_module(name: str, folder: files.StrPath) -> ModuleType:
    """An empty module, for code that is in no file of its own, and which imports from `folder`."""
    _loaded.added_modules.add(name)
    module = sys.modules[name] = ModuleType(name)
    vars(module)["__builtins__"] = _loaded.folder(os.fspath(folder)).builtins
    return module


def load_module(name: str) -> ModuleType:
    """Imports a module, which may be in the current folder."""
    top, dot, rest = name.partition(".")
    return importlib.import_module(_loaded.folder(os.getcwd()).real_name(top) + dot + rest)


def top_level_names() -> list[str]:
    """The names of the users' modules and packages that have been imported."""
    return [name for name in _loaded.places if name in sys.modules]


def modules() -> Modules:
    """What another process needs, to import the users' modules under the names they have here."""
    return [
        (name, path, folder.path, folder.roots, folder.is_shared)
        for name, (path, folder) in _loaded.places.items()
    ]


def adopt(known: Modules) -> None:
    """Lets this process import another's `modules`, each when it is first needed."""
    for name, path, folder_path, roots, is_shared in known:
        folder = _loaded.folder(folder_path)
        folder.roots, folder.is_shared = roots, is_shared
        _loaded.enter_as(name, path, folder)


def forget() -> None:
    """Unloads everything, so that the next command in this process reads the files anew."""
    global _loaded
    _take_out_modules()
    sys.path[:] = [each for each in sys.path if each not in _loaded.added_paths]
    sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not _loaded]
    _loaded = _Loaded()
    importlib.invalidate_caches()


def _take_out_modules() -> dict[str, ModuleType]:
    ours = [name for name in list(sys.modules) if name.partition(".")[0] in _loaded.added_modules]
    return {name: sys.modules.pop(name) for name in ours}


class Separate:
    """One user's modules, kept apart from those of others as if in a process of their own."""

    def __init__(self) -> None:
        self._loaded, self._path = _Loaded(), sys.path.copy()
        self._modules: dict[str, ModuleType] = {}

    @contextlib.contextmanager
    def loaded(self) -> Iterator[None]:
        global _loaded
        outer = _loaded, sys.path.copy(), sys.meta_path.copy()
        _loaded, sys.path[:] = self._loaded, self._path
        sys.meta_path.insert(0, _loaded)
        sys.modules.update(self._modules)
        try:
            yield
        finally:
            self._modules, self._path = _take_out_modules(), sys.path.copy()
            _loaded, sys.path[:], sys.meta_path[:] = outer
