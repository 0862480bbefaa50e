"""PGN, as WTHOR converters, Edax and PlayOK write it. Gomoku is only read."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from plyground import othello
from plyground._base.game import Game
from plyground._core import IllegalMoveError, ParseError
from plyground._support.text import quoted
from plyground.formats import _edax, _list_grammar, _playok, _replay, _results
from plyground.formats._source import (
    FULL_WIDTH,
    MAX_GAME_CHARACTERS,
    MAX_NESTING,
    REMARK,
    Entry,
    Source,
    unplayable,
)

_KNOWN_TAGS = {
    **{name.lower(): name for name in ("Event", "Site", "Date", "Round", "Black", "White")},
    **{name.lower(): name for name in ("Result", "FEN", "SetUp", "Termination", "TimeControl")},
    "gametype": "GameType",
    "blackelo": "BlackRating",
    "whiteelo": "WhiteRating",
}
_TAG_NAMES = {"BlackRating": "BlackElo", "WhiteRating": "WhiteElo"}
_OURS_TO_WRITE = ("result", "fen", "setup", "score")
_POINTS = {1: "1-0", -1: "0-1", 0: "1/2-1/2", None: "*"}

TAG_START = r"""\[[^\S\n]{0,9}\w{1,99}[^\S\n]{0,9}["\u201c]"""
_TAG_LINE = re.compile(rf"\s*+{TAG_START}")
_TAG = re.compile(
    r"""\s*+\[\s*+(\w++)\s*+["\u201c]((?:[^\\"\u201d]++|\\.|["\u201d](?!\s*+\]))*+)["\u201d]\s*+\]"""
)
_PLAIN_FORMS = {wide: code for wide, code in FULL_WIDTH.items() if chr(code) not in "[]{}"}
_REMARK_LINE = re.compile(REMARK)
_TOKEN = re.compile(
    rf"""(?:[\s,!?]|\$\d++|\.|-(?=\s*[a-z]\d))*+(?:
        (?P<result>(?:\d\d?\s?[-\u2013]\s?\d\d?|1/2-1/2|½-½|\*)(?![\w.]))
      | (?P<number>\d++)(?:[.):]++|(?=\s++[a-z]))
      | (?P<move>pass|@@@@|[a-z][0-9]++|pa|ps|{_playok.NO_MOVE})
      | (?P<choice>{"|".join(_playok.CHOICES)})(?!\w)
      | ;(?P<remark>.*) | (?P<brace>\{{) | (?P<open>\() | (?P<close>\)) | (?P<tag>(?={TAG_START}))
      | (?P<other>\S++) | $
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_COMMENT = re.compile(r"((?:[^\\}]++|\\.?)*+)(\}?)")
_ELAPSED = re.compile(r"(?<!\\)\[%emt\s++([^\]\s]{1,60})\s*+\] ?")


@dataclass
class _Draft:
    """A game as far as it has been read."""

    line: int = 0
    tags: dict[str, str] = field(default_factory=dict)
    #: In order, as ("move" | "choice" | "comment" | "fault", text).
    items: list[tuple[str, str]] = field(default_factory=list)
    has_moves: bool = False
    ending: str | None = None
    open_comment: list[str] | None = None
    depth: int = 0
    characters: int = 0


class _Splitter:
    """Divides lines into games."""

    def __init__(self) -> None:
        self.draft = _Draft()
        self.finished: list[_Draft] = []
        self._has_begun = False

    def finish(self) -> None:
        draft, self.draft = self.draft, _Draft()
        if draft.open_comment is not None or draft.depth:
            draft.items.append(("fault", f"a {'(' if draft.depth else '{'} is never closed"))
        if draft.line:
            self.finished.append(draft)

    def feed(self, number: int, line: str) -> None:
        is_tag = _TAG_LINE.match(line)
        if is_tag and self.draft.open_comment is not None:
            self.finish()
        if self.draft.open_comment is None and not is_tag and self._is_prose(line):
            return
        self._has_begun = True
        self.draft.characters += len(line) + 1
        if self.draft.characters > MAX_GAME_CHARACTERS:
            limit = f"the limit of {MAX_GAME_CHARACTERS:,} characters"
            raise ParseError(f"line {number}: a game is over {limit}")
        at = 0 if self.draft.open_comment is None else self._comment(line, 0)
        plain = line if line.isascii() else line.translate(_PLAIN_FORMS)
        while (token := _TOKEN.match(plain, at)) and token.lastgroup:
            at = token.end()
            if token.lastgroup == "tag":
                at = self._tag(number, line, at)
            elif token.lastgroup == "brace":
                self.draft.open_comment = []
                at = self._comment(line, at)
            elif token.lastgroup == "remark":
                self._token(number, "remark", line[token.start("remark") :])
            else:
                self._token(number, token.lastgroup, token[token.lastgroup])

    def _is_prose(self, line: str) -> bool:
        if _REMARK_LINE.match(line):
            return True
        if self._has_begun:
            return _list_grammar.is_decoration(line)
        parsed = _list_grammar.parse(0, line)
        return parsed.kind is not _list_grammar.Kind.MOVES or parsed.has_bare_name

    def _tag(self, number: int, line: str, at: int) -> int:
        tag = _TAG.match(line, at)
        name = _KNOWN_TAGS.get(tag[1].lower(), tag[1]) if tag else None
        has_play = self.draft.has_moves or self.draft.ending
        if tag and not has_play and name == "Date" == next(reversed(self.draft.tags), None):
            return tag.end()  # Edax repeats a partial date, with zeros for what it does not know.
        if has_play or name in self.draft.tags:
            self.finish()
        if not self.draft.line:
            self.draft = _Draft(number)  # A comment above the tags is about the file.
        if not tag or not name:
            self.draft.items.append(("fault", f'{quoted(line[at:])} is not a tag: [Name "text"]'))
            return len(line)
        self.draft.tags[name] = re.sub(r'\\(["\\\u201d])', r"\1", tag[2])
        return tag.end()

    def _comment(self, line: str, at: int) -> int:
        draft, found = self.draft, _COMMENT.match(line, at)
        assert found is not None
        assert draft.open_comment is not None
        draft.open_comment.append(found[1])
        if found[2]:
            if not draft.depth:
                draft.items.append(("comment", "\n".join(draft.open_comment)))
            draft.open_comment = None
        return found.end()

    def _token(self, number: int, kind: str, text: str) -> None:
        draft = self.draft
        if kind in ("open", "close"):
            draft.depth += 1 if kind == "open" else -1
            if draft.depth > MAX_NESTING:
                raise ParseError(f"line {number}: nesting is over the limit of {MAX_NESTING:,}")
            if draft.depth >= 0:
                return
            draft.depth = 0
        if draft.depth:
            return
        if kind == "remark":
            draft.items.append(("comment", text))
            return
        # Without tags, only the numbering shows where the next game starts.
        restarts = kind == "number" and text == "1" and sum(map(_is_move, draft.items[-9:])) > 1
        if restarts or (draft.ending and kind in ("number", "move") and not draft.tags):
            self.finish()
            draft = self.draft
        draft.line = draft.line or number
        if kind == "result" and not draft.ending:
            draft.ending = text
        elif kind in ("move", "choice") and not draft.ending:
            draft.items.append((kind, text))
            draft.has_moves = True
        elif kind != "number":
            cause = "follows the result" if draft.ending else "is not a move"
            draft.items.append(("fault", f"{quoted(text)} {cause}"))


def _is_move(item: tuple[str, str]) -> bool:
    return item[0] == "move"


def read(source: Source) -> Iterator[Entry]:
    def entry(draft: _Draft) -> Entry:
        return draft.line, functools.partial(_game, source, draft)

    splitter = _Splitter()
    for number, line in source.text.lines():
        splitter.feed(number, line)
        while splitter.finished:
            drafts, splitter.finished = splitter.finished, []
            yield from map(entry, drafts)
    splitter.finish()
    yield from map(entry, splitter.finished)


def _game(source: Source, draft: _Draft) -> Game[Any]:
    tags = draft.tags
    tags.pop("SetUp", None)
    if re.search("anti|losing|mis[eè]re", tags.get("Variant", ""), re.IGNORECASE):
        raise unplayable(f"the variant {quoted(tags['Variant'])}")
    outcomes = _outcomes(tags.pop("Result", ""), draft.ending or "")
    items = draft.items
    turns = [text.lower() for kind, text in items if kind in ("move", "choice")]
    could_be_gomoku = "FEN" not in tags and not any(outcome.score for outcome in outcomes)
    if could_be_gomoku and _playok.is_gomoku(source, tags, turns):
        record = _playok.Record(turns)
        replay = _replay.Replay(record.board(source, tags))
        tags, items = record.headers(tags), record.stones_of(items)
        outcomes = [record.by_color(outcome) for outcome in outcomes]
    else:
        replay = _replay.Replay(_from_fen(tags.pop("FEN")) if "FEN" in tags else othello.Board())
        _check_first_move(source, replay, turns, could_be_gomoku)
    replay.game.headers.update({name: value for name, value in tags.items() if value})
    _play(replay, items, outcomes[0].result or outcomes[1].result)
    for outcome in outcomes:
        _results.record(replay.game, outcome)
    return replay.game


def _outcomes(tagged: str, ending: str) -> list[_results.Outcome]:
    outcomes = [_results.parse_outcome(text) for text in (tagged, ending)]
    for part in ("result", "score"):
        if len({getattr(outcome, part) for outcome in outcomes} - {None}) > 1:
            raise ParseError(f"the result is {quoted(tagged)} in its tag but {ending} at the end")
    return outcomes


def _check_first_move(
    source: Source, replay: _replay.Replay, turns: list[str], could_be_gomoku: bool
) -> None:
    """Refuses a bad first move of Othello, with a hint only if the game would load by it."""
    if (
        turns
        and _list_grammar.POINT.fullmatch(turns[0])
        and not replay.board.is_legal(othello.PASS)
    ):
        try:
            replay.board.copy().push(turns[0])
        except IllegalMoveError as error:
            fits = could_be_gomoku and _playok.fits_gomoku(source, turns)
            hint = " (if this is Gomoku, give its rule)" if fits else ""
            raise replay.error(f"{error}{hint}") from None


def _play(replay: _replay.Replay, items: list[tuple[str, str]], result: int | None) -> None:
    to_come = sum(map(_is_move, items))
    for kind, text in items:
        if kind == "move":
            to_come -= 1
            if to_come or not replay.lose_by(text, result):
                replay.play("pass" if text == _playok.NO_MOVE else text)
        elif kind == "comment":
            if replay.board.ply and (elapsed := _ELAPSED.search(text)):
                replay.game.times[replay.board.ply - 1] = _replay.parse_seconds(elapsed[1])
                text = text.replace(elapsed[0], "", 1)
            replay.comment(re.sub(r"\\([\\}\[])", r"\1", text.strip()))
        else:
            raise replay.error(text if kind == "fault" else f"{quoted(text)} is not a move")


def _from_fen(fen: str) -> othello.Board:
    """Edax's FEN, which lists row 8 first and has "p" for Black; or a board string."""
    try:
        if "/" not in fen:
            return othello.Board.from_string(fen)
        placement, turn = [*fen.split(maxsplit=2), ""][:2]
        rows = re.sub("[1-8]", lambda gap: "-" * int(gap[0]), placement[:99]).split("/")
        if [len(row) for row in rows] != [8] * 8:
            raise ParseError("it must have 8 rows of 8 squares")
        cells = "".join(reversed(rows)).replace("p", "X").replace("P", "O")
        return othello.Board.from_string(cells + turn)
    except ValueError as error:
        raise ParseError(f"FEN: {error}") from None


def _fen(board: othello.Board) -> str:
    cells = board.to_string().replace("X", "p").replace("O", "P")
    rows = "/".join(cells[at : at + 8] for at in range(56, -1, -8))
    placement = re.sub("-+", lambda gap: str(len(gap[0])), rows)
    return f"{placement} {board.turn.name[0].lower()} - - 0 1"


def _braced(seconds: float | None, comment: object) -> str:
    parts = []
    if seconds is not None:
        minutes, rest = divmod(round(seconds * 10**6), 60 * 10**6)
        clock = f"{minutes // 60}:{minutes % 60:02}:{rest / 10**6:09.6f}"
        parts.append(f"[%emt {clock.rstrip('0').removesuffix('.')}]")
    if comment:
        text = re.sub(r"\r\n?", "\n", str(comment))
        parts.append(re.sub(rf"[\\}}]|\[(?=%emt)|(?={TAG_START})\[", r"\\\g<0>", text))
    return f" {{{' '.join(parts)}}}" if parts else ""


def write(game: Game[Any], *, for_edax: bool = False) -> str:
    def braced(seconds: float | None, comment: object) -> str:
        if for_edax and comment and "}" in str(comment):
            comment = _edax.without("{}", str(comment))
        return _braced(seconds, comment)

    score = _results.score(game)
    result = f"{score[0]}-{score[1]}" if score else _POINTS[game.result]
    tags = {
        _TAG_NAMES.get(name, re.sub(r"\W", "_", str(name))[:99] or "_"): _replay.one_line(value)
        for name, value in game.headers.items()
        if str(name).lower() not in _OURS_TO_WRITE
    }
    tags["Result"] = result
    if not _replay.is_usual_start(game.board):
        tags |= {"SetUp": "1", "FEN": _fen(game.board.rewound())}
    lines = []
    for name, value in tags.items():
        text = _edax.without('[]{}"', value) if for_edax else value
        escaped = re.sub(r'["\\\u201d]', r"\\\g<0>", text)
        lines.append(f'[{name} "{escaped}"]')
    lines += ["", *filter(None, [braced(None, game.comments.get(0)).lstrip()])]
    for index, (move, _, seconds, comment) in enumerate(_replay.played(game)):
        name = "pass" if move == othello.PASS else game.board.move_name(move).upper()
        if for_edax:
            # Edax steps over dashes, but takes the word "pass" for part of a move.
            name = _playok.NO_MOVE if move == othello.PASS else name.lower()
        # After a number, Edax waits for a square, and would read on into the next game.
        if index % 2 == 0 and not (name == _playok.NO_MOVE and index == game.board.ply - 1):
            lines.append(f"{index // 2 + 1}.")
        lines[-1] += f" {name}{braced(seconds, comment)}"
    return "\n".join([*lines, result, ""])


def write_for_edax(game: Game[Any]) -> str:
    _edax.require_readable(game)
    return write(game, for_edax=True)
