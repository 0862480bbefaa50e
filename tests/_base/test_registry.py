"""Generic code follows the description that a board carries."""

import pickle
import pickletools
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import plyground as pg
from plyground import gomoku, lines, othello, viz
from plyground._base import registry
from plyground._base.description import Description


class Bare(Description):
    """A game with no grid, no evaluator and no package."""

    name, title = "bare", "Bare & plain"
    board_class, game_class = othello.Board, othello.Game


@pytest.fixture
def bare(monkeypatch):
    monkeypatch.setattr(othello.Board, "_description", Bare())
    return othello.Board()


@pytest.mark.parametrize(
    ("module", "players", "has_chance"), [(othello, 2, False), (gomoku, 2, False), (lines, 1, True)]
)
def test_a_board_and_its_name_lead_to_one_description(module, players, has_chance):
    game = registry.describe(module.Board())
    assert game is registry.named(module.Board().game)
    assert (game.players, game.has_chance) == (players, has_chance)
    assert type(game.new_game(game.new_board())) is module.Game


def test_a_game_without_a_grid_is_drawn_as_its_text(bare):
    texts = ElementTree.fromstring(bare._repr_svg_()).findall(".//{*}text")
    lines = [text.text.replace("\xa0", " ") for text in texts]
    assert lines == [*str(bare).splitlines(), "Black to move"]
    with pytest.raises(TypeError, match="Bare & plain has none"):
        viz.heatmap([0] * 64, bare)


def test_a_game_without_an_evaluator_asks_for_one(bare):
    with pytest.raises(TypeError, match="no default evaluator"):
        pg.AlphaBeta(1)(bare)
    assert bare.is_legal(pg.AlphaBeta(1, lambda board: 0)(bare))


def test_an_agent_keeps_a_native_player_for_each_set_of_rules():
    agent = gomoku.Engine(nodes=50)
    for rule in ("renju", "caro", "renju"):
        agent(gomoku.Board(rule=rule))
    assert len(agent._players) == 2


def test_importing_the_package_loads_only_the_extension():
    code = "import sys, plyground; print(*(m for m in sys.modules if m.startswith('plyground.')))"
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"plyground._core"]


def test_a_game_loads_without_other_games_or_its_interfaces():
    code = "import sys; from plyground import othello; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "plyground.othello._description" in loaded
    unwanted = "gomoku lines arena data formats _base.svg _base.terminal othello._training"
    assert not loaded & {f"plyground.{name}" for name in unwanted.split()}


@pytest.mark.parametrize(
    "value",
    [
        othello.Engine(depth=1, evaluator=othello.PatternEvaluator()),
        othello.Game(pg.Random(), pg.MCTS(evaluator=othello.SquareEvaluator())),
        othello.ScoredMove(1.0, [19], 1, False),
        pg.Minimax(1).search(othello.Board()),
        pg.Cancelled(),
    ],
    ids=lambda value: type(value).__name__,
)
def test_new_pickles_name_public_paths(value):
    strings = {argument for _, argument, _ in pickletools.genops(pickle.dumps(value))}
    modules = {each for each in strings if isinstance(each, str) and each.startswith("plyground")}
    assert modules
    assert [module for module in modules if "._" in module] == []
