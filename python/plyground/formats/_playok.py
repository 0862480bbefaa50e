"""Gomoku in PGN, as PlayOK writes it: telling it from Othello, and following its swaps.

The turns alternate between two seats. The tags and the result name the first seat Black, whichever
colour it ends up with. A turn is a stone, a choice of colour, or nothing.
"""

import itertools
import re

from plyground import othello
from plyground._core import GomokuBoard, IllegalMoveError, ParseError
from plyground._support import checks
from plyground.formats import _replay
from plyground.formats._list_grammar import POINT
from plyground.formats._replay import CONVINCING_MOVES, legal_moves
from plyground.formats._results import Outcome
from plyground.formats._source import Source, unplayable

#: A turn without a move: a pass in Othello, and a wait during Gomoku's opening.
NO_MOVE = "--"
CHOICES = ("black", "white")

#: Gomoku's two numbers among the site's games, and the size. Both are played to exactly five.
_GOMOKU_TYPE = re.compile(r"\s*6[01]\s*(?:,\s*([0-9]{1,4})\s*)?(?:,.*)?")
_RULE_TAGS = ("Variant", "Rules", "Rule")
#: After this many stones of Swap2, the choice has come back to the first seat.
_SWAP2_STONES = 5
#: Where Renju's two offers for the fifth move stand among the points, before the one chosen.
_OFFERS = slice(4, 6)


def _tagged_rule(tags: dict[str, str]) -> str | None:
    named = (_replay.rule_named(tags.get(name, "")) for name in _RULE_TAGS)
    return next(filter(None, named), None)


def is_gomoku(source: Source, tags: dict[str, str], turns: list[str]) -> bool:
    """Whether the tags, the caller's options or the moves show Gomoku, and not mistyped Othello."""
    if _GOMOKU_TYPE.fullmatch(tags.get("GameType", "")):
        return True
    points = list(filter(POINT.fullmatch, turns))
    opening = points[:CONVINCING_MOVES]
    legal = legal_moves(othello.Board(), opening)
    on_any_size = (legal_moves(othello.Board(size=size), opening) for size in othello.SIZES)
    if legal == CONVINCING_MOVES or CONVINCING_MOVES in on_any_size:
        return False
    # Othello's tags may say "standard" too, so that word alone shows nothing.
    words = " ".join(tags.get(name, "") for name in _RULE_TAGS)
    if re.search("go-?moku|renju|caro", words, re.IGNORECASE) or set(turns[3:]) & set(CHOICES):
        return True
    if source.rule is not None or source.size not in (None, othello.Board().size):
        return True
    if legal > 1 or not points:
        return False
    outside = sum(not re.fullmatch("[a-h][1-8]", point) for point in points)
    return points[0] == "h8" or outside > 1


def fits_gomoku(source: Source, turns: list[str]) -> bool:
    """Whether the turns are a legal game of Gomoku, and more than a slip in a game of Othello."""
    try:
        source.gomoku_board().push_moves(turns)
    except (IllegalMoveError, ParseError):
        return False
    return len(turns) < CONVINCING_MOVES or not _replay.is_slip_in_othello(turns)


class Record:
    """The turns of one game of Gomoku."""

    def __init__(self, turns: list[str]) -> None:
        self._turns = turns
        #: The turns that put a stone on the board.
        self._stones = [at for at, turn in enumerate(turns) if turn not in (NO_MOVE, *CHOICES)]
        # Renju's opener places three stones while the other seat waits.
        self._is_renju = turns[1:4:2] == [NO_MOVE, NO_MOVE]
        self._offers = [turns[at] for at in self._stones[_OFFERS]] if self._is_renju else []
        chosen = [turns[at] for at in self._stones[_OFFERS.stop :][:1]]
        if self._offers and set(chosen) <= set(self._offers):
            del self._stones[_OFFERS]
        else:
            self._offers = []
        self._choices = [
            (turn, sum(stone < at for stone in self._stones[: _SWAP2_STONES + 1]))
            for at, turn in enumerate(turns)
            if turn in CHOICES
        ]
        self._is_swapped = self._first_seat_has_white()

    def _first_seat_has_white(self) -> bool:
        if any(stones > _SWAP2_STONES for _, stones in self._choices):
            raise ParseError("a colour is chosen after the opening")
        # Once the colours are settled, each seat keeps its own.
        settled = list(enumerate(self._stones))[_SWAP2_STONES if self._choices else 3 :]
        if len({(at - ply) % 2 for ply, at in settled}) > 1:
            raise unplayable("Gomoku with a pass")
        by_turns = bool(self._stones and (self._stones[-1] - len(self._stones) + 1) % 2)
        if not self._choices:
            if by_turns and not self._is_renju:
                raise unplayable("Gomoku with a pass")
            return by_turns and bool(settled)
        color, stones = self._choices[-1]
        by_choice = (color == "white") == (stones == _SWAP2_STONES)
        if NO_MOVE in self._turns and settled and by_choice != by_turns:
            checks.warn(f"the turns do not fit the choice of {color}, which the names follow")
        return by_choice

    def board(self, source: Source, tags: dict[str, str]) -> GomokuBoard:
        kind = _GOMOKU_TYPE.fullmatch(tags.get("GameType", ""))
        usual = "renju" if self._is_renju else "standard" if kind else None
        rule = _tagged_rule(tags) or source.rule or usual
        return source.gomoku_board(int(kind[1]) if kind and kind[1] else None, rule)

    def stones_of(self, items: list[tuple[str, str]]) -> list[tuple[str, str]]:
        """PGN's items without the turns that place no stone."""
        stones, count = set(self._stones), itertools.count()
        return [
            item for item in items if item[0] not in ("move", "choice") or next(count) in stones
        ]

    def headers(self, tags: dict[str, str]) -> dict[str, str]:
        """The tags by the final colours, and what the opening holds besides its stones."""
        other = {"Black": "White", "White": "Black"} if self._is_swapped else {}
        headers = {other.get(name[:5], name[:5]) + name[5:]: text for name, text in tags.items()}
        swaps = ", ".join(f"{color} after move {stones}" for color, stones in self._choices)
        opening = {"Swap": swaps, "Alternatives": " ".join(self._offers)}
        return headers | {name: text for name, text in opening.items() if text}

    def by_color(self, outcome: Outcome) -> Outcome:
        if self._is_swapped and outcome.result:
            return outcome._replace(result=-outcome.result)
        return outcome
