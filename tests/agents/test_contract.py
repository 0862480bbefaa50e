"""The contract of docs/own-agents.md: seeds, copies, identity and threads."""

import copy
import dataclasses
import functools
import multiprocessing
import pickle
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, othello
from plyground._base.identity import identity
from support.own_agents import Bonus, Calling, OtherDefaults, Searching, by_key

BOARD = othello.Board()
VARIED = {"simulations": 6, "temperature": 1, "reuse": True}
COLUMNS = ["game", "action", "policy", "value"]


AGENTS = {
    "built in": pg.MCTS(**VARIED),
    "overrides search": Searching(**VARIED),
    "overrides call": Calling(**VARIED),
    "other defaults": OtherDefaults(),
    "evaluator's subclass": pg.AlphaBeta(1, Bonus(bonus=50)),
    "function": by_key,
}


@pytest.fixture(scope="module")
def pool():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        yield executor


def rows(data):
    return {name: column.tolist() for name, column in data.arrays(COLUMNS).items()}


def moves(result):
    return [game.moves for game in result.games]


@pytest.mark.parametrize("kind", AGENTS)
def test_every_way_of_playing_gives_the_same_games(kind, pool, tmp_path):
    agent = AGENTS[kind]
    match = functools.partial(pg.match, agent, pg.Random(), BOARD, 8)
    assert moves(match()) == moves(match(threads=2)) == moves(match(executor=pool))

    selfplay = functools.partial(pg.selfplay, BOARD, agent, 8, shard_games=2, tag="first")
    here = rows(selfplay())
    with ThreadPoolExecutor(2) as threads:
        for way in {"threads": 2}, {"executor": threads}, {"executor": pool}:
            assert rows(selfplay(**way)) == here
    for part in 1, 0:
        selfplay(out=tmp_path / "parts", part=(part, 2))
    assert rows(pg.Dataset.open(tmp_path / "parts")) == here
    selfplay(out=tmp_path / "resumed", part=(1, 3))
    assert rows(selfplay(out=tmp_path / "resumed")) == here


@pytest.mark.parametrize("kind", ["overrides search", "overrides call", "other defaults"])
def test_a_subclass_that_adds_nothing_plays_its_parents_games(kind):
    ours, theirs = (
        rows(pg.selfplay(BOARD, AGENTS[name], 8, opening_plies=0)) for name in ("built in", kind)
    )
    if kind == "overrides call":
        del ours["policy"], theirs["policy"]
    assert theirs == ours


def test_a_subclass_is_not_copied_and_its_own_policy_is_stored():
    class Flat(pg.MCTS):
        calls = 0

        def search(self, board):
            self.calls += 1
            legal = board.legal_mask()
            return dataclasses.replace(super().search(board), policy=legal / legal.sum())

    data = pg.selfplay(BOARD, agent := Flat(5), 2, opening_plies=0).arrays(["policy", "legal"])
    assert agent.calls == len(data["policy"])
    assert np.allclose(data["policy"], data["legal"] / data["legal"].sum(1, keepdims=True))


@pytest.mark.parametrize("policy", [np.ones(65), np.ones(3), np.full(65, np.nan)])
def test_a_policy_that_cannot_be_stored_is_reported(policy):
    class Wrong(pg.MCTS):
        def search(self, board):
            return dataclasses.replace(super().search(board), policy=policy)

    with pytest.warns(UserWarning, match="policy is left out"):
        pg.selfplay(BOARD, Wrong(5), 1)


def test_threads_that_share_an_agent_each_get_a_stream():
    all_searching = threading.Barrier(4)

    def waiting(board):
        all_searching.wait(60)
        return 0

    agent = pg.MCTS(1, evaluator=waiting, temperature=1, seed=3)
    alone = dataclasses.replace(agent, evaluator=lambda board: 0)
    board = gomoku.Board.from_moves("c3 h8 m13")
    with ThreadPoolExecutor(4) as threads:
        found = sorted(threads.map(agent, [board] * 12))
    assert found == sorted(alone(board) for _ in range(12))
    assert len(set(found)) > 6


def test_a_setting_assigned_in_a_subclasss_body_is_reported():
    class Shallow(pg.AlphaBeta):
        depth = 1

    with pytest.warns(UserWarning, match=r"Shallow\.depth is ignored") as caught:
        Shallow()(BOARD)
    assert caught[0].filename == __file__
    assert Shallow(depth=2).search(BOARD).depth == 2


def test_identity_follows_the_values_and_not_the_defaults():
    @dataclasses.dataclass(frozen=True)
    class Edited(pg.MCTS):
        simulations: int = 7

    assert identity(Edited())["simulations"] == 7
    assert identity(Edited(9)) != identity(Edited())
    assert identity(Searching(5)) != identity(Searching(6))
    assert identity(Bonus()) != identity(Bonus(othello.TEXTBOOK_SQUARES))


def test_a_module_whose_name_starts_like_ours_is_the_users():
    @dataclasses.dataclass(frozen=True)
    class Edited(pg.MCTS):
        __module__ = "plyground_bots"
        simulations: int = 7

    class Shallow(pg.AlphaBeta):
        __module__ = "plyground_bots"
        depth = 1

    assert identity(Edited())["simulations"] == 7
    with pytest.warns(UserWarning, match=r"Shallow\.depth is ignored"):
        Shallow()(BOARD)


@pytest.mark.parametrize(
    "use",
    [othello.analyze, lambda board, engine: othello.label([board], engine)],
    ids=["analyze", "label"],
)
def test_a_search_of_ones_own_that_is_not_asked_is_reported(use):
    class Own(othello.Engine):
        def search(self, board):
            raise AssertionError

    with pytest.warns(UserWarning, match="only the settings of Own"):
        use(othello.Board.from_moves("f5"), Own(1))


def test_a_call_that_fitting_does_not_use_is_reported():
    class Doubled(othello.PatternEvaluator):
        def __call__(self, board):
            return 2 * super().__call__(board)

    data = pg.selfplay(BOARD, pg.Random(), 10)
    with pytest.warns(UserWarning, match="only the weights of Doubled"):
        pg.tune.fit(Doubled(), data, target="margin", test_games=0)


class SlottedSquares(othello.SquareEvaluator):
    __slots__ = ("bonus",)


class SlottedPatterns(othello.PatternEvaluator):
    __slots__ = ("bonus",)


@pytest.mark.parametrize("kind", [SlottedSquares, SlottedPatterns])
def test_an_evaluator_keeps_its_slots(kind):
    evaluator = kind()
    evaluator.bonus, evaluator.note = 3, "mine"
    reweighted = evaluator.with_weights(evaluator.weights / 2)
    for twin in (pickle.loads(pickle.dumps(evaluator)), copy.deepcopy(evaluator), reweighted):
        assert (twin.bonus, twin.note) == (3, "mine")


class NoWeights(othello.FeatureEvaluator):
    def __init__(self, bonus):
        super().__init__()
        self.bonus = bonus


class Keywords(othello.FeatureEvaluator):
    def __init__(self, weights=None, *, bonus):
        super().__init__(weights)
        self.bonus = bonus


class Network(gomoku.NetworkEvaluator):
    bonus = 0


def with_bonus(evaluator):
    evaluator.bonus = 5
    return evaluator


@pytest.mark.parametrize(
    "make",
    [
        lambda: Bonus(bonus=5),
        lambda: with_bonus(Bonus()),
        lambda: NoWeights(5),
        lambda: Keywords(bonus=5),
        lambda: with_bonus(Network()),
    ],
)
def test_an_evaluator_keeps_its_own_attributes(make):
    evaluator = make()
    for twin in pickle.loads(pickle.dumps(evaluator)), copy.deepcopy(evaluator):
        assert (type(twin), twin.bonus, twin) == (type(evaluator), 5, evaluator)
        twin.bonus = 6
        assert twin != evaluator
    flipped = evaluator.with_weights(-evaluator.weights)
    assert flipped.bonus == 5
    assert np.array_equal(flipped.weights, -evaluator.weights)


class Derived(othello.FeatureEvaluator):
    def __init__(self, weights=None, factor=1):
        super().__init__(weights)
        self.scaled, self.lock = factor * self.weights, threading.Lock()
        self.total = lambda: self.weights.sum()


def test_what_a_constructor_derives_from_the_weights_is_derived_again():
    ones = Derived().with_weights(np.ones(8))
    for evaluator in ones, pickle.loads(pickle.dumps(ones)):
        assert (evaluator.scaled.tolist(), evaluator.total()) == ([1] * 8, 8)
    with pytest.warns(UserWarning, match=r"Derived\.scaled is kept"):
        Derived(factor=2).with_weights(np.ones(8))
