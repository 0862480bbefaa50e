"""Recorded results: reading their many spellings, and finding the figure to write."""

import contextlib
import re
from typing import Any, NamedTuple

from plyground._base.game import Game
from plyground._core import Board, OthelloBoard, ParseError
from plyground._support.text import quoted

#: Those of the standard Othello board.
SQUARES = 64
RESIGNATION, TIME, FORFEIT, AGREEMENT = "resignation", "time", "forfeit", "agreement"
#: How a game ends without a result.
ABORTED, ADJOURNED = "aborted", "adjourned"

_NUMBER = r"\d{1,4}(?:[.,]\d{0,20})?"
_UNKNOWN = ("", "?", "*", "-", "void", "unknown", "unfinished", "?-?")
_POINTS = {"1-0": 1, "0-1": -1, "1/2-1/2": 0, "0.5-0.5": 0, "½-½": 0}
_DRAW = re.compile(r"(?:drawn?|jigo|tie|d|=|和棋?|平局?)(?:by(?:mutual)?(agreement))?")
_WIN = re.compile(r"(b|w|black|white|黑|白)(?:\+(.*)|wins?(.*)|won(.*)|[方棋]?(?:中盘)?[胜勝]|)")
_LOSS = re.compile(r"(black|white)((?:loses|lost|resign|forfeit).*)")
#: A letter is a code only when it stands alone: "five" is no forfeit, nor "three" a loss on time.
_REASONS = {
    RESIGNATION: re.compile(r"^r(?:es)?\W*$|resign"),
    TIME: re.compile(r"^t\W*$|time"),
    FORFEIT: re.compile(r"^ff?\W*$|forf|foul|forbid|illegal"),
}


class Outcome(NamedTuple):
    """What a record says of its game's end. Each part may be unknown."""

    result: int | None = None
    termination: str | None = None
    score: str | None = None
    margin: float | None = None


def sign(number: float) -> int:
    return (number > 0) - (number < 0)


def squares(board: Board) -> int:
    """The most discs that a result can count."""
    return board.size**2 if isinstance(board, OthelloBoard) else SQUARES


def decimal(number: float) -> str:
    """The shortest digits that read back as the same number."""
    return repr(float(number) + 0.0).removesuffix(".0")


def parse_outcome(text: str, squares: int = SQUARES) -> Outcome:
    """Reads points (1-0), discs (34-30), Black's margin (+4.00) or a winner (B+R)."""
    word = "".join(text.lower().split()).replace("\u2013", "-").replace("\u2212", "-")
    if word in _UNKNOWN:
        return Outcome()
    if (points := word.replace(":", "-")) in _POINTS:
        return Outcome(_POINTS[points])
    if word in (ABORTED, ADJOURNED):
        return Outcome(termination=word)
    if draw := _DRAW.fullmatch(word):
        return Outcome(0, draw[1])
    if discs := re.fullmatch(r"(\d\d?|100)[-:](\d\d?|100)", word):
        black, white = map(int, discs.groups())
        if black + white <= squares:
            return Outcome(sign(black - white), score=f"{black}-{white}")
    if re.fullmatch(f"[+-]?{_NUMBER}", word):
        margin = float(word.replace(",", "."))
        return Outcome(sign(margin), margin=margin)
    if win := _WIN.fullmatch(word):
        winner = 1 if win[1][0] in "b黑" else -1
        how = re.sub("^(?:by|on)", "", win[2] or win[3] or win[4] or "")
        if lead := re.fullmatch(rf"({_NUMBER})(?:dis[ck]s?|points?)?", how):
            return Outcome(winner, margin=winner * float(lead[1].replace(",", ".")))
        return Outcome(winner, _reason(how))
    if loss := _LOSS.fullmatch(word):
        return Outcome(-1 if loss[1] == "black" else 1, _reason(loss[2]))
    raise ParseError(f"{quoted(text)} is not a result")


def _reason(words: str) -> str | None:
    return next((reason for reason, pattern in _REASONS.items() if pattern.search(words)), None)


def record(game: Game[Any], outcome: Outcome) -> None:
    """Gives a game its recorded end. A Termination header that it already has is the fuller."""
    if outcome.result is not None and outcome.result != game.result:
        game.result = outcome.result
    if outcome.termination:
        game.headers.setdefault("Termination", outcome.termination)
    if isinstance(game.board, OthelloBoard):
        if outcome.score:
            game.headers["Score"] = outcome.score
        if outcome.margin is not None:
            game.headers["Margin"] = decimal(outcome.margin)


def _noted(game: Game[Any], header: str) -> Outcome:
    """A header's figure, unless the game's result has changed since."""
    with contextlib.suppress(ParseError):
        outcome = parse_outcome(str(game.headers.get(header, "")), squares(game.board))
        if outcome.result == game.result:
            return outcome
    return Outcome()


def _board_decides(game: Game[Any]) -> bool:
    return game.result is not None and game.result == game.board.result()


def margin(game: Game[Any]) -> float | None:
    """Black's margin in an Othello game, as recorded or else as the board shows it."""
    if (noted := _noted(game, "Margin").margin) is not None:
        return noted
    if score := _noted(game, "Score").score:
        black, white = map(int, score.split("-"))
        return black - white
    return int(game.board.margin()) if _board_decides(game) else None


def score(game: Game[Any]) -> tuple[int, int] | None:
    """Black's and White's discs in an Othello game, as recorded or with empties to the winner."""
    if noted := _noted(game, "Score").score:
        black, white = map(int, noted.split("-"))
        return black, white
    lead = game.board.margin() if _board_decides(game) else margin(game)
    total = squares(game.board)
    if lead is None or lead % 2 or abs(lead) > total or sign(lead) != game.result:
        return None
    return (total + int(lead)) // 2, (total - int(lead)) // 2


def termination(game: Game[Any]) -> str:
    """The kind of ending, such as "forfeit" for "forfeit: the engine crashed"."""
    return str(game.headers.get("Termination", "")).partition(":")[0].strip().lower()
