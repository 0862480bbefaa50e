"""Finding a table's delimiter, its header row and its column of moves, from its first rows."""

import contextlib
import csv
import io
import itertools
import re
from typing import NamedTuple

from plyground._core import ParseError
from plyground._support.text import quoted
from plyground.formats import _list_grammar
from plyground.formats._list_grammar import GAME_KINDS, MOVES_WORD, POINT, Kind, Line
from plyground.formats._source import REMARK

_DELIMITERS = "\t;,"
_SAMPLED_ROWS = 100
_MAX_COLUMNS = 1000

#: What a spreadsheet would take for a formula or a date, or would round as a number.
CHANGED_BY_SPREADSHEETS = re.compile(
    r"'*+(?:\s*+[-=+@\uff0d\uff1d\uff0b\uff20]|[\t\r]|(?:0[0-9]++|[0-9]{16,}|[0-9]++[eE][0-9]++"
    r"|[0-9]++:[0-9]++|(?:[0-9]|1[0-2])[-/][0-9]++|[0-9]++[-/](?:[0-9]|1[0-2]))$)"
)


class Shape(NamedTuple):
    """Where a table's games are.

    Attributes:
        columns: Those that may hold the moves. More than one is a doubt.
        header_line: The line on which the header row ends, or 0 if there is none.
        samples: The first cells of moves.
    """

    delimiter: str
    names: list[str]
    columns: list[int]
    header_line: int
    samples: list[Line]


class _Row(NamedTuple):
    line: int
    cells: list[str]


def cleaned(cell: str) -> str:
    """Without the apostrophe that keeps it as text in a spreadsheet."""
    cell = cell.strip()
    return cell[1:] if cell[:1] == "'" and CHANGED_BY_SPREADSHEETS.match(cell) else cell


def _moves_in(cell: str) -> Line | None:
    line = _list_grammar.parse(0, cell := " ".join(cell.split()))
    is_whole = line.kind in GAME_KINDS and not line.headers and line.text == cell
    return line if is_whole else None


def _length(line: Line | None) -> int:
    if line is None or line.kind is Kind.MOVES:
        return len(line.points) if line else 0
    return len(re.findall("[0-9]+", line.moves)) // 2 if line.kind is Kind.OFFSETS else 2


def _rows(head: str, delimiter: str) -> list[_Row]:
    reader = csv.reader(io.StringIO(head), delimiter=delimiter, skipinitialspace=True)
    rows: list[_Row] = []
    with contextlib.suppress(csv.Error):
        for cells in itertools.islice(filter(any, reader), _SAMPLED_ROWS):
            rows.append(_Row(reader.line_num, list(map(cleaned, cells[:_MAX_COLUMNS]))))
    return rows


def _cell(row: _Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _header(above: list[_Row], column: int, width: int) -> _Row | None:
    """The row that names the most columns. A title has fewer cells, or stands higher."""

    def fitness(row: _Row) -> tuple[bool, int, int]:
        words = sum(bool(re.search(r"[^\W\d]", cell)) for cell in row.cells)
        return bool(MOVES_WORD.fullmatch(row.cells[column])), words, row.line

    def is_remark(row: _Row) -> bool:
        is_marked = row.cells[0] != "#" and re.match(REMARK, row.cells[0]) is not None
        return is_marked and not MOVES_WORD.fullmatch(row.cells[column])

    wide = (row for row in above if len(row.cells) >= width and _cell(row, column))
    rows = itertools.filterfalse(is_remark, wide)
    return max(rows, key=fitness, default=None)


def _shape(rows: list[_Row], delimiter: str, given: str | int | None) -> Shape | None:
    width = max((len(row.cells) for row in rows), default=0)
    moves = [[_moves_in(_cell(row, column)) for row in rows] for column in range(width)]
    if isinstance(given, str):
        for at, row in enumerate(rows):
            names = [cell.casefold() for cell in row.cells]
            if (name := given.strip().casefold()) in names:
                column = row.cells.index(given) if given in row.cells else names.index(name)
                samples = [*filter(None, moves[column][at + 1 :])]
                return Shape(delimiter, row.cells, [column], row.line, samples)
        return None
    columns = [
        c for c in range(width) if c == given or (given is None and _holds_games(rows, c, moves[c]))
    ]
    if not columns or not any(moves[columns[0]]):
        return None
    first = min(next(at for at, found in enumerate(moves[c]) if found) for c in columns)
    filled = max(at for at, cell in enumerate(rows[first].cells, 1) if cell)
    header = _header(rows[:first], columns[0], filled)
    names, line = (header.cells, header.line) if header else ([], 0)
    if len(columns) > 1:
        named = [c for c in columns if c < len(names) and MOVES_WORD.fullmatch(names[c])]
        columns = named if len(named) == 1 else _longest(moves, columns)
    return Shape(delimiter, names, columns, line, [*filter(None, moves[columns[0]])])


def _holds_games(rows: list[_Row], column: int, moves: list[Line | None]) -> bool:
    """Whether most of its cells are moves. One move alone may be a room or a version."""
    first = next((at for at, found in enumerate(moves) if found), len(rows))
    filled = sum(bool(_cell(row, column)) for row in rows[first:])
    is_named = any(_cell(row, column).casefold() == "moves" for row in rows[:first])
    are_long = 2 * sum(_length(found) > 1 for found in moves) >= sum(map(bool, moves))
    return 2 * sum(map(bool, moves)) >= filled > 0 and (is_named or are_long)


def _longest(moves: list[list[Line | None]], columns: list[int]) -> list[int]:
    """The column of which the others are only openings, or else all of them."""
    for column in columns:
        if all(
            not (part and whole) or whole.points[: len(part.points)] == part.points
            for other in columns
            for part, whole in zip(moves[other], moves[column], strict=True)
        ):
            return [column]
    return columns


def find(head: str, column: str | int | None) -> Shape | None:
    """The shape under the delimiter that gives the most columns, if any holds moves."""
    delimiters = [delimiter for delimiter in _DELIMITERS if delimiter in head] or [","]
    shapes = (_shape(_rows(head, delimiter), delimiter, column) for delimiter in delimiters)
    return max(filter(None, shapes), key=lambda shape: len(shape.names), default=None)


def is_table(head: str, shape: Shape, has_extension: bool) -> bool:
    """Whether it has other columns than the moves, beyond what a typed list could mean."""
    if len(shape.names) > 1:
        return True
    column = shape.columns[0]
    rows = [row for row in _rows(head, shape.delimiter) if _moves_in(_cell(row, column))]
    others = [[c for at, c in enumerate(row.cells) if c and at != column] for row in rows]
    holds_moves = any(
        POINT.match(c) or _list_grammar.parse(0, c).kind in GAME_KINDS
        for c in itertools.chain(*others)
    )
    is_set_up = any(line.kind is Kind.POSITION for line in shape.samples)
    least = min(map(len, others), default=0)
    return not (holds_moves or is_set_up) and least >= (1 if has_extension else 2)


def doubt(shape: Shape) -> ParseError:
    names = (quoted(shape.names[c]) if c < len(shape.names) else str(c) for c in shape.columns)
    return ParseError(f"the columns {' and '.join(names)} all hold moves: choose one with column=")
