"""Seeded work, by name. Each case returns all that it found."""

import contextlib
import functools
import io
import json
import tempfile
from pathlib import Path

import numpy as np

import plyground as pg
from plyground import cli, gomoku, lines, othello
from support.compatibility.content import content, rounded
from support.compatibility.corrected import add_freestyle_twins
from support.compatibility.material import (
    ALL,
    FIVE_IN_A_ROW,
    MAIN,
    SINGLE_PLAYER,
    TWO_PLAYER,
    as_evaluated,
    by_key,
    ending,
    engine_evaluator,
    finished,
    linear,
    middle,
    network,
    start,
    textbook_mcts,
)
from support.fingerprint import digest, uneven

#: Cases that hold for good, and those that hold until an engine is trained or tuned again.
LASTING, SHIPPED = {}, {}
_REFINEMENTS = ("ordering", "table", "iterative", "pvs", "history", "killers")
_PLAIN = dict.fromkeys(_REFINEMENTS, False)
_OTHELLO = ("othello", "othello-ring")


def fingerprint_of(work):
    return digest(content(work()))


def case(boards, group=LASTING, **variants):
    """Registers a function of a board's name, once for each board and each variant's options."""

    def register(function):
        for board in boards:
            for variant, options in (variants or {"": {}}).items():
                name = "/".join(filter(None, (function.__name__, variant, board)))
                group[name] = functools.partial(function, board, **options)
        return function

    return register


def _searches(agent, name, trace=False):
    return [agent.search(board, trace) for board in (middle(name), ending(name))]


def _play_on(agent, board, plies):
    """One agent's searches along a game, so that what it keeps between them counts."""
    found = []
    while len(found) < plies and not board.is_over():
        found.append(agent.search(board))
        board.push(found[-1].move)
    return found


def _with_shown_boards(make_agent, name):
    shown = []

    def evaluator(board):
        shown.append((board.key(), board.cells.tobytes(), board.turn, board.ply, board.moves))
        return by_key(board)

    return _searches(make_agent(evaluator), name), shown


@case(ALL)
def boards(name):
    board = middle(name)
    seen = as_evaluated(board)
    images = [(board.transformed(k), board.action_map(k)) for k in range(8)]
    names = [board.move_name(move) for move in board.legal_moves()]
    arrays = board.observation(), board.legal_mask(), linear(board).features(seen)
    return finished(name), images, names, arrays, str(board), linear(board)(seen)


@case(ALL)
def random_agent(name):
    return _play_on(pg.Random(5), start(name), 30)


@case(
    TWO_PLAYER,
    depth={"depth": 2},
    width={"depth": 4, "width": 3},
    nodes={"nodes": 700},
)
def minimax(name, **options):
    return _searches(pg.Minimax(evaluator=linear(start(name)), **options), name)


@case(
    TWO_PLAYER,
    plain={"depth": 3, **_PLAIN},
    full={"depth": 4},
    width={"depth": 6, "width": 4},
    nodes={"nodes": 3000},
)
@case(
    ("othello", "renju"),
    **{f"only-{one}": {"depth": 3, **_PLAIN, one: True} for one in _REFINEMENTS},
    **{f"no-{one}": {"depth": 4, "width": 12, one: False} for one in _REFINEMENTS},
)
def alphabeta(name, **options):
    return _searches(pg.AlphaBeta(evaluator=linear(start(name)), **options), name)


@case(("othello",))
def alphabeta_through_passes(name):
    agent = pg.AlphaBeta(4, uneven(othello.SquareEvaluator))
    board = othello.Board.from_moves("e6f6c4c5c6d6g7f4g4g6e7h8h6g5g8f8")
    near = [agent.search(board.rewound(ply), True) for ply in (14, 16)]
    return near, [pg.AlphaBeta(12, linear(board)).search(ending(name, 9, n)) for n in range(8)]


@case(TWO_PLAYER, minimax={"kind": pg.Minimax}, alphabeta={"kind": pg.AlphaBeta})
def python_evaluator(name, kind):
    return _with_shown_boards(lambda evaluator: kind(3, evaluator, width=5), name)


@case(
    ("othello", "renju", "tic-tac-toe"),
    minimax={"kind": pg.Minimax, "depth": 2, "width": 4},
    plain={"kind": pg.AlphaBeta, "depth": 3, "width": 5, **_PLAIN},
    full={"kind": pg.AlphaBeta, "depth": 4, "width": 4},
    stopped={"kind": pg.AlphaBeta, "nodes": 90},
)
@case(
    SINGLE_PLAYER,
    expectimax={"kind": pg.Expectimax, "depth": 2, "width": 3, "samples": 2},
    stopped={"kind": pg.Expectimax, "nodes": 1500, "width": 2},
)
def trace(name, kind, **options):
    return _searches(kind(evaluator=linear(start(name)), **options), name, trace=True)


@case(
    SINGLE_PLAYER,
    one={"depth": 1},
    two={"depth": 2},
    three={"depth": 3, "width": 2, "samples": 3},
    nodes={"nodes": 5000},
)
def expectimax(name, **options):
    return _searches(pg.Expectimax(evaluator=linear(start(name)), **options), name)


@case(SINGLE_PLAYER)
def expectimax_python_evaluator(name):
    return _with_shown_boards(lambda judge: pg.Expectimax(2, judge, width=2, samples=2), name)


def _mcts(name, leaves, simulations=60, **options):
    board = start(name)
    given = {
        "playouts": {},
        "evaluator": {"evaluator": linear(board)},
        "network": {"network": network(board.num_actions)},
    }
    return textbook_mcts(name, simulations, seed=7, **given[leaves], **options)


_LEAVES = {leaves: {"leaves": leaves} for leaves in ("playouts", "evaluator", "network")}


@case(ALL, **_LEAVES)
@case(
    MAIN,
    noise={"leaves": "network", "noise": 0.25},
    alpha={"leaves": "playouts", "noise": 0.5, "noise_alpha": 0.3},
    exploration={"leaves": "evaluator", "exploration": 2, "scale": 3},
    gumbel={"leaves": "network", "gumbel": True},
    halving={"leaves": "playouts", "gumbel": True, "gumbel_moves": 5},
)
@case(
    ("renju",),
    everywhere={"leaves": "playouts", "candidates": False},
    candidates={"leaves": "network", "candidates": True},
)
def mcts(name, **options):
    return _searches(_mcts(name, **options), name)


@case(MAIN, **_LEAVES, gumbel={"leaves": "network", "gumbel": True})
def mcts_trace(name, **options):
    return _searches(_mcts(name, simulations=30, **options), name, trace=True)


@case(MAIN)
def mcts_python_evaluator(name):
    return _with_shown_boards(
        lambda evaluator: textbook_mcts(name, 40, evaluator=evaluator, scale=9), name
    )


@case(
    MAIN,
    temperature={"leaves": "evaluator", "temperature": 1, "temperature_plies": 5},
    schedule={"leaves": "network", "temperature": (2, 1, 0.5)},
)
@case(
    ("othello", "standard-9", "tic-tac-toe"),
    reuse={"leaves": "playouts", "reuse": True, "plies": 70},
    noisy={"leaves": "network", "reuse": True, "noise": 0.25},
    gumbel={"leaves": "evaluator", "reuse": True, "gumbel": True},
)
def mcts_game(name, plies=10, **options):
    return _play_on(_mcts(name, simulations=30, **options), start(name), plies)


@case(TWO_PLAYER, on={"prove": True}, off={"prove": False}, gumbel={"gumbel": True})
def mcts_prove(name, **options):
    agent = _mcts(name, "playouts", 300, **options)
    return [agent.search(ending(name, plies, seed=plies)) for plies in (1, 2, 3, 5, 6)]


@case(_OTHELLO)
def classic_othello(name):
    agents = othello.StabilityPlayer(1), othello.StabilityPlayer(), othello.HistoryPlayer(4, 8)
    return [(_play_on(a, middle(name), 4), a.search(ending(name, 8))) for a in agents]


@case(FIVE_IN_A_ROW, fixed={"as_printed": False}, printed={"as_printed": True})
def classic_gomoku(name, as_printed):
    agent = gomoku.ClassicScorer(as_printed)
    return agent.marks(middle(name)), _play_on(agent, start(name), 30)


def _engine(name, shipped, **options):
    game = start(name).game
    return getattr(pg, game).Engine(
        evaluator=None if shipped else engine_evaluator(game), **options
    )


@case(_OTHELLO, depth={"depth": 4}, nodes={"nodes": 3000})
@case(SINGLE_PLAYER, one={"depth": 1}, depth={"depth": 3}, nodes={"nodes": 2000})
@case(("othello",), whole={"depth": 4, "selective": False, "endgame": 6})
@case(_OTHELLO, SHIPPED, deep={"shipped": True, "depth": 9})
@case(FIVE_IN_A_ROW, SHIPPED, depth={"depth": 4}, nodes={"nodes": 3000})
@case(FIVE_IN_A_ROW, SHIPPED, deep={"shipped": True, "nodes": 10_000})
@case(SINGLE_PLAYER, SHIPPED, deep={"shipped": True, "nodes": 5000})
def engine(name, shipped=False, **options):
    agent = _engine(name, shipped, **options)
    starts = middle(name), ending(name, 10), start(name)
    return [_play_on(agent, board, 3) for board in starts]


@case(("othello",))
@case(("renju",), SHIPPED)
def best_moves(name):
    return _engine(name, False, depth=3).best_moves(middle(name, seed=2), 3)


@case(_OTHELLO, exact={}, outcome={"outcome_only": True})
def solve_othello(name, **options):
    return [othello.solve(ending(name, plies), table_mb=4, **options) for plies in (3, 9, 16)]


@case(FIVE_IN_A_ROW, SHIPPED, threes={"threes": True}, fours={"threes": False})
def solve_gomoku(name, threes):
    positions = [middle(name, seed) for seed in range(12)]
    return [gomoku.solve(board, nodes=2000, threes=threes) for board in positions]


@case(("othello",))
def labels(name):
    positions = [ending(name, plies) for plies in range(12)]
    agent = _engine(name, False, depth=2, endgame=4)
    found = [othello.label(positions, judge) for judge in (None, agent, linear(positions[0]))]
    return found, othello.analyze(finished(name), agent)


@case(ALL, SHIPPED)
def default_evaluator(name):
    agent = pg.Expectimax(2) if name in SINGLE_PLAYER else pg.AlphaBeta(3)
    return _searches(agent, name)


@case(("othello", "renju", "standard-9", "tic-tac-toe"), SHIPPED)
def openings(name):
    return pg.arena.openings(start(name), 3, seed=2)


@case(("othello", "caro-8"))
def judged_openings(name):
    judge = pg.AlphaBeta(1, linear(start(name)))
    return pg.arena.openings(start(name), 4, seed=2, judge=judge, plies=5)


def _first_move(board):
    return board.legal_moves()[0]


def _entrants(name):
    board = start(name)
    return {
        "alphabeta": pg.AlphaBeta(1, linear(board)),
        "mcts": textbook_mcts(name, 10, temperature=1),
        "random": pg.Random(),
        "first": _first_move,
    }


@case(("othello", "renju", "caro-8", "tic-tac-toe"))
def match(name):
    first, *others = _entrants(name).values()
    given = [start(name), middle(name)]
    results = [pg.match(first, other, given[0], seed=4, openings=given) for other in others]
    # The default names are the agents' reprs, which grow with their settings.
    return [(r.points, r.nodes_per_move, [game.board for game in r.games]) for r in results]


@case(("othello", "standard-9"), SHIPPED)
def match_with_drawn_openings(name):
    result = pg.match(pg.AlphaBeta(1), textbook_mcts(name, 10), start(name), 6, seed=4)
    return result.points, [game.board for game in result.games]


@case(("othello", "caro-8"))
def round_robin(name):
    """The ratings of 0.1.0 were pulled together, and its intervals too narrow for so few games.

    Those figures are corrected, so the old ones are put back and the digest holds all the rest.
    """
    given = [start(name), middle(name)]
    result = pg.round_robin(_entrants(name), given[0], seed=5, openings=given)
    old = json.loads(Path(__file__).with_name("old-ratings.json").read_text("utf-8"))[name]
    lines = {rating.name: rating for rating in result.ratings}
    result.ratings = [
        lines[agent]._replace(elo=elo, elo_interval=interval)
        for agent, (elo, *interval) in old["ratings"].items()
    ]
    for pair, played in result.matches.items():
        ends = old["matches"][" ".join(pair)]
        played.score_interval, played.elo_interval = ends[:2], ends[2:]
    return result


@case(SINGLE_PLAYER)
def evaluate(name):
    agents = pg.Expectimax(1, linear(start(name))), pg.Random(), _first_move
    reports = [pg.evaluate(agent, start(name), 4, seed=6, max_turns=25) for agent in agents]
    return [(r.scores, r.turns, r.truncated, [game.board for game in r.games]) for r in reports]


def _selfplay(name, agent, games=4, **options):
    if name in SINGLE_PLAYER:
        options["max_turns"] = 8
    return pg.selfplay(start(name), agent, games, seed=8, **options)


def _rows(data):
    return data.arrays(), [game.board for game in data.games()]


@case(
    MAIN,
    playouts={"leaves": "playouts", "temperature": 1},
    network={"leaves": "network", "noise": 0.25, "temperature": 1},
    gumbel={"leaves": "network", "gumbel": True},
)
@case(("othello", "tic-tac-toe"), reuse={"leaves": "network", "reuse": True, "temperature": 1})
def selfplay_mcts(name, **options):
    return _rows(_selfplay(name, _mcts(name, simulations=8, **options), batch=3))


@case(MAIN, explore={"explore": 0.2})
@case(("othello", "standard-9"), plies={"opening_plies": 3})
def selfplay_search(name, **options):
    kind = pg.Expectimax if name in SINGLE_PLAYER else pg.AlphaBeta
    return _rows(_selfplay(name, kind(1, linear(start(name))), **options))


@case(("othello", "renju"))
def selfplay_openings(name):
    return _rows(_selfplay(name, pg.Random(), openings=[middle(name), ending(name)]))


@case(MAIN)
def batches(name):
    data = _selfplay(name, textbook_mcts(name, 6, temperature=1))
    parts = [part.arrays() for part in data.split(0.25, seed=2)]
    return list(data.batches(16, seed=3)), list(data.batches(16, augment=False)), parts


def _some_legal(mask, step):
    legal = np.flatnonzero(mask)
    return int(legal[step * 7 % len(legal)])


@case(ALL)
def vector_env(name):
    env = pg.VecEnv(start(name), 3, seed=9)
    steps = [content(env.reset())]
    for step in range(70):
        actions = [_some_legal(env.board(i).legal_mask(), step + i) for i in range(3)]
        steps.append(content((env.step(actions), env.turn)))
    return steps


def gymnasium_steps(env, count):
    steps = []
    for step in range(count):
        steps.append(env.step(_some_legal(env.action_masks(), step)))
        if any(steps[-1][2:4]):
            steps.append(env.reset())
    return steps


def pettingzoo_steps(env, count):
    steps = []
    for step, agent in enumerate(env.agent_iter(count)):
        steps.append((agent, last := env.last()))
        env.step(None if any(last[2:4]) else _some_legal(last[0]["action_mask"], step))
    return steps


@case(MAIN)
def gymnasium(name):
    env = pg.envs.gymnasium(start(name), None if name in SINGLE_PLAYER else textbook_mcts(name, 5))
    return env.reset(seed=10), gymnasium_steps(env, 70)


@case(("othello", "renju", "tic-tac-toe"))
def pettingzoo(name):
    env = pg.envs.pettingzoo(start(name))
    env.reset(seed=11)
    return pettingzoo_steps(env, 80)


def _tuning_options(name):
    return {"depth": 1, "seed": 12} | ({"max_turns": 10} if name in SINGLE_PLAYER else {})


@case(MAIN, SHIPPED)
def by_play(name):
    """CMA-ES is left out: its draws pass through LAPACK, and through another package's versions."""
    board = start(name)
    found = pg.tune.by_play(linear(board), board, games=32, test_games=4, **_tuning_options(name))
    return rounded(found.weights), [step.games for step in found.history], rounded(found.gain)


@case(MAIN)
def fit(name):
    board, options = start(name), _tuning_options(name)
    data = pg.selfplay(board, pg.Random(), 40, seed=13)
    found = pg.tune.fit(linear(board), data, regularization=0.1, test_games=0, **options)
    return rounded(found.history[-1]), rounded(np.abs(found.weights).sum(), 2)


@case(("gomoku",), SHIPPED, tiny={"flags": "--generations 2 --games 4 --nodes 50"})
@case(("othello",), SHIPPED, tiny={"flags": "--generations 1 --games 30 --depth 1"})
@case(("lines",), SHIPPED, tiny={"flags": "--turns 1500"})
def retrain(name, flags):
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        path = Path(folder, "weights.bin")
        assert not cli.main(["retrain", name, "--out", str(path), "--seed", "14", *flags.split()])
        return path.read_bytes()


@case(("lines",))
def afterstates(name):
    board = middle(name)
    moves = board.legal_moves()[::40]
    scored = lines.Board.from_array(board.cells, board.preview, 5, scoring="quadratic")
    return [(board.afterstate(m), board.path(m)) for m in moves], board.reseeded(2), scored


add_freestyle_twins(LASTING)
add_freestyle_twins(SHIPPED)
