"""The objects that 0.1.0 pickled and the files that it wrote, and a use of each."""

import gzip
import inspect
import pickle
import pkgutil
import sys
import tempfile
from pathlib import Path

import plyground as pg
from plyground import course, gomoku, lines, othello, protocols, viz
from support.compatibility.content import content
from support.compatibility.fingerprints import gymnasium_steps, pettingzoo_steps
from support.compatibility.material import (
    ALL,
    FOLDER,
    MAIN,
    as_evaluated,
    ending,
    engine_evaluator,
    finished,
    linear,
    middle,
    start,
)
from support.fingerprint import digest, uneven

#: By name: what makes the object, and what then uses it and returns all that it found.
PICKLES = {}
#: The boards whose games are kept in each format that can be written.
GAME_FILES = {
    "json": ALL,
    **dict.fromkeys(("transcript", "ggf", "pgn", "obf"), ("othello",)),
    "sgf": ("othello", "renju", "standard-9"),
    **dict.fromkeys(("pos", "offsets", "psq"), ("gomoku",)),
}
#: Agents with the shipped weights, which must play as a new one does.
DEFAULT_AGENTS = {
    "othello": lambda: [pg.Minimax(2), pg.AlphaBeta(2), othello.Engine(2)],
    "gomoku": lambda: [pg.AlphaBeta(2), gomoku.Engine(2)],
    "lines": lambda: [pg.Expectimax(1), lines.Engine(1)],
}
_SHORT_PERIOD = 5


def load(name):
    return pickle.loads(gzip.decompress((FOLDER / "pickles" / f"{name}.pickle.gz").read_bytes()))


def use_of(name):
    return digest(content(PICKLES[name][1](load(name)), timings=True))


def games_in(format):
    games = pg.load(FOLDER / "games" / f"{format}.{format}", format=format)
    return digest(content(games, timings=True))


def annotated(name):
    game = pg.Game.from_board(ending(name, 2))
    game.push(game.board.legal_moves()[0], seconds=1.5)
    game.headers.update(Black="Ada", White="Émile", Event="Spring open")
    game.comments[1] = "A quiet start"
    return game


def public_names():
    return (FOLDER / "names.txt").read_text("utf-8").split()


def code_by_name():
    """Each public class and function, which a pickle holds as a module's name and its own."""
    found = {name: pkgutil.resolve_name(name) for name in public_names()}
    return {n: v for n, v in found.items() if inspect.isclass(v) or inspect.isroutine(v)}


def _keep(name, make, use=lambda value: value):
    PICKLES[name] = make, use


def _use_board(board):
    shown = content((board, board.rewound(), board.observation()))
    board.push(board.legal_moves()[-1])
    return shown, board


def _use_game(game):
    if game.board.game == "gomoku":
        # The search of 0.1.0 knew no decisive moves.
        game.white._set(decisive_moves=False)
    game.step()
    game.undo()
    game.play()
    return game.board, game.result, game.comments


def _keep_agent(label, name, make):
    def used():
        (agent := make())(middle(name))
        return agent

    def use(agent):
        return content([agent.search(middle(name, seed)) for seed in (2, 3)])

    _keep(label, used, use)


def _keep_evaluator(label, name, make):
    def seen(evaluator):
        return as_evaluated(middle(name)) if hasattr(evaluator, "features") else middle(name)

    _keep(label, make, lambda evaluator: (evaluator, evaluator(seen(evaluator))))


def _game_of(name):
    board = middle(name)
    agents = [pg.Random(1)] if board.game == "lines" else [pg.Random(1), pg.MCTS(5)]
    game = getattr(pg, board.game).Game(*agents, board=board)
    game.step()
    game.comments[1] = "A quiet start"
    return game


def _traced(name):
    if name == "lines":
        agent = pg.Expectimax(2, linear(start(name)), width=2, samples=2)
        return agent.search(ending(name, 3), True)
    return pg.AlphaBeta(3, linear(start(name)), width=3).search(middle(name), True)


def _gymnasium(name):
    env = pg.envs.gymnasium(start(name), None if name == "lines" else pg.Random(2))
    env.reset(seed=1)
    gymnasium_steps(env, 2)
    return env


def _pettingzoo():
    env = pg.envs.pettingzoo(start("othello"))
    env.reset(seed=1)
    pettingzoo_steps(env, 3)
    return env


def _dataset(name):
    return pg.selfplay(ending(name, 6), pg.MCTS(4, temperature=1), 3, seed=1)


def _use_dataset(data):
    return data, data.board(1), data.complete, data.batches(8, seed=1)


def _keep_for_each_game(name):
    game = start(name).game

    def evaluator():
        return engine_evaluator(game, _SHORT_PERIOD)

    _keep(f"game-{game}", lambda: _game_of(name), _use_game)
    _keep(f"record-{game}", lambda: annotated(name))
    _keep_agent(f"engine-{game}", name, lambda: getattr(pg, game).Engine(2, evaluator()))
    _keep_agent(f"mcts-{game}", name, lambda: pg.MCTS(20, evaluator=linear(start(name)), noise=0.5))
    _keep_evaluator(f"linear-evaluator-{game}", name, lambda: linear(start(name)))
    _keep_evaluator(f"engine-evaluator-{game}", name, evaluator)
    _keep(f"trace-{game}", lambda: _traced(name), lambda found: (found, found.tree.children))
    _keep(f"mcts-trace-{game}", lambda: pg.MCTS(8).search(middle(name), True))
    _keep(f"node-{game}", lambda: _traced(name).tree.children[0], lambda node: (node, node.parent))
    _keep(f"dataset-{game}", lambda: _dataset(name), _use_dataset)
    _keep(f"dataset-part-{game}", lambda: _dataset(name).split(0.4)[0], _use_dataset)
    _keep(f"gymnasium-{game}", lambda: _gymnasium(name), lambda env: gymnasium_steps(env, 40))


def _tournament():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "ada.py").write_text("def agent(board):\n    return board.legal_moves()[0]\n")
        Path(folder, "bob.py").write_text("def agent(board):\n    return -5\n")
        return course.tournament(folder, othello.Board(), 2, baselines={"random": pg.Random()})


def _tuning_options(name):
    return {"depth": 1, "test_games": 4} | ({"max_turns": 5} if name == "lines" else {})


def _by_play(name, **options):
    board = start(name)
    return pg.tune.by_play(linear(board), board, games=32, **_tuning_options(name), **options)


def _fit(name):
    data = pg.selfplay(start(name), pg.Random(), 20)
    return pg.tune.fit(linear(start(name)), data, **_tuning_options(name))


def _printed(result):
    return result, str(result), sorted(result.to_dict())


def _raised(error):
    return type(error).__name__, error.args, isinstance(error, getattr(pg, type(error).__name__))


def _outside_engine(kind, protocol, agent, board):
    """An agent whose command is `python` on the path, which the test points at its own."""
    command = [Path(sys.executable).stem, "-m", "plyground", "engine", protocol, agent]

    def use(outside):
        with outside:
            return board.is_legal(outside(board)), pg.agents.agent_name(outside)

    _keep(f"{protocol}-agent", lambda: kind(command, timeout=60, name="guest"), use)


for _name in ALL:
    _keep(f"board-{_name}", lambda name=_name: middle(name), _use_board)
for _name in MAIN:
    _keep_for_each_game(_name)
for _name in ("othello", "lines"):
    _keep(f"by-play-{_name}", lambda name=_name: _by_play(name), _printed)
    _keep(f"fit-{_name}", lambda name=_name: _fit(name), _printed)
for _kind in (pg.Cancelled, pg.Forfeit, pg.IllegalMoveError, pg.ParseError):
    _keep(f"error-{_kind.__name__}", lambda kind=_kind: kind("the cause"), _raised)

_keep("color", lambda: [pg.BLACK, pg.WHITE], lambda sides: [side.name for side in sides])
_keep("board-set-up", lambda: othello.Board.from_array(middle("othello").cells, -1), _use_board)
_keep("board-set-up-gomoku", lambda: gomoku.Board.from_array(middle("renju").cells), _use_board)
_keep("board-set-up-lines", lambda: lines.Board.from_array(middle("lines").cells), _use_board)
_keep("board-reseeded", lambda: middle("lines").reseeded(9), _use_board)
_keep("board-transformed", lambda: middle("lines-shown").transformed(3), _use_board)
_keep_agent("random", "othello", lambda: pg.Random(3))
_keep_agent("minimax", "othello", lambda: pg.Minimax(2, course.piece_lead, width=4))
_keep_agent("alphabeta", "renju", lambda: pg.AlphaBeta(3, linear(start("renju")), pvs=False))
_keep_agent("expectimax", "lines", lambda: pg.Expectimax(2, linear(start("lines")), samples=2))
_keep_agent("mcts-gumbel", "othello", lambda: pg.MCTS(20, gumbel=True, reuse=True, seed=4))
_keep_agent("classic-scorer", "gomoku", lambda: gomoku.ClassicScorer(as_printed=True))
_keep_agent("history-player", "othello", lambda: othello.HistoryPlayer(3, 5))
_keep_agent("stability-player", "othello", lambda: othello.StabilityPlayer(2))
_keep_evaluator("square-evaluator", "othello", lambda: uneven(othello.SquareEvaluator))
_keep_evaluator("stability-evaluator", "othello", lambda: uneven(othello.StabilityEvaluator))
_keep("match-othello", lambda: pg.match(pg.Random(), pg.MCTS(4), start("othello"), 4), _printed)
_keep("match-gomoku", lambda: pg.match(pg.Random(), pg.MCTS(4), start("caro-8"), 2), _printed)
_keep(
    "round-robin",
    lambda: pg.round_robin([pg.Random(), pg.MCTS(4), pg.AlphaBeta(1)], start("othello"), 2),
    _printed,
)
_keep("evaluation", lambda: pg.evaluate(pg.Random(), start("lines-shown"), 3), _printed)
_keep("by-play-cmaes", lambda: _by_play("othello", method="cmaes"), _printed)
_keep("tournament", _tournament, _printed)
_keep("verdict", lambda: course.check_moves(lambda board: []), lambda v: (v, bool(v), str(v)))
_keep("solution-othello", lambda: othello.solve(ending("othello", 8)))
_keep("solution-gomoku", lambda: gomoku.solve(gomoku.Board.from_moves("h8 a1 i8 a3 j8 a5")))
_keep("scored-moves", lambda: othello.Engine(2).best_moves(middle("othello"), 2))
_keep("labels", lambda: othello.label([ending("othello", plies) for plies in range(5)]))
_keep(
    "analysis",
    lambda: othello.analyze(finished("othello").rewound(6), othello.Engine(2)),
    lambda found: (found, found.total_loss(pg.BLACK), str(found)),
)
_keep("pettingzoo", _pettingzoo, lambda env: pettingzoo_steps(env, 70))
_keep("picture", lambda: viz.board(middle("othello"), title="A game"))
_keep("tree-picture", lambda: viz.TreeWidget(_traced("othello")).picture())
_outside_engine(protocols.GtpAgent, "gtp", "random", middle("othello"))
_outside_engine(protocols.NBoardAgent, "nboard", "alphabeta", middle("othello"))
_outside_engine(protocols.GomocupAgent, "gomocup", "classic", middle("gomoku"))
