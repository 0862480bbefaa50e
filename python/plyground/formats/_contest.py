"""The records of China's computer games contest.

One is `{[C5][Black][White][result][date and place][event];B(J,10)MARK[1];W(L,10)}`.
"""

import functools
import re
from collections.abc import Iterator
from typing import Any

from plyground._base.game import Game
from plyground._core import Color, ParseError
from plyground._support.text import quoted
from plyground.formats import _replay, _results, _trees
from plyground.formats._source import FULL_WIDTH, Entry, Source, refusal, unplayable

_FLAGS = re.IGNORECASE
START = r"\{\s{0,9}\[\s{0,9}[A-Z][A-Z0-9]{1,3}\s{0,9}\]"
_START = re.compile(START, _FLAGS)
_STEP = re.compile(
    rf"(?:[^\[{{}}]++|\[[^\]]*+\])*+(?:(?P<close>\}})|(?P<next>(?={START})))", _FLAGS
)
_FIELD = re.compile(r"\s*+\[([^\]]*+)\]")
_MOVE = re.compile(
    r"[\s;]*+([BW])\s*+\(\s*+([A-Z])[\s,]*+([0-9]{1,2})\s*+\)(?:\s*+MARK\[([^\]]*+)\])?", _FLAGS
)
_DATE = re.compile(r"([0-9]{4}[-./0-9]*+(?:\s++[0-9]{1,2}:[0-9:]++)?)?\s*+(.*)", re.DOTALL)
_GOMOKU = "C5"
#: The first player, who is Black, and the second.
_PLAYERS = {"先手": "黑", "后手": "白", "後手": "白"}


def read(source: Source) -> Iterator[Entry]:
    text = source.text
    while True:
        line = text.line
        for number, stray in enumerate(text.take_until(_START).split("\n"), line):
            source.report_unused(number, stray)
        if not text.peek(1):
            return
        line, (record, is_closed) = text.line, text.take_bracketed(_STEP)
        if is_closed:
            yield line, functools.partial(_game, source, record[1:-1])
        else:
            yield refusal(line, "the game is cut short: a closing } or ] is missing")


def _game(source: Source, record: str) -> Game[Any]:
    fields, at = [], 0
    while field := _FIELD.match(record, at):
        fields.append(field[1].strip())
        at = field.end()
    kind, black, white, result, occasion, *events = fields + [""] * (5 - len(fields))
    if kind.upper() != _GOMOKU:
        raise unplayable(f"the contest's game {quoted(kind)}")
    moves, record = [], record.translate(FULL_WIDTH)
    while move := _MOVE.match(record, at):
        moves.append(move)
        at = move.end()
    if rest := record[at:].strip("; \t\n"):
        raise ParseError(f"move {len(moves) + 1}: {quoted(rest)} is not like B(J,10)")
    replay, outcome = _replay.Replay(source.gomoku_board()), _outcome(result)
    sides: list[Color] = [_trees.SIDES[move[1].upper()] for move in moves]
    replay.play_to_end([move[2] + move[3] for move in moves], sides)
    for ply, move in enumerate(moves[: replay.board.ply], 1):
        replay.comment(f"MARK[{move[4]}]" if move[4] else "", ply)
    date, site = _DATE.findall(occasion)[0]
    headers = {"Black": black, "White": white, "Date": date, "Site": site}
    headers |= {"Event": " ".join(events), "Result": "" if outcome else result}
    replay.game.headers.update({name: value for name, value in headers.items() if value.strip()})
    _results.record(replay.game, outcome or _results.Outcome())
    return replay.game


def _outcome(result: str) -> _results.Outcome | None:
    for player, colour in _PLAYERS.items():
        result = result.replace(player, colour)
    try:
        return _results.parse_outcome(result)
    except ParseError:
        return None
