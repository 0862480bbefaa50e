"""Imports point one way. `make lint` holds Python's direction, and this holds Rust's."""

import ast
import re
from pathlib import Path

import pytest

from plyground._base import registry

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "python" / "plyground"
#: A folder of `src` may use those of a lower rank.
RANKS = {"support": 0, "game": 1, "search": 2, "games": 3, "play": 3, "bindings": 4}
GENERIC = [
    "_support",
    "_base",
    "evaluators",
    "agents",
    "arena",
    "data",
    "envs",
    "gym",
    "torch",
    "tune",
    "viz",
    "tui",
    "course",
    "cli",
]


def paths_in(text):
    """Each path that starts at `crate` or `super`, with those in braces spelt out."""
    tokens = re.findall(r"\w+|::|\S", re.sub(r"//.*", "", text))
    path, groups = [], []
    for before, token in zip(["", *tokens], tokens, strict=False):
        if token == "{" and path and before == "::":
            groups.append(path)
        elif token == "}" and groups:
            groups.pop()
        elif token.isidentifier():
            stem = path if before == "::" else groups[-1] if groups else []
            path = [*stem, token]
            if path[0] in ("crate", "super"):
                yield path


def faults(file, text):
    """What a file, given by its path within `src`, may not use."""
    here = [part for part in Path(file).with_suffix("").parts if part != "mod"]
    found = set()
    if here[0] != "bindings" and re.search(r"\b(pyo3|numpy)::", text):
        found.add("Python")
    for path in paths_in(text):
        ups = path.count("super")
        there = here[:-ups] + path[ups:] if ups else path[1:]
        if not there or there[0] not in RANKS:
            continue
        if there[0] != here[0] and RANKS[there[0]] >= RANKS[here[0]]:
            found.add(there[0])
        elif there[0] == here[0] == "games" and here[1:] and there[1:2] not in ([], here[1:2]):
            found.add(there[1])
    return found


def test_rust_imports_point_down():
    files = [path.relative_to(ROOT / "src") for path in ROOT.glob("src/*/**/*.rs")]
    assert {file.parts[0] for file in files} == set(RANKS)
    found = {str(file): faults(file, (ROOT / "src" / file).read_text("utf-8")) for file in files}
    assert {file: used for file, used in found.items() if used} == {}


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        ("game/board.rs", "use crate::{require, search::{Agent, Limits}};", {"search"}),
        ("support/bits.rs", "fn f() { super::super::game::g() }", {"game"}),
        ("play/env.rs", "use crate::games::lines;", {"games"}),
        ("games/lines/mod.rs", "use crate::games::{lines::A, othello::B};", {"othello"}),
        ("search/mod.rs", "use pyo3::prelude::*;", {"Python"}),
        ("search/mod.rs", "use crate::game::Move; // crate::play", set()),
    ],
)
def test_a_wrong_rust_import_is_noticed(file, text, expected):
    assert faults(file, text) == expected


def test_generic_code_never_tests_a_games_name_or_class():
    classes = {f"{name.title()}Board" for name in registry.NAMES}
    found = []
    for path in (path for folder in GENERIC for path in (PACKAGE / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            inner = ast.walk(node) if isinstance(node, ast.Compare) else ()
            names_one = any(getattr(each, "value", None) in registry.NAMES for each in inner)
            if names_one or getattr(node, "attr", getattr(node, "name", None)) in classes:
                found.append(f"{path.relative_to(PACKAGE)}:{node.lineno}")
    assert found == []


def test_no_private_module_lies_loose_and_nothing_is_a_link():
    assert {path.stem for path in PACKAGE.glob("*.py")} == {"__init__", "__main__", "_core"}
    assert not any(path.is_symlink() for path in (ROOT / "notebooks", *PACKAGE.rglob("*")))
