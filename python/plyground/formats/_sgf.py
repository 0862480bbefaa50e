"""SGF, for Othello and Gomoku."""

import contextlib
import functools
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from plyground import _core, gomoku, othello
from plyground._base.game import Game
from plyground._core import Color, IllegalMoveError, ParseError
from plyground._support.text import quoted
from plyground.formats import _edax, _replay, _results, _trees
from plyground.formats._source import Entry, Source, othello_board, unplayable

_HEADERS = {
    "GN": "Name",
    "EV": "Event",
    "RO": "Round",
    "PC": "Site",
    "DT": "Date",
    "PB": "Black",
    "PW": "White",
    "BR": "BlackRating",
    "WR": "WhiteRating",
    "BT": "BlackTeam",
    "WT": "WhiteTeam",
    "TM": "TimeControl",
    "OT": "Overtime",
    "KM": "Komi",
    "ON": "Opening",
    "GC": "Description",
    "AN": "Annotator",
    "SO": "Source",
    "CP": "Copyright",
    "RU": "Rules",
    _trees.TERMINATION: "Termination",
}
#: Our own properties: the seconds taken over a move, and Gomoku's `connect`.
_SECONDS, _CONNECT = "XS", "XC"
#: Our own too: the side that passes, for Edax, which takes a pass in B or W for an illegal move.
_PASS = "XP"
#: In a value this long, Edax takes an escaped bracket for the end.
_EDAX_VALUE_BYTES = 1000
_SET_UP = {"AB": 1, "AW": -1, "AE": 0}
_CLOCKS = {"BL": Color.BLACK, "WL": Color.WHITE}
_CODES = {_results.RESIGNATION: "R", _results.TIME: "T", _results.FORFEIT: "F"}
_GO, _OTHELLO, _GOMOKU = "1", "2", "4"
#: Gomoku programs also write the numbers of Go and of the next game in SGF's list.
_GOMOKU_NUMBERS = (_GOMOKU, _GO, "5", "")
_LARGEST_BOARD_WITHOUT_TT = 19
_SYNTAX = _trees.Syntax(r"\\.")


def read(source: Source) -> Iterator[Entry]:
    return _trees.entries(source.text, _SYNTAX, functools.partial(_game, source))


def declared_encoding(head: str) -> str | None:
    return _trees.first_node(_SYNTAX, head).get("CA", "").strip() or None


def _unescaped(value: str) -> str:
    return re.sub(r"\\\n|\\(.)", lambda escape: escape[1] or "", value)


def _game(source: Source, properties: list[_trees.Property]) -> Game[Any]:
    tags = {key: _unescaped(value) for key, value in _trees.first_values(properties).items()}
    properties = [
        (values[0], [""]) if key == _PASS and values[0] in _trees.SIDES else (key, values)
        for key, values in properties
    ]
    usual = _empty_board(source, tags)
    outcome = _results.parse_outcome(tags.get("RE", ""), _results.squares(usual))
    moves = [at for at, (key, _) in enumerate(properties) if key in _trees.SIDES]
    replay = _replay.Replay(_start(usual, properties, moves))
    headers = replay.game.headers
    headers.update({name: tags[key] for key, name in _HEADERS.items() if tags.get(key, "").strip()})
    if headers.get("Rules", "").lower() == replay.board.rules.get("rule"):
        del headers["Rules"]
    _play(replay, _moves_first(properties), tags, outcome)
    _results.record(replay.game, outcome)
    return replay.game


def _whole_number(tags: dict[str, str], key: str) -> int | None:
    if not tags.get(key, "").strip():
        return None
    found = re.fullmatch(r"\s*([0-9]{1,4})(?:\s*[:x]\s*([0-9]{1,4}))?\s*", tags[key])
    if not found:
        raise ParseError(f"{key} must be a number, not {quoted(tags[key])}")
    if found[2] and int(found[2]) != int(found[1]):
        raise unplayable(f"on a board of {found[1]}x{found[2]}, which is not square")
    return int(found[1])


def _empty_board(source: Source, tags: dict[str, str]) -> _core.Board:
    kind, size = tags.get("GM", "").strip().lower(), _whole_number(tags, "SZ")
    if kind in (_OTHELLO, "othello", "reversi") or (not kind and size == 8 and not source.rule):
        return othello.Board() if size is None else othello_board(size)
    if kind not in (*_GOMOKU_NUMBERS, "gomoku", "renju"):
        raise unplayable(f"the game {quoted(tags['GM'])}")
    rule = _replay.rule_named(tags.get("RU", ""))
    if kind in (_GO, "") and size in (9, 13, 19) and not (rule or source.rule) and _is_go(tags):
        raise unplayable("Go (give a rule if this is Gomoku)")
    return source.gomoku_board(size, rule, _whole_number(tags, _CONNECT) or 5)


def _is_go(tags: dict[str, str]) -> bool:
    has_komi_or_handicap = re.search("[1-9]", tags.get("KM", "") + tags.get("HA", ""))
    go_rules = re.search("japan|chin|korea|aga", tags.get("RU", ""), re.IGNORECASE)
    return bool(has_komi_or_handicap or go_rules)


def _point(board: _core.Board, value: str) -> int | None:
    """A point in either dialect, or None for a pass."""
    word = value.strip().lower()
    if word in ("", "pass") or (word == "tt" and board.size <= _LARGEST_BOARD_WITHOUT_TT):
        return None
    if board.game == "gomoku" or word not in ("pa", "ps"):
        if not re.fullmatch("[a-z]{2}", word):
            return board.parse_move(word)
        column, row = (ord(letter) - ord("a") for letter in word)
        if max(column, row) >= board.size:
            raise IllegalMoveError(f"{word!r} is not on a board of {board.size}x{board.size}")
        return row * board.size + column
    return None


def _rectangle(board: _core.Board, key: str, value: str) -> tuple[slice, slice]:
    try:
        corners = [_point(board, corner) for corner in value.split(":", 1)]
    except IllegalMoveError as error:
        raise ParseError(f"{key}: {error}") from None
    if None in corners:
        raise ParseError(f"{key}: {quoted(value)} is not a point")
    rows, columns = np.divmod(np.array(corners), board.size)
    return slice(rows.min(), rows.max() + 1), slice(columns.min(), columns.max() + 1)


def _start(usual: _core.Board, properties: list[_trees.Property], moves: list[int]) -> _core.Board:
    # Edax puts the first move in the root node, perhaps before the set-up.
    nodes = [at for at, (key, _) in enumerate(properties) if key == ";"]
    end = next((at for at in nodes if moves and at > moves[0]), len(properties))
    turn = _trees.SIDES[properties[moves[0]][0]] if moves else Color.BLACK
    cells, is_named = np.zeros_like(usual.cells), np.zeros_like(usual.cells, bool)
    for at, (key, values) in enumerate(properties):
        if key == "PL" and at < end:
            turn = Color.WHITE if values[0].strip()[:1].upper() in ("W", "2") else Color.BLACK
        for value in filter(str.strip, values) if key in _SET_UP else ():
            if at >= end:
                raise unplayable("a game in which stones are set up after the first move")
            area = _rectangle(usual, key, value)
            cells[area], is_named[area] = _SET_UP[key], True
    try:
        if isinstance(usual, gomoku.Board):
            return gomoku.Board.from_array(cells, turn, usual.rule, connect=usual.connect)
        # Some programs take the four starting discs for granted.
        if not is_named[usual.cells != 0].any():
            cells += usual.cells
        return othello.Board.from_array(cells, turn)
    except ValueError as error:
        raise unplayable(f"from this position ({error})") from None


def _moves_first(properties: list[_trees.Property]) -> list[_trees.Property]:
    """The properties, with those that stand before a node's move put after it, as they mean."""
    ordered: list[_trees.Property] = []
    nodes, node_start = 0, None
    for key, values in properties:
        if key == ";":
            nodes += 1
            node_start = len(ordered) if nodes > 1 else None
        elif key in _trees.SIDES and node_start is not None:
            ordered.insert(node_start, (key, values))
            node_start = None
        else:
            ordered.append((key, values))
    return ordered


def _play(
    replay: _replay.Replay,
    properties: list[_trees.Property],
    tags: dict[str, str],
    outcome: _results.Outcome,
) -> None:
    board, times = replay.board, replay.game.times
    to_come = sum(len(values) for key, values in properties if key in _trees.SIDES)
    left = _starting_clocks(tags)
    is_timed = has_passed = False
    for key, values in properties:
        for value in values:
            try:
                if key == _SECONDS and is_timed:
                    times[board.ply - 1] = _replay.parse_seconds(value)
                point = _point(board, value) if key in _trees.SIDES else None
            except ValueError as error:
                raise replay.error(error) from None
            if key == "C":
                replay.comment(_unescaped(value))
            elif key in _CLOCKS and is_timed and _CLOCKS[key] in left:
                with contextlib.suppress(ParseError):
                    side, now = _CLOCKS[key], _replay.parse_seconds(value)
                    if now <= left[side] and side != board.turn:
                        times.setdefault(board.ply - 1, round(left[side] - now, 6))
                    left[side] = now
            elif key in _trees.SIDES:
                to_come, ply = to_come - 1, board.ply
                by_forfeit = outcome.termination == _results.FORFEIT
                if point is None and board.game == "gomoku":
                    has_passed = True  # Harmless at the end, where two passes agree a draw.
                elif has_passed:
                    raise replay.error(unplayable("Gomoku with a pass"))
                elif to_come or not replay.lose_by(point, outcome.result, taken_too=by_forfeit):
                    replay.play(board.size**2 if point is None else point, _trees.SIDES[key])
                is_timed = board.ply > ply


def _starting_clocks(tags: dict[str, str]) -> dict[Color, float]:
    """Each side's time, where the time left after each move tells the time that it took."""
    with contextlib.suppress(ParseError):
        if not tags.get("OT"):
            return dict.fromkeys(Color, _replay.parse_seconds(tags.get("TM", "")))
    return {}


def _letters(board: _core.Board, point: int) -> str:
    row, column = divmod(point, board.size)
    return "" if row == board.size else chr(ord("a") + column) + chr(ord("a") + row)


def _result(game: Game[Any]) -> str:
    if not game.result:
        return "?" if game.result is None else "0"
    how = _CODES.get(_results.termination(game), "")
    margin = _results.margin(game) if game.board.game == "othello" and not how else None
    if margin:
        how = _results.decimal(abs(margin))
    return f"{_trees.LETTERS[Color(game.result)]}+{how}"


def _set_up(start: _core.Board, name: Callable[[int], str]) -> str:
    cells = start.cells.ravel().tolist()
    # Readers take the starting discs for granted unless their squares are named.
    usual = type(start)(**start.rules).cells.ravel()
    parts = []
    for key, value in _SET_UP.items():
        points = [at for at, cell in enumerate(cells) if cell == value and (cell or usual[at])]
        if points:
            parts.append(key + "".join(f"[{name(point)}]" for point in points))
    return "".join(parts) + f"PL[{_trees.LETTERS[start.turn]}]"


def write(game: Game[Any], *, for_edax: bool = False) -> str:
    def written(key: str, value: str) -> str:
        is_too_long = for_edax and len(value.encode(errors="replace")) >= _EDAX_VALUE_BYTES
        text = _edax.without("[]", value) if is_too_long else value
        # "[" needs no escape here, but a reader that knows no escapes would see a new property.
        escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
        return f"{key}[{escaped}]"

    board = game.board
    name = board.move_name if for_edax else functools.partial(_letters, board)
    kind = _OTHELLO if board.game == "othello" else _GOMOKU
    tags = {"GM": kind, "FF": "4", "CA": "UTF-8", "SZ": str(board.size)}
    tags |= _replay.renamed_headers(game, _HEADERS)
    if isinstance(board, gomoku.Board):
        if _replay.rule_named(tags.get("RU", "")) != board.rule:
            tags["RU"] = board.rule
        if board.connect != 5:
            tags[_CONNECT] = str(board.connect)
    if game.result and tags.get(_trees.TERMINATION) in _CODES:
        del tags[_trees.TERMINATION]
    if game.result is not None:
        tags["RE"] = _result(game)
    if game.comments.get(0):
        tags["C"] = str(game.comments[0])
    nodes = ["".join(written(key, value) for key, value in tags.items())]
    # Othello programs disagree on whether the starting discs go without saying.
    if board.game == "othello" or not _replay.is_usual_start(board):
        nodes[0] += _set_up(board.rewound(), name)
    for move, side, seconds, comment in _replay.played(game):
        letter, is_pass = _trees.LETTERS[side], move == board.size**2
        node = f"{_PASS}[{letter}]" if for_edax and is_pass else f"{letter}[{name(move)}]"
        node += "" if seconds is None else f"{_SECONDS}[{_results.decimal(seconds)}]"
        nodes.append(node + (written("C", str(comment)) if comment else ""))
    return f"(;{nodes[0]}\n{''.join(f';{node}' for node in nodes[1:])})\n"


def write_for_edax(game: Game[Any]) -> str:
    _edax.require_readable(game)
    return write(game, for_edax=True)
