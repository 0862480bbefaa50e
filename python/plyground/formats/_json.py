"""Our own format, which holds everything about a game of any kind."""

import functools
import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np

from plyground import _core, lines
from plyground._base import registry
from plyground._base.game import Game
from plyground._core import Color, ParseError
from plyground._support import checks, files
from plyground._support.text import quoted
from plyground.formats._source import MAX_GAME_CHARACTERS, Entry, Source, Text

_T = TypeVar("_T")

KIND, VERSION = "plyground-games", 1
OPENING = f'{{"format": "{KIND}", "version": {VERSION}, "games": ['
CLOSING = "\n]}\n"

_FIELDS = {"game", "rules", "seed", "start", "moves", "result", "headers", "times", "comments"}
_STONES = {".": 0, "X": 1, "O": -1}
_BALLS = {".": 0} | {str(ball): ball for ball in range(1, 8)}
_TYPE_NAMES = {dict: "an object", list: "a list", str: "text", int: "a whole number"}

_DOCUMENT = re.compile(r'\{\s*+"')
_HEAD = re.compile(r'(\{(?:\s*+"(?:format|version)"\s*+:[^,]{1,40},){2})\s*+"games"\s*+:\s*+\[')
_HEAD_CHARACTERS = 1000
_STEP = re.compile(
    r'(?:[^"{}\[\]]++|"(?:[^"\\]++|\\.)*+")*+(?:(?P<open>[{\[])|(?P<close>[}\]]))', re.DOTALL
)
_AFTER_GAP = re.compile(r"[^\s,]")
#: Characters that JSON allows as they are, but that UTF-8 or our reading of text would lose.
_FRAGILE = re.compile("[\ud800-\udfff\ufeff\x7f-\x9f\u2028\u2029]")


def read(source: Source) -> Iterator[Entry]:
    text = source.text
    text.take_until(_DOCUMENT)
    if head := _HEAD.match(text.peek(_HEAD_CHARACTERS)):
        _document(head[1] + '"games": []}', text.line)
        text.take(text.at + head.end())
        yield from _streamed(text)
        return
    # Another program has reordered the keys, and the version must be known before any game.
    while text.grow(MAX_GAME_CHARACTERS, 'a file that does not start with "format" and "version"'):
        pass
    line = text.line
    for fields in _typed(_document(text.take(len(text.window)), line), "games", list):
        yield 0, functools.partial(_game, fields)


def _document(content: str, line: int) -> dict[str, Any]:
    padded = ("\n" * (line - 1) + content).encode(errors="surrogatepass")
    try:
        return files.parse_document(padded, "", KIND, VERSION)
    except ParseError as error:
        raise ParseError(str(error).removeprefix(": ")) from None


def _streamed(text: Text) -> Iterator[Entry]:
    while True:
        text.take_until(_AFTER_GAP)
        if text.peek(1) != "{":
            break
        line, (content, is_closed) = text.line, text.take_bracketed(_STEP)
        yield line, functools.partial(_parsed_game, content, line)
        if not is_closed:
            return
    line, rest = text.line, text.peek(MAX_GAME_CHARACTERS)
    if not rest.startswith("]"):
        found = quoted(rest) if rest else "the end of the file"
        raise ParseError(f"line {line}: expected a game or ], not {found}")
    _document(OPENING + rest, line)


def _parsed_game(content: str, line: int) -> Game[Any]:
    try:
        fields = json.loads(content, object_pairs_hook=files.without_repeats)
    except json.JSONDecodeError as error:
        raise ParseError(f"not valid JSON on line {line + error.lineno - 1}: {error.msg}") from None
    except RecursionError:
        raise ParseError("the JSON is nested too deeply") from None
    except ValueError as error:
        raise ParseError(str(error)) from None
    return _game(fields)


def _typed(fields: dict[str, Any], key: str, kind: type[_T], default: _T | None = None) -> _T:
    value = default if fields.get(key) is None else fields[key]
    if not isinstance(value, kind) or isinstance(value, bool):
        raise ParseError(f'"{key}" must be {_TYPE_NAMES[kind]}')
    return value


def _game(fields: Any) -> Game[Any]:
    if not isinstance(fields, dict):
        raise ParseError("a game must be an object")
    if unknown := fields.keys() - _FIELDS:
        raise ParseError(f"{quoted(min(unknown))} is not a field of a game")
    try:
        game = Game.from_board(_start(fields))
        moves = fields.get("moves")
        game.board.push_moves(moves if isinstance(moves, list) else _typed(fields, "moves", str))
        headers = _typed(fields, "headers", dict, {})
        game.headers = {name: _typed(headers, name, str) for name in headers}
        for index, seconds in _numbered(fields, "times", game.board.ply - 1).items():
            game.times[index] = checks.number("a time", seconds, 0)
        for index, comment in _numbered(fields, "comments", game.board.ply).items():
            game.comments[index] = _typed({"comments": comment}, "comments", str)
        shown, game.result = game.result, fields.get("result")
        if game.result == shown:
            game.result = None
    except (TypeError, ValueError, OverflowError) as error:
        raise ParseError(str(error)) from None
    return game


def _numbered(fields: dict[str, Any], key: str, last: int) -> dict[int, Any]:
    values = _typed(fields, key, dict, {})
    for index in values:
        if not re.fullmatch("[0-9]{1,10}", index) or int(index) > last:
            raise ParseError(f'"{key}": {quoted(index)} is not a move of this game')
    return {int(index): value for index, value in values.items()}


def _start(fields: dict[str, Any]) -> _core.Board:
    kind = _typed(fields, "game", str)
    if kind not in registry.NAMES:
        raise ParseError(f'"game" must be one of {", ".join(registry.NAMES)}, not {quoted(kind)}')
    make: Any = registry.named(kind).board_class
    known = make().rules
    rules = dict(_typed(fields, "rules", dict, None if known else {}))
    # Othello's standard size goes without saying.
    if unknown := rules.keys() - known.keys() - ({"size"} if kind == "othello" else set()):
        raise ParseError(f"{quoted(min(unknown))} is not one of the rules of {kind}")
    if kind == "lines":
        rules["seed"] = _typed(fields, "seed", int)
    usual: _core.Board = make(**rules)
    if fields.get("start") is None:
        return usual
    start = _typed(fields, "start", dict)
    if isinstance(usual, lines.Board):
        return _lines_start(start, usual)
    turn = Color.__members__.get(_typed(start, "turn", str).upper())
    if turn is None:
        raise ParseError('"turn" must be "black" or "white"')
    rules.pop("size", None)
    board: _core.Board = make.from_array(_cells(start, _STONES, usual), turn, **rules)
    return board


def _lines_start(start: dict[str, Any], dealt: lines.Board) -> lines.Board:
    if "packed" in start:
        return dealt._unpacked(bytes.fromhex(_typed(start, "packed", str))).reseeded(dealt.seed)
    return lines.Board.from_array(
        _cells(start, _BALLS, dealt),
        _typed(start, "preview", list),
        dealt.seed,
        preview_cells=start.get("preview_cells"),
        score=_typed(start, "score", int, 0),
        **dealt.rules,
    )


def _cells(start: dict[str, Any], symbols: dict[str, int], like: _core.Board) -> list[list[int]]:
    rows, (height, width) = _typed(start, "cells", list), like._shape
    if len(rows) != height or not all(
        isinstance(row, str) and len(row) == width and set(row.upper()) <= symbols.keys()
        for row in rows
    ):
        allowed = "".join(symbols)
        raise ParseError(f'"cells" must be {height} rows of {width} symbols from {allowed}')
    return [[symbols[symbol] for symbol in row.upper()] for row in rows]


def _start_fields(start: _core.Board) -> dict[str, Any]:
    symbols = {value: symbol for symbol, value in _STONES.items()}
    if start.game == "lines":
        symbols = {value: symbol for symbol, value in _BALLS.items()}
    cells = ["".join(symbols[cell] for cell in row) for row in start.cells.tolist()]
    if not isinstance(start, lines.Board):
        return {"cells": cells, "turn": start.turn.name.lower()}
    # Cells alone cannot tell a finished game, or one that waits for its first balls.
    if start.is_over() or not np.any(start.cells):
        return {"packed": start._packed().hex()}
    return {
        "cells": cells,
        "preview": start.preview,
        "preview_cells": start.preview_cells,
        "score": start.score,
    }


def write(game: Game[Any]) -> str:
    board = game.board
    seed = {"seed": board.seed} if board.game == "lines" else {}
    start = board.rewound()
    is_usual = start == type(board)(**board.rules, **seed)
    times = sorted(item for item in game.times.items() if 0 <= item[0] < board.ply)
    comments = sorted(item for item in game.comments.items() if 0 <= item[0] <= board.ply)
    fields = {
        "game": board.game,
        "rules": board.rules or None,
        **seed,
        "start": None if is_usual else _start_fields(start),
        "headers": {str(name): str(value) for name, value in game.headers.items()} or None,
        "moves": " ".join(map(board.move_name, board.moves)),
        "result": game.result,
        "times": {str(at): checks.number("a time", taken, 0) for at, taken in times} or None,
        "comments": {str(at): str(comment) for at, comment in comments} or None,
    }
    content = json.dumps({k: v for k, v in fields.items() if v is not None}, ensure_ascii=False)
    return "\n" + _FRAGILE.sub(lambda found: f"\\u{ord(found[0]):04x}", content)
