"""A table's columns of winners and scores, held against the replay."""

import contextlib
import re
from collections.abc import Iterable
from typing import Any

from plyground._base.game import Game
from plyground._core import OthelloBoard, ParseError
from plyground._support.text import quoted
from plyground.formats import _results

_ROLES = re.compile(
    r"(?P<winner>(?:game|final)?(?:winner|result|outcome)(?:colou?r)?"
    r"|ergebnis|sieger|gewinner|r[eé]sultat|gagnant|vainqueur|resultado|ganador|[结結]果|[胜勝]者)"
    r"|(?P<score>(?:game|final|disc)?(?:score|margin|diff(?:erence)?))"
    r"|(?:final)?(?P<discs>(?:black|white)(?:score|discs|count)|(?:score|discs)(?:black|white))"
    r"|(?P<player>(?:player)?(?:black|white)(?:player)?(?:name)?)"
)
_WORDS = {1: "black", 0: "draw", -1: "white", None: ""}
#: The usual codes. 0 is a draw only on a finished board, since it also stands for "unknown".
_CODES = {"1": 1, "+1": 1, "-1": -1, "2": -1, "0": 0, "0.5": 0, "0,5": 0}


def winner_cell(game: Game[Any], header: str) -> str:
    """The game's own header if it agrees with the result, and else a word that is no date."""
    if (own := game.headers.get(header)) is not None and game.result is not None:
        recorded = Columns(game.headers).winner(game, str(own))
        if recorded.result == game.result:
            return str(own)
    return _WORDS[game.result]


class Columns:
    """What a table's columns say of its games' results, by their names."""

    def __init__(self, names: Iterable[object]) -> None:
        self._roles: dict[str, list[str]] = {role: [] for role in _ROLES.groupindex}
        for name in map(str, names):
            if (found := _ROLES.fullmatch(re.sub(r"[\W_]", "", name.lower()))) and found.lastgroup:
                self._roles[found.lastgroup].append(name)

    def winner(self, game: Game[Any], cell: str) -> _results.Outcome:
        """Reads a player's name, a code or any usual spelling of a result."""
        sides = {_side(name) for name in self._roles["player"] if game.headers.get(name) == cell}
        if len(sides) == 1:
            return _results.Outcome(sides.pop())
        if (code := _CODES.get(cell.removesuffix(".0"))) is not None:
            return _results.Outcome(code if cell != "0" or game.board.is_over() else None)
        with contextlib.suppress(ParseError):
            return _results.parse_outcome(cell, _results.squares(game.board))
        return _results.Outcome()

    def apply(self, game: Game[Any]) -> str:
        """Gives an unfinished game its recorded result. Returns any contradiction, in words."""
        board, headers = game.board, game.headers
        for name in filter(headers.get, self._roles["winner"]):
            outcome = self.winner(game, headers[name])
            if outcome.result is None:
                continue
            if game.result is None:
                _results.record(game, _results.Outcome(outcome.result, outcome.termination))
            elif outcome.result != game.result and headers.keys() & {"Termination", "Komi"}:
                game.result = outcome.result
            elif outcome.result != game.result or not _fits(outcome.score, board):
                return _contradiction(name, game)
        if isinstance(board, OthelloBoard) and board.is_over() and "Komi" not in headers:
            for name in filter(headers.get, self._roles["score"]):
                if not _fits(headers[name], board):
                    return _contradiction(name, game)
            for name in filter(headers.get, self._roles["discs"]):
                counts = {score[_side(name) < 0] for score in _scores(board)}
                if (number := _whole(headers[name])) is not None and number not in counts:
                    return _contradiction(name, game)
        return ""


def _side(name: str) -> int:
    return 1 if "black" in name.lower() else -1


def _whole(cell: str) -> int | None:
    found = re.fullmatch(r"([-+]?[0-9]{1,3})(?:[.,]0+)?", cell)
    return int(found[1]) if found else None


def _scores(board: OthelloBoard) -> list[tuple[int, int]]:
    """Black's and White's discs, without the empty squares and with them given to the winner."""
    total, margin = board.size**2, board.margin()
    return [board.counts(), ((total + margin) // 2, (total - margin) // 2)]


def _fits(cell: str | None, board: Any) -> bool:
    """Whether a score may be the board's. One number may be a margin, or Black's discs."""
    if not cell or not isinstance(board, OthelloBoard) or not board.is_over():
        return True
    scores = _scores(board)
    if (number := _whole(cell)) is not None:
        return any(number in (b - w, b) or cell == str(abs(b - w)) for b, w in scores)
    discs = re.fullmatch(r"([0-9]{1,3})\s*[-:\u2013]\s*([0-9]{1,3})", cell)
    if not discs or {discs[1], discs[2]} == {"0", "1"}:
        return not discs or int(discs[1]) - int(discs[2]) == board.result()
    return (int(discs[1]), int(discs[2])) in scores


def _contradiction(name: str, game: Game[Any]) -> str:
    board = game.board
    shown = {1: "a win for Black", 0: "a draw", -1: "a win for White"}[game.result or 0]
    if isinstance(board, OthelloBoard) and board.is_over():
        shown += " by {}-{}".format(*board.counts())
    return f"{name} is {quoted(game.headers[name])}, but the replay gives {shown}, which is kept"
