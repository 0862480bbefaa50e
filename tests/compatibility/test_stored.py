"""The pickles, files and import paths of release 0.1.0 still work."""

import importlib
import os
import sys

import pytest

from support.compatibility import recorded, stored
from support.compatibility.content import content
from support.compatibility.material import middle

EXPECTED_PICKLES, EXPECTED_GAMES = recorded.read("pickles"), recorded.read("games")
#: Their patterns now follow the rule of their board, MCTS knows decisive moves, and Gumbel search
#: follows mctx. The search of Gomoku's engine is tuned anew.
CORRECTED = {"alphabeta", "mcts-gomoku", "mcts-gumbel", "engine-gomoku"}


@pytest.mark.parametrize("name", sorted((stored.PICKLES | EXPECTED_PICKLES).keys() - CORRECTED))
def test_a_pickle_loads_and_works(name, monkeypatch):
    # The pickled protocol agents start `python`.
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    assert stored.use_of(name) == EXPECTED_PICKLES[name]


@pytest.mark.parametrize("name", sorted(CORRECTED))
def test_a_pickled_agent_whose_play_was_corrected_plays_as_a_new_one(name):
    make, use = stored.PICKLES[name]
    assert use(stored.load(name)) == use(make())


@pytest.mark.parametrize("game", stored.DEFAULT_AGENTS)
def test_pickled_agents_with_shipped_weights_play_as_new_ones(game):
    old, new = stored.load(f"default-agents-{game}"), stored.DEFAULT_AGENTS[game]()
    assert list(map(repr, old)) == list(map(repr, new))
    found = [content([agent.search(middle(game)) for agent in agents]) for agents in (old, new)]
    assert found[0] == found[1]


def test_pickled_classes_and_functions_are_the_public_ones():
    assert stored.load("code") == stored.code_by_name()


def test_every_public_name_is_imported_from_where_it_was():
    def is_exported(name):
        path, _, attribute = name.rpartition(".")
        module = importlib.import_module(path)
        return attribute in module.__all__ and hasattr(module, attribute)

    assert [name for name in stored.public_names() if not is_exported(name)] == []


@pytest.mark.parametrize("format", sorted(stored.GAME_FILES | EXPECTED_GAMES))
def test_a_game_file_opens_whole(format):
    assert stored.games_in(format) == EXPECTED_GAMES[format]
