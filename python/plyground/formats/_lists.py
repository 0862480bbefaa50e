"""Formats with one game to a line: transcripts, OBF, pos notation and Gomocup's offsets."""

import functools
import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any

from plyground import _core, othello
from plyground._base.game import Game
from plyground._core import IllegalMoveError, ParseError
from plyground._support.text import quoted
from plyground.formats import _replay, _results
from plyground.formats._source import REMARK, Entry, Source

MOVE = r"pass|@@@@|[a-z][0-9]++|pa|ps"

_FLAGS = re.IGNORECASE
POINT = re.compile(r"[a-z][0-9]{1,2}(?![0-9])", _FLAGS)
_REMARK = re.compile(rf"{REMARK}|\s*;")
_TRAILING_REMARK = re.compile(rf"(?<=[\s;])(?=\S){REMARK}")
_LABEL = r"(?:game|opening|line|problem|position|round)\s*+#?[0-9]++"
_LEADING_LABEL = re.compile(rf"\s*+{_LABEL}[\s:.)]*+", _FLAGS)
_DECORATION = re.compile(rf"\s*+(?:{_LABEL}[:.]?|([-=_*~])\1{{2,}}+|[,;\s]*+)\s*+", _FLAGS)
_LINE_NUMBER = re.compile(r"([0-9]{1,9})(?:[.):]++\s*+|\s++(?=[a-z]))", _FLAGS)
_BARE_NUMBER = re.compile(r"(?<!\S)[0-9]++(?=\s++[a-z])", _FLAGS)
_RESULT = re.compile(
    r"(?:^|[\s,;])\(?(\d\d?\s?[-:]\s?\d\d?|1/2-1/2|\*|[+-]\d\d?|[BW]\+\w{0,7}|draw)\)?[\s,;]*$",
    _FLAGS,
)
_RESULT_CHARACTERS = 24
_CELLS = re.compile(r"[-.XO*BW\s]++", _FLAGS)
_SCORED_MOVE = re.compile(rf"\s*+({MOVE})\s*+:\s*+([+-]?[0-9]{{1,2}})\s*+", _FLAGS)
_OFFSET = re.compile(r"[+-]?[0-9]{1,3}(?![0-9])")
_PUNCTUATION = str.maketrans(
    {'"': " ", "\u2212": "-", "\u2013": "-", "\uff0c": ",", "\u3001": ",", "\u200b": None}
)
#: How much of a line is looked at to tell a game from a title.
_GLANCE = 300
#: Othello has four first moves, so five single moves are no list of its openings. No game has more
#: moves than the largest board has points.
_SHORTEST_COLUMN, _MAX_COLUMN_LENGTH = 5, 26 * 26 + 1


def is_decoration(line: str) -> bool:
    """Whether a line is blank, a ruled line, or a label such as "Game 2"."""
    return _DECORATION.fullmatch(line) is not None


def _cleaned(line: str) -> str:
    if _REMARK.match(line) or is_decoration(line):
        return ""
    if label := _LEADING_LABEL.match(line):
        rest = line[label.end() :]
        line = rest if _resembles_game(rest) else ""
    line = _TRAILING_REMARK.split(line, maxsplit=1)[0].translate(_PUNCTUATION).strip()
    return "" if is_decoration(line) else line


def unnumbered(line: str) -> str:
    number = _LINE_NUMBER.match(line)
    return line[number.end() :] if number else line


def resembles_moves(line: str) -> bool:
    """Whether a line is moves, though perhaps mistyped ones, and not a title."""
    line = unnumbered(line.strip()[:_GLANCE])
    points, letters = len(POINT.findall(line)), len(re.findall(r"[^\W\d]", line))
    if POINT.match(line) and not re.search(r"[^\W\d]{3}", re.sub("(?i)pass|draw", "", line)):
        return True
    if (first := POINT.match(line)) and (points >= 3 or POINT.match(line, first.end())):
        return True
    return line == "*" or (points >= 2 and 2 * points >= letters) or points >= 6


def resembles_board(line: str) -> bool:
    start = "".join(unnumbered(line)[:_GLANCE].split())[:65].upper()
    symbols = [symbol for symbol in start if symbol in "-.XO*BW"]
    return len(symbols) >= max(16, 0.9 * len(start.partition(";")[0])) and len(set(symbols)) > 1


def resembles_offsets(line: str) -> bool:
    line = unnumbered(line)[:_GLANCE]
    if re.fullmatch(r"(?:[-+]?[0-9]{1,2}\s++)+[-+]?[0-9]{0,2}", line):
        return True
    commas = len(re.findall(r"[0-9]\s*[,;]\s*(?=[-+]?[0-9])", line))
    letters = len(re.findall(r"[^\W\d]", line))
    return bool(commas) and letters <= 2 * commas and len(POINT.findall(line)) < 2


def _resembles_game(line: str) -> bool:
    return resembles_moves(line) or resembles_board(line) or resembles_offsets(line)


def game_lines(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """The lines that should hold games: all from the first that resembles one, but remarks."""
    has_begun = False
    for number, raw in lines:
        if (line := _cleaned(raw)) and (has_begun := has_begun or _resembles_game(line)):
            yield number, line


def _joined(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """The lines, with those joined whose move numbers show that they go on with one game."""
    first, parts, points = 0, list[str](), set[str]()
    for number, line in lines:
        label = _LINE_NUMBER.match(line)
        new = POINT.findall(line.lower()) if label else []
        if label and new and points and new[0] not in points:
            before = int(label[1]) - 1
            is_list = len(parts) == 1 and len(new) > 2 and not re.search(r"\s[0-9]", line)
            if len(points) in (before, 2 * before) and not is_list:
                parts.append(line)
                points.update(new)
                continue
        if parts:
            yield first, " ".join(parts)
        first, parts, points = number, [line], set(new)
    if parts:
        yield first, " ".join(parts)


def _columns_joined(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """The lines, with a column of single, different moves joined into one game."""

    def is_one_move(numbered: tuple[int, str]) -> bool:
        return re.fullmatch(rf"(?:{MOVE}),?", numbered[1], _FLAGS) is not None

    for is_column, group in itertools.groupby(lines, is_one_move):
        rest = iter(group)
        column = list(itertools.islice(rest, _MAX_COLUMN_LENGTH)) if is_column else []
        points = [point for _, line in column for point in POINT.findall(line.lower())]
        if len(set(points)) == len(points) >= _SHORTEST_COLUMN:
            column = [(column[0][0], " ".join(line for _, line in column))]
        yield from itertools.chain(column, rest)


def _entries(source: Source, build: Callable[[Source, str], Game[Any]]) -> Iterator[Entry]:
    for number, line in _joined(_columns_joined(game_lines(source.text.lines()))):
        yield number, functools.partial(build, source, line)


def _played(board: _core.Board, line: str) -> Game[Any]:
    ending = _RESULT.search(line, max(len(line) - _RESULT_CHARACTERS, 0))
    moves = _BARE_NUMBER.sub("", line[: ending.start()] if ending else line)
    game = Game.from_board(board)
    try:
        game.board.push_moves(moves)
    except IllegalMoveError as error:
        raise ParseError(f"{error}{_replay.advice(board, str(error))}") from None
    if ending:
        _results.record(game, _results.parse_outcome(ending[1]))
    return game


def read_othello(source: Source) -> Iterator[Entry]:
    """Transcripts and OBF, which may both start a line with a position."""
    return _entries(source, _othello_game)


def _othello_game(_: Source, line: str) -> Game[Any]:
    if not resembles_board(line):
        return _played(othello.Board(), line)
    line = unnumbered(line)
    # The position ends at its 65th symbol, since "b4" after it could pass for a cell.
    position = re.match(r"(?:\s*+[^\s;,]){0,64}+[\s,]*+[^\s;]?", line)
    assert position is not None
    rest = line[position.end() :]
    if _CELLS.fullmatch(rest.partition(";")[0].strip()):
        position = re.match("[^;]*", line) or position
        rest = line[position.end() :]
    board = othello.Board.from_string(position[0].replace(",", " "))
    if not _SCORED_MOVE.match(rest.lstrip(";, \t")):
        return _played(board, rest)
    scores = []
    for field in filter(str.strip, re.split("[;,]", rest)):
        scored = _SCORED_MOVE.fullmatch(field)
        if not scored or not board.is_legal(scored[1]):
            raise ParseError(f"{quoted(field.strip())} is not a legal move with its score")
        scores.append(f"{scored[1].upper()}:{int(scored[2]):+}")
    game = Game.from_board(board)
    game.headers["Scores"] = "; ".join(scores)
    return game


def read_pos(source: Source) -> Iterator[Entry]:
    return _entries(source, lambda source, line: _played(source.gomoku_board(), line))


def read_offsets(source: Source) -> Iterator[Entry]:
    return _entries(source, _offsets_game)


def _offsets_game(source: Source, line: str) -> Game[Any]:
    replay = _replay.Replay(source.gomoku_board())
    size = replay.board.size
    line = re.sub(r"(?<![0-9])[0-9]++[.:]\s|^[0-9]++\)", " ", line)
    # An empty field is kept, to be refused: without it every later x would become a y.
    line = re.sub(r"(?:^|(?<=,))\s*+(?=,)", "?", line.rstrip(",; \t"))
    line = re.sub(r"\(\s*+([-+]?[0-9]++[,;\s]++[-+]?[0-9]++)\s*+\)", r" \1 ", line)
    fields = re.finditer(r"[^,;\s]+", re.sub(r"([+-])\s++", r"\1", line))
    for x in fields:
        y = next(fields, None)
        if not (y and _OFFSET.fullmatch(x[0]) and _OFFSET.fullmatch(y[0])):
            raise replay.error(f"{quoted(x[0] + (f',{y[0]}' if y else ''))} is not an x,y offset")
        point = int(y[0]) + size // 2, int(x[0]) + size // 2
        if not 0 <= min(point) <= max(point) < size:
            cause = f"{x[0]},{y[0]} is not on this board of {size}x{size}"
            raise replay.error(cause + _replay.advice(replay.board, cause))
        replay.play(point)
    return replay.game


def write_transcript(game: Game[Any]) -> str:
    board, moves = game.board, game.moves
    start = "" if _replay.is_usual_start(board) else f"{board.rewound().to_string()};"
    names = "".join(board.move_name(move) for move in moves if move != othello.PASS)
    # No later move implies a last pass, so that one is spelled out.
    return (start + names + ("pa" if moves[-1:] == [othello.PASS] else "") or "*") + "\n"


def write_obf(game: Game[Any]) -> str:
    scores = "" if game.moves else str(game.headers.get("Scores", ""))
    fields = [field.strip() for field in scores.split(";") if _SCORED_MOVE.fullmatch(field)]
    return "; ".join([game.board.to_string(), *map(_replay.one_line, fields)]) + ";\n"


def write_pos(game: Game[Any]) -> str:
    _replay.require_usual_start(game)
    names = "".join(map(game.board.move_name, game.moves))
    # Unmarked, several games of one move would read as one game typed in a column.
    return f"{names}\n" if len(game.moves) > 1 else f"{names} *\n".lstrip()


def write_offsets(game: Game[Any]) -> str:
    _replay.require_usual_start(game)
    if not game.moves:
        raise ValueError("it cannot hold a game without moves")
    size = game.board.size
    pairs = (f"{move % size - size // 2},{move // size - size // 2}" for move in game.moves)
    return ", ".join(pairs) + "\n"
