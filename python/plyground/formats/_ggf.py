"""GGF, the format of the GGS server and of NBoard."""

import datetime
import re
from collections.abc import Iterator
from typing import Any

from plyground import othello
from plyground._base.game import Game
from plyground._core import ParseError
from plyground._support.text import quoted
from plyground.formats import _replay, _results, _trees
from plyground.formats._results import Outcome
from plyground.formats._source import Entry, Source, othello_board, unplayable

_HEADERS = {
    "PC": "Site",
    "DT": "Date",
    "EV": "Event",
    "RO": "Round",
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
    _trees.TERMINATION: "Termination",
}
_ENDINGS = {"r": _results.RESIGNATION, "t": _results.TIME, "s": _results.AGREEMENT}
_CODES = {ending: code for code, ending in _ENDINGS.items()}
_SIZED = re.compile(r"\s*+([a-z]*+)(\d{1,3})(.*)", re.IGNORECASE | re.DOTALL)
_OCTAGON = 88
#: Edax's margin for a game that is not finished.
_UNFINISHED = -127


def read(source: Source) -> Iterator[Entry]:
    return _trees.entries(source.text, _game)


def _unescaped(value: str) -> str:
    return re.sub(r"\\([\\\[\]])", r"\1", value)


def _game(properties: list[_trees.Property]) -> Game[Any]:
    tags = {key: _unescaped(value) for key, value in _trees.first_values(properties).items()}
    replay = _replay.Replay(_start(tags))
    for key, values in properties:
        for value in values:
            if key in _trees.SIDES:
                move, seconds = _move(value, replay)
                replay.play(move, _trees.SIDES[key], seconds)
            elif key in ("C", "CO"):
                replay.comment(_unescaped(value))
    headers = replay.game.headers
    headers.update({name: tags[key] for key, name in _HEADERS.items() if tags.get(key)})
    if headers.get("Type") == str(replay.board.size):
        del headers["Type"]
    if re.fullmatch(r"[0-9]{9,10}", headers.get("Date", "")):
        moment = datetime.datetime.fromtimestamp(int(headers["Date"]), datetime.UTC)
        headers["Date"] = f"{moment:%Y-%m-%d %H:%M:%S} UTC"
    _results.record(replay.game, _outcome(tags.get("RE", ""), _results.squares(replay.board)))
    return replay.game


def _move(value: str, replay: _replay.Replay) -> tuple[str, float | None]:
    move, _evaluation, clock = [*value.split("/", 2), "", ""][:3]
    try:
        return move, _replay.parse_seconds(clock.replace(",", ".")) if clock.strip() else None
    except ParseError as error:
        raise replay.error(error) from None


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
    outcome = _results.parse_outcome(ended[1] if ended else text, squares)
    if outcome.margin == _UNFINISHED:
        return Outcome()
    return outcome._replace(termination=_ENDINGS.get(ended[2], ended[2])) if ended else outcome


def _result(game: Game[Any]) -> str:
    if game.result is None:
        return "?"
    margin = _results.margin(game)
    if margin is None or _results.sign(margin) != game.result:
        margin = game.result * _results.squares(game.board)
    code = _CODES.get(_results.termination(game))
    return f"{margin:+.3f}" + (f":{code}" if code else "")


def write(game: Game[Any]) -> str:
    tags = {"GM": "Othello", **_replay.renamed_headers(game, _HEADERS)}
    size = game.board.size
    if not re.fullmatch(rf"s?{size}(?:[kbwr][kbwr\d]*)?", tags.get("TY", "")):
        tags["TY"] = str(size)
    if game.result is not None and tags.get(_trees.TERMINATION) in _CODES:
        del tags[_trees.TERMINATION]
    cells = game.board.rewound().to_string().replace("X", "*")
    rows = " ".join(cells[at : at + size] for at in range(0, size * size, size))
    tags |= {"RE": _result(game), "BO": f"{size} {rows} {cells[-1]}"}
    parts = [_trees.written(key, _replay.one_line(value)) for key, value in tags.items()]
    if game.comments.get(0):
        parts.append(_trees.written("C", str(game.comments[0])))
    for move, side, seconds, comment in _replay.played(game):
        name = "PA" if move == game.board.pass_move else game.board.move_name(move).upper()
        clock = "" if seconds is None else f"//{_results.decimal(seconds)}"
        parts.append(f"{_trees.LETTERS[side]}[{name}{clock}]")
        if comment:
            parts.append(_trees.written("C", str(comment)))
    return f"(;{''.join(parts)};)\n"
