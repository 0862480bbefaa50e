"""A good call of every public callable, made up from the names of its arguments."""

import copy
import functools
import inspect
import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import plyground as pg
from plyground import othello
from plyground._base import registry
from plyground.evaluators import default_evaluator
from support import surface
from support.positions import first_move, played
from support.processes import python

#: An engine that says nothing, and ends.
_MUTE_ENGINE = python("")
_NAMES = itertools.count()
#: A game written in Python, with chance and extra turns.
_EXAMPLE, _EXAMPLE_NAME = pg.examples.Pig(30), "Pig"


def fresh(suffix=""):
    return f"made-{next(_NAMES)}{suffix}"


@functools.cache
def _position(game):
    """Far enough on that even a solver is quick."""
    return played(start(game), 52 if game == "othello" else 6)


def board(game):
    return _position(game).copy()


def start(game):
    return _EXAMPLE.board() if game == _EXAMPLE_NAME else registry.named(game).new_board()


@functools.cache
def _saved(kind, game):
    if kind == "games":
        pg.save([board(game)], name := fresh(".json"))
    elif kind == "dataset":
        pg.selfplay(start(game), pg.Random(), 4, out=(name := fresh()))
    elif kind == "students":
        os.mkdir(name := fresh())
        Path(name, "ada.py").write_text("def agent(board):\n    return board.legal_moves()[0]\n")
    else:
        kind().save(name := fresh())
    return name


@functools.cache
def _match(game):
    return pg.match(pg.Random(), pg.Random(), start(game), 2)


@functools.cache
def _search(game):
    return pg.MCTS(20).search(board(game), trace=True)


def _minimax(board, depth, evaluate):
    return 0


#: For an argument's name, what makes a good value of it for a game.
_BY_NAME = {
    **dict.fromkeys(("a", "b", "agent"), lambda game: pg.Random()),
    **dict.fromkeys(("index", "row", "number", "k"), lambda game: 0),
    **dict.fromkeys(("depth", "count", "games", "num_envs"), lambda game: 2),
    **dict.fromkeys(("function", "reference"), lambda game: first_move),
    **dict.fromkeys(("boards", "positions"), lambda game: [board(game)]),
    "actions": lambda game: [start(game).legal_moves()[0]] * 2,
    "action": lambda game: start(game).legal_moves()[0],
    "agents": lambda game: [pg.Random(), first_move],
    "board": board,
    "cells": lambda game: getattr(board(game), "cells", [0]),
    "color": lambda game: pg.BLACK,
    "command": lambda game: _MUTE_ENGINE,
    "data": lambda game: pg.Dataset.open(_saved("dataset", game)),
    "datasets": lambda game: [pg.Dataset.open(_saved("dataset", game))] * 2,
    "evaluator": default_evaluator,
    "folder": lambda game: fresh(),
    "game": lambda game: pg.Game.from_board(board(game)),
    "move": lambda game: board(game).legal_moves()[0],
    "moves": lambda game: [],
    "path": lambda game: fresh(),
    "result": _search,
    "rows": lambda game: 0,
    "seed": lambda game: 0,
    "size": lambda game: 8,
    "text": lambda game: board(game).move_name(board(game).legal_moves()[0]),
    "tree": lambda game: [[3, 12], [2, 4]],
    "values": lambda game: getattr(board(game), "cells", [0]),
}
#: Options that keep a call short.
_THRIFTY = {"games": 2, "simulations": 20, "depth": 1, "level": 1, "test_games": 4, "threads": 1}

#: Where a name means something else, by the end of the callable's name.
_EXCEPTIONS = {
    r"\.(match|sprt|round_robin|selfplay|VecEnv|openings|gymnasium\w*|pettingzoo)": lambda game: {
        "board": start(game)
    },
    r"\.by_play": lambda game: (
        {"board": start(game), "games": 8}
        | ({"max_turns": 5} if registry.describe(start(game)).players == 1 else {})
    ),
    r"\.fit": lambda game: {"max_turns": 5} if registry.describe(start(game)).players == 1 else {},
    r"\.tournament": lambda game: {
        "folder": _saved("students", game),
        "board": start(game),
        "baselines": {"random": pg.Random()},
    },
    r"\.(Engine|solve)": lambda game: {"time": 0.01},
    r"\.(analyze|replay|ReplayWidget)": lambda game: {
        "game": played(start(game), 2),
        "engine": othello.Engine(1) if game == "othello" else None,
        "agent": pg.MCTS(5),
    },
    r"\.(check_minimax|check_alphabeta|trace)": lambda game: {"function": _minimax},
    r"\.check_moves": lambda game: {"function": lambda board: board.legal_moves()},
    r"\.(save|dumps|from_games)": lambda game: {"games": [board(game)], "format": "json"},
    r"(plyground\.load|\.iter_games)": lambda game: {"path": _saved("games", game)},
    r"\.loads": lambda game: {"text": pg.formats.dumps(board(game))},
    r"\.Dataset\.open": lambda game: {"path": _saved("dataset", game)},
    r"\.from_string": lambda game: {"text": board(game).to_string()},
    r"\.default_evaluator": lambda game: {"game": game},
    r"\.cli\.main": lambda game: {"argv": ["show", _saved("games", game)]},
    r"\.pettingzoo\(\)\.\w+": lambda game: {"agent": "player_0"},
    r"\.plot_match": lambda game: {"result": _match(game)},
    r"\.plot_matches": lambda game: {"results": {1: _match(game)}},
    r"\.plot_nodes": lambda game: {"searches": {"mcts": [_search(game)]}},
    r"\.plot_ratings": lambda game: {"result": pg.round_robin([pg.Random()] * 2, start(game), 2)},
    r"\.plot_sprt": lambda game: {"result": pg.sprt(*[pg.Random()] * 2, start(game), games=2)},
    r"(plyground|arena)\.ratings": lambda game: {
        "results": [pg.round_robin([pg.Random()] * 2, start(game), 2)]
    },
    r"\.plot_scores": lambda game: {"reports": pg.evaluate(pg.Random(), start(game), 2)},
    r"\.viz\.row": lambda game: {"pictures": board(game)},
}


#: Each is read once, before any threads start: Python 3.11's `ast.parse` can fail among them.
_SIGNATURES = {}


class Call(NamedTuple):
    """A public callable, or a property's setter, for one game."""

    entry: surface.Entry
    game: str
    #: Makes the object whose method it is.
    make_owner: Any = None

    @property
    def parameters(self):
        if surface.is_property(self.entry):
            return {"value": inspect.Parameter("value", inspect.Parameter.POSITIONAL_ONLY)}
        if self.entry.name not in _SIGNATURES:
            _SIGNATURES[self.entry.name] = surface.signature(self.entry)
        given = _SIGNATURES[self.entry.name].parameters
        # Only a game's own rules know its states, and their exceptions pass unchanged.
        return {name: parameter for name, parameter in given.items() if name != "state"}

    def prepare(self):
        """A fresh owner, and good arguments."""
        entry, owner = self.entry, self.make_owner and self.make_owner()
        member = entry.name.rpartition(".")[2]
        if surface.is_property(entry):
            return owner, {"value": getattr(owner, member)}
        known = {}
        if member == "push" and hasattr(owner, "board"):
            known["move"] = owner.board.legal_moves()[0]
        if member in ("filter", "with_columns"):
            known["mask"] = known["columns"] = owner.arrays("opening")["opening"]
        if member == "resignations":
            owner = pg.selfplay(start(self.game), pg.MCTS(4), 2, resign=-0.5)
        if member == "with_weights":
            known["weights"] = owner.weights
        if member == "load" and entry.owner:
            kind = entry.owner if hasattr(entry.owner, "_KIND") else othello.SquareEvaluator
            known["path"] = _saved(kind, self.game)
        for ending, make in _EXCEPTIONS.items():
            if re.search(f"{ending}$", entry.name):
                known |= make(self.game)
        good = {}
        for name, parameter in self.parameters.items():
            if name in known:
                good[name] = known[name]
            elif parameter.default is parameter.empty or name == "board":
                good[name] = _BY_NAME[name](self.game)
            elif name in _THRIFTY and not (name == "depth" and "time" in known):
                good[name] = _THRIFTY[name]
        return owner, good

    def __call__(self, owner, arguments):
        entry, member = self.entry, self.entry.name.rpartition(".")[2]
        if surface.is_property(entry):
            return setattr(owner, member, arguments["value"])
        function = (
            getattr(entry.owner if owner is None else owner, member) if entry.owner else entry.value
        )
        unnamed = [
            n for n, p in self.parameters.items() if p.kind in (p.POSITIONAL_ONLY, p.VAR_POSITIONAL)
        ]
        named = {name: value for name, value in arguments.items() if name not in unnamed}
        answer = function(*(arguments[name] for name in unnamed), **named)
        return list(itertools.islice(answer, 3)) if isinstance(answer, Iterator) else answer

    def good(self):
        return self(*self.prepare())


def _games_of(entry):
    named = entry.name.split(".")[1]
    return (named,) if named in registry.NAMES else (*registry.NAMES, _EXAMPLE_NAME)


def _is_base(cls):
    """Whether only its subclasses can be made or used."""
    return cls in (pg.Agent, pg.evaluators.LinearEvaluator, pg.Rules)


def _wanted():
    """Everything that takes a call or a value, but the constructors of plain records."""
    for entry in surface.entries():
        # PyTorch may be absent, and does not load under the caps. Its own tests give it bad input.
        if entry.name.startswith("plyground.torch."):
            continue
        is_settable = surface.is_property(entry) and getattr(entry.value, "fset", None)
        is_call = surface.signature(entry) is not None and not surface.is_record(entry.value)
        if is_settable or (is_call and not _is_base(entry.value) and not surface.is_rule(entry)):
            yield entry


def _ready(made):
    if hasattr(made, "action_space"):
        made.reset(seed=0)
    elif hasattr(made, "undo"):
        made.push(made.board.legal_moves()[0])
    return made


def _owners_from(call, answer):
    """Makers of the objects that a call gives, itself or within its answer."""
    if isinstance(answer, pg.Board):
        is_built_in = answer.game in registry.NAMES
        yield type(answer), lambda: board(answer.game if is_built_in else _EXAMPLE_NAME)
    elif isinstance(answer, pg.Game):
        if call.entry.value is type(answer):
            agents = dict.fromkeys(call.parameters, pg.Random())
            yield type(answer), lambda: type(answer)(**agents | {"board": board(call.game)})
    elif isinstance(answer, pg.SearchResult):
        yield pg.Node, lambda: _search(call.game).tree
    elif isinstance(answer, pg.Agent | pg.Evaluator):
        yield type(answer), lambda: copy.copy(answer)
    elif hasattr(answer, "to_dict"):
        yield type(answer), lambda: answer
    elif surface.is_ours(type(answer)):
        yield type(answer), lambda: _ready(call.good())


def discover(is_wanted=lambda name: True):
    """A `Call` for each game that a callable works for, and why there is none for the others."""
    calls, failures, makers = [], {}, {}

    def works(call):
        try:
            answer = call.good()
        except pg.Forfeit:
            answer = None
        except (KeyError, ValueError, TypeError, IndexError) as error:
            failures.setdefault(call.entry.name, repr(error))
            return False
        calls.append(call)
        for kind, make in _owners_from(call, answer):
            makers.setdefault((kind, call.game), make)
        return True

    def needs_owner(entry):
        return entry.owner and not isinstance(entry.value, staticmethod | classmethod)

    for entry in sorted(_wanted(), key=lambda entry: (bool(entry.owner), entry.owner is pg.Node)):
        failures.pop(entry.name, None)
        for game in _games_of(entry):
            if not needs_owner(entry):
                works(Call(entry, game))
                continue
            for (kind, own_game), make in list(makers.items()):
                if (
                    own_game == game
                    and issubclass(kind, entry.owner)
                    and works(Call(entry, game, make))
                ):
                    break
    covered = {call.entry.name for call in calls}
    missing = {
        e.name: failures.get(e.name, "no instance") for e in _wanted() if e.name not in covered
    }
    return calls, missing
