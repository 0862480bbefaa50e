"""CSV and TSV, with a game to a row: one column holds its moves, and the others its headers."""

import csv
import functools
import io
import json
import re
import tempfile
from collections.abc import Iterator
from typing import Any

from plyground import _core
from plyground._base.game import Game
from plyground._core import ParseError
from plyground.formats import _list_grammar, _lists, _replay, _table_results, _table_shape
from plyground.formats._list_grammar import GAME_KINDS, Kind, Line
from plyground.formats._source import Entry, NoGames, Source, othello_board, refusal

#: The columns that we write first.
_MOVES, _VARIANT, _WINNER = "Moves", "Variant", "Winner"
#: An empty file, or our header alone, says outright that there are no games.
_WITHOUT_ROWS = re.compile(rf"\s*+(?:.*{_MOVES}.*+\s*+)?")
_VARIANT_CELL = re.compile(r"(othello|gomoku) ([0-9]{1,2})x\2(?: (freestyle|standard|renju|caro))?")


def read(source: Source) -> Iterator[Entry]:
    given = source.options.column
    shape = _table_shape.find(source.head(), given)
    if shape is None:
        if given is not None:
            raise ParseError(
                f"the table has no column {given!r}{'' if isinstance(given, str) else ' of moves'}"
            )
        if not _WITHOUT_ROWS.fullmatch(source.head()):
            raise NoGames("no games found: no column of the table holds moves")
        return
    if len(shape.columns) > 1:
        raise _table_shape.doubt(shape)
    table = _Table(source, shape)
    lines = (f"{line}\n" for _, line in source.text.lines())
    reader = csv.reader(lines, delimiter=shape.delimiter, skipinitialspace=True, strict=True)
    while True:
        number = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if reader.line_num < shape.header_line:
                source.report("unused lines", f"line {number} is not used: {error}")
            else:
                yield refusal(number, f"a cell's quotes are amiss: {error}")
            continue
        if reader.line_num == shape.header_line or not any(cells):
            continue
        if reader.line_num > shape.header_line and table.holds_a_game(cells):
            yield number, functools.partial(table.game, number, cells)
        elif [*map(_table_shape.cleaned, cells)] != shape.names and cells[0].lower() != "sep=":
            source.report_unused(number, shape.delimiter.join(filter(None, cells)))


class _Table:
    def __init__(self, source: Source, shape: _table_shape.Shape) -> None:
        self._source, self._column = source, shape.columns[0]
        self._notation = _lists.notation_of(shape.samples, source)
        self._has_begun = bool(shape.names)
        self._header = names = shape.names
        self._variant = next((at for at, n in enumerate(names) if n.title() == _VARIANT), None)
        self._names: dict[int, str] = {}
        for at, name in enumerate(names):
            if at not in (self._column, self._variant):
                is_new = name and name not in self._names.values()
                self._names[at] = name if is_new else f"{name or 'Column'} {at + 1}"
        self._results = _table_results.Columns(self._names.values())

    def holds_a_game(self, cells: list[str]) -> bool:
        """A row without moves, or with nothing but words, is a title, a remark or a total."""
        moves = cells[self._column].strip() if self._column < len(cells) else ""
        if moves.isalnum() and moves[-1].isdigit() and moves[0].isalpha():
            self._has_begun = True
            return True
        line = _list_grammar.parse(0, " ".join(_table_shape.cleaned(moves).split()))
        self._has_begun = self._has_begun or line.kind in GAME_KINDS
        is_moves = line.kind in GAME_KINDS or _list_grammar.POINT.search(moves)
        return self._has_begun and bool(is_moves) and line.kind is not Kind.REMARK

    def game(self, number: int, cells: list[str]) -> Game[Any]:
        cells, width = list(map(_table_shape.cleaned, cells)), len(self._header)
        if width and any(cells[width:]):
            raise ParseError(f"it has {len(cells)} cells, but the header has {width}")
        headers = {
            self._names.get(at) or f"Column {at + 1}": cell
            for at, cell in enumerate(cells)
            if cell and at not in (self._column, self._variant)
        }
        line = moves_line(number, cells[self._column])
        start: _core.Board | None
        variant = "" if self._variant is None else "".join(cells[self._variant :][:1])
        if described := _VARIANT_CELL.fullmatch(" ".join(variant.lower().split())):
            notation, start = self._described(described)
        else:
            headers |= {self._header[self._variant or 0]: variant} if variant else {}
            notation, start = self._notation, self._start(headers)
        game = _lists.game(notation, self._source, [line], start)
        game.headers.update(headers)
        if complaint := self._results.apply(game):
            self._source.report(
                "results that contradict their games", f"line {number}: {complaint}"
            )
        return game

    def _described(self, variant: re.Match[str]) -> tuple[str, _core.Board]:
        if variant[1] == "othello":
            return "transcript", othello_board(int(variant[2]))
        return "pos", self._source.gomoku_board(int(variant[2]), variant[3])

    def _start(self, headers: dict[str, str]) -> _core.Board | None:
        """Gomoku's empty board, as far as the row describes it."""
        if self._notation == "transcript":
            return None
        facts = {name.lower().removeprefix("board").strip(" _"): v for name, v in headers.items()}
        size = re.fullmatch(r"([1-9][0-9]?)(?:x\1)?", facts.get("size", ""))
        rule = facts.get("rule") or facts.get("rules") or facts.get("variant", "")
        # A number there may be a key of the site's own.
        named = None if rule.isdigit() else _replay.rule_named(rule)
        return self._source.gomoku_board(int(size[1]) if size else None, named)


def moves_line(number: int, text: str) -> Line:
    """Text that is known to be one game. If it is not moves, the replay says what is wrong."""
    line = _list_grammar.parse(number, text if text.isalnum() else " ".join(text.split()))
    return line if line.kind in GAME_KINDS else Line(Kind.MOVES, number, text, text)


def row(game: Game[Any]) -> str:
    """A game's cells as one line of JSON, for `table`."""
    board = game.board
    write = _lists.write_transcript if board.game == "othello" else _lists.write_pos
    variant = f"{board.game} {board.size}x{board.size} {board.rules.get('rule', '')}".strip()
    headers = {str(name): str(value) for name, value in game.headers.items()}
    headers.pop(_WINNER, None)
    winner = _table_results.winner_cell(game, _WINNER)
    return json.dumps([[write(game).strip(), variant, winner], headers]) + "\n"


def table(delimiter: str, rows: Iterator[str]) -> Iterator[str]:
    """The header row must name every game's headers, so the rows first wait in a file."""
    names: dict[str, None] = {}
    is_ascii = True
    with tempfile.SpooledTemporaryFile(2**22, "w+", encoding="ascii") as waiting:
        for text in filter(None, rows):
            names.update(dict.fromkeys(json.loads(text)[1]))
            is_ascii = is_ascii and "\\u" not in text
            waiting.write(text)
        waiting.seek(0)
        # Without the mark, Excel reads UTF-8 as the system's own encoding.
        yield "" if is_ascii else "\ufeff"
        yield csv_line([_MOVES, _VARIANT, _WINNER, *names], delimiter)
        for first, headers in map(json.loads, waiting):
            yield csv_line([*first, *(headers.get(name, "") for name in names)], delimiter)


def csv_line(cells: list[str], delimiter: str = ",") -> str:
    """A row, in which an apostrophe marks as text what a spreadsheet would change."""
    text = io.StringIO()
    escaped = (f"'{c}" if _table_shape.CHANGED_BY_SPREADSHEETS.match(c) else c for c in cells)
    csv.writer(text, delimiter=delimiter).writerow(escaped)
    return text.getvalue()
