"""Bad values. Each is written as an expression, which a report shows and a reader can paste."""

import decimal
import fractions
import itertools
import pathlib
import threading

import numpy as np
from hypothesis import strategies as st

import plyground as pg
from plyground import gomoku, lines, othello
from support.positions import BEFORE_A_PASS, finished, played


class CallbackError(Exception):
    """What a user's own code raises."""


def raising(*_):
    raise CallbackError


def answering(value):
    return lambda *_: value


def network(logits, values):
    """A network for boards whose actions are their cells, or for Othello."""

    def answer(observations, *_):
        if getattr(observations, "ndim", 0) != 4:
            raise CallbackError
        count, planes, rows, columns = observations.shape
        return np.full((count, rows * columns + (planes == 2)), logits), np.full(count, values)

    return answer


def meddling(given, *_):
    """Spoils what it is shown, and then gives an answer that suits an agent or an evaluator."""
    if not isinstance(given, pg.Board):
        if getattr(given, "ndim", 0) != 4:
            raise CallbackError
        given.fill(np.nan)
        return network(0.0, 0.0)(given)
    moves = given.legal_moves()
    while given.ply:
        given.pop()
    given.push_moves(given.legal_moves()[:1])
    return moves[0] if moves else 0


def failing_midway():
    yield from ()
    raise CallbackError


class Sly:
    """A number whose conversion runs code that raises."""

    __index__ = __float__ = raising


def stopped():
    event = threading.Event()
    event.set()
    return event


def unaligned(shape, dtype):
    count = int(np.prod(shape))
    return np.frombuffer(bytearray(8 * count + 1), dtype, count, offset=1).reshape(shape)


def value_of(expression):
    modules = [decimal, fractions, itertools, pathlib, pg, gomoku, lines, othello]
    names = {"BEFORE_A_PASS": BEFORE_A_PASS, "finished": finished, "played": played}
    names |= {module.__name__.rpartition(".")[2]: module for module in modules}
    return eval(expression, {**globals(), **names})


#: No argument takes these.
ALWAYS_WRONG = ["object()", "float('nan')"]
#: Spelling one of these out would take all the memory there is.
ENDLESS = [
    *("range(10**9)", "itertools.count()", "itertools.repeat(0)", "itertools.repeat('a1')"),
    *("np.broadcast_to(0, 10**10)", "np.broadcast_to(np.int8(0), (10**5, 10**5))"),
    *("np.broadcast_to(np.int8(0), (10**9, 8, 8))", "[[0], range(10**9)]"),
]
NUMBERS = [
    *map(str, (-1, 0, 1, 2, 3, 7, 64, 65, 255, 256, 1024, 2**16, 10**9, 2**31, 2**32)),
    *("2**63 - 1", "2**63", "2**64", "-2**63", "10**400", "-10**5000", "True", "1j", "Sly()"),
    *("0.0", "0.5", "-0.5", "5e-324", "1e19", "1e308", "float('inf')", "-float('inf')"),
    *("np.int8(2)", "np.uint64(2**64 - 1)", "np.float16(2)", "np.True_", "np.timedelta64(1)"),
    *("decimal.Decimal(2)", "fractions.Fraction(1, 3)"),
]
#: None of these leads out of the working folder, or names a program.
WORDS = [
    *map(repr, ("", " ", "f5", "@@@@", "a1-e5", "h8i9", "renju", "json", "x.svg", "x.json")),
    *map(repr, ("\ud800", "\0", "\u0130", "$\\frac$", "<b>&", b"f5")),
    *("'z9' * 50_000", "pathlib.Path('no/such/folder')", "pathlib.Path()"),
]
CONTAINERS = [
    *("None", "...", "int", "[]", "{}", "set()", "[None]", "(1, 2)", "[[1], [2, 3]]", "[-1] * 3"),
    *("{'a1': None}", "{1: 2}", "{'a1': [1, 2]}", "[float('nan')] * 8", "[1e308] * 8"),
    *("failing_midway()", "stopped()", "[othello.Board(), gomoku.Board()]", "{'x': {}}"),
    *("np.array(1)", "np.zeros(0)", "np.array([1, 2])", "np.ones((8, 8))", "np.ones((9, 9))"),
    *("np.zeros((2, 8, 8), 'f4')[:, ::-1]", "np.zeros((2, 8, 8), '>f4')", "np.full(64, 1e308)"),
    *("unaligned((2, 8, 8), 'f4')", "unaligned((4,), 'i8')", "np.full((8, 8), np.nan)"),
    *("np.broadcast_to(np.float32(0), (2, 8, 8))", "np.ma.masked_all((8, 8))"),
]
OURS = [
    *("othello.Board", "othello.Board()", "othello.Board.from_moves(BEFORE_A_PASS)"),
    *("othello.Board.from_array(np.zeros((8, 8)))", "othello.Board.from_array(np.eye(8), -1)"),
    *("gomoku.Board(3, connect=3)", "gomoku.Board(26, 'renju')", "gomoku.Board(5, 'caro')"),
    *("lines.Board(show_cells=True)", "lines.Board.from_array(np.eye(9)).afterstate('a1-b1')"),
    "lines.Board.from_array(np.diag([1, 1, 1, 1, 0, 1, 0, 0, 0])).afterstate('f6-e5')",
    *("finished(othello.Board())", "finished(gomoku.Board(7))", "finished(lines.Board())"),
    *("othello.Game()", "lines.Game(board=finished(lines.Board()))", "pg.Agent()", "pg.Random"),
    *("pg.Random()", "pg.Expectimax()", "othello.Engine(1)", "gomoku.ClassicScorer()"),
    *("othello.PatternEvaluator()", "gomoku.PatternEvaluator()", "lines.WindowEvaluator()"),
    *("othello.FeatureEvaluator([0] * 8)", "othello.FeatureEvaluator([1e308] * 8)"),
    "othello.NetworkEvaluator()",
]
CALLBACKS = [
    *("raising", "meddling", "lambda: 0", "answering(None)", "answering(float('nan'))"),
    *("answering(10**400)", "answering('f5')", "answering(itertools.count())", "len"),
    *("network(np.nan, 0)", "network(0, np.inf)", "network(-np.inf, 0)", "network(1e38, 1e38)"),
    *("answering((range(10**9), range(10**9)))", "answering(range(10**9))"),
]
CHOSEN = [*ALWAYS_WRONG, *ENDLESS, *NUMBERS, *WORDS, *CONTAINERS, *OURS, *CALLBACKS]

SCALARS = st.one_of(
    st.sampled_from([*ALWAYS_WRONG, *NUMBERS, *WORDS, "None"]),
    st.integers().map(str),
    st.floats().map(lambda number: f"float('{number}')"),
    st.text("XO-019. ;\n\u00e9\u0663", max_size=12).map(lambda text: repr(f"a{text}")),
)
ARRAYS = st.builds(
    "np.full({}, {}).astype({!r}){}".format,
    st.sampled_from([(0,), (4,), (8,), (64,), (3, 3), (8, 8), (9, 9), (27, 27), (2, 8, 8), (3, 2)]),
    st.sampled_from([0, 1, -1, 7, 0.5]),
    st.sampled_from(["i1", "u8", ">i4", "f2", "f4", "f8", "?", "c8", "U2", "O"]),
    st.sampled_from(["", ".T", "[::-1]", "[::2]"]),
)
_VALUES = st.one_of(
    SCALARS,
    ARRAYS,
    st.lists(st.one_of(SCALARS, st.sampled_from(OURS)), max_size=3).map(
        lambda items: f"[{', '.join(items)}]"
    ),
    st.builds("({}, {})".format, SCALARS, SCALARS),
    st.builds("{{{}: {}}}".format, st.sampled_from(["'a1'", "'mobility'", "1"]), SCALARS),
)
ANYTHING = st.one_of(st.sampled_from(CHOSEN), _VALUES, _VALUES.map("answering({})".format))
