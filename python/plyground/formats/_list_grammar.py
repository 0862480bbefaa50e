"""The grammar of one line of a typed list.

    line   = blank | remark | label | header | heading | result | game | text
    game   = [number] [name] (moves | offsets | position [moves]) [result] [name]

The moves run from a line's first word that looks like one to its last, so a slip between them is
an error and never a name. docs/lists.md states the same grammar for users.
"""

import contextlib
import enum
import re
from dataclasses import dataclass, field

from plyground._core import ParseError
from plyground.formats import _results
from plyground.formats._source import BLANK, FULL_WIDTH, REMARK

_FLAGS = re.IGNORECASE
_POINT = r"[A-Za-z][0-9]{1,2}(?![0-9])"
POINT = re.compile(_POINT)
_PASS = r"(?<![a-z])(?:pass|pa|ps)+(?![a-z](?![0-9]))|@@@@"
MOVES_WORD = re.compile(
    r"(?:game.?)?(?:moves?(?:.?list)?|transcript|record|kifu)|game|棋[譜谱]", _FLAGS
)
#: Each keeps its place, so that a name can be cut from the line as it was typed.
_PLAIN_FORMS = FULL_WIDTH | str.maketrans('"\u2212\u2013\u3001', " --,")
_BARE_MOVES = re.compile(r"(?:[a-zA-Z][0-9]{1,2}+)++")
_REMARK = re.compile(rf"{REMARK}|\s*;\s*[^;\s]")
_TRAILING_REMARK = re.compile(rf"(?<=[\s;])(?=\S)(?!#[0-9]){REMARK}")
_LABEL = re.compile(r"(?:game|opening|line|problem|position|round)\s*+#?[0-9]++", _FLAGS)
_HEADING = re.compile(
    r"(?:\S{0,6}[\s,;|]++)??(?:black|黑|黒)[\s,;|]++(?:white|白)(?:[,;|\t][^0-9]*+)?", _FLAGS
)
_HEADER = re.compile(r"((?:[^\W\d]{1,30}+ ?){1,3}+):(?!//)\s*+(.+)")
_FACT = re.compile(r"black|white|date|event|site|round|result|score|winner|players?", _FLAGS)
_SIDE = re.compile(r"(?:black|white|b|w)", _FLAGS)
_LEADING_NUMBER = re.compile(r"([0-9]{1,9})(?:[.):]++\s*+|[\s,;]++(?=[a-z]))", _FLAGS)
_FINAL_NUMBER = re.compile(r"(?:^|(?<=[:,;\t]))\s*+[0-9]{1,9}[.):,;\s]*+$|(?<=\s)1[.)]\s*+$")
_WORD = re.compile(r"[^\s,;:=|()\[\]']++")
_MOVE_WORD = re.compile(rf"^(?:[0-9]++\.++|[-+])?{_POINT}|{_POINT}{_POINT}")
_TWO_MOVES = re.compile(rf"{_POINT}[\s,;-]*+(?:[0-9]++[.)]\s*+)?{_POINT}")
#: Three letters in a row, or one of another script, are no slip in typing a move.
_NAME = re.compile(r"[^\W\d_]{3}|[^\W\d\0-\x7f]")
_MARKS = " \t:=,;|-"
_RESULT = r"\(?(\d\d?\s?[-:]\s?\d\d?|1/2-1/2|\*|[+-]\d\d?|[BW]\+\w{0,7}|draw)\)?"
_LAST_RESULT = re.compile(rf"[\s,;]{_RESULT}[\s,;]*+$", _FLAGS)
_ENDING = re.compile(
    rf"(?P<moves>(?:[\s,;]*+(?:{_PASS}|[0-9]++[.)](?=\s|$)))*+)"
    rf"(?:[\s,;:=]++{_RESULT}(?![^\s,;]))?(?P<name>.*?)(?:[\s,;]{_RESULT})?[\s,;]{{0,99}}$",
    _FLAGS,
)
#: How much of a line tells a position or offsets from other text. No name is longer.
_GLANCE = 300
#: Text may mention a few moves, but not this many.
MANY_MOVES = 6


class Kind(enum.Enum):
    BLANK = enum.auto()
    #: A remark, or a word such as "Moves:" that says what follows.
    REMARK = enum.auto()
    #: The name of the next game, such as "Game 2" or "Tiger:".
    LABEL = enum.auto()
    HEADER = enum.auto()
    #: "Black White", above a score sheet.
    HEADING = enum.auto()
    RESULT = enum.auto()
    TEXT = enum.auto()
    MOVES = enum.auto()
    OFFSETS = enum.auto()
    POSITION = enum.auto()


@dataclass(slots=True)
class Line:
    """A parsed line, to which the list's layout adds what the lines around it say.

    Attributes:
        moves: The moves, with their numbers and any position before them, in plain letters.
        has_bare_name: Whether only a space parts the name from the moves, as in a title.
        gap: The blank lines above it.
        opens: Whether it must start a game.
        closes: Whether it must end one.
        was_cut: Whether it was put together from lines that broke in the middle of a move.
        is_score_sheet: Whether a heading stands above it.
    """

    kind: Kind
    number: int
    text: str
    moves: str = ""
    result: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    has_bare_name: bool = False
    gap: int = 0
    opens: bool = False
    closes: bool = False
    was_cut: bool = False
    is_score_sheet: bool = False

    @property
    def points(self) -> list[str]:
        return POINT.findall(self.moves.lower())


GAME_KINDS = (Kind.MOVES, Kind.OFFSETS, Kind.POSITION)


def parse(number: int, text: str) -> Line:
    text = text.strip()
    if _BARE_MOVES.fullmatch(text):
        return Line(Kind.MOVES, number, text, text)
    text = text.replace("\u200b", "")
    plain = text.translate(_PLAIN_FORMS)
    if _REMARK.match(plain):
        return Line(Kind.REMARK, number, text)
    plain = _TRAILING_REMARK.split(plain, maxsplit=1)[0].rstrip()
    indent = len(plain) - len(plain.lstrip())
    line, plain = Line(Kind.TEXT, number, text[indent : len(plain)]), plain[indent:]
    header = _HEADER.fullmatch(plain)
    is_fact = header and _FACT.fullmatch(header[1].strip()) and not _is_sides_move(plain)
    if BLANK.fullmatch(plain):
        line.kind = Kind.BLANK
    elif plain == "*":
        line.kind, line.result, line.closes = Kind.MOVES, plain, True
    elif re.fullmatch(_PASS, unnumbered(plain).rstrip(",;"), _FLAGS):
        line.kind, line.moves = Kind.MOVES, plain
    elif MOVES_WORD.fullmatch(plain.rstrip(_MARKS)):
        line.kind = Kind.REMARK
    elif _HEADING.fullmatch(plain):
        line.kind = Kind.HEADING
    elif not is_fact and (_read_position(line, plain) or _read_moves(line, plain)):
        line.opens = line.opens or "Name" in line.headers
        line.closes = line.closes or bool(line.result)
    elif header:
        line.kind, line.headers = Kind.HEADER, {header[1].strip(): line.text[header.start(2) :]}
    elif _LABEL.match(plain) or plain.endswith(":"):
        line.kind, line.headers = Kind.LABEL, {"Name": line.text.rstrip(_MARKS + ".\uff1a")}
    elif is_result(plain):
        line.kind, line.result = Kind.RESULT, plain
    return line


def is_decoration(text: str) -> bool:
    """Whether a line is blank, a ruled line, or a label such as "Game 2"."""
    text = text.strip()
    return bool(BLANK.fullmatch(text) or _LABEL.fullmatch(text.rstrip(":.")))


def is_result(text: str) -> bool:
    """Whether it is a result and nothing else. A bare number or colour may be anything."""
    if re.fullmatch(r"[^\W\d_]{0,3}|black|white|[0-9.,]+", text, _FLAGS) or len(text) > 40:
        return False
    with contextlib.suppress(ParseError):
        return _results.parse_outcome(text).result is not None
    return False


def without_result(moves: str) -> tuple[str, str]:
    """Moves that may end in a result, and that result."""
    found = _LAST_RESULT.search(moves, max(len(moves) - _GLANCE, 0))
    return (moves[: found.start()], found[1]) if found else (moves, "")


def _is_sides_move(plain: str) -> bool:
    return re.fullmatch(r"(?:black|white):\s*+[a-s]1?[0-9]", plain, _FLAGS) is not None


def unnumbered(text: str) -> str:
    number = _LEADING_NUMBER.match(text)
    return text[number.end() :] if number else text


def _name(line: Line, text: str) -> None:
    name = unnumbered(text.strip(_MARKS + '"\uff1a\u3000')).strip('"')
    name = name[1:-1] if re.fullmatch(r"\([^()]*\)|\[[^\]]*\]", name) else name
    if name and not MOVES_WORD.fullmatch(name):
        line.headers["Name"] = f"{line.headers.get('Name', '')} {name}".strip()
    line.opens = True


def resembles_position(text: str) -> bool:
    """Whether it is cells and a side to move, though perhaps mistyped or cut short."""
    if re.match(r"[-.XO*]++\s++[XO*]\s*+;", text, _FLAGS):
        return True
    start = "".join(unnumbered(text)[:_GLANCE].split())[:65].upper()
    symbols = [symbol for symbol in start if symbol in "-.XO*BW"]
    return len(symbols) >= max(16, 0.9 * len(start.partition(";")[0])) and len(set(symbols)) > 1


def _has_cells(text: str) -> bool:
    return re.search(r"(?:[-.XO*]\s?){16}", text, _FLAGS) is not None


def resembles_offsets(text: str) -> bool:
    text = unnumbered(text)[:_GLANCE]
    if re.fullmatch(r"(?:[-+]?[0-9]{1,2}\s++)+[-+]?[0-9]{0,2}", text):
        return True
    commas = len(re.findall(r"[0-9]\s*[,;]\s*(?=[-+]?[0-9])", text))
    letters = len(re.findall(r"[^\W\d]", text))
    return bool(commas) and letters <= 2 * commas and not POINT.search(text)


def _read_position(line: Line, plain: str) -> bool:
    """Reads a position or offsets, whose name can only come first."""
    label = _LABEL.match(plain)
    colon = plain.find(":", 0, _GLANCE) + 1
    for start in (*filter(None, (label and label.end(), colon)), 0):
        name, rest = plain[:start], plain[start:].lstrip(":.) \t" if start else "")
        # The first colon of an OBF line stands among its scores.
        if start and (not re.search(r"[^\W\d]", name) or _has_cells(name)):
            continue
        is_offsets = resembles_offsets(rest) and (start or not re.match(r"[^\W\d].*:", rest))
        if is_offsets or resembles_position(rest):
            line.kind = Kind.OFFSETS if is_offsets else Kind.POSITION
            line.moves, line.opens = rest if is_offsets else unnumbered(rest), not is_offsets
            if start:
                _name(line, line.text[:start])
            return True
    return False


def _span(plain: str, start: int) -> tuple[int, int] | None:
    """Where the words that look like moves begin and end."""
    words = [word for word in _WORD.finditer(plain, start) if _MOVE_WORD.search(word[0])]
    return (words[0].start(), words[-1].end()) if words else None


def _read_moves(line: Line, plain: str) -> bool:
    # Before a colon even "D1" is a name, as Renju's openings have.
    colon = plain.find(":", 0, _GLANCE) + 1
    span = (not _TWO_MOVES.search(plain, 0, colon) and _span(plain, colon)) or _span(plain, 0)
    if not span or plain.endswith(":"):
        return False
    start, end = span
    count = len(POINT.findall(plain, start, end))
    if number := _FINAL_NUMBER.search(plain[:start][:_GLANCE]):
        start = number.start()
    before, ending = plain[:start], _ENDING.match(plain[end : end + _GLANCE])
    if ending is None or len(plain) > end + _GLANCE:
        return False
    after, name = ending["name"].strip(_MARKS), unnumbered(before.strip()).strip(_MARKS)
    is_label = bool(_LABEL.fullmatch(name.rstrip(".)")) or MOVES_WORD.fullmatch(name))
    is_marked = is_label or bool(name and re.search(r"(?:[:=,;|\t]|\s[-\s])\s*+$", before))
    is_side = count == 1 and bool(_SIDE.fullmatch(name))
    has_name = not is_side and (is_marked or _is_name(name))
    has_tail = _is_name(after) and not is_result(after)
    if _is_name(plain[start:end]):
        is_title = has_name and not is_marked
        is_text = count < MANY_MOVES and (is_title or not _TWO_MOVES.search(plain, start, end))
    else:
        is_text = count < 2 and (has_tail or (has_name and not is_label))
    if is_text:
        return False
    line.kind, line.result = Kind.MOVES, ending[2] or ending[4] or ""
    line.has_bare_name = has_name and not is_marked and count < MANY_MOVES
    if has_name:
        _name(line, line.text[:start])
    elif not is_side and re.search(r"\w|@", before):
        start = 0
    if has_tail:
        _name(line, line.text[end + ending.start("name") : end + ending.end("name")])
        line.closes = True
    elif is_result(after):
        line.result = after
    # What is too short for a name is a slip, which the replay will name.
    is_slip = not (has_tail or line.result == after) and re.search(r"\w", after)
    moves = plain[start : end + ending.end("name" if is_slip else "moves")]
    line.moves = re.sub(r"['\[\]|]", " ", moves).rstrip(" .").strip()
    return True


def _is_name(text: str) -> bool:
    return _NAME.search(re.sub(_PASS, " ", text, flags=_FLAGS)) is not None
