"""RenjuNet's .rif database, an XML file of games and of the tables that they refer to."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn
from xml.parsers import expat

from plyground._base.game import Game
from plyground._core import ParseError
from plyground._support.text import quoted
from plyground.formats import _replay, _results
from plyground.formats._source import MAX_LINE_CHARACTERS, MAX_NESTING, Entry, Source, unplayable

DOCUMENT_START = r"<(?:\?xml|!--|!DOCTYPE|database)"
_DOCUMENT_START = re.compile(DOCUMENT_START, re.IGNORECASE)
#: The table that each of a game's attributes refers to.
_REFERENCES = {
    "black": "player",
    "white": "player",
    "rule": "rule",
    "tournament": "tournament",
    "opening": "opening",
}
_HEADERS = {
    "id": "Id",
    "round": "Round",
    "swap": "Swap",
    "alt": "Alternatives",
    "btime": "BlackTime",
    "wtime": "WhiteTime",
}
_RESULTS = {1.0: 1, 0.5: 0, 0.0: -1}
_WORD = re.compile(r"[a-z][0-9]++|[0-9]++\.|[^\s,;]++", re.IGNORECASE)
_NUMBER = re.compile(r"[0-9]+\.")
_PASSES = ("pass", "--", "-")


@dataclass
class _Draft:
    line: int
    attributes: dict[str, str]
    texts: dict[str, list[str]] = field(default_factory=lambda: {"move": [], "info": []})


class _Database:
    """Collects tables and games as the XML parser meets them."""

    def __init__(self, first_line: int) -> None:
        self.tables: dict[str, dict[str, dict[str, str]]] = {}
        self.drafts: list[_Draft] = []
        self._lines_above = first_line - 1
        self._path: list[str] = []
        self._draft: _Draft | None = None
        self._since_last_element = 0
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity
        parser.AttlistDeclHandler = self._refuse_entity

    def feed(self, chunk: str, is_last: bool = False) -> None:
        self._since_last_element += len(chunk)
        try:
            self._parser.Parse(chunk.encode(errors="replace").decode(), is_last)
        except expat.ExpatError as error:
            line = self._lines_above + error.lineno
            raise ParseError(
                f"line {line}: not valid XML: {expat.ErrorString(error.code)}"
            ) from None
        if self._since_last_element > MAX_LINE_CHARACTERS:
            self._fail(f"an element is over the limit of {MAX_LINE_CHARACTERS:,} characters")

    @property
    def _line(self) -> int:
        return self._lines_above + self._parser.CurrentLineNumber

    def _fail(self, cause: str) -> NoReturn:
        raise ParseError(f"line {self._line}: {cause}")

    def _refuse_entity(self, *_: object) -> NoReturn:
        self._fail("XML entities and declared defaults are never expanded")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        name, attributes = name.lower(), {k.lower(): v.strip() for k, v in attributes.items()}
        if not self._path and name != "database":
            self._fail(f"not a RIF file: its root is {quoted(name)}, not 'database'")
        self._path.append(name)
        if len(self._path) > MAX_NESTING:
            self._fail(f"nesting is over the limit of {MAX_NESTING:,}")
        if self._draft is not None:
            if name == "game":
                self._fail("one game is inside another")
            return
        self._since_last_element = 0
        if name == "game":
            self._draft = _Draft(self._line, attributes)
        elif name in _REFERENCES.values():
            self.tables.setdefault(name, {})[attributes.get("id", "")] = attributes

    def _end(self, _: str) -> None:
        name = self._path.pop()
        if self._draft and name == "game":
            self.drafts.append(self._draft)
            self._draft = None
        elif self._draft and name in self._draft.texts:
            self._draft.texts[name].append("\n")

    def _text(self, text: str) -> None:
        if self._draft and self._path[-1] in self._draft.texts:
            self._draft.texts[self._path[-1]].append(text)

    def has_tables_for(self, draft: _Draft) -> bool:
        needed = ("black", "white", "rule", "tournament")
        return all(_REFERENCES[key] in self.tables for key in needed if key in draft.attributes)

    def row(self, attributes: dict[str, str], key: str) -> dict[str, str]:
        return self.tables.get(_REFERENCES[key], {}).get(attributes.get(key, "?"), {})


def read(source: Source) -> Iterator[Entry]:
    source.text.take_until(_DOCUMENT_START)
    database = _Database(source.text.line)

    def entries() -> Iterator[Entry]:
        drafts, database.drafts = database.drafts, []
        return ((one.line, functools.partial(_game, source, database, one)) for one in drafts)

    try:
        for chunk in source.text.chunks():
            database.feed(chunk)
            # The tables usually come first. Where they do not, the games wait for them.
            if database.drafts and database.has_tables_for(database.drafts[0]):
                yield from entries()
        database.feed("", is_last=True)
    except ParseError:
        yield from entries()
        raise
    yield from entries()


def _result(text: str) -> int | None:
    try:
        return _RESULTS[float(text.replace(",", "."))] if text else None
    except (KeyError, ValueError):
        raise ParseError(f"bresult must be 1, 0.5 or 0, not {quoted(text)}") from None


def _game(source: Source, database: _Database, draft: _Draft) -> Game[Any]:
    attributes = draft.attributes
    tournament = database.row(attributes, "tournament")
    rules = (database.row(attributes, "rule") or database.row(tournament, "rule")).get("name", "")
    rule = _replay.rule_named(rules) or ("standard" if "gomoku" in rules.lower() else None)
    replay = _replay.Replay(source.gomoku_board(None, rule or source.rule or "renju"))
    headers = {name: attributes.get(key, "") for key, name in _HEADERS.items()} | {
        "Event": tournament.get("name", ""),
        "Date": tournament.get("start") or tournament.get("year", ""),
        "Rules": rules,
        "Opening": database.row(attributes, "opening").get("name", ""),
    }
    for side in ("black", "white"):
        player = database.row(attributes, side)
        name = f"{player.get('name', '')} {player.get('surname', '')}".strip()
        headers[side.title()] = name or (f"player {attributes[side]}" if side in attributes else "")
    replay.game.headers.update({name: value for name, value in headers.items() if value})
    result = _result(attributes.get("bresult", ""))
    moves = [
        word for word in _WORD.findall("".join(draft.texts["move"])) if not _NUMBER.fullmatch(word)
    ]
    while moves and moves[-1].lower() in _PASSES:
        moves.pop()
    for number, move in enumerate(moves, 1):
        if move.lower() in _PASSES:
            raise replay.error(unplayable("Gomoku with a pass"))
        if number < len(moves) or not replay.lose_by(move, result):
            replay.play(move)
    replay.comment("".join(draft.texts["info"]).strip(), ply=0)
    _results.record(replay.game, _results.Outcome(result))
    return replay.game
