"""WTHOR, the French federation's binary database, with its files of names."""

import datetime
import functools
import re
import struct
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plyground import othello
from plyground._base.game import Game
from plyground._core import IllegalMoveError, ParseError
from plyground._support import checks, files
from plyground.formats import _archives, _replay, _results
from plyground.formats._results import SQUARES
from plyground.formats._source import Entry, Source

#: The date made, games, names, year played, board size, whether puzzles, and theoretical depth.
_HEADER = struct.Struct("<4sIHHBBBx")
#: The tournament, Black, White, Black's score, Black's theoretical score, and the moves.
_RECORD = struct.Struct("<HHHBB60s")
_PLAYERS, _EVENTS = "WTHOR.JOU", "WTHOR.TRN"
NAME_BYTES = {_PLAYERS: 20, _EVENTS: 26}
_MAX_NAMES = 2**16 - 1
_NAMELESS = "???"
_ENCODING = "cp1252"
_USUAL_DEPTH = 22
#: With one square left, perfect play is what happened: the depth for games without an analysis.
_NO_DEPTH = 1
#: Our score for a game that has no result yet.
_NO_SCORE = 255

_CODES = bytes(10 * (square // 8 + 1) + square % 8 + 1 for square in range(SQUARES))
_NOT_A_SQUARE = 255
_SQUARES = bytes(_CODES.index(code) if code in _CODES else _NOT_A_SQUARE for code in range(256))
_SCORES = [f"{score}-{SQUARES - score}" for score in range(SQUARES + 1)]


def has_header(start: bytes) -> bool:
    if len(start) < _HEADER.size:
        return False
    (century, _, month, day), games, *_, size, is_puzzle, _ = _HEADER.unpack_from(start)
    is_dated = century in (19, 20, 21) and month <= 12 and day <= 31
    return is_dated and games < 2**24 and size in (0, 8, 10) and is_puzzle <= 1


class _Names:
    """One of the files of names that all the games in a folder share."""

    def __init__(self, companions: _archives.Companions, file_name: str) -> None:
        self._file_name, self._width = file_name, NAME_BYTES[file_name]
        self._noun = "tournament" if file_name == _EVENTS else "player"
        self._content = b""
        content = companions(file_name, _HEADER.size + (_MAX_NAMES + 1) * self._width)
        if content is not None:
            self._content = content[_HEADER.size :]
            count = _HEADER.unpack_from(content)[2] if len(content) >= _HEADER.size else -1
            if not 0 <= count * self._width <= len(self._content):
                raise ParseError(f"{file_name} is cut short, or is not a file of names")
            self._content = self._content[: len(self._content) // self._width * self._width]
        self._added: list[bytes] = []
        #: Each name is decoded when it is first used.
        self.name = functools.cache(self._name)

    def _stored(self, index: int) -> bytes:
        field = self._content[index * self._width : (index + 1) * self._width]
        return field.partition(b"\0")[0].strip()

    def _name(self, index: int) -> str:
        if index * self._width >= len(self._content):
            return f"{self._noun} {index}"
        return self._stored(index).decode(_ENCODING, "replace")

    @functools.cached_property
    def _indices(self) -> dict[bytes, int]:
        count = len(self._content) // self._width
        return {self._stored(index): index for index in reversed(range(count))}

    def index(self, name: object) -> int:
        """The number of a name, which is added at the end if it is new."""
        if not self._content and not self._added and name != _NAMELESS:
            self.index(_NAMELESS)
        text = _replay.one_line(name).replace("\0", " ").strip()
        whole = text.encode(_ENCODING, "replace")
        stored = whole if whole in self._indices else whole[: self._width - 1].strip()
        if (kept := stored.decode(_ENCODING)) != text:
            warnings.warn(f"WTHOR stores the name {text!r} as {kept!r}", stacklevel=2)
        if stored not in self._indices:
            count = len(self._content) // self._width + len(self._added)
            if count >= _MAX_NAMES:
                raise ValueError(f"it holds at most {_MAX_NAMES:,} names")
            self._indices[stored] = count
            self._added.append(stored.ljust(self._width, b"\0"))
        return self._indices[stored]

    def save(self, folder: Path) -> None:
        if self._added:
            content = self._content + b"".join(self._added)
            path = _archives.in_any_case(folder, self._file_name)
            files.write_bytes(path, _header(names=len(content) // self._width) + content)


def _header(games: int = 0, names: int = 0, year: int = 0, depth: int = 0) -> bytes:
    today = datetime.date.today()
    made = bytes([*divmod(today.year, 100), today.month, today.day])
    return _HEADER.pack(made, games, names, year, 0 if names else 8, 0, depth)


def read(source: Source) -> Iterator[Entry]:
    if len(source.start) < _HEADER.size:
        raise ParseError(f"a WTHOR file starts with a header of {_HEADER.size} bytes")
    _, count, names, year, size, is_puzzle, depth = _HEADER.unpack_from(source.start)
    if size == 10:
        raise ParseError("WTHOR is read for 8x8 only, and this file is of 10x10")
    if size not in (0, 8) or is_puzzle > 1:
        raise ParseError("not a WTHOR file: its header is wrong")
    if is_puzzle or (names and not count):
        raise ParseError(f"this WTHOR file holds {'puzzles' if is_puzzle else 'names'}, not games")
    shared = {"Date": str(year)} if year else {}
    if depth != _NO_DEPTH:
        shared["TheoreticalEmpties"] = str(depth or _USUAL_DEPTH)
    players, events = _Names(source.companions, _PLAYERS), _Names(source.companions, _EVENTS)
    build = functools.partial(_game, othello.Board(), shared, players, events)
    found, held, skipped = 0, b"", _HEADER.size
    for block in source.blocks:
        held, skipped = held + block[skipped:], 0
        whole = min(len(held) // _RECORD.size, count - found)
        for fields in _RECORD.iter_unpack(held[: whole * _RECORD.size]):
            yield 0, functools.partial(build, *fields)
        found, held = found + whole, held[whole * _RECORD.size :]
        if found == count and held.strip(b"\0\x1a"):
            raise ParseError(f"the file goes on after the {count:,} games that its header counts")
        held = held if found < count else b""
    if found < count:
        raise ParseError(f"game {found + 1}: the file is cut short of its {count:,} games")


def _game(
    start: othello.Board,
    shared: dict[str, str],
    players: _Names,
    events: _Names,
    event: int,
    black: int,
    white: int,
    score: int,
    theoretical: int,
    codes: bytes,
) -> Game[Any]:
    game = othello.Game(board=start)
    codes = codes.rstrip(b"\0")
    squares = codes.translate(_SQUARES)
    if (bad := squares.find(_NOT_A_SQUARE)) >= 0:
        raise ParseError(f"move {bad + 1}: the code {codes[bad]} is not a square")
    try:
        game.board.push_moves(list(squares))
    except IllegalMoveError as error:
        raise ParseError(str(error)) from None
    game.headers = headers = {
        "Event": events.name(event),
        "Black": players.name(black),
        "White": players.name(white),
        **shared,
    }
    shown = game.board.result()
    if score <= SQUARES:
        headers["Score"] = _SCORES[score]
        if (result := _results.sign(2 * score - SQUARES)) != shown:
            game.result = result
    elif score != _NO_SCORE or shown is not None:
        raise ParseError(f"the score {score} is more than {SQUARES}")
    if "TheoreticalEmpties" in shared and theoretical <= SQUARES:
        headers["TheoreticalScore"] = _SCORES[theoretical]
    return game


class Writer:
    """Gathers games, to write them and their names once all are known to fit."""

    def __init__(self, path: Path) -> None:
        self._path, self._is_stream = path, files.is_stream(path)
        beside: _archives.Companions = functools.partial(_archives.beside, path)
        if self._is_stream:
            checks.warn("WTHOR keeps names in files beside the games, so a stream has none")
            beside = _archives.no_companions
        self._players, self._events = _Names(beside, _PLAYERS), _Names(beside, _EVENTS)
        self._records: list[tuple[int, int, int, int, int, bytes]] = []
        self._years: set[int] = set()
        self._depths: set[int] = set()

    def add(self, game: Game[Any]) -> None:
        _replay.require_usual_start(game)
        headers = game.headers
        year = re.search(r"(?<![0-9])[12][0-9]{3}", str(headers.get("Date", "")))
        self._years.add(int(year[0]) if year else 0)
        score = _score(game)
        theory = f"{headers.get('TheoreticalScore')} {headers.get('TheoreticalEmpties')}"
        analysis = re.fullmatch(r"([0-9]{1,2})-[0-9]+ ([0-9]{1,2})", theory)
        self._depths.add(int(analysis[2]) if analysis else _NO_DEPTH)
        self._records.append(
            (
                self._events.index(headers.get("Event", _NAMELESS)),
                self._players.index(headers.get("Black", _NAMELESS)),
                self._players.index(headers.get("White", _NAMELESS)),
                score,
                int(analysis[1]) if analysis else score,
                bytes(_CODES[move] for move in game.moves if move != othello.PASS),
            )
        )

    def finish(self) -> None:
        if len(self._years) > 1:
            warnings.warn("a WTHOR file holds one year, so the dates are left out", stacklevel=3)
        year = self._years.pop() if len(self._years) == 1 else 0
        depth = self._depths.pop() if len(self._depths) == 1 else _NO_DEPTH
        with files.replacing(self._path) as file:
            file.write(_header(len(self._records), year=year, depth=depth))
            for *names, score, theoretical, codes in self._records:
                best = score if depth == _NO_DEPTH else theoretical
                file.write(_RECORD.pack(*names, score, best, codes))
            # Names are only ever added, so the old games stay right until the new replace them.
            if not self._is_stream:
                self._players.save(self._path.parent)
                self._events.save(self._path.parent)


def _score(game: Game[Any]) -> int:
    if game.result is None:
        return _NO_SCORE
    black, white = _results.score(game) or (game.result * SQUARES, 0)
    empties = SQUARES - black - white if min(black, white) >= 0 else 0
    return {1: black + empties, 0: SQUARES // 2, -1: max(black, 0)}[game.result]
