"""Piskvork's .psq, as Piskvork and the Gomocup judge write it, and its older .rec."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from plyground._base.game import Game
from plyground._core import Color, GomokuBoard, ParseError
from plyground._support.text import quoted
from plyground.formats import _replay, _results
from plyground.formats._source import REMARK, Entry, NoGames, Source, unplayable

HEADER_START = r"piskvorky[^\S\n]{0,9}\d"
_HEADER_START = re.compile(rf'[\s"]*+{HEADER_START}', re.IGNORECASE)
_HEADER = re.compile(
    r"piskvorky\s*+(\d{1,4})\s*+x\s*+(\d{1,4})"
    r"(?:[\s,;]++(\d{1,4})\s*+:\s*+(\d{1,4})[\s,;]++([01]))?",
    re.IGNORECASE,
)
_GAP = r"(?:\s*+[,;]\s*+|\s++)"
_MOVE = re.compile(rf"(?:\d++[.):]\s++)?(-?\d{{1,4}}){_GAP}(-?\d{{1,4}})(?:{_GAP}(-?\d{{1,12}}))?")
_BROKEN_MOVE = re.compile(r"[-\d]++\s*+(?:[,;]|$)|.{0,9}[,;]\s*+\d++$")
_VERDICT = re.compile(r"(-1|[012]) *+[,;\t]\s*+([^\W\d](?!.*,\d+$).*)")
_REMARK = re.compile(REMARK)
#: The opening, the two engines and the winner. A date has four digits, or a leading zero.
_JUDGES_NAME = re.compile(r"(?:(?:0|[1-9]\d{0,2})_){3}([012])")
_OLD_SIZE = 20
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
        line = _cleaned(raw)
        if _HEADER_START.match(line) and not (lines and line.startswith('"')):
            if lines:
                yield first, functools.partial(_game, source, lines, "")
            first, lines = number, [line.strip('"')]
        elif lines and line and len(lines) <= _MAX_LINES and not _REMARK.match(line):
            lines.append(line)
        elif not lines and _MOVE.fullmatch(line):
            break
    if not lines:
        raise ParseError('the first line must be like "Piskvorky 15x15, 11:11, 0"')
    yield first, functools.partial(_game, source, lines, source.name.stem)


def _cleaned(line: str) -> str:
    return line.strip().rstrip(",; \t")


def resembles_old(head: str) -> bool:
    """Whether names come first, and then moves that have times."""
    lines = [line for line in map(_cleaned, head.split("\n")[:_MAX_LINES]) if line]
    first = next((at for at, line in enumerate(lines) if _MOVE.fullmatch(line)), 0)
    return first >= 2 and re.fullmatch(r"\d+,\d+,\d+", lines[first]) is not None


def read_old(source: Source) -> Iterator[Entry]:
    """A .rec file holds Black's name, White's, moves that count from 0, and a status."""
    cleaned = ((number, _cleaned(line)) for number, line in source.text.lines())
    kept = ((number, line) for number, line in cleaned if line and not _REMARK.match(line))
    lines = list(itertools.islice(kept, _MAX_LINES))
    first = next((at for at, (_, line) in enumerate(lines) if _MOVE.fullmatch(line)), 0)
    if first >= 2:
        for title in lines[: first - 2]:
            source.report_unused(*title)
        record = [line for _, line in lines[first - 2 :]]
        yield lines[first - 2][0], functools.partial(_old_game, source, record)
    elif lines:
        raise NoGames("no games found: a .rec file has two names, and then x,y,milliseconds")


def _old_game(source: Source, lines: list[str]) -> Game[Any]:
    moves, tail = _moves_and_tail(lines[2:], max_names=0)
    game = _replayed(source.gomoku_board(source.size or _OLD_SIZE), moves, tail, None, first=0)
    game.headers.update(Black=lines[0], White=lines[1])
    return game


def _tail(lines: list[str]) -> _Tail:
    verdict = _VERDICT.fullmatch(lines[-1]) if lines else None
    lines = lines[:-1] if verdict else lines
    status = lines[-1] if lines and lines[-1] in _STATUSES else None
    names = lines[:-1] if status else lines
    return _Tail(names, status, verdict[1] if verdict else None, verdict[2] if verdict else "")


def _moves_and_tail(lines: list[str], max_names: int) -> tuple[list[re.Match[str]], _Tail]:
    moves = []
    for line in lines:
        if not (move := _MOVE.fullmatch(line)):
            break
        moves.append(move)
    tail = _tail(lines[len(moves) :])
    if len(tail.names) > max_names or any(map(_BROKEN_MOVE.match, tail.names)):
        raise ParseError(f"move {len(moves) + 1}: {quoted(tail.names[0])} is not x,y,milliseconds")
    return moves, tail


def _game(source: Source, lines: list[str], file_name: str) -> Game[Any]:
    if not (header := _HEADER.fullmatch(lines[0])):
        raise ParseError(f'{quoted(lines[0])} is not like "Piskvorky 15x15, 11:11, 0"')
    if int(header[1]) != int(header[2]):
        raise unplayable(f"on a board of {header[1]}x{header[2]}, which is not square")
    moves, tail = _moves_and_tail(lines[1:], max_names=2)
    board = source.gomoku_board(int(header[1]), _replay.rule_named(tail.league))
    game = _replayed(board, moves, tail, _winner_in_name(file_name, tail), first=1)
    _name_players(game, tail, header)
    return game


def _winner_in_name(file_name: str, tail: _Tail) -> str | None:
    """The judge's file name gives the winner's colour. It knows its engines by their archives."""
    named = _JUDGES_NAME.fullmatch(file_name)
    is_judges = not tail.verdict or all(name.lower().endswith(".zip") for name in tail.names)
    return named[1] if named and is_judges and tail.status in (_JUDGED, None) else None


def _winner_in_verdict(moves: list[re.Match[str]], verdict: str) -> str:
    """The judge's engine 1 is the first to move after the opening, whose stones take no time."""
    opening = sum(1 for _ in itertools.takewhile(lambda move: move[3] == "0", moves))
    return {"1": "2", "2": "1"}.get(verdict, verdict) if opening % 2 else verdict


def _replayed(
    start: GomokuBoard, moves: list[re.Match[str]], tail: _Tail, winner: str | None, first: int
) -> Game[Any]:
    """`first` is the number of the first row and column."""
    replay = _replay.Replay(start)
    game, is_timed = replay.game, any(int(move[3] or 0) > 0 for move in moves)
    for move in moves:
        point = int(move[2]) - first, int(move[1]) - first
        is_last, result = move is moves[-1], _result(game, tail, winner)
        if not 0 <= min(point) <= max(point) < start.size:
            cause = f"{move[1]},{move[2]} is off the board"
            if not (is_last and tail.status == _JUDGED and (winner or tail.verdict)):
                raise replay.error(f"{cause}, which counts from {first}")
            winner = winner or _winner_in_verdict(moves, tail.verdict or "")
            game.headers["Termination"] = f"{_results.FORFEIT}: {cause}"
        elif is_last and result is None and replay.lose_by(point, -Color.BLACK):
            winner = "2"  # Piskvork keeps Black's foul, and records no winner.
        elif not (is_last and replay.lose_by(point, result, taken_too=True)):
            has_time = is_timed and move[3] and int(move[3]) >= 0
            replay.play(point, seconds=int(move[3]) / 1000 if has_time else None)
    ending, result = _STATUSES.get(tail.status or _NORMAL), _result(game, tail, winner)
    if tail.status == _JUDGED and game.board.is_over():
        result = None
    elif tail.status == _JUDGED and result:
        ending = _results.FORFEIT
    _results.record(game, _results.Outcome(result, ending))
    return game


def _result(game: Game[Any], tail: _Tail, winner: str | None) -> int | None:
    """The recorded result, if the game ends here."""
    if winner:
        return _WINNERS[winner]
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
