"""Which lines of a typed list make up each game.

A game is one line, or several in a row. The rules of the game settle most cases, since a line is
seldom legal both as a new game and as the rest of the last one. docs/lists.md states the others.
"""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from plyground._core import Board, IllegalMoveError
from plyground.formats import _list_grammar, _replay
from plyground.formats._list_grammar import GAME_KINDS, Kind, Line
from plyground.formats._source import Source

LAYOUTS = ("lines", "paragraphs")
#: The lines at the top that show how a list names its games.
SAMPLED_LINES = 200
#: No game has more moves than the largest board has points, each in four characters.
_MAX_LINES = 26 * 26
_MAX_CHARACTERS = 4 * _MAX_LINES
_WRAP_COLUMNS, _MOVE_CHARACTERS = 80, 4
_CUT_END = re.compile(r"(?:[a-z][0-9]{1,2} ?){4}[a-z][12]?$", re.IGNORECASE)
_CUT_START = re.compile(r"[0-9](?:[a-z]|$)", re.IGNORECASE)
_MOVE_NUMBER = re.compile(r"(?<![a-z0-9])([0-9]{1,9})(?:[.):]|[\s,;]++(?=[a-z]))", re.IGNORECASE)
#: So many lines seldom lack a common point by chance.
_MANY_LINES = 4
_CHOICE = 'give layout="paragraphs" for one game, or layout="lines" for one to a line'


class Record(NamedTuple):
    """The lines of one game, or lines that can be read in two ways, with the doubt."""

    lines: list[Line]
    doubt: str = ""


def without_numbers(moves: str) -> str:
    return moves if moves.isalnum() else _MOVE_NUMBER.sub(" ", moves)


def _is_cut(above: str, text: str) -> bool:
    if len(above) >= _MAX_CHARACTERS or not _CUT_END.search(above[-40:]):
        return False
    return above[-1].isalpha() or _CUT_START.match(text) is not None


def parsed(lines: Iterable[tuple[int, str]]) -> Iterator[Line]:
    """The lines, with those joined that were wrapped in the middle of a move."""
    first, held, was_cut = 0, "", False
    for number, text in itertools.chain(lines, [(0, "")]):
        if text[:1].isdigit() and _is_cut(held, text):
            held, was_cut = held + text, True
            continue
        if first:
            line = _list_grammar.parse(first, held)
            line.was_cut = was_cut
            yield line
        first, held, was_cut = number, text, False


def game_lines(source: Source, kinds: tuple[Kind, ...]) -> Iterator[Line]:
    """The lines of these kinds, with what the others say of them. The rest are reported."""
    lines = (line for line in parsed(source.text.lines()) if line.kind is not Kind.REMARK)
    top = list(itertools.islice(lines, SAMPLED_LINES))
    games = [at for at, line in enumerate(top) if line.kind in kinds]
    # Words above or before the first game's moves are a title, unless later games have them too.
    names_above = any(top[at - 1].kind is Kind.TEXT for at in games[1:])
    names_before = len(games) == 1 or any("Name" in top[at].headers for at in games[1:])
    held: Line | None = None
    waiting: list[Line] = []
    keys: set[str] = set()
    gap, is_in_sheet = 0, False
    for line in itertools.chain(top, lines):
        if line.kind in GAME_KINDS and (
            line.kind not in kinds or (line.has_bare_name and held is None and not names_before)
        ):
            line.kind, line.headers = Kind.TEXT, {}
        if line.kind in kinds:
            if held:
                yield held
            if waiting:
                _introduce(line, waiting, source, names_above)
            is_in_sheet = line.is_score_sheet or (
                is_in_sheet and not waiting and len(line.points) < 3
            )
            if is_in_sheet and line.closes and not line.result:
                source.report_unused(line.number, line.headers.pop("Name", ""))
                line.opens, line.closes = line.is_score_sheet, False
            if line.opens or gap:
                keys = set(line.headers)
            held, waiting, line.gap, gap = line, [], gap, 0
        elif line.kind is Kind.BLANK:
            gap += 1
        elif held and not waiting and line.kind is Kind.RESULT and not held.result:
            held.result, held.closes = line.result, True
        elif (
            held
            and not (waiting or gap)
            and line.kind is Kind.HEADER
            and not keys & {*line.headers}
        ):
            held.headers |= line.headers
            held.closes = True
            keys |= {*line.headers}
        else:
            waiting.append(line)
            if len(waiting) > SAMPLED_LINES:
                source.report_unused(waiting[0].number, waiting.pop(0).text)
    for line in waiting:
        if held and line.kind is Kind.HEADER and not keys & {*line.headers}:
            held.headers |= line.headers
            keys |= {*line.headers}
        else:
            source.report_unused(line.number, line.text)
    if held:
        yield held


def _introduce(game: Line, above: list[Line], source: Source, names_above: bool) -> None:
    """Gives a game the name and the headers that stand above it. The nearest of each counts."""
    unused, headers = [], dict[str, str]()
    for line in reversed(above):
        if line.kind is Kind.TEXT and names_above and line.number == game.number - 1:
            line.headers = {"Name": line.text}
        if line.kind is Kind.HEADING:
            game.is_score_sheet = True
        elif line.headers and not line.headers.keys() & {*game.headers, *headers}:
            headers = line.headers | headers
        else:
            unused.append(line)
    game.headers, game.opens = headers | game.headers, True
    for line in reversed(unused):
        source.report_unused(line.number, line.text)


def _after(board: Board | None, line: Line) -> Board | None:
    """The board after the line's moves, or None if they are not legal there."""
    if board is None or line.kind is not Kind.MOVES:
        return None
    board = board.copy()
    try:
        board.push_moves(without_numbers(line.moves))
    except IllegalMoveError:
        return None
    return board


def _opens(line: Line) -> bool:
    return line.opens or (_is_spaced(line) and _move_number(line) == (1, 0))


def _may_follow(held: list[Line], line: Line) -> bool:
    return not (held[-1].closes or _opens(line)) and len(held) < _MAX_LINES


def _is_new_paragraph(held: list[Line], line: Line) -> bool:
    """A blank line ends a paragraph, unless the moves are a column that is double-spaced."""
    if not line.gap or len(held) > 1:
        return line.gap > (held[1].gap if line.gap else 0)
    return max(len(held[0].points), len(line.points)) > 1


def by_lines(lines: Iterable[Line]) -> Iterator[Record]:
    return (Record([line]) for line in lines)


def by_paragraphs(lines: Iterable[Line]) -> Iterator[Record]:
    held: list[Line] = []
    for line in lines:
        if held and (not _may_follow(held, line) or _is_new_paragraph(held, line)):
            yield Record(held)
            held = []
        held.append(line)
    if held:
        yield Record(held)


def of_offsets(lines: Iterable[Line], source: Source) -> Iterator[Record]:
    """Opening files have one game to a line, however short."""
    lines = iter(lines)
    top = list(itertools.islice(lines, SAMPLED_LINES))
    is_column = all(len(re.findall("[0-9]+", line.moves)) == 2 for line in top)
    if is_column and len({line.moves for line in top}) == len(top) > 2:
        source.warn(f"each line is read as a game of one move: {_CHOICE}")
    return by_lines(itertools.chain(top, lines))


def of_othello(lines: Iterable[Line], start: Board, source: Source) -> Iterator[Record]:
    """A line goes on with the game above if only so is it legal, or the lines below it are."""
    held: list[Line] = []
    board: Board | None = None
    rest = iter(lines)
    while line := next(rest, None):
        alone = _after(start, line)
        if held and not (board and board.is_over()) and _may_follow(held, line):
            together = _after(board, line)
            if together and alone:
                rest, ahead = itertools.tee(rest)
                goes_on = _later_lines_prefer(together, alone, None if held[1:] else start, ahead)
                del ahead  # It would keep every later line in memory.
                if goes_on is None:
                    goes_on = _layout_prefers_one_game(held, line, source)
            else:
                goes_on = bool(together) or (not alone and _holds_a_slip(held, line, start))
            if goes_on:
                held, board = [*held, line], together
                continue
        if held:
            yield Record(held)
        held, board = [line], alone
    if held:
        yield Record(held)


def _later_lines_prefer(
    old: Board | None, new: Board | None, start: Board | None, lines: Iterator[Line]
) -> bool | None:
    """Whether later lines go on with the old game or with the new, if they cannot start one."""
    preference = None
    for line in itertools.takewhile(lambda line: not _opens(line), lines):
        old, new = _after(old, line), _after(new, line)
        if not (old or new):
            break
        if not _after(start, line):
            if not (old and new):
                return old is not None
            preference = True if start else None
    return preference


def _layout_prefers_one_game(held: list[Line], line: Line, source: Source) -> bool:
    if _continues_numbers(held, line) or (len(held) > 1 and not _is_new_paragraph(held, line)):
        return True
    if not (line.gap or _move_number(line)) and _may_be_wrapped([*held, line]):
        _report_doubt([*held, line], source)
    return False


def _holds_a_slip(held: list[Line], line: Line, start: Board) -> bool:
    """Whether a line that is legal nowhere is best named as part of the game above."""
    opening = line.points[:2]
    could_open = _replay.legal_moves(start, opening) == len(opening)
    is_running = len(held) > 1 or held[0].kind is Kind.POSITION or _is_wrapped([*held, line])
    return is_running and not _is_new_paragraph(held, line) and not could_open


def _reaches_margin(line: Line) -> bool:
    return -len(line.text) % _WRAP_COLUMNS < _MOVE_CHARACTERS


def _is_wrapped(held: list[Line]) -> bool:
    return all(map(_reaches_margin, held[:-1]))


def _move_number(line: Line) -> tuple[int, int] | None:
    """A line's first number, and how many of its moves come before that."""
    found = _MOVE_NUMBER.search(line.moves)
    return found and (int(found[1]), len(_list_grammar.POINT.findall(line.moves, 0, found.start())))


def _continues_numbers(held: list[Line], line: Line) -> bool:
    """Whether the line's numbers count the moves above, singly or in pairs."""
    if not (found := _move_number(line)) or not _move_number(held[0]):
        return False
    number, before = found
    played = before + sum(len(earlier.points) for earlier in held)
    is_item = len(line.points) > 2 and len(_MOVE_NUMBER.findall(line.moves)) == 1 and not before
    return played in (number - 1, 2 * (number - 1)) and not (is_item and len(held) == 1)


def of_gomoku(lines: Iterable[Line], source: Source) -> Iterator[Record]:
    """Any line is legal alone, so it goes on with a game only where the layout shows that."""
    start = source.gomoku_board()
    held: list[Line] = []
    board: Board | None = start
    # Once two lines of a saved list have the same point, each of its lines is a game.
    is_list = is_bound = False
    for line in lines:
        if is_list and not (line.gap or line.opens):
            yield Record([line])
            continue
        is_list, together = False, None
        if held and _may_follow(held, line) and not (board and board.is_over()):
            together, number = _after(board, line), _move_number(line)
            is_near = not _is_new_paragraph(held, line)
            is_sheet = held[0].is_score_sheet and (is_near or together)
            if is_sheet or (_continues_numbers(held, line) and (together or is_bound)):
                held, board, is_bound = [*held, line], together, True
                continue
            if is_bound and number and number[0] > 1:
                yield Record([*held, line], f"the move numbers skip to {number[0]}")
                held, board, is_bound, is_list = [], start, False, True
                continue
            if is_near and not number and (together or is_bound):
                held, board = [*held, line], together
                continue
            if is_near and not number and not _is_last_of_wrapped(held):
                if len(held) == 1 and (_is_spaced(line) or len(line.points) == 1):
                    # Typed games may differ in length, so the next may still take several lines.
                    yield Record(held)
                    held, board = [line], _after(start, line)
                    continue
                yield from _as_list([*held, line], source)
                held, board, is_list = [], start, True
                continue
        yield from _settled(held, board, is_bound, source)
        held, board, is_bound = [line], _after(start, line), False
    yield from _settled(held, board, is_bound, source)


def _is_last_of_wrapped(held: list[Line]) -> bool:
    return len(held) > 1 and _is_wrapped(held) and not _reaches_margin(held[-1])


def _is_spaced(line: Line) -> bool:
    return not line.moves.isalnum()


def _is_column(held: list[Line]) -> bool:
    return all(len(line.points) == 1 for line in held)


def _are_pairs(held: list[Line]) -> bool:
    *full, last = held
    return len(last.points) <= 2 and all(len(x.points) == 2 and _is_spaced(x) for x in full)


def _as_list(held: list[Line], source: Source) -> Iterator[Record]:
    """Lines of which the last cannot follow the others."""
    if (len(held) > 2 and _is_column(held)) or (len(held) > 3 and _are_pairs(held)):
        doubt = (
            f"these lines look like one game, but line {held[-1].number} cannot follow in it: "
            'mend it, put a blank line between games, or give layout="lines" for one to a line'
        )
        return iter([Record(held, doubt)])
    if len(held) > 2 and _may_be_wrapped(held[:-1]):
        _report_doubt(held[:-1], source)
    return by_lines(held)


def _settled(
    held: list[Line], board: Board | None, is_bound: bool, source: Source
) -> Iterator[Record]:
    """Lines that are legal both as one game and as several."""
    if len(held) < 2:
        return by_lines(held)
    # A whole game may follow an opening by chance, but not in a list that was wrapped.
    alone = None if held[-1].was_cut else _after(source.gomoku_board(), held[-1])
    is_won = board is not None and board.is_over() and not (alone and alone.is_over())
    if is_bound or is_won or _is_column(held) or _is_wrapped(held):
        return iter([Record(held)])
    if _are_pairs(held):
        return iter([Record(held, f"{_place(held)} may be one game or {len(held)}: {_CHOICE}")])
    if _may_be_wrapped(held) and not (board and board.is_over()):
        _report_doubt(held, source)
    return by_lines(held)


def _may_be_wrapped(held: list[Line]) -> bool:
    """Whether anything suggests one game. Short lines without spaces are how lists are saved."""
    first = held[0]
    is_long = len(first.text) >= _WRAP_COLUMNS // 2 or len(held) >= _MANY_LINES
    return is_long or _is_spaced(first) or (first.opens and not held[1].opens)


def _place(held: list[Line]) -> str:
    return f"lines {held[0].number} to {held[-1].number}"


def _report_doubt(held: list[Line], source: Source) -> None:
    doubt = f"{_place(held)} are read as {len(held)} games, but may be one: {_CHOICE}"
    source.report("doubts about the layout", doubt)
