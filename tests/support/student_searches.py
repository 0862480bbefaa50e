"""Searches as students write them: right ones in many styles, and wrong ones of each usual kind."""

import copy
import functools
import math

import plyground as pg
from plyground import course

NEGAMAX = """
def search(board, depth, evaluate, alpha=-math.inf, beta=math.inf, ply=0):
    if board.is_over():
        return board.result() * board.turn * (pg.WIN - ply)
    if depth == 0:
        return evaluate(board)
    best = -math.inf
    for move in board.legal_moves():
        board.push(move)
        score = -search(board, depth - 1, evaluate, -beta, -alpha, ply + 1)
        board.pop()
        best = max(best, score)
        alpha = max(alpha, score)
        if alpha >= beta:
            break
    return best
"""

MAX_AND_MIN = """
def search(board, depth, evaluate):
    return max_value(board, depth, evaluate, -math.inf, math.inf, 0)[0]

def max_value(board, depth, evaluate, alpha, beta, ply):
    if board.is_over():
        return board.result() * board.turn * (pg.WIN - ply), None
    if depth == 0:
        return evaluate(board), None
    value, best = -math.inf, None
    for move in board.legal_moves():
        child = board.copy()
        child.push(move)
        reply, _ = min_value(child, depth - 1, evaluate, alpha, beta, ply + 1)
        if reply > value:
            value, best = reply, move
        alpha = max(alpha, value)
        if value >= beta:
            break
    return value, best

def min_value(board, depth, evaluate, alpha, beta, ply):
    if board.is_over():
        return -board.result() * board.turn * (pg.WIN - ply), None
    if depth == 0:
        return -evaluate(board), None
    value, best = math.inf, None
    for move in board.legal_moves():
        child = board.copy()
        child.push(move)
        reply, _ = max_value(child, depth - 1, evaluate, alpha, beta, ply + 1)
        if reply < value:
            value, best = reply, move
        beta = min(beta, value)
        if value <= alpha:
            break
    return value, best
"""

TABLE = """
def search(board, depth, evaluate):
    return visit(board, depth, evaluate, -math.inf, math.inf, 0, {})

def visit(board, depth, evaluate, alpha, beta, ply, table):
    key = board.key(), depth
    if key in table:
        low, high = table[key]
        if low >= beta or low == high:
            return low
        if high <= alpha:
            return high
    if board.is_over():
        return board.result() * board.turn * (pg.WIN - ply)
    if depth == 0:
        return evaluate(board)
    best, floor = -math.inf, alpha
    for move in board.legal_moves():
        board.push(move)
        best = max(best, -visit(board, depth - 1, evaluate, -beta, -alpha, ply + 1, table))
        board.pop()
        alpha = max(alpha, best)
        if alpha >= beta:
            break
    table[key] = (best if best > floor else -math.inf, best if best < beta else math.inf)
    return best
"""

AS_A_CLASS = """
class Searcher:
    def __init__(self, board, evaluate):
        self.board, self.evaluate = board, evaluate

    def value(self, depth, alpha, beta, ply):
        if self.board.is_over():
            return self.board.result() * self.board.turn * (pg.WIN - ply)
        if depth == 0:
            return self.evaluate(self.board)
        for move in self.board.legal_moves():
            self.board.push(move)
            score = -self.value(depth - 1, -beta, -alpha, ply + 1)
            self.board.pop()
            if score >= beta:
                return beta
            alpha = max(alpha, score)
        return alpha

def search(board, depth, evaluate):
    return Searcher(board, evaluate).value(depth, -math.inf, math.inf, 0)
"""

WITH_A_STACK = """
def search(board, depth, evaluate):
    stack, score = [[iter(board.legal_moves()), -math.inf, math.inf, -math.inf]], None
    while True:
        top = stack[-1]
        if score is not None:
            board.pop()
            top[1], top[3], score = max(top[1], -score), max(top[3], -score), None
        move = next(top[0], None) if top[1] < top[2] else None
        if move is None:
            score = stack.pop()[3]
            if not stack:
                return score
            continue
        board.push(move)
        if board.is_over():
            score = board.result() * board.turn * (pg.WIN - len(stack))
        elif len(stack) == depth:
            score = evaluate(board)
        else:
            stack.append([iter(board.legal_moves()), -top[2], -top[1], -math.inf])
"""

_HELPERS = """
def after(board, move, judge):
    board.push(move)
    value = judge(board)
    board.pop()
    return value

def by(judge, board):
    return sorted(board.legal_moves(), key=lambda move: after(board, move, judge))

def mobility(board):
    return len(board.legal_moves())
"""

_LOOP = "for move in board.legal_moves():"
_CALL = "score = -search(board, depth - 1, evaluate, -beta, -alpha, ply + 1)"
_STORE = "table[key] = (best if best > floor else -math.inf, best if best < beta else math.inf)"
_LEAF = "    if depth == 0:\n        return evaluate(board)\n"
_OVER = "    if board.is_over():\n        return board.result() * board.turn * (pg.WIN - ply)\n"
_ROOT = """
def search(board, depth, evaluate):
{}
def inner(board"""

NO_PRUNING = ("alpha >= beta", "False")
_STRICT = ("alpha >= beta", "alpha > beta")
_FAIL_HARD = ("return best", "return alpha")
_ONE_BOUND = ("-beta, -alpha", "-math.inf, -alpha")
_SORTED = (_LOOP, "for move in by(evaluate, board):")
_SORTED_ABOVE = (_LOOP, "for move in by(evaluate, board) if depth > 1 else board.legal_moves():")
_REMEMBERED = ("    if board.is_over", "    evaluate = remembering(evaluate)\n    if board.is_over")
_PVS = (
    _CALL,
    f"""if best == -math.inf:
            {_CALL}
        else:
            {_CALL.replace("-beta", "-alpha - 1")}
            if alpha < score < beta:
                {_CALL}""",
)


def _rooted(*lines):
    """The search becomes `inner`, under a `search` with these lines."""
    body = "\n".join(f"    {line}" for line in lines)
    return ("-search(", "-inner("), ("\ndef search(board", _ROOT.format(body))


def remembering(evaluate):
    """The evaluator with a cache, so that ordering and searching share one call."""
    if hasattr(evaluate, "known"):
        return evaluate

    def cached(board):
        if board.key() not in cached.known:
            cached.known[board.key()] = evaluate(board)
        return cached.known[board.key()]

    cached.known = {}
    return cached


def source(text=NEGAMAX, *changes):
    """A search's text, with pieces of it replaced."""
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return text


def written(text=NEGAMAX, *changes):
    namespace = {"math": math, "pg": pg, "copy": copy, "course": course, "remembering": remembering}
    exec(compile(_HELPERS + source(text, *changes), "student.py", "exec"), namespace)
    return namespace["search"]


def _recipe(*parts):
    text, changes = (parts[0], parts[1:]) if isinstance(parts[0], str) else (NEGAMAX, parts)
    return functools.partial(written, text, *changes)


RIGHT = {
    "negamax": _recipe(NEGAMAX),
    "fail-hard": _recipe(_FAIL_HARD),
    "keeps ties": _recipe(_STRICT),
    "fail-hard and keeps ties": _recipe(_STRICT, _FAIL_HARD),
    "max and min": _recipe(MAX_AND_MIN),
    "max and min, ties kept by one": _recipe(MAX_AND_MIN, ("value <= alpha", "value < alpha")),
    "a class": _recipe(AS_A_CLASS),
    "a stack": _recipe(WITH_A_STACK),
    "reversed": _recipe((_LOOP, "for move in board.legal_moves()[::-1]:")),
    "a finite window": _recipe(("-math.inf, beta=math.inf", "-pg.WIN, beta=pg.WIN")),
    "sorted by evaluate": _recipe(_SORTED),
    "sorted above the leaves": _recipe(_SORTED_ABOVE),
    "sorted, with a cache of evaluations": _recipe(_SORTED, _REMEMBERED),
    "sorted by mobility": _recipe((_LOOP, "for move in by(mobility, board):")),
    "sorted, fail-hard and keeps ties": _recipe(_SORTED, _STRICT, _FAIL_HARD),
    "a table of bounds": _recipe(TABLE),
    "a table of symmetries": _recipe(TABLE, ("board.key()", "board.canonical_key()")),
    "principal variation search": _recipe(_PVS),
    "iterative deepening": _recipe(
        *_rooted("return [inner(board, d, evaluate) for d in range(1, depth + 1)][-1]")
    ),
    "aspiration": _recipe(
        *_rooted(
            "score = inner(board, depth, evaluate, -50, 50)",
            "return score if -50 < score < 50 else inner(board, depth, evaluate)",
        )
    ),
}

#: Each with words that its verdict must hold.
WRONG = {
    "ignores its evaluator": (
        _recipe(("return evaluate(board)", "return course.piece_lead(board)")),
        "never called evaluate",
    ),
    "rounds its scores": (_recipe(("return evaluate(board)", "return int(evaluate(board))")), ""),
    "cuts only on equality": (_recipe(("alpha >= beta", "alpha == beta")), "skips"),
    "fail-hard, cuts only on equality": (
        _recipe(("alpha >= beta", "alpha == beta"), _FAIL_HARD),
        "skips",
    ),
    "passes down one bound": (_recipe(_ONE_BOUND), "further up"),
    "sorted, one bound": (_recipe(_ONE_BOUND, _SORTED), "further up"),
    "sorted above the leaves, one bound": (_recipe(_ONE_BOUND, _SORTED_ABOVE), "further up"),
    "sorted with a cache, one bound": (_recipe(_ONE_BOUND, _SORTED, _REMEMBERED), "further up"),
    "a table, one bound": (_recipe(TABLE, _ONE_BOUND), "further up"),
    "passes down the other bound": (_recipe(("-beta, -alpha", "-beta, math.inf")), "nothing"),
    "never prunes": (_recipe(NO_PRUNING), "prunes nothing"),
    "sorted, never prunes": (_recipe(NO_PRUNING, _SORTED), "prunes nothing"),
    "sorted with a cache, never prunes": (_recipe(NO_PRUNING, _SORTED, _REMEMBERED), "skips"),
    "minimax with a cache": (_recipe(TABLE, NO_PRUNING, (_STORE, "table[key] = best, best")), ""),
    "prunes for MAX alone": (_recipe(MAX_AND_MIN, ("value <= alpha", "False")), "skips"),
    "prunes for MIN alone": (_recipe(MAX_AND_MIN, ("value >= beta", "False")), "skips"),
    "prunes at the last ply alone": (
        _recipe(("alpha >= beta", "alpha >= beta and depth == 1")),
        "",
    ),
    "cuts a move late": (
        _recipe(
            ("        alpha = max(alpha, score)\n", ""),
            ("break\n", "break\n        alpha = max(alpha, score)\n"),
        ),
        "skips",
    ),
    "a whole window for each root move": (
        _recipe(
            *_rooted(
                "judge = lambda child: inner(child, depth - 1, evaluate, ply=1)",
                "return max(-after(board, move, judge) for move in board.legal_moves())",
            )
        ),
        "skips",
    ),
    "stores bounds as exact": (_recipe(TABLE, (_STORE, "table[key] = best, best")), "bound"),
    "stores floors as exact": (
        _recipe(TABLE, ("best if best < beta else math.inf", "best")),
        "returned",
    ),
    "keeps its table between calls": (
        _recipe(TABLE, ("0, {})", "0, KEPT)"), ("\ndef search", "\nKEPT = {}\ndef search")),
        "returned",
    ),
    "the window inside out": (_recipe(("-beta, -alpha", "-alpha, -beta")), "returned"),
    "the window unturned": (_recipe(("-beta, -alpha", "alpha, beta")), ""),
    "cuts too soon": (_recipe(("alpha >= beta", "alpha >= beta - 1")), "returned"),
    "starts from zero": (_recipe(("best = -math.inf", "best = 0")), "starts from 0"),
    "a narrow window": (
        _recipe(("-math.inf, beta=math.inf", "-9999, beta=9999")),
        "while scores are small",
    ),
    "a narrow window, fail-hard": (
        _recipe(("-math.inf, beta=math.inf", "-9999, beta=9999"), _FAIL_HARD),
        "while scores are small",
    ),
    "tests depth before the end": (_recipe((_OVER + _LEAF, _LEAF + _OVER)), "before"),
    "one ply short": (_recipe(("depth == 0", "depth <= 1")), "one ply less"),
    "one ply long": (_recipe(("depth == 0", "depth < 0")), "one ply more"),
    "evaluates for Black": (
        _recipe(("return evaluate(board)", "return evaluate(board) * board.turn")),
        "evaluate already",
    ),
    "MIN does not negate": (
        _recipe(MAX_AND_MIN, ("-evaluate(board)", "evaluate(board)")),
        "for the side to move",
    ),
    "a win is worth one": (_recipe((" * (pg.WIN - ply)", "")), "WIN - n"),
    "returns its move": (_recipe(MAX_AND_MIN, ("0)[0]", "0)")), "not a score"),
    "breaks before its pop": (
        _recipe(("        board.pop()\n", ""), ("break\n", "break\n        board.pop()\n")),
        "needs its pop",
    ),
}
