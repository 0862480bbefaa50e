"""GGF, the format of the GGS server and of NBoard."""

import datetime
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from plyground import othello
from plyground._base.game import Game
from plyground._core import Color, ParseError
from plyground._support.text import quoted
from plyground.formats import _ggf_notes, _replay, _results, _trees
from plyground.formats._results import Outcome
from plyground.formats._source import Entry, Source, othello_board, unplayable

_HEADERS = {
    "PC": "Site",
    "DT": "Date",
    "PB": "Black",
    "PW": "White",
    "RB": "BlackRating",
    "RW": "WhiteRating",
    "TI": "TimeControl",
    "TB": "BlackTimeControl",
    "TW": "WhiteTimeControl",
    "TY": "Type",
    "KB": "BlackKomiBid",
    "KW": "WhiteKomiBid",
    "KM": "Komi",
}
#: Release 0.1.0 wrote these, and comments as C, although they are not GGF's.
_OLD_HEADERS = {"EV": "Event", "RO": "Round", _trees.TERMINATION: "Termination"}
_ENDINGS = {
    "r": _results.RESIGNATION,
    "t": _results.TIME,
    "s": _results.AGREEMENT,
    "l": _results.ADJOURNED,
}
#: NBoard and NTest refuse the code of an agreement.
_CODES = {_results.RESIGNATION: "r", _results.TIME: "t"}
_SIZED = re.compile(r"\s*+([a-z]*+)(\d{1,3})(.*)", re.IGNORECASE | re.DOTALL)
_OCTAGON = 88
#: Edax's margin for a game that is not finished.
_UNFINISHED = -127
_UNIX_SECONDS = re.compile("[0-9]{9,10}")
_DECIMAL = r"[+-]?[0-9]{1,9}(?:\.[0-9]{1,20})?"
#: A move's evaluation, for its mover, is kept as the first line of its comment.
_EVALUATION = re.compile(rf"\[%eval ({_DECIMAL})\](?:\n(?=.)|\Z)", re.DOTALL)
#: NBoard and NTest take what stands before a dot for days, so a clock has only whole seconds.
_DURATION = r"[0-9]{1,9}(?::[0-9]{1,9}){0,2}"
_CLOCK = re.compile(rf"{_DURATION}(?:/(?:{_DURATION})?){{0,2}}")

#: GGF has no escapes, but release 0.1.0 wrote SGF's. A backslash hides no bracket that is followed
#: by a tag or by the end of the game. Other programs write a name such as "Ann [NL]" as it is.
_NEXT = r"\s{0,9}(?:[A-Z]{1,2}\[|;\)\s*+(?:\Z|\d*+\s*+\(;\s*+[A-Z]{2}\[))"
_SYNTAX = _trees.Syntax(rf"\\(?=\]{_NEXT})|\\.|\](?=\])")
_ESCAPE = re.compile(r"\\([\\\[\]])")


def read(source: Source) -> Iterator[Entry]:
    return _trees.entries(source.text, _SYNTAX, _game)


def _unescaped(properties: list[_trees.Property]) -> list[_trees.Property]:
    """The properties without escapes, if the game shows that its backslashes are such."""
    slashed = [value for _, values in properties for value in values if "\\" in value]
    if not slashed:
        return properties
    keys = " ".join(key for key, _ in properties)
    has_old_layout = "RE BO" in keys and _ggf_notes.KEY not in keys
    all_escape = not any("\\" in _ESCAPE.sub("", value) for value in slashed)
    if not (has_old_layout and all_escape) and not any("\\]" in value for value in slashed):
        return properties
    return [(key, [_ESCAPE.sub(r"\1", value) for value in values]) for key, values in properties]


def _game(properties: list[_trees.Property]) -> Game[Any]:
    properties = _unescaped(properties)
    tags = _trees.first_values(properties)
    replay = _replay.Replay(_start(tags))
    headers = replay.game.headers
    names = _HEADERS | _OLD_HEADERS
    headers.update({name: tags[key] for key, name in names.items() if tags.get(key)})
    if headers.get("Type") == str(replay.board.size):
        del headers["Type"]
    if _UNIX_SECONDS.fullmatch(headers.get("Date", "")):
        moment = datetime.datetime.fromtimestamp(int(headers["Date"]), datetime.UTC)
        headers["Date"] = f"{moment:%Y-%m-%d %H:%M:%S} UTC"
    for key, value in _ggf_notes.joined(properties):
        if key in _trees.SIDES:
            _play(replay, _trees.SIDES[key], value)
        elif key in ("C", _ggf_notes.KEY):
            name, text = ("", value) if key == "C" else _ggf_notes.parsed(value)
            if name:
                headers[name] = text
            else:
                replay.comment(text)
    _results.record(replay.game, _outcome(tags.get("RE", ""), _results.squares(replay.board)))
    return replay.game


def _play(replay: _replay.Replay, side: Color, value: str) -> None:
    # NBoard writes a decimal comma where its user's language has one.
    move, evaluation, clock = [*value.replace(",", ".").split("/", 2), "", ""][:3]
    try:
        seconds = _replay.parse_seconds(clock) if clock.strip() else None
    except ParseError as error:
        raise replay.error(error) from None
    ply = replay.board.ply
    replay.play(move, side, seconds)
    if evaluation.strip() and replay.board.ply > ply:
        replay.comment(f"[%eval {evaluation.strip()}]")


def _start(tags: dict[str, str]) -> othello.Board:
    if tags.get("GM", "othello").strip().lower() not in ("othello", "reversi"):
        raise unplayable(f"the game {quoted(tags['GM'])}")
    kind, board = _SIZED.match(tags.get("TY", "")), _SIZED.match(tags.get("BO", ""))
    sizes = [int(sized[2]) for sized in (kind, board) if sized]
    if _OCTAGON in sizes:
        raise unplayable("Othello on an octagon")
    stated = [othello_board(size) for size in sizes]
    if kind and "a" in (kind[1] + kind[3]).lower().replace("rand", ""):
        raise unplayable("anti-Othello, in which the fewest discs win")
    start = stated[0] if stated else othello.Board()
    try:
        if "BO" in tags:
            start = othello.Board.from_string(board[3] if board else tags["BO"])
    except ValueError as error:
        raise ParseError(f"BO: {error}") from None
    for size in set(sizes) - {start.size}:
        raise ParseError(f"BO: it has {start.size**2} cells, but the size is given as {size}")
    return start


def _outcome(text: str, squares: int) -> Outcome:
    ended = re.fullmatch(r"([^:]*):\s*([a-z])\s*", text.lower())
    ending = _ENDINGS.get(ended[2], ended[2]) if ended else None
    # The margin of an adjourned game is only that of its last position. GGS also says who left.
    if ending == _results.ADJOURNED or re.fullmatch(r"\S+ left", text.strip()):
        return Outcome(termination=_results.ADJOURNED)
    outcome = _results.parse_outcome(ended[1] if ended else text, squares)
    if outcome.margin == _UNFINISHED:
        return Outcome()
    return outcome._replace(termination=ending) if ending else outcome


def _result(game: Game[Any]) -> str:
    if game.result is None:
        return "?"
    margin = _results.margin(game)
    if margin is None or _results.sign(margin) != game.result:
        margin = game.result * _results.squares(game.board)
    code = _CODES.get(_results.termination(game))
    digits = np.format_float_positional(margin + 0.0, sign=True, min_digits=3)
    return digits + (f":{code}" if code else "")


def _spelling(key: str, value: str, size: int) -> str | None:
    """A header as NBoard, NTest and Edax all read it, or None if they have no way to."""
    if key in ("RB", "RW"):
        return value if re.fullmatch(_DECIMAL, value) else None
    if key in ("TI", "TB", "TW"):
        # PGN puts a plus before the increment, and SGF may give whole seconds a fraction.
        clock = re.sub(r"\.0*$", "", value.replace("+", "/"))
        return clock if _CLOCK.fullmatch(clock) else None
    if key == "TY":
        kind = value.replace("k", "")
        return kind if re.fullmatch(rf"(?:s{size}|{size}[bw]?)(?:r[0-9]{{1,2}})?", kind) else None
    # NBoard fails on any game with komi, even one from GGS.
    return None if key in ("KB", "KW", "KM") else _ggf_notes.approximated(value)


def _head(game: Game[Any]) -> str:
    """The tags before the moves. A header that its tag does not hold exactly gets a note too."""
    size, result = game.board.size, _result(game)
    rest = {str(name): str(value) for name, value in game.headers.items()}
    tags = {"GM": "Othello"}
    for key, name in _HEADERS.items():
        if name in rest and (spelling := _spelling(key, rest[name], size)):
            tags[key] = spelling
            if spelling == rest[name] and _ggf_notes.is_plain(spelling):
                del rest[name]
    cells = game.board.rewound().to_string().replace("X", "*")
    rows = " ".join(cells[at : at + size] for at in range(0, size * size, size))
    tags |= {"TY": tags.get("TY", str(size)), "RE": result, "BO": f"{size} {rows} {cells[-1]}"}
    in_result = ["Score", "Margin"]
    if game.result is not None and rest.get("Termination") in _CODES:
        in_result.append("Termination")
    notes = (_ggf_notes.header(*item) for item in rest.items() if item[0] not in in_result)
    return "".join([*(f"{key}[{value}]" for key, value in tags.items()), *notes])


def write(game: Game[Any]) -> str:
    parts = [_head(game)]
    if game.comments.get(0):
        parts.append(_ggf_notes.comment(str(game.comments[0])))
    for move, side, seconds, comment in _replay.played(game):
        name = "PA" if move == game.board.pass_move else game.board.move_name(move).upper()
        text, evaluation = str(comment or ""), ""
        if found := _EVALUATION.match(text):
            text, evaluation = text[found.end() :], found[1]
        # NBoard stops reading a number at its exponent.
        clock = "" if seconds is None else np.format_float_positional(seconds + 0.0, 30, trim="-")
        fields = f"{name}/{evaluation}/{clock}".rstrip("/")
        parts.append(f"{_trees.LETTERS[side]}[{fields}]")
        if text:
            parts.append(_ggf_notes.comment(text))
    return f"(;{''.join(parts)};)\n"
