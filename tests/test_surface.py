"""The public names, arguments, defaults and flags stay as `surface.txt` lists them."""

import inspect
import json
import re
from pathlib import Path

import pytest

import plyground as pg
from support import surface

CODE = [
    entry
    for entry in surface.entries()
    if surface.signature(entry) is not None
    or surface.is_property(entry)
    or isinstance(entry.value, type)
]

#: What may be left out and still be given by position: a subject, or the main setting of a call.
POSITIONAL = {
    *("agent", "argv", "black", "board", "engine", "evaluator", "judge", "network", "opponent"),
    *("player", "white", "matrix", "weights", "color", "count", "depth", "format", "games"),
    *("keys", "level", "out", "ply", "simulations", "timeout", "validation"),
}
#: The calls that are short enough to take a few more.
ALSO_POSITIONAL = {
    r"\.Board(\.from_\w+)?$": {
        *("opening", "size", "rule", "connect", "first", "turn", "preview", "seed")
    },
    r"\.search$": {"trace"},
    r"\.torch\.network$": {"device"},
    r"\.sprt$": {"elo0", "elo1", "alpha", "beta"},
    r"\.solve$": {"threads", "time"},
    r"\.pettingzoo\(\)\.reset$": {"seed", "options"},
    r"\.board$": {"state"},
    r"\.examples\.\w+$": {"heaps", "goal"},
    r"\.Random$": {"seed"},
    r"\.ClassicScorer$": {"as_printed"},
    r"\.HistoryPlayer$": {"endgame"},
}


def test_nothing_listed_has_gone_or_changed():
    listed = surface.LISTING.read_text(encoding="utf-8").splitlines()
    assert sorted(set(listed) - set(surface.listing())) == []


def test_all_that_is_public_is_listed():
    listed = surface.LISTING.read_text(encoding="utf-8").splitlines()
    unlisted = sorted(set(surface.listing()) - set(listed))
    assert unlisted == [], "make these private, or run: python tests/support/surface.py"


@pytest.mark.parametrize(
    ("owner", "name", "replacement"),
    [
        (pg.VecEnv, "step", None),
        (pg.VecEnv, "step", lambda self, moves: None),
        (pg.VecEnv, "reset", lambda self, *, seed=0: None),
        (pg.Game, "result", property(lambda self: None)),
    ],
    ids=["gone", "argument", "default", "setter"],
)
def test_the_listing_notices_a_change(owner, name, replacement, monkeypatch):
    before = set(surface.listing())
    if replacement is None:
        monkeypatch.delattr(owner, name)
    else:
        monkeypatch.setattr(owner, name, replacement)
    lost = before - set(surface.listing())
    assert lost
    assert all(f".{name}" in line for line in lost)


def test_options_are_keyword_only():
    loose = []
    for entry in CODE:
        if (given := surface.signature(entry)) is None or surface.is_record(entry.value):
            continue
        also = (names for call, names in ALSO_POSITIONAL.items() if re.search(call, entry.name))
        allowed = POSITIONAL.union(*also)
        loose += [
            f"{entry.name}: {name}"
            for name, parameter in given.parameters.items()
            if parameter.kind is parameter.POSITIONAL_OR_KEYWORD
            and parameter.default is not parameter.empty
            and name not in allowed
        ]
    assert loose == []


def test_every_public_name_has_a_docstring():
    def is_documented(entry):
        if surface.is_rule(entry) and entry.owner is not pg.Rules:
            # `pg.Rules` says what each of them is for.
            return f"`{entry.name.rpartition('.')[2]}" in pg.Rules.__doc__ or inspect.getdoc(
                entry.value
            )
        text = getattr(entry.value, "__func__", entry.value).__doc__
        # Python makes one up for a dataclass or a named tuple.
        return text and not text.startswith(f"{entry.name.rpartition('.')[2]}(")

    bare = [entry.name for entry in CODE if "__" not in entry.name and not is_documented(entry)]
    assert bare + [module.__name__ for module in surface.modules() if not module.__doc__] == []


def test_no_argument_or_result_is_typed_as_anything():
    # mypy and stubtest see to it that there are types, also for the extension.
    vague = []
    for entry in CODE:
        if (given := surface.signature(entry)) is not None:
            types = {name: p.annotation for name, p in given.parameters.items()}
            vague += [
                f"{entry.name}: {name}"
                for name, kind in {**types, "return": given.return_annotation}.items()
                if inspect.formatannotation(kind).strip("'") == "Any"
            ]
    assert vague == []


def test_every_stored_format_has_a_fixture_of_each_version():
    sources = Path(pg.__file__).parent.rglob("*.py")
    declared = r'= "(plyground-\w+)", (\d+)\n'
    formats = [found for path in sources for found in re.findall(declared, path.read_text("utf-8"))]
    fixtures = (surface.LISTING.parent / "fixtures").rglob("*.json")
    documents = [json.loads(path.read_bytes()) for path in fixtures]
    logs = (surface.LISTING.parent / "fixtures").glob("*.jsonl")
    documents += [json.loads(path.read_bytes().partition(b"\n")[0]) for path in logs]
    kept = {(document["format"], document["version"]) for document in documents}
    assert kept == {(name, old + 1) for name, newest in formats for old in range(int(newest))}
