"""Piskvork's .psq, as Piskvork and the Gomocup judge write it."""

import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from plyground._base.game import Game
from plyground._core import Color, ParseError
from plyground._support.text import quoted
from plyground.formats import _replay, _results
from plyground.formats._source import REMARK, Entry, Source, unplayable

HEADER_START = r"piskvorky[^\S\n]{0,9}\d"
_HEADER_START = re.compile(rf'[\s"]*+{HEADER_START}', re.IGNORECASE)
_HEADER = re.compile(
    r"piskvorky\s*+(\d{1,4})\s*+x\s*+(\d{1,4})"
    r"(?:[\s,;]++(\d{1,4})\s*+:\s*+(\d{1,4})[\s,;]++([01]))?",
    re.IGNORECASE,
)
_GAP = r"(?:\s*+[,;]\s*+|\s++)"
_MOVE = re.compile(rf"(?:\d++[.):]\s++)?(\d{{1,4}}){_GAP}(\d{{1,4}})(?:{_GAP}(-?\d{{1,12}}))?")
_BROKEN_MOVE = re.compile(r"[-\d]++\s*+(?:[,;]|$)|.{0,9}[,;]\s*+\d++$")
_VERDICT = re.compile(r"(-1|[012]) *+[,;\t]\s*+([^\W\d].*)")
_REMARK = re.compile(REMARK)
_JUDGES_NAME = re.compile(r"\d+_\d+_\d+_([012])")
_NORMAL, _JUDGED = "0", "-1"
_STATUSES = {_NORMAL: None, _JUDGED: None, "15": _results.TIME, "-2": "error"}
_WINNERS = {"0": 0, "1": 1, "2": -1, "-1": None}
_NAMELESS = "?"
#: A header, a stone on every point of the largest board, and room to spare.
_MAX_LINES = 1000


class _Tail(NamedTuple):
    """What follows the moves."""

    names: list[str]
    status: str | None
    verdict: str | None
    league: str


def read(source: Source) -> Iterator[Entry]:
    first, lines = 0, list[str]()
    for number, raw in source.text.lines():
        line = raw.strip().rstrip(",; \t")
        if _HEADER_START.match(line) and not (lines and line.startswith('"')):
            if lines:
                yield first, functools.partial(_game, source, lines, None)
            first, lines = number, [line.strip('"')]
        elif lines and line and len(lines) <= _MAX_LINES and not _REMARK.match(line):
            lines.append(line)
        elif not lines and _MOVE.fullmatch(line):
            break
    if not lines:
        raise ParseError('the first line must be like "Piskvorky 15x15, 11:11, 0"')
    yield first, functools.partial(_game, source, lines, source.path)


def _tail(lines: list[str]) -> _Tail:
    verdict = _VERDICT.fullmatch(lines[-1]) if lines else None
    lines = lines[:-1] if verdict else lines
    status = lines[-1] if lines and lines[-1] in _STATUSES else None
    names = lines[:-1] if status else lines
    return _Tail(names, status, verdict[1] if verdict else None, verdict[2] if verdict else "")


def _game(source: Source, lines: list[str], path: Path | None) -> Game[Any]:
    if not (header := _HEADER.fullmatch(lines[0])):
        raise ParseError(f'{quoted(lines[0])} is not like "Piskvorky 15x15, 11:11, 0"')
    if int(header[1]) != int(header[2]):
        raise unplayable(f"on a board of {header[1]}x{header[2]}, which is not square")
    moves = []
    for line in lines[1:]:
        if not (move := _MOVE.fullmatch(line)):
            break
        moves.append(move)
    tail = _tail(lines[1 + len(moves) :])
    if len(tail.names) > 2 or any(map(_BROKEN_MOVE.match, tail.names)):
        raise ParseError(f"move {len(moves) + 1}: {quoted(tail.names[0])} is not x,y,milliseconds")
    replay = _replay.Replay(source.gomoku_board(int(header[1]), _replay.rule_named(tail.league)))
    game, named = replay.game, path and _JUDGES_NAME.fullmatch(path.stem)
    verdict = named[1] if named and tail.status in (_JUDGED, None) else None
    is_timed = any(int(move[3] or 0) > 0 for move in moves)
    for move in moves:
        point = int(move[2]) - 1, int(move[1]) - 1
        if not 0 <= min(point) <= max(point) < game.board.size:
            raise replay.error(f"{move[1]},{move[2]} is off the board, which counts from 1")
        result = _result(game, tail, verdict)
        if move is not moves[-1] or not replay.lose_by(point, result, taken_too=True):
            has_time = is_timed and move[3] and int(move[3]) >= 0
            replay.play(point, seconds=int(move[3]) / 1000 if has_time else None)
    _name_players(game, tail, header)
    ending = _STATUSES.get(tail.status or _NORMAL)
    result = _result(game, tail, verdict)
    if tail.status == _JUDGED and game.board.is_over():
        result = None
    elif tail.status == _JUDGED and result:
        ending = _results.FORFEIT
    _results.record(game, _results.Outcome(result, ending))
    return game


def _result(game: Game[Any], tail: _Tail, verdict_in_name: str | None) -> int | None:
    """The recorded result, if the game ends here."""
    if verdict_in_name:
        return _WINNERS[verdict_in_name]
    result = _WINNERS[tail.verdict or "-1"]
    # The judge numbers the winning engine and not its colour. But a game that it stops before
    # there is a five is always lost by the side to move.
    return -game.board.turn if result and tail.status == _JUDGED else result


def _name_players(game: Game[Any], tail: _Tail, header: re.Match[str]) -> None:
    names = [re.sub(r'^"(.*)"$', r"\1", name) for name in tail.names]
    if len(names) == 1 and header[3] == "0":
        names.insert(0, _NAMELESS)  # A person in the first slot has a blank line.
    sides = ("White", "Black") if header[5] == "1" and not tail.verdict else ("Black", "White")
    for side, name in zip(sides, names, strict=False):
        if name != _NAMELESS:
            game.headers[side] = name
    if tail.league and tail.league.lower() != game.board.rule:
        game.headers["Event"] = tail.league


def _name(game: Game[Any], side: Color) -> str:
    name = _replay.one_line(game.headers.get(side.name.title(), "")).strip() or _NAMELESS
    is_plain = re.fullmatch(r"[^\W\d](?:.*[^,;\d])?|[^\W\d][^,;]*|\?", name)
    return name if is_plain and not _HEADER_START.match(name) else f'"{name}"'


def write(game: Game[Any]) -> str:
    _replay.require_usual_start(game)
    size, rule = game.board.size, game.board.rule
    lines = [f"Piskvorky {size}x{size}, 11:11, 0"]
    for move, _, seconds, _ in _replay.played(game):
        lines.append(f"{move % size + 1},{move // size + 1},{round(1000 * (seconds or 0))}")
    lines += [_name(game, Color.BLACK), _name(game, Color.WHITE)]
    ending = _results.termination(game)
    if ending == _results.FORFEIT and game.result == -game.board.turn and not game.board.is_over():
        lines.append(_JUDGED)
    else:
        lines.append(next((code for code, name in _STATUSES.items() if name == ending), _NORMAL))
    verdict = next(code for code, result in _WINNERS.items() if result == game.result)
    event = _replay.one_line(game.headers.get("Event", ""))
    is_league = re.fullmatch(r"[A-Za-z]\w*", event) and _replay.rule_named(event) == rule
    lines.append(f"{verdict},{event if is_league else rule.title()}")
    return "".join(f"{line}\r\n" for line in lines)
