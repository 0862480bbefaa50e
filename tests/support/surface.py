"""Finds everything that the package makes public. Run this file to renew `tests/surface.txt`."""

import argparse
import dataclasses
import enum
import functools
import importlib
import inspect
import pkgutil
import re
import types
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import plyground

LISTING = Path(__file__).parents[1] / "surface.txt"
#: Special methods that users call through syntax.
_OPERATORS = ("__call__", "__len__", "__iter__", "__getitem__", "__bool__", "__enter__")


class Entry(NamedTuple):
    """A public name. `owner` is the class of a method or property, and None otherwise."""

    name: str
    value: Any
    owner: type | None = None


class Alias(str):
    """The first name of something that is exported twice."""


def is_ours(value):
    return str(getattr(value, "__module__", "")).partition(".")[0] == "plyground"


def modules(package=plyground):
    yield package
    for found in pkgutil.iter_modules(getattr(package, "__path__", [])):
        if not found.name.startswith("_"):
            yield from modules(importlib.import_module(f"{package.__name__}.{found.name}"))


def members(cls):
    """The public methods, properties and class attributes that our own code gives a class."""
    found = {}
    for base in filter(is_ours, reversed(cls.__mro__)):
        found.update(vars(base))
    fields = attributes(cls)
    return {
        name: value
        for name, value in sorted(found.items())
        if (not name.startswith("_") or name in _OPERATORS) and name not in fields
    }


def attributes(cls):
    """The names of an instance's data: its fields, and what the docstring lists."""
    names = list(getattr(cls, "_fields", ()))
    if dataclasses.is_dataclass(cls):
        names += [field.name for field in dataclasses.fields(cls)]
    for base in filter(is_ours, cls.__mro__):
        section = inspect.cleandoc(base.__doc__ or "").partition("Attributes:\n")[2]
        names += re.findall(r"^    (\w+):", section.partition("\n\n")[0], re.MULTILINE)
    return sorted({name for name in names if not name.startswith("_")})


def _exports():
    for module in modules():
        yield from ((f"{module.__name__}.{n}", getattr(module, n)) for n in sorted(module.__all__))
    # These classes need an extra, so they are reached only through the functions that make them.
    for make in (plyground.envs.gymnasium, plyground.envs.pettingzoo):
        yield f"plyground.envs.{make.__name__}()", type(make(plyground.othello.Board()))
    vector = plyground.envs.gymnasium_vector(plyground.othello.Board(), 1)
    yield "plyground.envs.gymnasium_vector()", type(vector)


def entries():
    """Each exported name, and after a class, its members."""
    found, first_names = [], {}
    for name, value in _exports():
        is_code = isinstance(value, type) or inspect.isroutine(value)
        if is_code and first_names.setdefault(value, name) != name:
            found.append(Entry(name, Alias(first_names[value])))
        elif not isinstance(value, types.ModuleType):
            found.append(Entry(name, value))
            if isinstance(value, type) and is_ours(value):
                found += [Entry(f"{name}.{n}", m, value) for n, m in members(value).items()]
    return found


def is_record(value):
    """A result whose fields are its arguments."""
    is_plain = dataclasses.is_dataclass(value) or hasattr(value, "_fields")
    return is_plain and not issubclass(value, plyground.Agent)


def is_rule(entry):
    """A member that a game written in Python supplies, and that the library calls."""
    is_of_rules = entry.owner is not None and issubclass(entry.owner, plyground.Rules)
    return is_of_rules and not entry.name.endswith(".board")


def is_property(entry):
    return entry.owner is not None and isinstance(
        entry.value, property | functools.cached_property | types.GetSetDescriptorType
    )


def signature(entry):
    """What a caller passes, without `self`; None for what cannot be called."""
    value = entry.value
    if entry.owner is None:
        is_callable = inspect.isroutine(value) or (isinstance(value, type) and is_ours(value))
        if not is_callable or (isinstance(value, type) and not is_made_by_users(value)):
            return None
        return inspect.signature(value)
    if isinstance(value, staticmethod | classmethod):
        return inspect.signature(getattr(entry.owner, entry.name.rpartition(".")[2]))
    if is_property(entry) or not inspect.isroutine(value):
        return None
    whole = inspect.signature(value)
    return whole.replace(parameters=list(whole.parameters.values())[1:])


def is_made_by_users(cls):
    """A constructor that takes no argument by name is the library's own, and is not promised."""
    if issubclass(cls, BaseException | enum.Enum) or cls is plyground.Board:
        return False
    kinds = [parameter.kind.name for parameter in inspect.signature(cls).parameters.values()]
    return not kinds or any(kind in ("POSITIONAL_OR_KEYWORD", "KEYWORD_ONLY") for kind in kinds)


def _shown(value):
    """A default or a constant, the same in every process."""
    if isinstance(value, enum.Enum):
        return repr(value.value)
    if isinstance(value, np.ndarray):
        return f"<{value.dtype} array of shape {value.shape}>"
    return value.__name__ if inspect.isroutine(value) else repr(value)


class _Text(str):
    __repr__ = str.__str__


def _arguments(given):
    def bare(parameter):
        has_default = parameter.default is not parameter.empty
        default = _Text(_shown(parameter.default)) if has_default else parameter.empty
        return parameter.replace(annotation=parameter.empty, default=default)

    return str(inspect.Signature(list(map(bare, given.parameters.values()))))


def _lines_of(entry):
    name, value, given = entry.name, entry.value, signature(entry)
    if isinstance(value, type) and is_ours(value):
        exported = [e.value for e in entries() if isinstance(e.value, type)]
        bases = value.__mro__[1:-1]
        kinds = [b.__name__ for b in bases if b in exported or b.__module__ == "builtins"]
        yield f"class {name}" + (f": {', '.join(kinds)}" if kinds else "")
        yield from (f"{name}.{attribute}" for attribute in attributes(value))
    if given is not None:
        yield name + _arguments(given)
    elif is_property(entry):
        yield name + (" (settable)" if getattr(value, "fset", None) else "")
    elif isinstance(value, int | float | tuple | np.ndarray):
        yield f"{name} = {_shown(value)}"
    elif not isinstance(value, type):
        yield name


def _flags(command, parser):
    yield f"$ {command}"
    place = 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from _flags(f"{command} {name}", inner)
        elif not isinstance(action, argparse._HelpAction):
            place += not action.option_strings
            words = [" ".join(action.option_strings) or f"<{place}: {action.dest}>"]
            facts = {
                "takes": {None: None, 0: "nothing"}.get(action.nargs, action.nargs),
                "type": action.type.__name__ if action.type in (int, float) else None,
                "choices": action.choices and "|".join(map(str, action.choices)),
                "default": None if action.default == argparse.SUPPRESS else action.default,
                "required": (action.required and bool(action.option_strings)) or None,
                "repeats": isinstance(action, argparse._AppendAction) or None,
            }
            words += [f"{fact}={value}" for fact, value in facts.items() if value is not None]
            yield f"$ {command} {' '.join(words)}"


def listing():
    from plyground import cli
    from plyground.cli import _pbrain
    from plyground.protocols import _specs

    found, lines = entries(), []
    for entry in found:
        same = [entry]
        if isinstance(entry.value, Alias):
            # In full, so that no line changes when something is given one more name.
            same = [
                each._replace(name=entry.name + each.name.removeprefix(entry.value))
                for each in found
                if f"{each.name}.".startswith(f"{entry.value}.")
            ]
        lines += [line for each in same for line in _lines_of(each)]
    lines += _flags("plyground", cli._parser())
    lines += _flags("pbrain-plyground", _pbrain._parser())
    return lines + [f"agent {name}" for name in _specs.AGENT_NAMES]


def renewed(old, new):
    """The new lines. Those that were listed keep their order, so that a diff shows only news."""
    places, place, ranked = {line: index for index, line in enumerate(old)}, -1, []
    for line in new:
        place = places.get(line, place)
        ranked.append((place, line))
    return [line for _, line in sorted(ranked, key=lambda pair: pair[0])]


if __name__ == "__main__":
    lines = renewed(LISTING.read_text(encoding="utf-8").splitlines(), listing())
    LISTING.write_text("\n".join(lines) + "\n", encoding="utf-8")
